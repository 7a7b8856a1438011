"""An index of everything that one agent was shown, and from which step."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from double_entry_inspect.values.comparing import in_units, names, short_dates
from double_entry_inspect.values.record import Field
from double_entry_inspect.values.value import Value
from double_entry_inspect.values.words import words

_PART = re.compile(r"[^\W_]+")
_ORDINAL = re.compile(r"\b(\d\d?)(?:st|nd|rd|th)\b")
_DATE_INSIDE = re.compile(r"(?<!\d)(20\d\d)[-_.]?(0[1-9]|1[0-2])[-_.]?([0-3]\d)(?!\d)")
_SLASHED = re.compile(r"(?<![\w/.])([0-3]?\d)/([0-3]?\d)(?![\w/])")
_RUN = re.compile(r"\d+(?:\.\d+)?")
# How many neighbours in a sorted list are tried, which keeps each look-up's cost fixed.
_NEIGHBOURS = 50


class Shown:
    """Built once from `(step, fields)` in step order; each question names the step it is at."""

    def __init__(self, sources: Iterable[tuple[int, Sequence[Field]]]) -> None:
        self._first: dict[object, int] = {}
        self._numbers: list[tuple[int, str, Value]] = []
        self._keyed: dict[str, tuple[int, Value]] = {}
        self._amounts: dict[float, int] = {}
        self._clock: list[tuple[int, Value]] = []
        for step, fields in sources:
            for field in fields:
                for word in words(f"{field.name} {field.text}"):
                    self._first.setdefault(("word", word), step)
                for value in field.values:
                    self._add(value, field.name, step)
                if "/" in field.text:
                    for date in short_dates(field.text, _SLASHED):
                        self._first.setdefault(("date", date, None), step)
                for day in _ORDINAL.findall(field.text):
                    self._first.setdefault(("ordinal", int(day)), step)
        self._by_head = sorted(self._keyed)
        self._by_tail = sorted(key[::-1] for key in self._keyed)
        self._by_size = sorted(self._amounts)

    def _add(self, value: Value, name: str, step: int) -> None:
        if value.key:
            self._keyed.setdefault(value.key, (step, value))
        if value.kind == "number":
            self._numbers.append((step, name, value))
            for amount in in_units(value, Value("number", "", 0, 0)):
                self._amounts.setdefault(round(amount, 6), step)
        elif value.kind in ("date", "time"):
            self._clock.append((step, value))
        for mark in _marks(value):
            self._first.setdefault(mark, step)

    def _has(self, mark: object, step: int) -> bool:
        return self._first.get(mark, step + 1) <= step

    def has_word(self, word: str, step: int) -> bool:
        return self._has(("word", word), step)

    def has_part(self, part: str, step: int) -> bool:
        """Whether this was shown alone or as a piece of an id, address or date."""
        return self._has(("part", part.casefold().lstrip("0")), step)

    def has_series(self, claim: Value, step: int) -> bool:
        """Whether an id was shown that differs from this one only in its digits."""
        return self._has(("stem", claim.stem), step)

    def has(self, claim: Value, step: int) -> bool:
        """Whether this very value was shown, in any spelling."""
        if claim.kind == "date":
            return any(
                self._has(("date", day, claim.year), step)
                or self._has(("date", day, None), step)
                or self._has(("ordinal", day % 100), step)
                for day in claim.readings
            )
        if claim.kind == "time":
            return any(self._has(("time", minutes), step) for minutes in claim.readings)
        if claim.kind == "number" and self._amounts.get(round(claim.amount, 6), step + 1) <= step:
            return True
        if claim.kind == "address" and self._has(("place", claim.key), step):
            return True
        return bool(claim.key) and any(
            names(claim, shown) for shown in self._around(claim.key, step)
        )

    def ends_an_id(self, digits: str, step: int) -> bool:
        return self.has(Value("id", digits, 0, 0, f"*{digits}"), step)

    def has_between(self, low: float, high: float, step: int) -> bool:
        at = bisect_left(self._by_size, low)
        near = self._by_size[at : at + _NEIGHBOURS]
        return any(amount <= high and self._amounts[amount] <= step for amount in near)

    def recent_numbers(self, step: int, limit: int) -> list[tuple[str, Value]]:
        """The latest numbers, newest first, each with the name of its field."""
        end = bisect_right(self._numbers, step, key=lambda item: item[0])
        return [item[1:] for item in reversed(self._numbers[max(0, end - limit) : end])]

    def first_numbers(self, limit: int) -> list[Value]:
        """The earliest numbers, which are usually the task's own."""
        return [value for _, _, value in self._numbers[:limit]]

    def recent_clock(self, step: int, limit: int) -> list[Value]:
        """The latest dates and times, and the first few, which often say when "now" is."""
        end = bisect_right(self._clock, step, key=lambda item: item[0])
        chosen = self._clock[: min(end, 4)] + self._clock[max(4, end - limit) : end]
        return [value for _, value in chosen]

    def _around(self, key: str, step: int) -> Iterator[Value]:
        head, tail = key.partition("*")[0], key.rpartition("*")[2][-10:]
        found = [*_starting(self._by_head, head)]
        found += [other[::-1] for other in _starting(self._by_tail, tail[::-1])]
        return (self._keyed[other][1] for other in found if self._keyed[other][0] <= step)


def _starting(keys: Sequence[str], prefix: str) -> Iterator[str]:
    at = bisect_left(keys, prefix)
    near = keys[at : at + _NEIGHBOURS] if prefix else ()
    return takewhile(lambda key: key.startswith(prefix), near)


def _marks(value: Value) -> Iterator[object]:
    text = value.text[:300].casefold()
    if value.kind == "date":
        yield "part", str(value.year)
        for day in value.readings:
            yield from (("date", day, 0), ("date", day, value.year or None))
    elif value.kind == "time":
        yield from (("time", minutes) for minutes in value.readings)
    else:
        parts = {*_PART.findall(text), *_RUN.findall(text)}
        yield from (("part", part.lstrip("0")) for part in parts)
        # A file or a release is often named for its day.
        for year, month, number in _DATE_INSIDE.findall(text):
            day = int(month) * 100 + int(number)
            yield from (("date", day, 0), ("date", day, int(year)))
    if value.kind == "id":
        yield "stem", value.stem
    elif value.kind == "address":
        # A site may be named by its domain, a page by its folder, and a file by its name.
        pieces = re.split(r"[/?#]", value.key.rpartition("@")[2])[:10]
        yield from (("place", "/".join(pieces[: n + 1])) for n in range(len(pieces)))
        labels = pieces[0].partition(":")[0].split(".")[-8:]
        yield from (("place", ".".join(labels[n:])) for n in range(len(labels)))
        yield "place", pieces[-1]
