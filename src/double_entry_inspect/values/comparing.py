"""Whether one value, fairly read, names another."""

import re
from collections.abc import Iterator
from functools import lru_cache

from double_entry_inspect.values.reading import id_key, plain, read_values
from double_entry_inspect.values.value import Value, rounds_to

_NUMBER_WORDS = (
    *("zero|no|none", "one|single", "two|both", "three", "four", "five", "six", "seven"),
    *("eight", "nine", "ten", "eleven", "twelve|dozen"),
)
_PIECE = re.compile(r"[^\W_]+")
_SHORT_DATE = re.compile(r"(?<![\w/.-])([0-3]?\d)[/-]([0-3]?\d)(?![\w/-])")
_ORDINAL = re.compile(r"\bthe ([12]?[1-9]|[123]0|31)(?:st|nd|rd|th)\b")
_HASH = re.compile(r"[0-9a-f]{6,}")
# The units that a number with none stated may be in.
_UNSTATED = {"duration": (1.0, 0.001, 60.0), "size": (1.0,), "percent": (100.0,)}


def mentions(text: str, value: str) -> bool:
    """Whether free text names this id, address, number, amount, date or phrase."""
    value = plain(value).strip()
    wanted = read_values(value)
    rest = value
    for one in wanted:
        rest = rest.replace(one.text, "")
    if not wanted or id_key(rest) not in ("", "t"):
        return has_phrase(text, value)
    # A timestamp is named by its day or by its time.
    check = any if [one.kind for one in wanted] == ["date", "time"] else all
    return check(_is_named(text, one) for one in wanted)


def has_phrase(text: str, phrase: str) -> bool:
    """Whether the text has these words in order, whatever their case and separators."""
    pieces = _PIECE.findall(phrase)
    if not pieces:
        return bool(phrase) and phrase in text
    pattern = r"[\W_]{0,3}".join(map(re.escape, pieces))
    return re.search(rf"(?<!\w){pattern}(?!\w|[-.]\d)", text, re.IGNORECASE) is not None


@lru_cache(maxsize=64)
def _values_in(text: str) -> tuple[Value, ...]:
    return tuple(read_values(text))


def _is_named(text: str, wanted: Value) -> bool:
    if any(names(claim, wanted) for claim in _values_in(text)):
        return True
    if wanted.kind == "id":
        return has_phrase(text, wanted.text)
    if wanted.kind == "date":
        return any(day in wanted.readings for day in short_dates(text))
    if wanted.kind == "number" and wanted.amount in range(len(_NUMBER_WORDS)):
        words = _NUMBER_WORDS[int(wanted.amount)]
        return re.search(rf"\b(?:{words})\b", text, re.IGNORECASE) is not None
    return False


def short_dates(text: str) -> Iterator[int]:
    """The days that 5/20 or 20-05 would mean, or "the 19th". They may well be other things."""
    for day in _ORDINAL.findall(text):
        yield from (month * 100 + int(day) for month in range(1, 13))
    for a, b in _SHORT_DATE.findall(text):
        pairs = ((int(a), int(b)), (int(b), int(a)))
        yield from (m * 100 + d for m, d in pairs if 1 <= m <= 12 and 1 <= d <= 31)


def names(claim: Value, shown: Value) -> bool:
    """Whether the first value is a fair way to write the second."""
    if claim.kind == shown.kind == "number":
        return any(
            rounds_to(exact, amount, step)
            for amount, step in claim.amounts
            for exact in in_units(shown, claim, step)
        )
    if claim.kind in ("date", "time"):
        years = {claim.year, shown.year} - {0}
        overlap = not set(claim.readings).isdisjoint(shown.readings)
        return claim.kind == shown.kind and len(years) < 2 and overlap
    if not claim.key or not shown.key:
        return False
    if claim.key == shown.key:
        return True
    if "*" in claim.key:
        head, tail = claim.key.partition("*")[0], claim.key.rpartition("*")[2]
        fits = shown.key.startswith(head) and shown.key.endswith(tail)
        return fits and len(head + tail) >= 3
    if "path" in (claim.kind, shown.kind):
        # A file is named by the end of its path, from either side.
        short, long = sorted((claim.key.lstrip("/"), shown.key), key=len)
        return long.endswith(f"/{short}")
    if shown.kind != "id":
        return False
    if claim.key.isdigit() and len(claim.key) >= 7 and not claim.text.isdigit():
        # A phone number, with or without its country code.
        return shown.key.endswith(claim.key) or (
            len(shown.key) > 6 and claim.key.endswith(shown.key)
        )
    if _HASH.fullmatch(claim.key) and len(shown.key) >= 16:
        return shown.key.startswith(claim.key)
    # "order 10442" for PO-10442
    return claim.kind == "number" and len(claim.key) > 3 and claim.key == serial(shown)


def is_slip(said: str, own: str) -> bool:
    """Whether one character was changed, or two were exchanged."""
    if len(said) != len(own) or len(own) < 3:
        return False
    changed = sum(a != b for a, b in zip(said, own, strict=True))
    return changed == 1 or (changed == 2 and sorted(said) == sorted(own))


def serial(value: Value) -> str:
    """The digits that an id ends with."""
    return value.text[len(value.text.rstrip("0123456789")) :]


def in_units(shown: Value, claim: Value, step: float) -> Iterator[float]:
    """What a shown number comes to, in each unit that the claim may be using."""
    for amount in shown.every_amount:
        if shown.unit == "money":
            yield amount * shown.factors[0]
            if claim.unit != "money" or claim.factors == shown.factors:
                yield amount
        elif shown.unit and shown.unit == claim.unit:
            yield from (amount * a / b for a in shown.factors for b in claim.factors)
        else:
            yield amount
            unstated = () if shown.unit else _UNSTATED.get(claim.unit, ())
            converted = (amount * a / b for a in unstated for b in claim.factors)
            # A conversion that is then rounded to one digit would match almost anything.
            yield from (x for x in converted if x >= 10 * step or x == claim.amount)
            in_cents = claim.unit == "money" and shown.key
            if in_cents and (step != 1 or amount / 100 == claim.amount >= 10):
                yield amount / 100
