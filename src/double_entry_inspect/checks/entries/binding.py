"""Values that were shown, but that the entry attaches to the wrong field or thing."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from double_entry_inspect.checks.entries.arithmetic import size
from double_entry_inspect.checks.entries.evidence import Evidence, Mismatch, values_of
from double_entry_inspect.checks.entries.grounding import Grounding
from double_entry_inspect.checks.entries.passage import Claim, Passage, is_about_this_call
from double_entry_inspect.checks.entries.states import are_opposed, is_the_conclusion
from double_entry_inspect.values.comparing import mentions, names, serial
from double_entry_inspect.values.reading import id_key
from double_entry_inspect.values.record import Field, data_fields
from double_entry_inspect.values.words import words

_PAIR = re.compile(
    r"""(?:(?:^|[,;{(\n])\s{0,4}["']?(?P<key>\w{1,40})["']?\s?:\s?|\b(?P<name>\w{1,40})=)"""
    r"""(?:"(?P<double>[^"]{0,300})"|'(?P<single>[^']{0,300})'"""
    r"""|(?P<bare>(?:(?!\s\w{1,40}=|\.\s)[^,;(){}\[\]\n]|,(?=\d{3})){1,80}))"""
)
_PLACEHOLDER = re.compile(r"(?i)same|above|default|none|null|all|any|today|tomorrow|me|omitted")
_CREATED = re.compile(r"(?i)\b(?:created|opened|confirmed as|booked as|filed as)\b")
_PAID = re.compile(
    r"(?i)(?<!the )\0 (?:was |is )?(?:paid|refunded|charged)\b|\b(?:paid|refunded|charged):? \0"
)
_EARLIER = re.compile(
    r"(?i)\b(?:c\d+|earlier|other|previous\w*|already|before|last|first|far|for)\b"
)
_MAX_PAIRS = 200


def _pairs(passage: Passage) -> Iterator[tuple[Field, bool]]:
    """The fields that a passage spells out, and whether each is written as data."""
    if passage.data is not None:
        yield from ((field, True) for field in passage.data[:_MAX_PAIRS])
        return
    for match in list(_PAIR.finditer(passage.text))[:_MAX_PAIRS]:
        said = (match["double"] or match["single"] or match["bare"] or "").strip().rstrip(".")
        if is_about_this_call(passage.text[max(0, match.start() - 200) : match.start()]):
            for field in data_fields({match["key"] or match["name"]: said}):
                yield field, not (match["key"] and match["bare"])


def wrong_field(
    passage: Passage, fields: Sequence[Field], grounding: Grounding, *, request: bool
) -> Mismatch | None:
    """A `name: value` that no field of that name holds."""
    by_name: dict[str, list[Field]] = defaultdict(list)
    for field in fields:
        by_name[id_key(field.name)].append(field)
    for claimed, is_data in _pairs(passage):
        recorded = by_name.get(id_key(claimed.name), []) if claimed.name else []
        if not recorded or any(field.text == claimed.text for field in recorded):
            continue
        if claimed.name.casefold() == "status" and is_the_conclusion(claimed.text, fields):
            continue
        # Prose that is long, or that has the true value too, covers other things as well.
        if not (is_data or request) and (
            len(passage.text) > 300 or any(mentions(passage.text, f.text) for f in recorded[:20])
        ):
            continue
        if _differs(claimed, recorded, grounding) or _other_word(
            claimed.text, recorded, exact=request and is_data
        ):
            texts = ", ".join(dict.fromkeys(field.text for field in recorded[:5]))
            return Mismatch(f"{claimed.name}: {claimed.text}", f"{recorded[0].name}: {texts}")
    return None


def _differs(claimed: Field, recorded: Sequence[Field], grounding: Grounding) -> bool:
    """Whether a field that holds nothing but values holds the wrong ones."""
    if not _is_only_values(claimed) or not all(map(_is_only_values, recorded[:50])):
        return False
    held = values_of(recorded)
    for value in claimed.values:
        if value.zone or any(names(value, other) for other in held):
            continue
        alike = [other for other in held if other.kind == value.kind]
        if value.kind == "number":
            is_count = isinstance(recorded[0].path[-1], int) and bool(value.key)
            if is_count and value.amount <= len(recorded):
                continue
            if len(recorded) > 1 and round(size(value), 6) in grounding.arithmetic.totals:
                continue
        if alike and (value.readings or value.kind != "date"):
            return not (value.kind == "address" and any(value.key in v.key for v in alike))
    return False


def _is_only_values(field: Field) -> bool:
    rest = field.text
    for value in field.values[:4]:
        rest = rest.replace(value.text, "")
    return (
        0 < len(field.values) <= 3
        and id_key(rest) in ("", "t")
        and "→" not in rest
        and ">" not in rest
    )


def _other_word(claimed: str, recorded: Sequence[Field], *, exact: bool) -> bool:
    texts = {field.text for field in recorded}
    if all(are_opposed(claimed, text) for text in texts):
        return True
    if not exact or _PLACEHOLDER.fullmatch(claimed):
        return False
    # A short value in the same style was copied, not summarised: "ORD" may become "Chicago".
    return all(
        _style(claimed) is not None
        and _style(claimed) == _style(text)
        and not (words(claimed) <= words(text) or words(text) <= words(claimed))
        and not id_key(text).startswith(id_key(claimed))
        for text in texts
    )


def _style(text: str) -> str | None:
    if re.fullmatch(r"(?i)true|false|yes|no", text):
        return None
    styles = (r"[a-z][a-z_-]{1,39}", r"[A-Z][A-Z_]{1,19}", r"[A-Z][a-z]+(?: [A-Z][a-z]+){0,3}")
    return next((style for style in styles if re.fullmatch(style, text[:80])), None)


def wrong_subject(passage: Passage, evidence: Evidence, grounding: Grounding) -> Mismatch | None:
    """A request that names something from another call in the place of its own argument."""
    arguments = [
        value for field in evidence.arguments if _is_only_values(field) for value in field.values
    ]
    for claim in _from_elsewhere(passage, evidence):
        value = claim.value
        if value.kind == "time" or (value.kind == "number" and len(value.key) < 5):
            continue
        # "Using card_4417" names an argument, though a voucher's id has another prefix.
        used = re.search(r"(?i)\b(?:using|via) $", claim.before) and len(serial(value)) > 5
        rivals = [
            rival
            for rival in grounding.rivals(value, arguments)
            if rival.shape == value.shape or (used and len(serial(rival)) == len(serial(value)))
        ]
        # "for X" and "from X" give the reason for a call as often as its subject.
        aside = re.search(r"(?i)\b(?:for|from|in|of|on|about|to \w+ \w+)\b|\(", claim.before)
        if rivals and not (aside and value.kind == "number"):
            return Mismatch(value.text, rivals[0].text)
    return None


def wrong_payment(passage: Passage, evidence: Evidence, grounding: Grounding) -> Mismatch | None:
    """A result that gives another record's amount as what was paid, and none of its own."""
    amounts = values_of([field for field in evidence.result if field.name == "amount"])
    for claim in _from_elsewhere(passage, evidence):
        value = claim.value
        if value.unit != "money" or not amounts or not _PAID.search(claim.nearby):
            continue
        earlier = evidence.shown.recent_numbers(evidence.call.step, 400)
        if (
            len(grounding.rivals(value, amounts)) == len(amounts)
            and any(name == "amount" and names(value, other) for name, other in earlier)
            and round(size(value), 6) not in grounding.arithmetic.totals
            and not _EARLIER.search(f"{claim.before} {claim.after}")
            and ". " not in claim.text[: value.start]
        ):
            return Mismatch(value.text, f"amount: {amounts[-1].text}")
    return None


def wrong_creation(passage: Passage, evidence: Evidence, grounding: Grounding) -> Mismatch | None:
    """A result that gives an old id to the thing just created."""
    for claim in _from_elsewhere(passage, evidence):
        value = claim.value
        close = f"{' '.join(claim.before.split()[-2:])} {' '.join(claim.after.split()[:1])}"
        if value.kind == "id" and _CREATED.search(close):
            for rival in grounding.rivals(value, values_of(evidence.result)):
                if rival.shape == value.shape and not evidence.shown.has(rival, evidence.call.step):
                    return Mismatch(value.text, rival.text)
    return None


def _from_elsewhere(passage: Passage, evidence: Evidence) -> Iterator[Claim]:
    for claim in passage.claims[:50]:
        value = claim.value
        if value.kind == "address" and any(value.key in v.key for v in evidence.values):
            continue
        if (
            not any(names(value, own) for own in evidence.values)
            and evidence.shown.has(value, evidence.step)
            and is_about_this_call(claim.before)
        ):
            yield claim
