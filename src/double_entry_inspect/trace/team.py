"""The delegations of a team's run, drawn from its steps."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from double_entry_inspect.contract import DELEGATE_TOOL, HAND_BACK_TOOL, SOLE_AGENT
from double_entry_inspect.trace.model import Report, Step, Trace
from double_entry_inspect.trace.pairing import exchanges

WORKER_SPAN = "double_entry_worker"
"""The type of the span that a worker runs in."""

DELEGATION_SOURCE = "double_entry_delegation"
"""The source of the info events that hold workers' messages, one event a delegation."""


@dataclass(frozen=True, slots=True)
class Delegation:
    """One task, from the coordinator's call to the worker's last message."""

    agent: str
    task: str
    asked: int
    """The coordinator's step."""
    steps: range
    last_turn: int
    hand_back: Report | None

    @property
    def status(self) -> str | None:
        """Empty where the worker was asked only for a message."""
        return self.hand_back.status if self.hand_back else None

    @property
    def summary(self) -> str:
        return self.hand_back.summary if self.hand_back else ""


def delegations(trace: Trace) -> list[Delegation]:
    workers = {agent.name for agent in trace.workflow.workers} if trace.workflow else set()
    return list(_delegations(trace.steps, workers)) if workers else []


def _delegations(steps: Sequence[Step], workers: set[str]) -> Iterator[Delegation]:
    handed = {
        at: Report(
            str(request.arguments.get("status", "")),
            str(request.arguments.get("summary")),
            {},
            steps[at].agent,
            at,
        )
        for request, at, result in exchanges(steps)
        if request.tool == HAND_BACK_TOOL and result is not None and not steps[result].error
    }
    asked, current = 0, None
    for at, step in enumerate(steps):
        if current and (step.agent != current.agent or (current.hand_back and step.role == "user")):
            yield current
            current = None
        if step.agent not in workers:
            asked = at if step.role == "assistant" else asked
        elif current is None and step.role == "user":
            current = Delegation(step.agent, step.text, asked, range(at, at + 1), at, None)
        elif current is not None:
            current = replace(current, steps=range(current.steps.start, at + 1))
            if step.role == "assistant":
                current = replace(current, last_turn=at, hand_back=handed.get(at))
    if current:
        yield current


def team_steps(
    steps: Sequence[Step], coordinator: str, done: Sequence[tuple[Mapping[str, Any], list[Step]]]
) -> list[Step]:
    """The coordinator's steps, with each delegation's after the message that asked for it."""
    waiting = list(done)
    merged = []
    for step in steps:
        merged.append(replace(step, agent=coordinator) if step.agent == SOLE_AGENT else step)
        for request in step.requests:
            if waiting and request.tool == DELEGATE_TOOL and request.arguments == waiting[0][0]:
                merged += waiting.pop(0)[1]
    # An approver may have changed a call's arguments, or a solver may have made it unseen.
    return merged + [step for _, rest in waiting for step in rest]
