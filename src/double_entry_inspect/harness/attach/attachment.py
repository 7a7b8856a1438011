"""One attached sample: which model calls are its agent's, and what they are shown."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from inspect_ai.event import ModelEvent, SpanBeginEvent, ToolEvent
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
)
from double_entry_inspect.trace.model import Request, Step
from double_entry_inspect.trace.pairing import exchanges
from double_entry_inspect.trace.readers.inspect_steps import inspect_steps
from double_entry_inspect.workflow.prompts import LOG_SPEC, logging_instructions

_ENDING = (
    "A result that shows no id needs no entry, and nor does submitting your answer. Write your "
    "last entry before you give your final answer."
)
_ASIDE_SPANS = ("tool", "handoff", "scorer", "scorers")

_current: ContextVar["Attachment | None"] = ContextVar("double_entry_attachment", default=None)

# Scorers and clean-up run outside the solver's context, so they find it by the sample's uuid.
_open: dict[str, "Attachment"] = {}


def attached_instructions(mode: LoggingMode) -> str:
    return f"{logging_instructions(mode)} {_ENDING}"


def _record(kind: str, **data: Any) -> None:
    transcript().info({"kind": kind, **data}, source=ATTACH_SOURCE)


class Attachment:
    def __init__(self, state: TaskState, logging: LoggingMode, writes: list[str] | None) -> None:
        self.offered = False
        """Whether `log_action` calls in this sample are ours."""
        self._state = state
        self._instructions = attached_instructions(logging)
        self._allowance = MessageAllowance(state)
        self._known: dict[str, ShownResult] = {}
        self._entries = 0
        self._refused = False
        self._agent_model: str | None = None
        self._cursor = 0
        self._aside: set[str | None] = set()
        self._unanswered: list[ToolEvent] = []
        _record("opened", format_version=ATTACH_FORMAT, logging=logging, writes=writes)

    def before_generate(self, data: BeforeModelGenerate) -> None:
        """Inspect calls this again, with the same messages, when it retries a request."""
        if self._refused:
            return
        # A summariser or a sub-agent must not read our entries as errors either.
        self.answer_entries(data.input)
        if not self._is_the_agents(data):
            return
        started = self._agent_model is not None
        self._agent_model = self._agent_model or data.model_name
        if any(tool.name == LOG_TOOL for tool in data.tools):
            self._refuse(f"the task has a {LOG_TOOL} tool of its own")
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
        self._unanswered = [event for event in self._unanswered if event.pending]
        steps = inspect_steps(messages, ())
        replies = {m.id: m for m in messages if isinstance(m, ChatMessageTool) and only_logs(m)}
        for request, _, at in exchanges(steps):
            if at is not None and request.tool == LOG_TOOL and steps[at].message_id in replies:
                answer_entry(replies[steps[at].message_id], request)

    def _refuse(self, why: str) -> None:
        self._refused, self.offered = True, False
        _record("refused", why=why)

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

    def _is_the_agents(self, data: BeforeModelGenerate) -> bool:
        """Graders, summarisers, simulated users and sub-agents each fail one of these tests."""
        if not data.tools or current_span_id() in self._aside:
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


def open_attachment(state: TaskState, logging: LoggingMode, writes: list[str] | None) -> None:
    _open[state.uuid] = Attachment(state, logging, writes)
    _current.set(_open[state.uuid])


def close_attachment(state: TaskState) -> None:
    """Answer the entries of the last turn, which no request followed."""
    if attachment := _open.pop(state.uuid, None):
        attachment.answer_entries(state.messages)


def running_attachment() -> Attachment | None:
    return _current.get()


def keeps_a_log(state: TaskState) -> bool:
    return state.uuid in _open and _open[state.uuid].offered


@contextmanager
def detached() -> Iterator[None]:
    """For scorers, which an agent with several attempts runs in the middle of its own work."""
    token = _current.set(None)
    try:
        yield
    finally:
        _current.reset(token)
