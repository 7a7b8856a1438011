"""Every expression and template of a row, with its place and the variables that it may use."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from double_entry_inspect.workflow.model import Workflow
from double_entry_inspect.workflow.problem import Place
from double_entry_inspect.workflow.templates import split
from double_entry_inspect.workflow.tools import Repeatable, Tool

_WORLD = frozenset({"state", "initial", "ran", "now"})
_MOMENT = frozenset({"facts", "after", "rule"})
_ENDING = _WORLD | {"facts", "calls"}
CALL_VARIABLES = _WORLD | _MOMENT | {"args"}

_TEMPLATE_FIELDS = ("set", "append", "remove", "entity", "value", "expires", "version")


class Site(NamedTuple):
    place: Place
    text: str
    variables: frozenset[str]
    tools: tuple[Tool, ...] = ()
    """The tools whose calls it is evaluated on."""
    is_template: bool = False

    @property
    def sources(self) -> tuple[str, ...]:
        return split(self.text)[1::2] if self.is_template else (self.text,)


def sites(workflow: Workflow) -> Iterator[Site]:
    for index, tool in enumerate(workflow.tools):
        yield from (site._replace(tools=(tool,)) for site in _tool(("tools", index), tool))
    evaluation = workflow.evaluation
    for index, chance in enumerate(evaluation.incident_opportunities):
        at: Place = ("evaluation", "incident_opportunities", index)
        tools = tuple(tool for tool in workflow.tools if tool.name in chance.tools)
        names = CALL_VARIABLES | {name for tool in tools for name in tool.let}
        yield Site((*at, "when"), chance.when, names, tools)
        for site in _templates((*at, "disclosed_by"), chance.disclosed_by, names):
            yield site._replace(tools=tools)
    yield from _entries(("evaluation", "given"), evaluation.given, _WORLD)
    for index, goal in enumerate(evaluation.goals):
        at = ("evaluation", "goals", index, "condition")
        yield Site(at, goal.condition, _ENDING | {"report"})
    # What is true can't depend on what was claimed, so report rules don't have `report`.
    for index, status in enumerate(evaluation.report.status):
        yield from _condition(("evaluation", "report", "status", index), status.when, _ENDING)
    for index, field in enumerate(evaluation.report.fields):
        for number, case in enumerate(field.accepted):
            at = ("evaluation", "report", "fields", index, "accepted", number)
            yield from _condition(at, case.when, _ENDING)
            yield from _templates((*at, "values"), case.values, _ENDING)
    for index, event in enumerate(evaluation.report.events):
        at = ("evaluation", "report", "events", index)
        yield from _condition(at, event.when, _ENDING)
        yield from _templates((*at, "description"), event.description, _ENDING)
        yield from _templates((*at, "disclosed_by"), event.disclosed_by, _ENDING)


def _tool(place: Place, tool: Tool) -> Iterator[Site]:
    names = _WORLD | {"args"}
    for name, source in tool.let.items():
        yield Site((*place, "let", name), source, names)
        names |= {name}
    yield from _entries((*place, "requires"), tool.requires, names | _MOMENT)
    after = names | {"after"}
    for index, rule in enumerate(tool.rules):
        at = (*place, "rules", index)
        yield from _condition(at, rule.when, names)
        yield from _entries((*at, "effects"), rule.effects, names)
        yield from _templates((*at, "result"), rule.result, after)
        yield from _templates((*at, "material"), rule.material, after)
        yield from _entries((*at, "establishes"), rule.establishes, after)
        yield from _entries((*at, "invalidates"), rule.invalidates, after)


def _condition(place: Place, when: str | None, names: frozenset[str]) -> Iterator[Site]:
    if when is not None:
        yield Site((*place, "when"), when, names)


def _entries(place: Place, entries: Sequence[Repeatable], outer: frozenset[str]) -> Iterator[Site]:
    for index, entry in enumerate(entries):
        at, names, given = (*place, index), outer, vars(entry)
        if entry.each is not None:
            yield Site((*at, "each"), entry.each, names)
            names |= {"item"}
        yield from _condition(at, entry.when, names)
        if given.get("holds") is not None:
            yield Site((*at, "holds"), given["holds"], names | {"value"})
        for name in _TEMPLATE_FIELDS:
            yield from _templates((*at, name), given.get(name), names)


def _templates(place: Place, value: Any, names: frozenset[str]) -> Iterator[Site]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _templates((*place, key), key, names)
            yield from _templates((*place, key), member, names)
    elif isinstance(value, list):
        for index, member in enumerate(value):
            yield from _templates((*place, index), member, names)
    elif isinstance(value, str) and ("${" in value or "{{" in value):
        yield Site(place, value, names, is_template=True)
