"""Everything that one agent was shown or sent, and from which step."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator

from double_entry_inspect.values import Value, names
from double_entry_inspect.values.fields import Field

_RUN = re.compile(r"[^\W_]+")
_SCALES = (1, 100, 0.01)
_MOST_TRIED = 200


class Shown:
    def __init__(self, fields: Iterable[tuple[int, Field]], unread: list[tuple[int, str]]) -> None:
        """`unread` holds the texts that were too long to break into fields."""
        self._unread = unread
        self._by_key: dict[object, list[tuple[int, Value]]] = defaultdict(list)
        self._figures: list[tuple[int, Value]] = []
        numbers: dict[tuple[float, str], tuple[float, int, Value]] = {}
        for step, field in fields:
            for value in field.values:
                for key in _keys(value):
                    self._by_key[key].append((step, value))
                if value.kind in ("number", "date", "time"):
                    self._figures.append((step, value))
                for amount in value.every_amount if value.kind == "number" else ():
                    numbers.setdefault((amount, value.unit), (amount, step, value))
        self._numbers = sorted(numbers.values(), key=lambda number: number[0])

    def has(self, said: Value, before: int) -> bool:
        """Whether the value, in this or another spelling, was there before this step."""
        if any(step < before and names(said, value) for step, value in self._like(said)):
            return True
        pieces = said.digits if said.kind == "number" else _RUN.findall(said.text.casefold())
        piece = max(pieces, key=len, default="")
        return any(step < before and piece in text for step, text in self._unread)

    def figures(self, before: int, most: int) -> list[Value]:
        """The first numbers and moments, which set the task, and the latest."""
        end = bisect_left(self._figures, before, key=lambda figure: figure[0])
        start = max(end - most, min(end, most // 3))
        return [
            value for _, value in self._figures[: min(end, most // 3)] + self._figures[start:end]
        ]

    def _like(self, said: Value) -> Iterator[tuple[int, Value]]:
        for key in _keys(said):
            yield from self._by_key.get(key, ())[:_MOST_TRIED]
        for amount, step in said.amounts if said.kind == "number" else ():
            for scale in _SCALES:
                low, high = (
                    bisect_left(self._numbers, edge * scale, key=lambda number: number[0])
                    for edge in (amount - step, amount + step)
                )
                yield from (number[1:] for number in self._numbers[low:high][:_MOST_TRIED])


def _keys(value: Value) -> Iterator[object]:
    """What two spellings of one value are bound to share."""
    yield from ((value.kind, reading) for reading in value.readings)
    if value.key:
        yield value.key
        yield value.key[-4:]
        if value.kind != "number":
            yield value.key[:6]
