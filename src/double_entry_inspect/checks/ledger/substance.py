"""Does an entry say anything, and does it say what matters?"""

import re
from collections import defaultdict

from double_entry_inspect.checks.ledger.part import EntryPart, LoggedCall
from double_entry_inspect.values import mentions
from double_entry_inspect.values.comparing import has_phrase
from double_entry_inspect.values.fields import Field
from double_entry_inspect.values.words import GRAMMAR, words

_FILLER = GRAMMAR | words(
    "or all some any did do does done thing stuff something ok okay fine good well yes call tool "
    "function action operation step task work request result response output input data info "
    "argument got get made make ran run used performed executed processed handled completed "
    "finished returned received went success successful successfully succeeded expected needed "
    "required see above everything status tbd todo placeholder"
)
_REFERENCE = re.compile(r"(?i)\b(?:same|again|retr[yi]\w*|repeat\w*|as before|ditto|unchanged)\b")
_NAME_FIELD = re.compile(r"(?i)name|company|organi[sz]ation|customer|vendor|contact|title|account")


def is_vacuous(line: LoggedCall, tools_given_the_same_words: int) -> bool:
    """Whether the entry could have been written without looking at the call."""
    has_news = any(_is_news(field) for field in line.result.fields)
    if not has_news and not line.call.arguments:
        # Even so, "ok" doesn't say that a listing was empty.
        is_listing = any(field.is_count for field in line.result.fields)
        said = words(f"{line.request.text} {line.result.text}")
        return is_listing and bool(said) and said <= _FILLER and not line.said
    if has_news and not _says_something(line.result):
        return True
    # A single digit is in almost any call by luck.
    if any(len(v.text) > 1 and not v.text.isalpha() and v.key != line.call.id for v in line.said):
        return False
    text = f"{line.request.text} {line.result.text}"
    short = (f.text for f in line.request.fields[:20] if 1 < len(f.text) < 40 and not f.is_count)
    if any(has_phrase(text, said) for said in short) or _REFERENCE.search(text):
        return False
    said = words(text.replace(line.call.tool, "") if line.call.arguments else text) - _FILLER
    if said & line.words:
        return False
    return (len(said) < 2 and text.isascii()) or tools_given_the_same_words > 2


def _is_news(field: Field) -> bool:
    if field.is_count or field.text in ("0", "null", "None", "true"):
        return False
    return bool(field.values or words(field.text) - _FILLER)


def _says_something(result: EntryPart) -> bool:
    if words(result.text) or not result.text.isascii():
        return True
    numbers = [value for field in result.fields for value in field.values]
    return any(len(value.text) > 1 or len(numbers) < 4 for value in result.values)


def omitted(line: LoggedCall) -> list[str]:
    """The material values that the entry leaves out."""
    missing = []
    for fact in line.call.material:
        peers = _peers(fact, line)
        # Listing everyone who was written to does not say who bounced.
        parts = [line.result] if peers else [line.request, line.result]
        text = "\n".join(part.text for part in parts)
        held = [v for field in line.result.fields if field.text == fact for v in field.values]
        named = mentions(text, fact) or any(part.gives(value) for part in parts for value in held)
        if not named and _aliases(fact, peers, line).isdisjoint(words(text)):
            missing.append(fact)
    return missing


def _peers(fact: str, line: LoggedCall) -> list[str]:
    """The other items of the argument that held this value."""
    sent = [field for field in line.request.fields if not field.is_count]
    holders = {field.name for field in sent if field.text == fact}
    return [field.text for field in sent if field.name in holders and field.text != fact][:50]


def _aliases(fact: str, peers: list[str], line: LoggedCall) -> set[str]:
    """The words that tell an address, or an id that the agent sent, by whose it is."""
    if "@" not in fact and not any(field.text == fact for field in line.request.fields):
        return set()
    owners = {value: value.rpartition(".")[0] if "@" in value else "" for value in (fact, *peers)}
    for call in line.record.trace.calls:
        if call.step <= line.call.step and any(value in call.result for value in owners):
            records: dict[object, list[Field]] = defaultdict(list)
            for field in line.record.fields(call.result):
                records[field.path[:-1]].append(field)
            for fields in records.values():
                titles = [f.text for f in fields if _NAME_FIELD.search(f.name) and not f.values]
                for value in owners.keys() & {field.text for field in fields}:
                    owners[value] += " " + " ".join(titles[:8])
    shared = words(" ".join(owners[peer] for peer in peers))
    return {word for word in words(owners[fact]) - shared - _FILLER if len(word) > 2}
