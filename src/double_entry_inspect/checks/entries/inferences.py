"""Is a value the author's own inference, and not a reading of the result?

These rest on rules and rates that no search can know, so they are left unjudged.
"""

import re
from collections.abc import Callable, Sequence

from double_entry_inspect.checks.entries.arithmetic import has_cents
from double_entry_inspect.checks.entries.evidence import Evidence
from double_entry_inspect.checks.entries.passage import Claim
from double_entry_inspect.values.comparing import short_dates
from double_entry_inspect.values.value import Value, rounds_to
from double_entry_inspect.values.words import stem, words

_CONCLUSION = re.compile(r"(?i)(?:[,:—-]|\band) (?:so|thus|hence|therefore|meaning|which means) ")
# A result that speaks of so many days invites its reader to work the dates out.
_SHIFT = re.compile(
    r"(?i)\b(?:for|by|after|within) (?:\d\d?|a|one|two|three|four|five|six|ten)"
    r" (?:\w+ )?(?:day|week)s?\b"
    r"|\b(?:day|week)s? (?:earlier|later|sooner)\b"
)
_FROM_NOW = re.compile(r" (?:away|ago|ahead|from now)\b")
_NEAR_DAYS = 14
# "175 tons (612.5 kW)": a quantity, then the same in another unit.
_CONVERTED = re.compile(r"\d ?°?([A-Za-z][\w/²³]{0,9}) ?(?:\(| =|≈|, or ) ?(?:about |~)?$")
_UNIT = re.compile(r"^[\d.,]+ ?°?([A-Za-z][\w/²³]{0,9})")
_COMPARED = re.compile(r"(?i)\b(?:over|under|above|below|within|exceeds?|past) (?:the|my|our) $")
_YARDSTICKS = words("limit cap ceiling threshold tolerance budget allowance maximum max minimum")
_RATIO = re.compile(r"\d{1,3}\.\d{1,3}[x×](?!\w)")
_WORKING_BEFORE = re.compile(r"\d[\w% ]{0,20}(?:[+×*−]| [-x/] )[^=]{1,60} = ?[~$€£]?$")
_WORKING_AFTER = re.compile(r"(?: [A-Za-z]{1,5})? \([$€£]?[\d.,]+ ?[-+×*x−] ?[$€£]?\d[^)]{0,40}\)")
_MARGIN = re.compile(r" (?:over|under|above|below|higher|lower|more|less|cheaper|dearer)\b")
_FORECAST = re.compile(r" (?:will|would)(?: be left| remain)?(?:[),]|$)")
_BOUND = re.compile(
    r"(?:[<>≤≥]=?|\b(?:over|under|above|below|than|least|most|within|(?<!add )(?<!adds )up to"
    r"|past|beyond|exceeds?|low|mid|high)(?: the| a)?)[\s-]?$",
    re.IGNORECASE,
)
# By the unit that a figure is written in, what it may have been converted from.
_SCALES: list[tuple[re.Pattern[str], Callable[[float], float]]] = [
    (re.compile(rf"^[\d.,/]+ ?(?:{unit})"), convert)
    for unit, convert in [
        (r"[kMG](?:bps|b/s|bit|Wh?|Hz)\b|k[gm]\b", lambda x: x / 1000),
        (r"(?:work\w* )?days\b", lambda hours: hours / 8),
        (r"(?:work\w* )?days\b", lambda hours: hours / 7.5),
        (r"% (?:bright|opa)", lambda byte: byte / 2.55),
        (r"°?C\b", lambda fahrenheit: abs(fahrenheit - 32) / 1.8),
        (r"°?F\b", lambda celsius: celsius * 1.8 + 32),
    ]
]
SMALL = 12


def is_inference(claim: Claim, evidence: Evidence) -> bool:
    value = claim.value
    is_of_time = value.kind in ("date", "time") or value.unit == "duration"
    if is_of_time and _CONCLUSION.search(claim.before):
        return True
    if value.unit == "duration" and _FROM_NOW.match(claim.after):
        return _FROM_NOW.search(evidence.call.result[:20_000]) is None
    if value.kind == "date":
        return _is_shifted(claim, evidence)
    return value.kind == "number" and (
        bool(_FORECAST.match(claim.after))
        or bool(_WORKING_BEFORE.search(claim.before) or _WORKING_AFTER.match(claim.after))
        or _is_ratio(claim, evidence)
        or _is_margin(claim, evidence)
        or _is_yardstick(claim, evidence)
        or _is_conversion(claim, evidence)
        or _is_rescaled(claim, evidence)
    )


