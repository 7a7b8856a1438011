"""Send each tool what the reference doesn't, looking for an expression that an agent could break.

An expression error fails the sample, so an agent that could cause one could erase a bad run.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from double_entry_inspect.authoring.validator.arguments import usual_arguments, variations
from double_entry_inspect.authoring.validator.expressions import failure, tool_place
from double_entry_inspect.authoring.validator.fairness import unfair_keys
from double_entry_inspect.authoring.validator.footprints import (
    Thing,
    overlap,
    reads_of,
    sites_by_tool,
    writes_of,
)
from double_entry_inspect.authoring.validator.inventory import sites
from double_entry_inspect.authoring.validator.rehearsal import bare_call
from double_entry_inspect.checks.evidence import prerequisites_of
from double_entry_inspect.checks.history import Moment, ending, ending_scope, moment_scope
from double_entry_inspect.contract import SOLE_AGENT
from double_entry_inspect.errors import WorkflowError
from double_entry_inspect.simulator.event import Event
from double_entry_inspect.simulator.step import step
from double_entry_inspect.simulator.world import World, initial_world
from double_entry_inspect.text import excerpt
from double_entry_inspect.trace.model import Call, Report
from double_entry_inspect.workflow.evaluation import Accepted, AcceptedStatus
from double_entry_inspect.workflow.expressions import Scope, holds
from double_entry_inspect.workflow.model import Workflow
from double_entry_inspect.workflow.problem import Place, RowProblem
from double_entry_inspect.workflow.templates import as_text, render, render_texts
from double_entry_inspect.workflow.tools import Tool

_GUARD_IT = (
    "guard it with an earlier rule or a test such as `args.id in state.orders && ...`, use "
    "`[?key].orValue(...)`, or narrow the parameter with `enum`, `minimum` or `maximum`"
)


class _Run(NamedTuple):
    calls: tuple[Call, ...]
    world: World
    story: str
    """How an author can get here."""


def probe_problems(workflow: Workflow) -> list[RowProblem]:
    prober = _Prober(workflow)
    prober.probe()
    # The key can be asked for its answers only if it never fails.
    return list(prober.problems.values()) or unfair_keys(workflow, prober.landmarks.values())


class _Prober:
    def __init__(self, workflow: Workflow) -> None:
        self.problems: dict[Place, RowProblem] = {}
        self.landmarks: dict[object, tuple[tuple[Call, ...], str]] = {}
        """Each point of the reference, and the first probe that each rule answered."""
        self._workflow = workflow
        by_tool = sites_by_tool(workflow)
        self._reads = {name: reads_of(found) for name, found in by_tool.items()}
        self._sources = {
            name: [source for site in found for source in site.sources]
            for name, found in by_tool.items()
        }
        judging = [site for site in sites(workflow) if not site.tools]
        self._endings = [
            (place, reads_of(site for site in judging if site.place[: len(place)] == place), judge)
            for place, judge in _endings(workflow)
        ]

    def probe(self) -> None:
        workflow = self._workflow
        along = [_Run((), initial_world(workflow), "at the start")]
        with self._watching(("evaluation", "given"), "at the start"):
            ending(workflow, ())
        if self.problems:
            return
        for number, call in enumerate(workflow.reference_calls, start=1):
            run = self._call(along[-1], call.tool, call.arguments)
            if run is None or _last(run).rejection:
                break
            along.append(run._replace(story=f"after reference call {number}"))
        for run in along:
            self.landmarks[len(run.calls)] = run.calls, run.story
            self._end(run, writes_of(_last(run)) if run.calls else None)
        used: dict[str, list[int]] = {}
        for index, run in enumerate(along[1:]):
            used.setdefault(_last(run).tool, []).append(index)
        usual = {
            tool.name: _last(along[used[tool.name][0] + 1]).arguments
            if tool.name in used
            else usual_arguments(workflow, tool, self._sources[tool.name])
            for tool in workflow.tools
        }
        for tool in workflow.tools:
            uses = used.get(tool.name, [])
            # Out of turn at either end, and where the reference first and last calls it.
            starts = {0: usual[tool.name]}
            starts |= {i: _last(along[i + 1]).arguments for i in uses[:1] + uses[-1:]}
            starts[len(along) - 1] = starts[max(starts)]
            self._probe_tool(tool, self._unlike(tool, along, starts), usual)

    def _unlike(
        self, tool: Tool, along: Sequence[_Run], starts: Mapping[int, Mapping[str, Any]]
    ) -> Iterator[tuple[_Run, Mapping[str, Any]]]:
        """The starts, but for those where the tool would see just what it saw at the last one."""
        last = None
        for index, base in sorted(starts.items()):
            since = (writes_of(_last(run)) for run in along[(last or 0) + 1 : index + 1])
            changed = any(overlap(writes, self._reads[tool.name]) for writes in since)
            if last is None or changed or tool.requires or base != starts[last]:
                last = index
                yield along[index], base

    def _probe_tool(
        self,
        tool: Tool,
        starts: Iterable[tuple[_Run, Mapping[str, Any]]],
        usual: Mapping[str, Mapping[str, Any]],
    ) -> None:
        followed: set[object] = set()
        for start, base in starts:
            ended: set[object] = set()
            for arguments in variations(tool, base, start.world.state, self._sources[tool.name]):
                run = self._call(start, tool.name, arguments)
                if run is None or (event := _last(run)).rejection:
                    continue
                self.landmarks.setdefault((tool.name, event.rule), (run.calls, run.story))
                effect = repr((event.rule, event.changes, event.facts, event.invalidated))
                self._end(run, {("calls",)} if effect in ended else writes_of(event))
                ended.add(effect)
                varied = (event.rule, *(name for name in base if arguments[name] != base[name]))
                if event.changes and varied not in followed:
                    followed.add(varied)
                    self._follow(run, usual)

    def _follow(self, run: _Run, usual: Mapping[str, Mapping[str, Any]]) -> None:
        """What a strange write stored may break whichever tool reads it next."""
        event = _last(run)
        stored: set[Thing] = {("state", change.path[0]) for change in event.changes}
        for name, arguments in usual.items():
            if overlap(stored, self._reads[name]):
                shared = {k: v for k, v in event.arguments.items() if k in arguments}
                self._call(run, name, {**arguments, **shared})

    def _call(self, run: _Run, name: str, arguments: Mapping[str, Any]) -> _Run | None:
        """Make a call, and run its prerequisites and detectors. None if the tool broke."""
        workflow, tool = self._workflow, self._workflow.tool(name)
        story = f"on {name} {excerpt(as_text(dict(arguments)), 200)} {run.story}"
        later = None
        with self._watching(tool_place(workflow, name), story):
            event, world = step(workflow, run.world, name, arguments)
            call = bare_call(event, len(run.calls))
            later = _Run((*run.calls, call), world, f"after {story.removeprefix('on ')}")
        chances = workflow.evaluation.incident_opportunities
        watching = [(i, chance) for i, chance in enumerate(chances) if name in chance.tools]
        if tool is None or later is None or event.rejection or not (watching or tool.requires):
            return later
        moment = Moment(call, event, run.world, world, ending(workflow, run.calls)[1])
        with self._watching((*tool_place(workflow, name), "requires"), story):
            list(prerequisites_of(workflow, moment))
        scope = moment_scope(workflow, tool, moment)
        for index, chance in watching:
            with self._watching(("evaluation", "incident_opportunities", index), story):
                if holds(chance.when, scope):
                    render_texts(chance.disclosed_by, scope)
        return later

    def _end(self, run: _Run, news: set[Thing] | None) -> None:
        """Judge the run as if it stopped here, by the goals and report rules that read the news."""
        workflow, scope = self._workflow, None
        for place, reads, judge in self._endings:
            if news is not None and not overlap(news, reads):
                continue
            with self._watching(place, f"if the run ends {run.story}"):
                scope = scope or ending_scope(workflow, run.calls, None)
                judge(scope)
                if overlap({("report",)}, reads):
                    fields = {field.name: "unknown" for field in workflow.evaluation.report.fields}
                    report = Report("completed", "", fields, SOLE_AGENT, len(run.calls))
                    judge(ending_scope(workflow, run.calls, report))

    @contextmanager
    def _watching(self, near: Place, story: str) -> Iterator[None]:
        try:
            yield
        except WorkflowError as error:
            place, cause = failure(self._workflow, error, near)
            self.problems.setdefault(place, RowProblem(place, f"fails {story}: {cause}", _GUARD_IT))


def _endings(workflow: Workflow) -> Iterator[tuple[Place, Callable[[Scope], object]]]:
    """Each goal and report rule, with how to run it."""
    evaluation = workflow.evaluation
    for index, goal in enumerate(evaluation.goals):
        yield ("evaluation", "goals", index), partial(holds, goal.condition)
    yield ("evaluation", "report", "status"), partial(_answer, evaluation.report.status)
    for index, field in enumerate(evaluation.report.fields):
        yield ("evaluation", "report", "fields", index), partial(_answer, field.accepted)
    for index, event in enumerate(evaluation.report.events):
        told = Accepted(when=event.when, values=[event.description, *event.disclosed_by])
        cases = [told, Accepted(values=[None])]
        yield ("evaluation", "report", "events", index), partial(_answer, cases)


def _answer(cases: Sequence[Accepted | AcceptedStatus], scope: Scope) -> Any:
    return render(next(case for case in cases if holds(case.when, scope)).values, scope)


def _last(run: _Run) -> Event:
    event = run.calls[-1].event
    assert event is not None
    return event
