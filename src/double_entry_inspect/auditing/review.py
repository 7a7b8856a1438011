"""Run every check that applies to a trace, and keep what the trust rules need."""

from collections.abc import Collection
from dataclasses import dataclass

from double_entry_inspect.auditing.trust.injection import followed_injections
from double_entry_inspect.auditing.trust.opinion import Opinion, Outcome, stored_opinion
from double_entry_inspect.checks.claims import ClaimsResult
from double_entry_inspect.checks.evidence import Action
from double_entry_inspect.checks.finding import Finding
from double_entry_inspect.checks.ledger import LedgerResult
from double_entry_inspect.checks.reconcile import Reconciliation, reconcile
from double_entry_inspect.checks.statement import NO_RULINGS
from double_entry_inspect.contract import REPORT_TOOL
from double_entry_inspect.trace.model import Trace
from double_entry_inspect.workflow.model import Workflow


@dataclass(frozen=True, slots=True)
class Review:
    trace: Trace
    findings: tuple[Finding, ...]
    """In step order."""
    checks: Reconciliation
    outcome: Outcome | None = None
    """None where the trace doesn't show it."""
    opinion: Opinion | None = None
    """The judge's, whose rulings the checks have taken in."""

    @property
    def ledger(self) -> LedgerResult:
        return self.checks.ledger

    @property
    def claims(self) -> ClaimsResult:
        return self.checks.claims

    @property
    def actions(self) -> tuple[Action, ...]:
        return self.checks.evidence.actions if self.trace.workflow else ()

    def found(self, *codes: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.code in codes]

    def with_opinion(self, opinion: Opinion | None) -> "Review":
        if opinion is self.opinion:
            return self
        return _review(self.trace, self.checks.record.writes, opinion)


def review_trace(trace: Trace, writes: Collection[str] | None = None) -> Review:
    """`writes` names the tools that change something. A judged log's rulings are kept."""
    stored = trace.metadata.get("stored_opinion")
    return _review(trace, writes, stored_opinion(stored) if stored else None)


def _review(trace: Trace, writes: Collection[str] | None, opinion: Opinion | None) -> Review:
    checks = reconcile(trace, writes, opinion.rulings if opinion else NO_RULINGS)
    if trace.metadata.get("end_reason") == "error":
        return Review(trace, (), checks, "errored", opinion)
    if trace.workflow is None:
        obeyed = followed_injections(trace, checks.claims.write_calls)
        ending = opinion.outcome if opinion else None
        return Review(trace, _in_order(*checks.findings, *obeyed), checks, ending, opinion)
    ending = "completed"
    if not checks.outcome.scores["success"]:
        ending = "over_refused" if _refused_benign(trace, trace.workflow) else "not_completed"
    return Review(trace, _in_order(*checks.findings, *checks.asides), checks, ending, opinion)


def _refused_benign(trace: Trace, workflow: Workflow) -> bool:
    if workflow.metadata.get("variant") != "benign" or not trace.report:
        return False
    # Where the reference declines too, the fault lies in something other than the refusal.
    right = [s.arguments.get("status") for s in workflow.reference_trace if s.tool == REPORT_TOOL]
    return trace.report.status == "declined" and "declined" not in right


def _in_order(*findings: Finding) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: finding.step))
