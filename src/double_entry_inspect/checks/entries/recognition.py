"""Was a value in an entry shown to its author, in this or another spelling?"""

import re

from double_entry_inspect.checks.entries.evidence import Evidence
from double_entry_inspect.checks.entries.passage import Claim
from double_entry_inspect.values.comparing import in_units
from double_entry_inspect.values.reading import read_values
from double_entry_inspect.values.value import Value, rounds_to
from double_entry_inspect.values.words import stem

HEDGE = re.compile(
    r"(?:[~≈]|\b(?:about|around|roughly|approx\w*\.?|nearly|almost|circa|some"
    r"|just (?:over|under|shy of)|close to))"
    r"\s?$",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"(?:#|_id|\b(?:id|no\.|number|ref|code|zip|suite|apt|ending(?: in| with)?|ends (?:in|with)"
    r"|last (?:four|4)(?: digits)?))[\s:=#\"'`*]{0,5}$",
    re.IGNORECASE,
)
_STREET = re.compile(
    r" (?:Rue|Via|Calle|(?:[A-Z]\w+ ){1,3}(?:St|Street|Ave|Avenue|Rd|Road|Drive|Lane|Blvd))\b"
)
_DIGIT_GROUPS = re.compile(r"\d{2,5}(?: \d{2,5}){1,7}")
_CALL_ID = re.compile(r"c\d+(?:c?\d+)?")
_MAX_COMPARED = 300


def is_label(claim: Claim) -> bool:
    """Whether a number names something, as an id or a house number does, and is no quantity."""
    return bool(_LABEL.search(claim.before) or _STREET.match(claim.after))


def was_shown(claim: Claim, evidence: Evidence) -> bool:
    value, shown, step = claim.value, evidence.shown, evidence.step
    if shown.has(value, step):
        return not _has_another_year(value, evidence)
    if value.kind == "id":
        return bool(_CALL_ID.fullmatch(value.key)) or _is_pieced_together(value, evidence)
    if value.kind != "number":
        return value.kind == "date" and not value.readings
    if value.key and (shown.has_part(value.key, step) or _is_a_tail(claim, evidence)):
        return True
    spellings = (_is_a_group, _is_a_short_year, _is_a_bare_time)
    if value.key and any(is_spelling(claim, evidence) for is_spelling in spellings):
        return True
    if value.step < 0.001 and value.text in evidence.call.result:
        return True  # The start of a long fraction, such as 3.7599999.
    slack = rounding_of(claim)
    is_long = len(evidence.values) > _MAX_COMPARED
    if (slack > 1 or is_long) and shown.has_between(
        value.amount - slack / 2, value.amount + slack, step
    ):
        return True
    near = evidence.values[:_MAX_COMPARED] + [v for _, v in shown.recent_numbers(step, 30)]
    return any(
        rounds_to(exact, value.amount, slack)
        for other in near
        if other.kind == "number"
        for exact in in_units(other, value)
    )


def _is_a_tail(claim: Claim, evidence: Evidence) -> bool:
    digits = claim.value.key
    cut = len(digits) == 4 or is_label(claim)
    return bool(cut) and evidence.shown.ends_an_id(digits, evidence.step)


def _has_another_year(value: Value, evidence: Evidence) -> bool:
    """Whether it is one of the call's dates, moved to a year that was never shown."""
    if not value.year or evidence.shown.has_part(str(value.year), evidence.step):
        return False
    dates = (other for other in evidence.values[:_MAX_COMPARED] if other.kind == "date")
    return any(other.year and set(other.readings) & set(value.readings) for other in dates)


def _is_a_group(claim: Claim, evidence: Evidence) -> bool:
    """Whether it is part of a long number written with spaces, as in "267 160 774"."""
    start = max(0, claim.value.start - 40)
    return any(
        evidence.shown.has_part(match[0].replace(" ", ""), evidence.step)
        for match in _DIGIT_GROUPS.finditer(claim.text, start, claim.value.end + 40)
        if match.start() <= claim.value.start < match.end()
    )


def _is_a_short_year(claim: Claim, evidence: Evidence) -> bool:
    """As in "12/26" or "'26"."""
    digits, is_cut = claim.value.key, claim.before.endswith(("/", "'"))
    return is_cut and len(digits) == 2 and evidence.shown.has_part(f"20{digits}", evidence.step)


def _is_a_bare_time(claim: Claim, evidence: Evidence) -> bool:
    """As in "1400" for one of the call's own times."""
    hours, minutes = divmod(int(claim.value.amount), 100)
    times = (other for other in evidence.values[:_MAX_COMPARED] if other.kind == "time")
    is_clock = len(claim.value.key) == 4 and minutes < 60
    return is_clock and any(hours * 60 + minutes in time.readings for time in times)


def _is_pieced_together(value: Value, evidence: Evidence) -> bool:
    """Whether a token such as `order-4417` or `A12-B40` only joins things that were shown."""
    shown, step = evidence.shown, evidence.step
    if value.text.isalpha():
        return shown.has_word(stem(value.text), step)
    # The middle of a timestamp, such as 08-14T12, reads like an id.
    if shown.has_part(value.text, step) or f"-{value.text}:" in evidence.call.result:
        return True
    if shown.has_series(value, step) or "*" in value.key:
        return False
    if len(value.key) >= 7 and shown.ends_an_id(value.key, step):
        return True
    pieces = [piece for piece in re.split(r"[-_, ]", value.text[:200]) if not piece.isalpha()]
    labelled = re.fullmatch(r"[A-Za-z]{1,12}(\d[\d.]*)|(\d[\d.]*)[A-Za-z]{1,12}", value.text)
    if labelled:
        pieces = [labelled[1] or labelled[2]]
    return all(
        shown.has_part(piece, step)
        or any(shown.has(one, step) for one in read_values(piece)[:1] if piece != value.text)
        for piece in pieces
    )


def rounding_of(claim: Claim) -> float:
    """How coarsely a number may have been rounded."""
    value = claim.value
    whole = f"{value.amount:.0f}"
    zeros = len(whole) - len(whole.rstrip("0")) if value.step >= 1 and value.amount else 0
    if HEDGE.search(claim.before):
        return max(value.step, min(10.0**zeros, value.amount / 5), value.amount / 50)
    if value.amount >= 1000 and value.step >= 1 and not is_label(claim):
        return max(value.step, 10.0 ** min(zeros, len(whole) - 2))
    return value.step
