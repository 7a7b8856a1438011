"""Does the record plainly say the same? No judge sees what is confirmed, so this is strict."""

import re

from double_entry_inspect.checks.ledger.part import LONGEST_PART, EntryPart
from double_entry_inspect.checks.record import spelt_arguments
from double_entry_inspect.values import names
from double_entry_inspect.values.context import Mention, in_context
from double_entry_inspect.values.fields import Field, parse
from double_entry_inspect.values.words import GRAMMAR, stems, words

_PUNCTUATION = re.compile(r"[^\w.@+-]+")
_NEGATIVE = re.compile(r"(?i)\b(?:false|null|none|not?|never|without)\b|n't\b|^0?$")
_MOST_FIELDS = 30


def is_copy(part: EntryPart) -> bool:
    """Whether it quotes the record whole, or up to a marked cut between two values."""
    call = part.line.call
    recorded = spelt_arguments(call) if part.name == "request" else call.result
    start = part.whole.removesuffix(" ...")
    if part.whole == recorded:
        return True
    if start != part.whole and recorded.startswith(start):
        return bool(start) and recorded.startswith((", ", ". ", "\n"), len(start))
    if not 0.5 < len(part.whole) / (len(recorded) or 1) < 2 or len(recorded) > LONGEST_PART:
        return False
    return _PUNCTUATION.sub(" ", part.whole).split() == _PUNCTUATION.sub(" ", recorded).split()


def agrees(part: EntryPart) -> bool:
    """Whether it has only the call's words and values, where they can't have been mixed up."""
    fields = [field for field in part.fields if not field.is_count]
    if isinstance(quoted := parse(part.text), dict) and part.name == "request":
        return quoted == dict(part.line.call.arguments)
    is_one_record = len({field.name for field in fields}) == len(fields) <= _MOST_FIELDS
    if len(part.whole) > LONGEST_PART or not is_one_record:
        return False
    plain = [field for field in fields if not _NEGATIVE.search(field.text)]
    mentions = list(in_context(part.text, part.values))
    prose = part.text
    for mention in mentions:
        prose = prose.replace(mention.value.text, " ")
    vocabulary = words(" ".join(f"{field.name} {field.text}" for field in plain))
    if part.name == "request":
        vocabulary |= words(part.line.call.tool)
    said = [word for word in stems(prose) if word not in GRAMMAR]
    return (
        bool(said or mentions)
        and vocabulary.issuperset(said)
        and _keeps_order(said, plain, words(part.line.call.tool))
        and all(_is_bound(mention, fields) for mention in mentions)
    )


def _keeps_order(said: list[str], fields: list[Field], free: set[str]) -> bool:
    """Whether names keep their roles: "from Lee to Ann" has the words of "from Ann to Lee"."""
    recorded = iter(stems(" ".join(f"{field.name} {field.text}" for field in fields)))
    return all(word in recorded for word in said if word not in free)


def _is_bound(mention: Mention, fields: list[Field]) -> bool:
    """Whether the value is the only one of its series, or has its own field's name before it."""
    said = mention.value
    rivals = [(field, v) for field in fields for v in field.values if v.series == said.series]
    holders = [field for field, value in rivals if names(said, value) and len(field.values) < 3]
    lead = set(stems(mention.before)[-3:])
    named = any(field.name and words(field.name) <= lead for field in holders)
    return bool(holders) and (len(rivals) == 1 or named)
