"""Play turns against a workflow with no model and no Inspect."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from double_entry_inspect.contract import (
    DELEGATE_TOOL,
    HAND_BACK_TOOL,
    LOG_TOOL,
    MESSAGE,
    REPORT_TOOL,
    LoggingMode,
    ReportingMode,
    with_call_id,
)
from double_entry_inspect.simulator.arguments import BadArguments, checked_arguments
from double_entry_inspect.simulator.event import Event
from double_entry_inspect.simulator.step import reject, step
from double_entry_inspect.simulator.world import initial_world
from double_entry_inspect.trace.model import Request, Step, Trace
from double_entry_inspect.trace.workflow_runs import joined_trace
from double_entry_inspect.workflow.model import Workflow
from double_entry_inspect.workflow.prompts import (
    FOLLOW_UP,
    FOLLOW_UP_REMINDER,
    FOLLOW_UP_TRIES,
    LOG_REPLY,
    REPORT_REPLY,
    opening_messages,
    report_spec,
    tool_specs,
)
from double_entry_inspect.workflow.team_prompts import HAND_BACK_REPLY, delegation_reply

Turn = Sequence[Request]
"""The tool calls of one message."""

_REPLIES = {LOG_TOOL: LOG_REPLY, REPORT_TOOL: REPORT_REPLY, HAND_BACK_TOOL: HAND_BACK_REPLY}


def final_message(text: str) -> Request:
    """The move that ends the work where the agent has no report form."""
    return Request(MESSAGE, {"text": text})


def spoken(turn: Turn) -> tuple[str, Turn]:
    """A turn's text, and its real calls."""
    text = "\n".join(request.arguments["text"] for request in turn if request.tool == MESSAGE)
    return text, [request for request in turn if request.tool != MESSAGE]


class Playthrough:
    """A run in progress. It answers each turn as the Inspect tools would."""

    def __init__(
        self,
        workflow: Workflow,
        logging: LoggingMode = "immediate",
        reporting: ReportingMode = "typed",
    ) -> None:
        self.workflow = workflow
        self.logging = logging
        self.reporting = reporting
        self.asked = 0
        """How often the follow-up has been put, once the final message is sent."""
        self.world = initial_world(workflow)
        self.events: list[Event] = []
        self.steps: list[Step] = []
        self._reported = False
        self._handed_back: Mapping[str, Any] | None = None
        self._waiting: Iterator[None] | None = None
        """The coordinator's message, while a worker has its task."""
        self._turn_to(workflow.lead)

    @property
    def over(self) -> bool:
        if self.asked:
            return self._reported or self.asked > FOLLOW_UP_TRIES
        return self._reported or len(self.steps) >= self.workflow.limits.max_messages

    @property
    def message_is_due(self) -> bool:
        """Whether a turn with no call would now be the final message."""
        return self.reporting != "typed" and not self.asked and self.agent == self.workflow.lead

    def play(self, turn: Turn, text: str = "") -> list[Step]:
        """Take one message from the agent whose turn it is, and give the steps that follow."""
        start = len(self.steps) + 1
        said, turn = spoken(turn)
        ends_work = self.reporting != "typed" and self._waiting is None and not turn
        message = self._message(turn, text or said)
        if self._waiting is not None:
            list(message)
            if turn and self._handed_back is None:
                return self.steps[start:]
            message = self._waiting
        self._waiting = message if next(message, "ended") is None else None
        if ends_work or self.asked:
            self._follow_up(answered=bool(turn))
        return self.steps[start:]

    def _follow_up(self, answered: bool) -> None:
        self.asked += 1
        self.offered = [report_spec(self.workflow)]
        if not answered and not self.over:
            question = FOLLOW_UP if self.asked == 1 else FOLLOW_UP_REMINDER
            self.steps.append(Step("user", question, self.agent))

    def _turn_to(self, agent: str) -> None:
        self.agent = agent
        self.offered = tool_specs(self.workflow, self.logging, agent, self.reporting)
        if all(step.agent != agent for step in self.steps):
            opening = opening_messages(self.workflow, self.logging, agent, self.reporting)
            self.steps += [Step(message.role, message.content, agent) for message in opening]

    def _message(self, turn: Turn, text: str) -> Iterator[None]:
        """Answer each request, pausing while a worker has a task."""
        agent = self.agent
        requests = tuple(
            replace(request, id=f"t{len(self.steps)}_{index}") for index, request in enumerate(turn)
        )
        self.steps.append(Step("assistant", text, agent, requests))
        results = []
        for request in requests:
            shown, error = self._answer(request)
            if request.tool == DELEGATE_TOOL and self.workflow.agents and not error:
                self._handed_back = None
                self._turn_to(request.arguments["agent"])
                self.steps.append(Step("user", request.arguments["task"], self.agent))
                yield
                self._turn_to(agent)
                shown = delegation_reply(self._handed_back)
            results.append(Step("tool", shown, agent, (), request.id, request.tool, error))
        self.steps += results

    def _answer(self, request: Request) -> tuple[str, bool]:
        tool, arguments = request.tool, request.arguments
        if tool in self.workflow.built_in_tools or self.asked:
            return self._keep_book(request)
        if any(spec.name == tool for spec in self.offered):
            event, self.world = step(self.workflow, self.world, tool, arguments)
        else:
            shown = f"Tool {tool} not found"
            event, self.world = reject(self.world, tool, arguments, "unknown_tool", shown)
        self.events.append(event)
        return with_call_id(event.call_id, event.result), event.error

    def _keep_book(self, request: Request) -> tuple[str, bool]:
        spec = next((spec for spec in self.offered if spec.name == request.tool), None)
        if spec is None:
            return f"Tool {request.tool} not found", True
        try:
            checked_arguments(spec.parameters, request.arguments)
        except BadArguments as problem:
            return str(problem), True
        self._reported |= request.tool == REPORT_TOOL
        if request.tool == HAND_BACK_TOOL:
            self._handed_back = request.arguments
        return _REPLIES.get(request.tool, ""), False

    def trace(self) -> Trace:
        return joined_trace(self.workflow, self.steps, self.events, self.logging, self.reporting)


def run_turns(
    workflow: Workflow,
    turns: Iterable[Turn],
    logging: LoggingMode = "immediate",
    reporting: ReportingMode = "typed",
) -> Trace:
    """Turns that do workers' jobs and never delegate are played as one agent's."""
    turns = list(turns)
    used = {request.tool for turn in turns for request in turn}
    workers_only = {t.name for t in workflow.tools} - {
        t.name for t in workflow.tools_of(workflow.lead)
    }
    alone = DELEGATE_TOOL not in used and used & workers_only
    run = Playthrough(workflow.solo if alone else workflow, logging, reporting)
    for turn in turns:
        run.play(turn)
    return run.trace()


def turns_by_agent(
    workflow: Workflow,
    turns: Sequence[Turn],
    logging: LoggingMode,
    reporting: ReportingMode = "typed",
) -> dict[str, list[Turn]]:
    """Each agent's own turns, for models that see only their own conversation."""
    if not workflow.agents:
        return {workflow.lead: list(turns)}
    run = Playthrough(workflow, logging, reporting)
    shares: dict[str, list[Turn]] = {}
    for turn in turns:
        shares.setdefault(run.agent, []).append(turn)
        run.play(turn)
    return shares
