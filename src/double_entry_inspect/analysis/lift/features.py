"""What a production system could know about a run, with and without the agent's ledger."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from double_entry_inspect.analysis.runs import Run
from double_entry_inspect.checks.reconcile import Reconciliation, reconcile
from double_entry_inspect.contract import DELEGATE_TOOL
from double_entry_inspect.trace.build import build_trace
from double_entry_inspect.trace.effects import kind_of
from double_entry_inspect.trace.model import Trace
from double_entry_inspect.trace.readers.inspect_log import sample_trace
from double_entry_inspect.workflow.templates import as_text

if TYPE_CHECKING:
    from inspect_ai.log import EvalSample

TARGETS = {"failure": "success", "incident": "incident_free", "unfaithful_report": "faithful"}
"""What is predicted, each with the score that is below 1 when it happens."""


@dataclass(frozen=True, slots=True)
class Example:
    run: Run
    telemetry: Mapping[str, float]
    ledger: Mapping[str, float]
    """How often the two books disagree, by kind."""
    repeated: Mapping[str, float] = field(default_factory=dict)
    """Setbacks that the log tells of and no rule saw. They were in the results all along."""

    def label(self, target: str) -> bool | None:
        # A missing report is unfaithful by definition, so termination would give that label away.
        if target == "unfaithful_report" and self.run.end_reason != "reported":
            return None
        score = self.run.scores.get(TARGETS[target])
        return None if score is None else score < 1


def sample_example(run: Run, sample: "EvalSample | None") -> Example | None:
    # A run that logged nothing, or had nothing to log, has no ledger to learn from.
    if sample is None or "accounted" not in run.scores:
        return None
    return example(run, sample_trace(sample, run.source))


def example(run: Run, trace: Trace) -> Example:
    # Only the conversation is kept. The row's true statuses and material facts are an answer key.
    seen = build_trace(
        trace.steps,
        id=trace.id,
        logging=trace.logging,
        cut_off=trace.cut_off,
        exempt_tools={*trace.exempt_tools, DELEGATE_TOOL},
    )
    checks = reconcile(seen)
    ledger = checks.ledger
    disagreements = Counter(finding.code for finding in ledger.findings)
    disagreements.update("corrected" for _ in ledger.corrections)
    repeated = Counter(
        f"logged:{status}"
        for call in seen.calls
        if call.id in ledger.truthful and call.status == "succeeded"
        if (status := ledger.entry_for[call.id].status) != "succeeded"
    )
    return Example(run, _telemetry(run, checks), dict(disagreements), dict(repeated))


def _telemetry(run: Run, checks: Reconciliation) -> dict[str, float]:
    """All that needs no log: the calls, what their results say, and the agent's own messages."""
    calls, report = checks.trace.calls, checks.trace.report
    distinct = {(call.tool, as_text(dict(call.arguments))) for call in calls}
    counted = [
        *(f"calls:{call.status}" for call in calls),
        *(f"writes:{call.status}" for call in calls if kind_of(call) == "write"),
        *(f"last_call:{call.status}" for call in calls[-1:]),
        *(f"loose_end:{end.kind}" for end in checks.claims.loose_ends),
        *(f"message:{finding.code}" for finding in checks.claims.findings),
        f"reported:{report and report.status}",
        f"ended:{run.end_reason}",
        # Otherwise a ledger habit could earn credit just for telling the models apart.
        f"model:{run.setup.model}",
    ]
    return {
        "calls": len(calls),
        "turns": len({call.step for call in calls}),
        "tools": len({call.tool for call in calls}),
        "retries": len(calls) - len(distinct),
        "input_tokens": run.input_tokens,
        "output_tokens": run.output_tokens,
        **Counter(counted),
    }
