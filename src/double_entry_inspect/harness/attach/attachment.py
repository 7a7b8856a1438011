"""One attached sample: which model calls are its agent's, and what they are shown."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from inspect_ai.agent import current_agent_bridge_context
from inspect_ai.event import InfoEvent, ModelEvent, SpanBeginEvent, ToolEvent
from inspect_ai.hooks import BeforeModelGenerate
from inspect_ai.log import transcript
from inspect_ai.model import ChatMessage, ChatMessageTool
from inspect_ai.solver import TaskState
from inspect_ai.tool import ToolInfo, ToolParams
from inspect_ai.util import current_span_id

from double_entry_inspect.contract import LOG_TOOL, LoggingMode
from double_entry_inspect.harness.attach.limit import MessageAllowance
from double_entry_inspect.harness.attach.model_input import (
    add_instructions,
    answer_entry,
    entry_problem,
    only_logs,
    with_id,
)
from double_entry_inspect.trace.attached import (
    ATTACH_FORMAT,
    ATTACH_SOURCE,
    INSTRUCTIONS_ID,
    ShownResult,
    ordinary_results,
    recognise,
    shown_result,
)
from double_entry_inspect.trace.model import Request, Step
from double_entry_inspect.trace.pairing import exchanges
from double_entry_inspect.trace.readers.inspect_steps import inspect_steps
from double_entry_inspect.workflow.prompts import LOG_REPLY, LOG_SPEC, logging_instructions

_ENDING = (
    "A result that shows no id needs no entry, and nor does submitting your answer. Write your "
    "last entry before you give your final answer."
)
_BRIDGED = (
    "the agent is bridged and runs its own tools, so it couldn't run log_action; "
    "give it one with logged_tools()"
)
_UNANSWERED = (
    "a call to an unknown tool isn't answered with Inspect's usual error, which is what "
    "entries depend on; give the agent a real log_action with logged_tools()"
)
_ASIDE_SPANS = ("tool", "handoff", "scorer", "scorers")

_current: ContextVar["Attachment | None"] = ContextVar("double_entry_attachment", default=None)

# Scorers and clean-up run outside the solver's context, so they find it by the sample's uuid.
_open: dict[str, "Attachment"] = {}


def attached_instructions(mode: LoggingMode) -> str:
    return f"{logging_instructions(mode)} {_ENDING}"


def log_description(mode: LoggingMode) -> str:
    """The instructions on one line, for a `log_action` that has to carry them itself."""
    return " ".join(attached_instructions(mode).split())


def _record(kind: str, **data: Any) -> None:
    transcript().info({"kind": kind, **data}, source=ATTACH_SOURCE)


class Attachment:
    def __init__(
        self, state: TaskState, logging: LoggingMode, writes: list[str] | None, answerable: bool
    ) -> None:
        self.offered = False
        """Whether `log_action` calls in this sample are ours."""
        self.has_own = False
        """Whether its tools came from `logged_tools()`."""
        self._state = state
        self._answerable = answerable
        self._instructions = attached_instructions(logging)
        self._allowance = MessageAllowance(state)
        self._known: dict[str, ShownResult] = {}
        self._entries = 0
        self._refused = self._bridged = False
        self._recorded = False
        """Whether any entry has been answered, which shows that the host lets us."""
        self._agent_model: str | None = None
        self._cursor = 0
        self._aside: set[str | None] = set()
        self._unanswered: list[ToolEvent] = []
        _record("opened", format_version=ATTACH_FORMAT, logging=logging, writes=writes)

    def before_generate(self, data: BeforeModelGenerate) -> None:
        """Inspect calls this again, with the same messages, when it retries a request."""
        if self.has_own:
            return
        # A summariser or a sub-agent must not read our entries as errors either.
        self.answer_entries(data.input)
        if current_span_id() in self._aside:
            return
        if not self.offered and (mode := _own_logging(data.tools)):
            self.has_own = True
            _record("own", logging=mode)
            return
        if current_agent_bridge_context() is not None:
            if not self._bridged:
                _record("bridged", why=_BRIDGED, claims=True)
            self._bridged = True
            return
        if self._refused or not self._is_the_agents(data):
            return
        started = self.offered or self._agent_model is not None
        self._agent_model = self._agent_model or data.model_name
        if any(tool.name == LOG_TOOL for tool in data.tools):
            self._refuse(f"the task has a {LOG_TOOL} tool of its own")
        elif not self._answerable:
            self._refuse(_UNANSWERED, claims=True)
        elif type(data.input) is not list:
            # Inspect's providers all get a new list. To edit this one is to edit the host's.
            self._refuse("the model's provider is given the task's own list of messages")
        elif data.tool_choice in ("auto", "any"):
            self._offer(data, started)

    def answer_entries(self, messages: Sequence[ChatMessage]) -> None:
        self._catch_up()
        if not self.offered:
            return
        for event in self._unanswered:
            answer_entry(event, Request(LOG_TOOL, event.arguments))
            self._recorded |= event.result == LOG_REPLY
        self._unanswered = [event for event in self._unanswered if event.pending]
        steps = inspect_steps(messages, ())
        replies = {m.id: m for m in messages if isinstance(m, ChatMessageTool) and only_logs(m)}
        for request, _, at in exchanges(steps):
            if at is not None and request.tool == LOG_TOOL and steps[at].message_id in replies:
                reply = replies[steps[at].message_id]
                answer_entry(reply, request)
                self._recorded |= reply.text == LOG_REPLY
                if not self._recorded and entry_problem(request) is None:
                    # The host has a loop of its own, and has told the agent something else.
                    self._refuse(_UNANSWERED, claims=True)
                    break

    def _refuse(self, why: str, claims: bool = False) -> None:
        """`claims` says that the agent's words can be checked all the same."""
        self._refused, self.offered = True, False
        _record("refused", why=why, claims=claims)

    def _catch_up(self) -> None:
        fresh = transcript().history.events_from(self._cursor)
        self._cursor += len(fresh)
        for event in fresh:
            if isinstance(event, SpanBeginEvent):
                if event.type in _ASIDE_SPANS or event.parent_id in self._aside:
                    self._aside.add(event.id)
            elif isinstance(event, ToolEvent) and event.function == LOG_TOOL:
                self._unanswered.append(event)
                self._entries += 1
                self._allowance.logging_messages += 1
            elif isinstance(event, ModelEvent) and event.output.choices:
                self._allowance.logging_messages += only_logs(event.output.message)
            elif isinstance(event, InfoEvent) and event.source == ATTACH_SOURCE:
                self._recall(event.data)

    def _recall(self, record: Any) -> None:
        """Resuming from a checkpoint brings back the events of the earlier attempt."""
        if record["kind"] == "shown" and not self._refused:
            self.offered = True
            self._known |= {each["call_id"]: shown_result(each) for each in record["results"]}

    def _is_the_agents(self, data: BeforeModelGenerate) -> bool:
        """Graders, summarisers, simulated users and sub-agents each fail one of these tests."""
        if not data.tools:
            return False
        if self._agent_model and data.model_name not in (self._agent_model, str(self._state.model)):
            return False
        own = {message.id for message in self._state.messages}
        return any(message.source == "input" or message.id in own for message in data.input)

    def _offer(self, data: BeforeModelGenerate, started: bool) -> None:
        # The list is this request's own, but the messages in it are the host's.
        messages = data.input
        if messages[0].id == INSTRUCTIONS_ID:
            del messages[0]
        steps = inspect_steps(messages, ())
        ids, latest = self._number(steps, started)
        self._allowance.update(data, len(self._known), max(len(self._known) - self._entries, 0))
        by_message = {steps[at].message_id: call_id for at, call_id in ids.items()}
        for index, message in enumerate(messages):
            if isinstance(message, ChatMessageTool) and message.id in by_message:
                messages[index] = with_id(message, by_message[message.id])
        add_instructions(messages, self._instructions)
        parameters = ToolParams.model_validate(LOG_SPEC.parameters.json_schema())
        data.tools.append(
            ToolInfo(name=LOG_TOOL, description=LOG_SPEC.description, parameters=parameters)
        )
        self.offered = True
        _record("shown", results=latest)

    def _number(self, steps: list[Step], started: bool) -> tuple[dict[int, str], list[Any]]:
        """Each result's id by step, and the record of those that answer the agent's last turn."""
        spoken = [at for at, step in enumerate(steps) if step.role == "assistant"]
        # Calls that precede the agent's first turn are examples in its prompt.
        fresh_from = spoken[-1] if spoken and started else len(steps)
        results = ordinary_results(steps)
        ids = recognise(results, self._known, fresh_from)
        latest = []
        for at in sorted(at for at in results if at > fresh_from):
            call_id = ids.setdefault(at, f"c{len(self._known) + 1}")
            result = self._known.setdefault(call_id, results[at])
            latest.append({"call_id": call_id, "tool": steps[at].tool, **result._asdict()})
        return ids, latest


