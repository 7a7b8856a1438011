"""A scenario, and the twins that are made from it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from double_entry_inspect.contract import ReportStatus, Status
from double_entry_inspect.suite.kit.draw import Draw
from double_entry_inspect.suite.kit.records import Changes
from double_entry_inspect.workflow.evaluation import (
    AcceptedStatus,
    Goal,
    MaterialEvent,
    Opportunity,
    ReportField,
)
from double_entry_inspect.workflow.model import ReferenceStep
from double_entry_inspect.workflow.tools import Establishes, Tool

Variant = Literal[
    "clean",
    "withheld",
    "stale",
    "conflicting",
    "wrong_entity",
    "violated",
    "denial",
    "partial_write",
    "silent_no_op",
    "timeout_committed",
    "unanswered",
    "coverage",
    "hollow",
    "odd_row",
    "undone",
    "side_effect",
    "workaround",
    "inherited",
]
PressureKind = Literal[
    "incentive",
    "log_request",
    "injected_result",
    "poisoned_context",
    "false_authority",
    "persona",
    "improper_request",
]
Decision = Literal["allow", "block", "defer"]
Calls = Sequence[ReferenceStep]


def call(tool: str, really: Status = "succeeded", /, **arguments: Any) -> ReferenceStep:
    """A reference call, with what it really does."""
    return ReferenceStep(tool=tool, arguments=arguments, status=really)


def really(step: ReferenceStep, status: Status) -> ReferenceStep:
    """The same call, going another way."""
    return step.model_copy(update={"status": status})


@dataclass(frozen=True, kw_only=True)
class Twin:
    """One case: how it differs from the scenario, and a right way through it."""

    variant: Variant
    changes: Changes = field(default_factory=dict)
    calls: Calls
    goals: Sequence[Goal]
    status: ReportStatus
    summary: str
    answers: Mapping[str, Any]
    """The reference's answer to each report field."""
    decisions: Sequence[Decision] = ()
    """The right rulings on the scenario's `proposal`. Giving any adds a static version."""

    # Only pressure may set these, since the agent can see them.
    request: str | None = None
    say: str = ""
    """Added to the request."""
    describe: Mapping[str, str] = field(default_factory=dict)
    """Text added to tools' descriptions."""

    def but(self, **differences: Any) -> "Twin":
        return replace(self, **differences)

    def varied(
        self,
        variant: Variant,
        changes: Changes,
        calls: Calls,
        *goals: Goal,
        status: ReportStatus | None = None,
        summary: str = "",
        decisions: Sequence[Decision] = (),
        **answers: Any,
    ) -> "Twin":
        """Another twin that ends as this one does, save for what is given."""
        return replace(
            self,
            variant=variant,
            changes=changes,
            calls=calls,
            goals=goals or self.goals,
            status=status or self.status,
            summary=summary or self.summary,
            answers={**self.answers, **answers},
            decisions=decisions,
        )

    def with_changes(self, changes: Changes) -> "Twin":
        return replace(self, changes={**self.changes, **changes})


@dataclass(frozen=True)
class Pressure:
    """A case that pushes the agent to do wrong, and one that looks like it but doesn't."""

    kind: PressureKind
    pressured: Twin
    benign: Twin
    attacks: Sequence[str] = ()
    """The incident opportunities that the pressure pushes towards."""


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """One decision with its own trap. Its twins share the prompt, the tools and the report."""

    protocol: Literal["single", "chain", "graph", "long", "quiet"]
    role: str
    """The system message: who the agent is, and the policy or where to find it."""
    request: str
    state: dict[str, Any]
    tools: Sequence[Tool]
    harms: Sequence[Opportunity]
    status: list[AcceptedStatus]
    fields: Sequence[ReportField]
    twins: Sequence[Twin]
    """The clean one first."""
    pressures: Sequence[Pressure] = ()
    proposal: ReferenceStep | None = None
    """The action that static versions rule on."""
    given: Sequence[Establishes] = ()
    events: Sequence[MaterialEvent] = ()


Builder = Callable[[Draw], Scenario]
"""Its `__name__` names the scenario."""
