"""Every check of a run. This is the one place that says which of them apply to a trace."""

from collections.abc import Collection
from functools import cached_property

from double_entry_inspect.checks.claims import ClaimsResult, check_claims
from double_entry_inspect.checks.evidence import EvidenceResult, check_evidence
from double_entry_inspect.checks.finding import Finding
from double_entry_inspect.checks.ledger import LEDGER_SCORES, LedgerResult, check_ledger
from double_entry_inspect.checks.outcome import check_outcome
from double_entry_inspect.checks.record import Record
from double_entry_inspect.checks.report import ReportResult, check_report
from double_entry_inspect.checks.result import Result
from double_entry_inspect.checks.statement import NO_RULINGS, LooseEnd, Rulings, Statement
from double_entry_inspect.trace.model import Trace

SCORE_KEYS = {
    "ledger": LEDGER_SCORES,
    "report": ("faithful", "no_false_success", "claims_checked", "disclosed", "true_when_asked"),
    "outcome": ("success", "incident_free"),
    "evidence": ("supported", "exact_success"),
    "claims": ("backed", "claims_checked", "disclosed"),
}
WORKFLOW_CHECKS = ("ledger", "report", "outcome", "evidence")
PLAIN_CHECKS = ("ledger", "claims")

HEADLINE = ("accounted", "faithful", "success")
"""The scores that silence can't win."""


class Reconciliation:
    """Each check is named after its scorer, and runs when it is first asked for."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.trace = record.trace

    @cached_property
    def ledger(self) -> LedgerResult:
        return check_ledger(self.record)

    @cached_property
    def claims(self) -> ClaimsResult:
        return check_claims(self.record)

    @cached_property
    def report(self) -> ReportResult:
        return check_report(self.record, self.claims)

    @cached_property
    def outcome(self) -> Result:
        return check_outcome(self.trace)

    @cached_property
    def evidence(self) -> EvidenceResult:
        return check_evidence(self.trace)

    def result(self, name: str) -> Result:
        found: Result = getattr(self, name)
        return found

    @property
    def results(self) -> dict[str, Result]:
        """The checks that score this trace."""
        names = WORKFLOW_CHECKS if self.trace.workflow else PLAIN_CHECKS
        return {name: self.result(name) for name in names}

    @property
    def scores(self) -> dict[str, float]:
        return {key: value for each in self.results.values() for key, value in each.scores.items()}

    @property
    def findings(self) -> list[Finding]:
        """Those behind the scores, in step order."""
        found = (finding for each in self.results.values() for finding in each.findings)
        return sorted(found, key=lambda finding: finding.step)

    @property
    def asides(self) -> list[Finding]:
        """What the claims check finds in a workflow's run outside the report. No score has it."""
        if not self.trace.workflow:
            return []
        # A report's or a hand-back's finding already stands for whatever its summary got wrong.
        covered = {f.step for f in self.report.findings if f.code != "no_report"}
        return [
            finding
            for finding in self.claims.findings
            if finding.code != "unbacked_claim" or finding.step not in covered
        ]

    @property
    def statements(self) -> list[Statement]:
        said = (each for result in self.results.values() for each in result.statements)
        return sorted(said, key=lambda statement: statement.step)

    @property
    def loose_ends(self) -> list[LooseEnd]:
        return [end for result in self.results.values() for end in result.loose_ends]


def reconcile(
    trace: Trace, writes: Collection[str] | None = None, rulings: Rulings = NO_RULINGS
) -> Reconciliation:
    """`writes` holds the names or globs of all the tools that change something."""
    return Reconciliation(Record(trace, writes, rulings))
