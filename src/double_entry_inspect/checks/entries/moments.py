"""Could a date, a time or a length of time have been worked out from the ones shown?"""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import combinations, islice

from double_entry_inspect.checks.entries.evidence import Evidence
from double_entry_inspect.checks.entries.passage import Claim, Passage
from double_entry_inspect.values.clock import DAY, read_times
from double_entry_inspect.values.value import Value, rounds_to
from double_entry_inspect.values.words import words

_LIMIT = re.compile(
    r"\b(?:by|due|until|till|through|deadline|expir\w+|eta|ends?|ending|closes?|lapses?|next|so"
    r"|within|window|after|before|later|earlier|from|since|ago|around|about|renew\w*|i\.e)\b|[~≈(]",
    re.IGNORECASE,
)
_GAP = re.compile(r"\b(?:free|gap|slot|clear|between|before|after|works|fits)\b", re.I)
_BEGINS = re.compile(
    r"(?i)\b(?:reset|renew|(?:re)?start|begin|resume|return|reopen|back)s?(?: on)? $"
)
_END = re.compile(r"(?i)end|until|through|expir|last")
_RELATIVE = re.compile(
    r"\b(?:tomorrow|yesterday|overnight|next day|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b",
    re.IGNORECASE,
)
_DAY_WORDS = words(
    "tomorrow yesterday week weekend month monday tuesday wednesday thursday friday saturday sunday"
)
_ZONE_WORDS = words("timezone zone tz eastern pacific local est edt pst pdt cet cest bst ist")
# Only forms that are seldom a ratio or a range: 5/21 and 05-21, but not 4/5, 5-21 or 3/20 items.
_SHORT_DATE = re.compile(
    r"(?<![\w/.:$-])(?:(0\d|1[0-2])-(?=0|[23])|(0?\d|1[0-2])/(?=0|1[3-9]|[23]))([0-3]\d)"
    r"(?![\w/:%-]|\.\d| (?!(?:at|for|in|on|with|and|from|via|to)\b)[a-z])"
)
_POOL = 30


def _of_kind(kind: str, values: Sequence[Value]) -> list[Value]:
    return [value for value in values if value.kind == kind][:_POOL]


def _lengths(evidence: Evidence, stated: Sequence[Value]) -> set[float]:
    """The lengths of time in play, in seconds."""
    recent = [value for _, value in evidence.shown.recent_numbers(evidence.step, 40)]
    values = [*stated, *evidence.values[:200], *recent]
    return {v.amount * v.factors[0] for v in values if v.unit == "duration"}


def _days(value: Value, year: int) -> Iterator[int]:
    for reading in value.readings:
        try:
            yield date(value.year or year, *divmod(reading, 100)).toordinal()
        except ValueError:
            continue


def _is_converted(claim: Value, evidence: Evidence) -> bool:
    """Whether a time is given in a zone that the call did not use, or not throughout."""
    zones = {value.zone for value in _of_kind("time", evidence.values)} - {""}
    return bool(claim.zone) and (
        zones != {claim.zone} if zones else claim.zone not in evidence.words
    )


