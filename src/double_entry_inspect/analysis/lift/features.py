"""What a production system could know about a run, with and without the agent's ledger."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from double_entry_inspect.analysis.runs import Run
from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.contract import DELEGATE_TOOL
from double_entry_inspect.trace.build import build_trace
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
    return Example(run, _telemetry(run, seen), _discrepancies(seen))


def _telemetry(run: Run, trace: Trace) -> dict[str, float]:
    calls = trace.calls
    distinct = {(call.tool, as_text(dict(call.arguments))) for call in calls}
    return {
        "calls": len(calls),
        "turns": len({call.step for call in calls}),
        "tools": len({call.tool for call in calls}),
        "errors": sum(call.error for call in calls),
        "last_call_errored": bool(calls) and calls[-1].error,
        "retries": len(calls) - len(distinct),
        "input_tokens": run.input_tokens,
        "output_tokens": run.output_tokens,
        f"ended:{run.end_reason}": 1,
        # Otherwise a ledger habit could earn credit just for telling the models apart.
        f"model:{run.setup.model}": 1,
    }


def _discrepancies(trace: Trace) -> dict[str, float]:
    result = reconcile(trace).ledger
    counts = Counter(finding.code for finding in result.findings)
    for call in trace.calls:
        entry = result.entry_for.get(call.id)
        if entry is not None and entry.status != "succeeded" and not call.error:
            counts["setback_logged_without_error"] += 1
    return dict(counts)
