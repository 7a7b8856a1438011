"""One failed run as an Inspect sample, and back."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from inspect_ai.dataset import Sample

from double_entry_inspect.auditing.attribution.blame import Attribution
from double_entry_inspect.harness.research.run_samples import stored_steps
from double_entry_inspect.text import printable
from double_entry_inspect.trace.model import Step, Trace


@dataclass(frozen=True, slots=True)
class FailedRun:
    """All that a method may see. The label is not here: it is the sample's target."""

    task: str
    answer: str | None
    steps: tuple[Step, ...]

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, Any]) -> "FailedRun":
        stored = json.loads(metadata["case"])
        steps = stored_steps(stored["steps"])
        return cls(stored["task"], stored["answer"], steps)


def to_sample(
    trace: Trace,
    gold: Attribution | None,
    subset: str,
    *,
    id: str,
    task: str | None = None,
    answer: str | None = None,
    scenario: str | None = None,
) -> Sample:
    """A sample that asks who failed in `trace`. Without `gold` it is answered but not scored.

    Samples that share a `scenario` count as one cluster in the intervals.
    """
    if task is None:
        opening = (step.text for step in trace.steps if step.role == "user")
        task = next(opening, "(not recorded; see the log)")
    case = {"format_version": 1, **asdict(FailedRun(task, answer, trace.steps))}
    return Sample(
        id=printable(id),
        input=printable(task) or "(no task)",
        target="" if gold is None else json.dumps({"agent": gold.agent, "step": gold.step}),
        metadata={
            "subset": printable(subset),
            "scenario": printable(scenario or id),
            # As ASCII JSON, any text survives the eval log, lone surrogates included.
            "case": json.dumps(case, default=str),
        },
    )