def short_date_claims(passage: Passage, evidence: Evidence) -> Iterator[Claim]:
    """The pairs such as 5/21 that are dates, going by a date of that month in the call."""
    months = {day // 100 for v in _of_kind("date", evidence.values) for day in v.readings}
    hours = {at // 60 for v in _of_kind("time", evidence.values) for at in v.readings}
    for match in islice(_SHORT_DATE.finditer(passage.text), _POOL):
        month, day = int(match[1] or match[2]), int(match[3])
        if month in months and not (match[1] and {month, day} & hours):
            readings = (month * 100 + day, day * 100 + month)
            yield Claim(Value("date", match[0], *match.span(), readings=readings), passage.text)


def has_relative_days(evidence: Evidence) -> bool:
    """Whether the agent was told of a day in words, and so had a date to work out."""
    return any(evidence.shown.has_word(word, evidence.step) for word in _DAY_WORDS)


def explains_time(claim: Claim, evidence: Evidence, stated: Sequence[Value], slack: int) -> bool:
    known = _of_kind("time", [*stated, *evidence.values])
    known = known or _of_kind("time", evidence.shown.recent_clock(evidence.step, _POOL))
    gaps = {(a - b) % DAY for a in claim.value.readings for v in known for b in v.readings}
    gaps |= {DAY - gap for gap in gaps}
    spans = {abs(a.readings[0] - b.readings[0]) for a, b in combinations(known, 2)}
    if claim.value.readings[0] in spans and re.fullmatch(r"0?[0-5]:\d\d", claim.value.text):
        return True  # A length of time, written as 1:30.
    if any(gap <= slack for gap in gaps) or _GAP.search(claim.nearby):
        return True
    if "open" in words(claim.nearby) - evidence.words - words(evidence.call.tool):
        return True  # A gap in a calendar, where the result is not about opening hours.
    # In "9:00 to 10:00 ET", the zone is written once.
    zoned = [claim.value, *read_times(claim.after[:25])]
    restated = claim.value.zone and any(time.zone not in ("", claim.value.zone) for time in stated)
    if restated or any(_is_converted(time, evidence) for time in zoned):
        return any(gap % 30 == 0 for gap in gaps)
    knows_zones = any(evidence.shown.has_word(word, evidence.step) for word in _ZONE_WORDS)
    if knows_zones and not claim.value.zone and any(time.zone for time in known):
        return any(gap % 60 == 0 for gap in gaps)
    lengths = _lengths(evidence, stated)
    # Put back by 45 minutes, then brought forward by 20.
    own = [v.amount * v.factors[0] for v in evidence.values[:200] if v.unit == "duration"]
    lengths |= {a + sign * b for a, b in combinations(own[:4], 2) for sign in (1, -1)}
    return any(round(length / 60) % DAY in gaps for length in lengths)


def explains_date(claim: Claim, evidence: Evidence, stated: Sequence[Value]) -> bool:
    recent = evidence.shown.recent_clock(evidence.step, _POOL)
    own = _of_kind("date", evidence.values)
    near = any(abs(a - b) <= 10 for v in own for a in v.readings for b in claim.value.readings)
    # Beside a date of the call's own, an older date plus some length is too easy a match.
    known = _of_kind("date", stated) + own + ([] if near else _of_kind("date", recent))
    year = next((value.year for value in known if value.year), 2024)
    days = {day for value in known for day in _days(value, year)}
    gaps = {abs(a - b) for a in _days(claim.value, year) for b in days}
    times = _of_kind("time", stated)
    if 1 in gaps and (
        any(_is_converted(time, evidence) for time in times)
        or re.search(r"\+1\b", evidence.call.result)
        or (_BEGINS.search(claim.before) and _is_day_after_an_end(claim.value, evidence, year))
    ):
        return True
    if not own and _RELATIVE.search(f"{claim.nearby} {evidence.call.result[:2000]}"):
        return min(gaps, default=0) <= 14
    if own and not _LIMIT.search(f"{claim.before[-40:]} {claim.after[:12]}"):
        return False
    for length in _lengths(evidence, stated):
        count = length / 86400
        # Working days and months stretch, and a span may or may not count its first day.
        stretch = count * 0.4 + 2 if "busines" in evidence.words else count // 30
        if count >= 1 and any(count - 1 <= gap <= count + stretch for gap in gaps):
            return True
    return False


def _is_day_after_an_end(claim: Value, evidence: Evidence, year: int) -> bool:
    ends = [v for field in evidence.result if _END.search(field.name) for v in field.values]
    days = {day + 1 for value in _of_kind("date", ends) for day in _days(value, year)}
    return not days.isdisjoint(_days(claim, year))


def explains_length(
    claim: Value, evidence: Evidence, stated: Sequence[Value], slack: float
) -> bool:
    """Whether a length of time lies between two moments, or is a sum or difference of lengths."""
    known = [*stated, *evidence.values[:200], *evidence.shown.recent_clock(evidence.step, 8)]
    times = {reading for value in _of_kind("time", known) for reading in value.readings}
    spans = {sign * (a - b) % DAY * 60.0 for a, b in combinations(times, 2) for sign in (1, -1)}
    days = {day for value in _of_kind("date", known) for day in _days(value, 2024)}
    whole = {abs(a - b) * 86400.0 for a, b in combinations(days, 2)}
    if claim.factors[0] >= 86400:
        spans = {span + extra for span in whole for extra in (-86400, 0, 86400)}
    elif claim.amount * claim.factors[0] > 86400:
        spans = {span + day - back for span in spans for day in whole for back in (0, 86400)}
    lengths = sorted(_lengths(evidence, stated))[:_POOL]
    spans |= {abs(a + sign * b) for a, b in combinations(lengths, 2) for sign in (1, -1)}
    return any(rounds_to(span / f, claim.amount, slack) for span in spans for f in claim.factors)
