"""Something wrong with a row, and where it is."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from double_entry_inspect.errors import InputError
from double_entry_inspect.text import excerpt, printable

Place = tuple[str | int, ...]
"""The keys and indexes that lead from a row to one of its values."""

_MOST_SHOWN = 20


@dataclass(frozen=True, slots=True)
class RowProblem:
    place: Place
    message: str
    fix: str
    file: str | None = None
    line: int | None = None
    runs_anyway: bool = False
    """`validate` fails on it, but a task only warns, so that a row in use keeps running."""

    @property
    def field(self) -> str:
        steps = (f"[{key}]" if isinstance(key, int) else f".{key[:80]}" for key in self.place)
        return "".join(steps).removeprefix(".")

    def __str__(self) -> str:
        where = ":".join(str(part) for part in (self.file, self.line) if part)
        head = ": ".join(filter(None, (where, self.field, self.message))).replace("\n", " ")
        return printable(f"{head}\n  fix: {self.fix}")

    def to_json(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("file", "line", "field", "message", "fix")}


class Unreadable(Exception):
    """A problem past which a file or a line can't be read."""

    def __init__(self, line: int | None, message: str, fix: str) -> None:
        self.problem = RowProblem((), message, fix, line=line)


def refusal(problems: Sequence[RowProblem]) -> InputError:
    lines = [str(problem) for problem in problems[:_MOST_SHOWN]]
    if more := problems[_MOST_SHOWN:]:
        lines.append(f"and {len(more)} more; `double-entry validate` lists them all")
    return InputError("\n".join(["these workflows can't be used:", *lines]))


def one_of(name: str, known: Iterable[str], otherwise: str) -> str:
    """The fix for a name that isn't known."""
    names = sorted(known)
    if close := get_close_matches(name[:80], names, n=1, cutoff=0.75):
        return f"write `{close[0]}`, or {otherwise}"
    return f"use one of {excerpt(', '.join(names), 300)}, or {otherwise}" if names else otherwise
