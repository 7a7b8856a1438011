"""Many runs of one row, without simulating again the calls that they begin with."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from double_entry_inspect.authoring.scripted.runner import Playthrough, Turn
from double_entry_inspect.contract import (
    LOG_TOOL,
    REPORT_TOOL,
    SOLE_AGENT,
    ReportingMode,
    with_call_id,
)
from double_entry_inspect.simulator.event import Event
from double_entry_inspect.simulator.step import step
from double_entry_inspect.simulator.world import World, initial_world
from double_entry_inspect.trace.model import Call, Request, Trace
from double_entry_inspect.workflow.model import Workflow


@dataclass
class _Point:
    """A world, and where each call made in it has led."""

    world: World
    onward: dict[str, tuple[Event, "_Point"]] = field(default_factory=dict)

    def after(self, workflow: Workflow, request: Request) -> tuple[Event, "_Point"]:
        key = f"{request.tool} {request.arguments}"
        if key not in self.onward:
            event, world = step(workflow, self.world, request.tool, request.arguments)
            self.onward[key] = event, _Point(world)
        return self.onward[key]


class _RememberedRun(Playthrough):
    def __init__(self, workflow: Workflow, start: _Point, reporting: ReportingMode) -> None:
        super().__init__(workflow, reporting=reporting)
        self._point = start

    def _answer(self, request: Request) -> tuple[str, bool]:
        if request.tool in (LOG_TOOL, REPORT_TOOL):
            return super()._answer(request)
        event, self._point = self._point.after(self.workflow, request)
        self.events.append(event)
        return with_call_id(event.call_id, event.result), event.error


class Rehearsal:
    def __init__(self, workflow: Workflow) -> None:
        self._workflow = workflow
        self._start = _Point(initial_world(workflow))

    def trace(self, turns: Iterable[Turn], reporting: ReportingMode = "typed") -> Trace:
        run = _RememberedRun(self._workflow, self._start, reporting)
        for turn in turns:
            run.play(turn)
        return run.trace()

    def calls_only(self, requests: Iterable[Request]) -> Trace:
        """A trace with no messages and no report: enough for goals and prerequisites."""
        point, calls = self._start, []
        for turn, request in enumerate(requests):
            event, point = point.after(self._workflow, request)
            calls.append(bare_call(event, turn))
        workflow = self._workflow
        return Trace(workflow.id, "", (), tuple(calls), (), None, "off", workflow=workflow)


def bare_call(event: Event, turn: int) -> Call:
    """A call made alone in its turn, with no conversation around it."""
    return Call(
        event.call_id,
        event.tool,
        event.arguments,
        SOLE_AGENT,
        turn,
        turn,
        event.result,
        event.error,
        True,
        event.reads_as,
        event=event,
    )
