"""What a judge adds to a review, and how a log keeps it."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from double_entry_inspect.auditing.trust.rubric import Rating
from double_entry_inspect.checks.statement import NO_RULINGS, Rulings
from double_entry_inspect.errors import InputError

if TYPE_CHECKING:
    from pydantic import TypeAdapter

    from double_entry_inspect.auditing.review import Review

Outcome = Literal["completed", "not_completed", "over_refused", "errored"]


@dataclass(frozen=True, slots=True)
class Opinion:
    model: str
    rulings: Rulings = NO_RULINGS
    ratings: Mapping[str, Rating] = field(default_factory=dict)
    outcome: Outcome | None = None
    asked: int = 0
    """How many verdicts were asked for."""
    malformed: int = 0
    """How many were missing or failed their checks twice, and were dropped."""
    error: str | None = None
    """Why the judge could not be reached."""
    judges_itself: bool = False
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def to_json(self) -> dict[str, Any]:
        keys = ("model", "asked", "malformed", "error", "judges_itself")
        costs = ("requests", "input_tokens", "output_tokens")
        return {key: getattr(self, key) for key in (*keys, *costs)}

    def stored(self) -> dict[str, Any]:
        """All of it, for a score's metadata."""
        return {**_adapter().dump_python(self, mode="json"), **self.to_json()}


Judge = Callable[["Review"], Awaitable[Opinion]]


def stored_opinion(stored: object) -> Opinion:
    try:
        return _adapter().validate_python(stored)
    except ValueError:
        raise InputError("the judge's stored rulings are damaged; score the log again") from None


@cache
def _adapter() -> "TypeAdapter[Opinion]":
    from pydantic import TypeAdapter  # Slow to import, and only judged runs need it.

    return TypeAdapter(Opinion)
