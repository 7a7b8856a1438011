"""A row as it stands in a file: plain JSON values, the line of each, and the limits on them."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from double_entry_inspect.workflow.problem import Place, RowProblem, Unreadable

MAX_DEPTH = 40
MAX_VALUES = 200_000

_UNUSABLE_CHARACTER = re.compile("[\x00\ud800-\udfff]")


@dataclass
class Document:
    data: Any
    file: str
    find_lines: Callable[[], Mapping[Place, int]]
    """The line of each value. Called only if there is a problem to place."""

    @cached_property
    def _lines(self) -> Mapping[Place, int]:
        return self.find_lines()

    def line(self, place: Place) -> int | None:
        """The line of a value or, if it isn't written out, of what would hold it."""
        holders = (place[:length] for length in range(len(place), -1, -1))
        return next((self._lines[holder] for holder in holders if holder in self._lines), None)

    def placed(self, problem: RowProblem) -> RowProblem:
        return replace(problem, file=self.file, line=self.line(problem.place))


def rows_in(
    data: Any, file: str, find_lines: Callable[[], Mapping[Place, int]]
) -> Iterable[Document]:
    """One row, or each row of an array."""
    whole = Document(data, file, find_lines)
    if not isinstance(data, list):
        return [whole]
    by_row: dict[str | int, dict[Place, int]] = {}

    def lines_of(index: int) -> Callable[[], Mapping[Place, int]]:
        def find() -> Mapping[Place, int]:
            if not by_row:
                for place, line in whole.find_lines().items():
                    if place:
                        by_row.setdefault(place[0], {})[place[1:]] = line
            return by_row.get(index, {})

        return find

    return (Document(row, file, lines_of(index)) for index, row in enumerate(data))


def too_deep(line: int | None) -> Unreadable:
    return Unreadable(line, f"nested more than the limit of {MAX_DEPTH} levels", "flatten it")


def too_many_values(line: int | None) -> Unreadable:
    message = f"more than the limit of {MAX_VALUES:,} values in one row"
    return Unreadable(line, message, "keep only the state that the workflow needs")


def duplicate_key(place: Place, line: int, first: int) -> RowProblem:
    message = f"this key is given twice, first on line {first}"
    return RowProblem(place, message, "keep one of them", line=line)


def value_problems(data: Any) -> Iterator[RowProblem]:
    """What is past a limit, or can't be handed to an expression or written to a log."""
    pending: list[tuple[Place, Any]] = [((), data)]
    count = 0
    while pending:
        place, value = pending.pop()
        if isinstance(value, dict | list):
            count += len(value)
            if len(place) >= MAX_DEPTH or count > MAX_VALUES:
                past = too_many_values if count > MAX_VALUES else too_deep
                yield replace(past(None).problem, place=place[:2])
                return
            members = value.items() if isinstance(value, dict) else enumerate(value)
            pending += [((*place, key), member) for key, member in members]
            value = "".join(value) if isinstance(value, dict) else None
        if isinstance(value, str) and _UNUSABLE_CHARACTER.search(value):
            yield RowProblem(place, "holds a NUL or half of a surrogate pair", "remove it")
        elif isinstance(value, float) and not math.isfinite(value):
            yield RowProblem(
                place, f"{value} is not a JSON number", "write a finite number or null"
            )
        elif isinstance(value, int) and not -(2**63) <= value < 2**63:
            yield RowProblem(place, "the number doesn't fit in 64 bits", "put it in quotes")
