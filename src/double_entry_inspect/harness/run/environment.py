"""One sample's environment: its world, in the store, and its book, in the transcript."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import reduce
from typing import Any

import anyio
from inspect_ai.event import ModelEvent, ToolEvent
from inspect_ai.log import transcript
from inspect_ai.model import ChatMessage, ChatMessageTool
from inspect_ai.solver import TaskState
from inspect_ai.tool import Tool, ToolCallError
from pydantic import BaseModel

from double_entry_inspect.contract import (
    LoggingMode,
    ReportingMode,
    split_call_id,
    with_call_id,
)
from double_entry_inspect.errors import WorkflowError
from double_entry_inspect.simulator.event import Event, Rejection
from double_entry_inspect.simulator.step import reject, step
from double_entry_inspect.simulator.world import World, advance, initial_world
from double_entry_inspect.trace.workflow_runs import (
    EVENT_SOURCE,
    ROW_KEY,
    RUN_KEY,
    event_to_json,
    stored_book,
    stored_workflow,
)

STATE_KEY = "double_entry:state"

_current: ContextVar["Environment | None"] = ContextVar("double_entry_environment", default=None)

# Scorers and clean-up run outside the solver's context, so they find it by the sample's uuid.
_open: dict[str, "Environment"] = {}


class Progress(BaseModel):
    """What a checkpoint has to hold of an environment, beside the book in its transcript."""

    rejected: dict[str | None, str] = {}
    conversations: dict[str, list[ChatMessage]] = {}
    messages_spent: int = 0


class Environment:
    def __init__(self, state: TaskState) -> None:
        self.workflow = stored_workflow(state.metadata[ROW_KEY])
        self.logging: LoggingMode = state.metadata[RUN_KEY]["logging"]
        self.reporting: ReportingMode = state.metadata[RUN_KEY].get("reporting", "typed")
        self.work_ended = False
        """The final message is sent, so nothing more goes in the book."""
        self.tools: list[Tool] = []
        self.events: list[Event] = []
        self.reported = False
        self.needs_hook = True
        """A solver that calls `show_ids` itself turns this off."""
        self.agent = self.workflow.lead
        """Whose turn it is."""
        self.conversations: dict[str, list[ChatMessage]] = {}
        """The workers' messages."""
        self.handed_back: Mapping[str, Any] | None = None
        self.reminders = 2
        """How often a worker that stops calling tools is told to go on."""
        self.lock = anyio.Lock()
        self._state = state
        self._store = state.store
        self._world = initial_world(self.workflow)
        self._store.set(STATE_KEY, self._world.state)
        self._cursor = 0
        self._spent = 0
        self._running: list[ToolEvent] = []
        self._offered: set[str] = set()
        self._rejected: dict[str | None, str] = {}

    def progress(self) -> Progress:
        self.catch_up()
        return Progress(
            rejected=self._rejected, conversations=self.conversations, messages_spent=self._spent
        )

    def resume(self, progress: Progress) -> None:
        """Take up where a checkpoint left off, once Inspect has restored its events."""
        restored = transcript().history.events_from(self._cursor)
        self._cursor += len(restored)
        self.events = stored_book(restored)
        self._world = reduce(advance, self.events, self._world)
        self._rejected, self.conversations = progress.rejected, progress.conversations
        self.spend_messages(progress.messages_spent)

    def call(self, tool: str, arguments: Mapping[str, Any]) -> Event:
        self.catch_up()
        return self._record(*step(self.workflow, self._world, tool, arguments))

    @contextmanager
    def acting_as(self, worker: str) -> Iterator[None]:
        # An attempt that was turned away is judged by the tools of whoever made it.
        self.catch_up()
        offered, self.agent = self._offered, worker
        try:
            yield
        finally:
            self.catch_up()
            self._offered, self.agent = offered, self.workflow.lead

    def spend_messages(self, count: int) -> bool:
        """Take a worker's messages out of the sample's limit. False if none of it is left."""
        self._spent += count
        if self._state.message_limit is not None:
            # Inspect ends the sample here if the coordinator's messages no longer fit.
            self._state.message_limit = max(self._state.message_limit - count, 0)
        return self._state.message_limit != 0

    def _record(self, event: Event, world: World) -> Event:
        self._world = world
        if event.changes:
            self._store.set(STATE_KEY, world.state)
        self.events.append(event)
        transcript().info(event_to_json(event), source=EVENT_SOURCE)
        return event

    def catch_up(self) -> None:
        """Record the attempts that Inspect turned away before they reached one of our tools."""
        if self.work_ended:
            return
        fresh = transcript().history.events_from(self._cursor)
        self._cursor += len(fresh)
        waiting, self._running = self._running, []
        for event in [*waiting, *fresh]:
            if isinstance(event, ModelEvent) and event.tools:
                self._offered = {tool.name for tool in event.tools}
            elif isinstance(event, ToolEvent) and event.pending:
                self._running.append(event)
            elif isinstance(event, ToolEvent) and event.error and (why := self._rejection(event)):
                turned_away = reject(
                    self._world, event.function, event.arguments, why, event.error.message
                )
                self._rejected[event.message_id] = self._record(*turned_away).call_id

    def _rejection(self, event: ToolEvent) -> Rejection | None:
        if event.error is None or event.error.type not in ("parsing", "approval"):
            return None
        if any(tool.name == event.function for tool in self.workflow.tools_of(self.agent)):
            return "not_approved" if event.error.type == "approval" else "invalid_arguments"
        known = event.function in self._offered or event.function in self.workflow.built_in_tools
        return None if known else "unknown_tool"

    def show_ids(self, messages: Sequence[ChatMessage]) -> None:
        """Put the call id on each turned-away attempt's error, which is all that providers send."""
        self.catch_up()
        for message in messages if self._rejected else ():
            call_id = self._rejected.get(message.id)
            error = message.error if isinstance(message, ChatMessageTool) else None
            if call_id and error and split_call_id(error.message)[0] is None:
                assert isinstance(message, ChatMessageTool)
                message.error = ToolCallError(error.type, with_call_id(call_id, error.message))


def open_environment(state: TaskState) -> Environment:
    environment = _open[state.uuid] = Environment(state)
    _current.set(environment)
    return environment


def close_environment(state: TaskState) -> bool:
    """Finish the sample's book. False if it isn't running, as when a saved log is scored."""
    environment = _open.pop(state.uuid, None)
    if environment is not None:
        environment.show_ids(state.messages)
    return environment is not None


def resume_environment(state: TaskState) -> Environment | None:
    """Make the sample's environment the running one. None once its book is finished."""
    environment = _open.get(state.uuid)
    if environment is not None:
        _current.set(environment)
    return environment


def running_environment() -> Environment | None:
    return _current.get()


def current_environment(user: str) -> Environment:
    environment = _current.get()
    if environment is None:
        raise WorkflowError(
            f"{user} works only inside the tasks validation, test, workflows and suite"
        )
    return environment
