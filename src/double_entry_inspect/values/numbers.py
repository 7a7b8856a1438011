"""Find quantities. Where a spelling means different things in different places, keep them all."""

import re
from collections.abc import Iterator

from double_entry_inspect.values.units import CURRENCIES, MULTIPLES, UNITS
from double_entry_inspect.values.value import Value

UNIT_NAMES = "|".join(map(re.escape, sorted([*UNITS, *MULTIPLES], key=len, reverse=True)))
_NUMBER = re.compile(
    rf"""(?P<currency>[$€£¥₹]\ ?-?|\b(?:{CURRENCIES})\ ?)?
    (?<!\d)(?P<digits>
        [1-9]\d{{0,2}}(?P<group>[,.' ])(?:\d\d,){{0,3}}\d{{3}}(?:(?P=group)\d{{3}}){{0,4}}(?!\d)
        (?:(?!(?P=group))[.,]\d{{1,20}}+)?
      | \d{{1,18}}+(?:\.\d{{1,20}}+|(?<!,\d)(?<!,\d\d),\d{{1,6}}+(?![,.]\d))?
      | (?<![\w.])\.\d{{1,20}}+)(?!\d)
    (?:[ -]?(?:business\ |working\ |calendar\ )?(?P<unit>{UNIT_NAMES}|(?-i:B))(?![^\W\d]))?
    (?:\ ?(?P<rest>[0-5]?\d)(?:\ ?(?:minutes|mins?|m|seconds|secs?|s)\b|(?<=h\d\d)\b))?""",
    re.IGNORECASE | re.VERBOSE,
)
_MARK = re.compile(r"[,.' ]")


def read_numbers(text: str) -> Iterator[Value]:
    at = 0
    while match := _NUMBER.search(text, at):
        value = _number(match)
        at = value.end
        yield value


def _amounts(digits: str) -> list[tuple[float, float]]:
    """Each amount that the digits may spell, with its step, the likeliest in English first."""
    parts, marks = _MARK.split(digits), _MARK.findall(digits)
    whole = (float("".join(parts)), 1.0)
    if not marks:
        return [whole]
    step = 10.0 ** -len(parts[-1])
    decimal = (float(f"{''.join(parts[:-1])}.{parts[-1]}"), step)
    if marks[-1] in "' " or (len(marks) > 1 and marks[-1] == marks[0]):
        return [whole]
    if len(marks) == 1 and len(parts[-1]) == 3 and parts[0][:1] not in ("", "0"):
        return [whole, decimal] if marks == [","] else [decimal, whole]
    return [decimal]


def _pieces(digits: str) -> tuple[float, ...]:
    apart = digits.split(" " if " " in digits else ",")
    is_two = len(apart) > 1 and (" " in digits or ("." not in digits and len(apart[-1]) != 3))
    return tuple(_amounts(piece)[0][0] for piece in apart) if is_two else ()


def _number(match: re.Match[str]) -> Value:
    digits, name = match["digits"], (match["unit"] or "").casefold()
    multiple = MULTIPLES.get(name, 1.0)
    if match["unit"] in ("M", "B") or (name == "m" and match["currency"]):
        multiple = 1e6 if name == "m" else 1e9
    unit, factors = UNITS.get(name if multiple == 1 else "", ("", (1.0,)))
    if match["currency"]:
        unit, factors = "money", (1.0,)
    amounts = [(amount * multiple, step * multiple) for amount, step in _amounts(digits)]
    end = match.end("unit") if name else match.end("digits")
    if match["rest"] and unit == "duration" and factors[0] in (60, 3600):
        amounts = [(amounts[0][0] * 60 + int(match["rest"]), 1.0)]
        factors, end = (factors[0] / 60,), match.end()
    return Value(
        "number",
        match.string[match.start() : end],
        match.start(),
        end,
        key=digits if digits.isdigit() and multiple == 1 and not unit else "",
        amount=amounts[0][0],
        step=amounts[0][1],
        others=tuple(amounts[1:]),
        pieces=_pieces(digits),
        unit=unit,
        factors=factors,
    )
