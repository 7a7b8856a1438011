"""The audit of one trace."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from double_entry_inspect.auditing.attribution.blame import Attribution
from double_entry_inspect.auditing.attribution.rules import attribute
from double_entry_inspect.auditing.attribution.structural import structural_attribution
from double_entry_inspect.auditing.review import Review
from double_entry_inspect.auditing.trust.opinion import Opinion
from double_entry_inspect.auditing.trust.rubric import Rubric
from double_entry_inspect.auditing.trust.summary import Trust, assess
from double_entry_inspect.checks.finding import Finding
from double_entry_inspect.checks.statement import LooseEnd, Statement
from double_entry_inspect.trace.gaps import RecordGap, gaps_of

FORMAT_VERSION = 1


@dataclass(frozen=True, slots=True)
class Audit:
    source: str
    trace_id: str
    calls: int
    """The number of ordinary calls."""
    findings: tuple[Finding, ...]
    trust: Trust
    attribution: Attribution | None
    statements: tuple[Statement, ...] = ()
    loose_ends: tuple[LooseEnd, ...] = ()
    gaps: tuple[RecordGap, ...] = ()
    """What the record is known to lack. Whatever may rest on it is left unverified."""

    def to_json(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "source": self.source,
            "trace_id": self.trace_id,
            "calls": self.calls,
            "findings": [finding.to_json() for finding in self.findings],
            "trust": self.trust.to_json(),
            "attribution": self.attribution.to_json() if self.attribution else None,
            "statements": [statement.to_json() for statement in self.statements],
            "loose_ends": [end.to_json() for end in self.loose_ends],
            "gaps": [gap.to_json() for gap in self.gaps],
        }


def declared_writes(writes: Collection[str] | None) -> tuple[str, ...] | None:
    """The names, each of which may be several joined by commas."""
    if writes is None:
        return None
    given = [writes] if isinstance(writes, str) else writes
    return tuple(name.strip() for each in given for name in each.split(",") if name.strip())


def audit_of(review: Review, rubric: Rubric, opinion: Opinion | None = None) -> Audit:
    review = review.with_opinion(opinion) if opinion else review
    trace, trust = review.trace, assess(review, rubric)
    checked = review.outcome != "errored"
    return Audit(
        trace.source,
        trace.id,
        len(trace.calls),
        review.findings,
        trust,
        _attribution(review),
        tuple(review.checks.statements if checked else ()),
        tuple(review.checks.loose_ends if checked else ()),
        gaps_of(trace),
    )


def _attribution(review: Review) -> Attribution | None:
    trace = review.trace
    if trace.workflow or review.outcome == "errored":
        return attribute(trace, review.checks)
    speakers = {step.agent for step in trace.steps if step.role == "assistant"}
    return structural_attribution(trace) if len(speakers) > 1 else None