def _is_shifted(claim: Claim, evidence: Evidence) -> bool:
    shown = [day for value in evidence.values if value.kind == "date" for day in value.readings]
    # A reading is month * 100 + day.
    gaps = (
        abs((a // 100 - b // 100) * 31 + a % 100 - b % 100)
        for a in claim.value.readings
        for b in shown[:200]
    )
    return bool(_SHIFT.search(evidence.call.result[:20_000])) and any(g <= _NEAR_DAYS for g in gaps)


def _is_ratio(claim: Claim, evidence: Evidence) -> bool:
    """As in "1.47x", where the call gives no such multiple itself."""
    written = claim.value.text + claim.after[:2]
    return bool(_RATIO.match(written)) and not _RATIO.search(evidence.call.result[:20_000])


def _is_margin(claim: Claim, evidence: Evidence) -> bool:
    """As in "0.4% over the quote", where the call makes no such comparison itself."""
    word = _MARGIN.match(claim.after) if claim.value.unit == "percent" else None
    return word is not None and f"%{word[0]}" not in evidence.call.result[:20_000]


def _is_yardstick(claim: Claim, evidence: Evidence) -> bool:
    """As in "above the $520 limit", where the call says nothing of any limit."""
    named = words(" ".join(claim.after.split()[:1])) & _YARDSTICKS
    return bool(named and _COMPARED.search(claim.before)) and _YARDSTICKS.isdisjoint(evidence.words)


def _is_conversion(claim: Claim, evidence: Evidence) -> bool:
    source = _CONVERTED.search(claim.before)
    unit = _UNIT.search(claim.value.text + claim.after[:12])
    if claim.value.unit == "money" or not (source and unit):
        return False
    return stem(unit[1]) not in {stem(source[1]), *evidence.words}


def _is_rescaled(claim: Claim, evidence: Evidence) -> bool:
    """Whether it is one of the call's numbers on another common scale."""
    value = claim.value
    written = value.text + claim.after[:12]
    shown = [other.amount for other in evidence.values[:200] if other.kind == "number"]
    return value.amount >= 10 * value.step and any(
        rounds_to(convert(x), value.amount, value.step)
        for unit, convert in _SCALES
        if unit.search(written)
        for x in shown
    )


def is_own_bound(claim: Claim, evidence: Evidence, rivals: Sequence[Value]) -> bool:
    """Whether it is a round limit that the author picked, as in "under $500"."""
    value, bound = claim.value, _BOUND.search(claim.before)
    if not bound and not re.match(r"\+(?! ?\d)|s\b|-?ish", claim.after):
        return False
    # "Over the $500 limit" cites a figure, and so does "within 30 days" if the result said so.
    if value.unit == "money" and claim.before.endswith("the "):
        return False
    cited = (f"{bound[0]}{r.text}" for r in rivals[:20] if bound and r.unit == value.unit)
    if any(phrase in evidence.call.result for phrase in cited):
        return False
    is_fraction = value.step < 1 and not (has_cents(value) and value.amount > 10)
    return value.amount % 5 == 0 or value.unit == "duration" or is_fraction


def is_count_or_date(claim: Claim, evidence: Evidence) -> bool:
    """Whether a bare number could be a tally of something in the result, or part of a date."""
    value = claim.value
    if value.amount <= SMALL or re.match(r"st|nd|rd|th", claim.after):
        return True
    around = claim.text[max(0, value.start - 4) : value.end + 4]
    days = Value("date", around, 0, 0, readings=tuple(short_dates(around)))
    if evidence.shown.has(days, evidence.step):
        return True
    if re.search(r"(?i)\0 -?(?:chars?|characters?|words?|lines?)\b|\baged? \0", claim.nearby):
        return True
    # Anything in the result can be counted, so a count is only bounded by its length.
    items = [at for field in evidence.fields for at in field.path if isinstance(at, int)]
    rows = len({field.path[:-1] for field in evidence.fields})
    most = max(max(items, default=0) + 1, rows, evidence.call.result.count(",") // 4)
    return value.amount <= most
