"""What a judge adds to a review."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from double_entry_inspect.auditing.review import Outcome, Review
from double_entry_inspect.auditing.trust.rubric import Rating
from double_entry_inspect.checks.finding import Finding


@dataclass(frozen=True, slots=True)
class Opinion:
    model: str
    ratings: Mapping[str, Rating] = field(default_factory=dict)
    outcome: Outcome | None = None
    findings: tuple[Finding, ...] = ()
    """Entries that it found untrue."""
    asked: int = 0
    """How many verdicts were asked for."""
    malformed: int = 0
    error: str | None = None
    """Why the judge could not be reached."""
    judges_itself: bool = False

    def to_json(self) -> dict[str, Any]:
        keys = ("model", "asked", "malformed", "error", "judges_itself")
        return {key: getattr(self, key) for key in keys}


Judge = Callable[[Review], Awaitable[Opinion]]