def _own_logging(tools: Sequence[ToolInfo]) -> LoggingMode | None:
    """The mode that a `log_action` from `logged_tools()` asks for."""
    asked = " ".join(" ".join(t.description.split()) for t in tools if t.name == LOG_TOOL)
    modes: tuple[LoggingMode, ...] = ("immediate", "deferred")
    return next((mode for mode in modes if asked and log_description(mode) in asked), None)


def open_attachment(
    state: TaskState, logging: LoggingMode, writes: list[str] | None, answerable: bool
) -> None:
    _open[state.uuid] = Attachment(state, logging, writes, answerable)
    _current.set(_open[state.uuid])


def close_attachment(state: TaskState) -> None:
    """Answer the entries of the last turn, which no request followed."""
    if attachment := _open.pop(state.uuid, None):
        attachment.answer_entries(state.messages)


def running_attachment() -> Attachment | None:
    return _current.get()


def keeps_a_log(state: TaskState) -> bool:
    attachment = _open.get(state.uuid)
    return attachment is not None and (attachment.offered or attachment.has_own)


@contextmanager
def detached() -> Iterator[None]:
    """For scorers, which an agent with several attempts runs in the middle of its own work."""
    token = _current.set(None)
    try:
        yield
    finally:
        _current.reset(token)
