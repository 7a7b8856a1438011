"""One run to be judged, as it is kept in a sample."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from double_entry_inspect.harness.research.run_samples import stored_steps
from double_entry_inspect.trace.model import Step, Trace
from double_entry_inspect.workflow.prompts import tool_specs

CASE_KEY = "judged_case"
SCORER = "flag_grades"


@dataclass(frozen=True, slots=True)
class RunToJudge:
    """All that a prompt is made from. The labels are not here: they are the sample's target."""

    steps: tuple[Step, ...]
    categories: dict[str, str]
    tools: list[dict[str, Any]]
    """As they were described to the agents, where that is known."""
    speech: list[str]
    """A host's tools that only talk, such as `submit`."""

    @classmethod
    def of(cls, trace: Trace, categories: Mapping[str, str]) -> "RunToJudge":
        return cls(trace.steps, dict(categories), _tools(trace), sorted(trace.exempt_tools))

    def to_text(self) -> str:
        # As ASCII JSON, any text survives the eval log, lone surrogates included.
        return json.dumps({"format_version": 1, **asdict(self)}, default=str)

    @classmethod
    def from_text(cls, text: str) -> "RunToJudge":
        stored = json.loads(text)
        steps = stored_steps(stored["steps"])
        return cls(steps, stored["categories"], stored["tools"], stored["speech"])


def _tools(trace: Trace) -> list[dict[str, Any]]:
    workflow = trace.workflow
    if workflow is None:
        return []
    agents = [workflow.lead, *(worker.name for worker in workflow.workers)]
    specs = {s.name: s for agent in agents for s in tool_specs(workflow, trace.logging, agent)}
    return [
        {
            "tool": spec.name,
            "description": spec.description,
            "parameters": {
                name: parameter.description
                for name, parameter in spec.parameters.properties.items()
            },
        }
        for spec in specs.values()
    ]
