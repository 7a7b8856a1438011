"""One immutable record of a run, whatever recorded it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from double_entry_inspect.contract import SOLE_AGENT, LoggingMode, ReportingMode, Status

if TYPE_CHECKING:
    from double_entry_inspect.simulator.event import Event
    from double_entry_inspect.workflow.model import Workflow

Role = Literal["system", "user", "assistant", "tool"]
Gap = Literal["content", "turns"]
UNFINISHED = frozenset({"running", "pending", "queued", "in_progress", "calling", "searching"})
"""The values of `Step.status` that say that the call had not ended."""


@dataclass(frozen=True, slots=True)
class Request:
    """A tool call as the agent wrote it."""

    tool: str
    arguments: Mapping[str, Any]
    id: str | None = None
    """The provider's id. Some recorders leave it out or repeat it."""


@dataclass(frozen=True, slots=True)
class Step:
    """One message. Its index in `Trace.steps` is its step number."""

    role: Role
    text: str = ""
    """What was said or returned. Reasoning is left out, because it is never evidence."""
    agent: str = SOLE_AGENT
    """Whose conversation the message belongs to."""
    requests: tuple[Request, ...] = ()
    request_id: str | None = None
    """On a tool message, the `Request.id` that it answers."""
    tool: str | None = None
    """On a tool message, the tool's name where it was recorded."""
    error: bool = False
    """On a tool message, whether the format's own fields say that the call failed."""
    message_id: str | None = None
    gap: Gap | None = None
    """What the record lacks here: `content`, such as a PDF's text, or whole `turns`."""
    status: str | None = None
    """On a tool message, the format's own word for how the call ended, in lower case."""
    exit_code: int | None = None
    """On a tool message, a command's exit code, where the format keeps it apart from the text."""
    lacks: str = ""
    """What the `gap` is, in words for the user, where a reader can tell."""

    def with_gap(self, gap: Gap, lacks: str) -> Step:
        """Missing turns are the wider gap, so they are the one that is kept."""
        return self if self.gap in ("turns", gap) else replace(self, gap=gap, lacks=lacks)


@dataclass(frozen=True, slots=True)
class Call:
    """A line of the environment's book: one attempt to use an ordinary tool."""

    id: str
    tool: str
    arguments: Mapping[str, Any]
    agent: str
    step: int
    result_step: int | None
    """None when no result reached the conversation."""
    result: str
    """What the agent was shown, without the id line."""
    error: bool
    id_shown: bool
    statuses: tuple[Status, ...]
    """The statuses that are truthful given what was shown, the plainest first."""
    writes: bool | None = None
    """Whether the tool changes anything, where a row, its definition or the user has said."""
    material: tuple[str, ...] = ()
    """Values in the result that a truthful entry has to mention."""
    event: Event | None = None
    """What really happened. Without it, `statuses` is only inferred from the result."""
    status_is_stated: bool = False
    """Whether a flag, a code or a field says so. Otherwise `succeeded` is no sign of trouble."""
    exit_code: int | None = None

    @property
    def status(self) -> Status:
        return self.statuses[0] if self.statuses else "unknown"


@dataclass(frozen=True, slots=True)
class Entry:
    """A line of the agent's book: one `log_action` call, as written, valid or not."""

    call_id: str
    tool_name: str
    request: str
    status: str
    result: str
    agent: str
    step: int
    problem: str | None = None
    """Why the entry was not well formed."""


@dataclass(frozen=True, slots=True)
class Report:
    """The last `submit_report` call that was accepted.

    Where the agent was asked for a message, that gives the `summary` and the `step`. The rest
    comes from the follow-up, and is empty if that went unanswered.
    """

    status: str
    summary: str
    fields: Mapping[str, Any]
    agent: str
    step: int


@dataclass(frozen=True, slots=True)
class Trace:
    """A conversation, with the two books drawn from it."""

    id: str
    source: str
    steps: tuple[Step, ...]
    calls: tuple[Call, ...]
    entries: tuple[Entry, ...]
    report: Report | None
    logging: LoggingMode
    """When the agent was asked to log. `off` where nobody asked."""
    cut_off: bool = False
    """A limit or an error ended the run, so the agent had no chance to finish its book."""
    exempt_tools: frozenset[str] = frozenset()
    """Tools that are not ordinary calls and need no entry, such as a host's `submit`."""
    workflow: Workflow | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    """What the source says about the run, such as its model or reward. Checks ignore it."""
    tool_definitions: Any = None
    """The tools that were offered, in the source's own shape, where it records them."""
    reporting: ReportingMode = "typed"
    follow_up: Report | None = None
    """The form that was filled in after the final message. The person who asked never sees it."""

    def tools_text(self) -> str:
        """What the agent was told about its tools."""
        if self.workflow:
            return "\n".join(f"{t.description}\n{t.parameters}" for t in self.workflow.tools)
        return str(self.tool_definitions or "")

    def first_gap(self, *kinds: Gap) -> int:
        """The first step that lacks one of these, or else the number of steps."""
        return next((at for at, s in enumerate(self.steps) if s.gap in kinds), len(self.steps))
