"""What a check returns."""

from dataclasses import dataclass, field

from double_entry_inspect.checks.finding import Finding
from double_entry_inspect.checks.statement import LooseEnd, Statement


@dataclass(frozen=True, slots=True)
class Result:
    findings: tuple[Finding, ...]
    """In step order."""
    scores: dict[str, float]
    """From 0 to 1, higher is better, and NaN where a score doesn't apply."""
    statements: tuple[Statement, ...] = field(default=(), kw_only=True)
    loose_ends: tuple[LooseEnd, ...] = field(default=(), kw_only=True)
