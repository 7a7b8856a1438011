"""Find report rules that hold an agent to what it was never shown.

Reading `state` is often fair: an agent knows what its own writes did. So the rules are run at
points where a run could end, and against runs that the agent couldn't tell from that one.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

from double_entry_inspect.authoring.validator.expressions import paths_read
from double_entry_inspect.authoring.validator.inventory import sites
from double_entry_inspect.authoring.validator.rehearsal import bare_call
from double_entry_inspect.authoring.validator.seen import (
    IDENTIFIER,
    opening_words,
    spellings,
    words,
)
from double_entry_inspect.checks.answers import UNKNOWN, spelt
from double_entry_inspect.checks.history import ending, ending_scope
from double_entry_inspect.errors import WorkflowError
from double_entry_inspect.simulator.event import Change, Event
from double_entry_inspect.simulator.step import step
from double_entry_inspect.simulator.world import apply_changes
from double_entry_inspect.text import excerpt
from double_entry_inspect.trace.model import Call
from double_entry_inspect.workflow.expressions import holds
from double_entry_inspect.workflow.model import Workflow
from double_entry_inspect.workflow.problem import Place, RowProblem
from double_entry_inspect.workflow.templates import render, split

Key = dict[Place, list[str]]
"""The accepted answers to the status and to each field."""

Path = tuple[str, ...]

_REPORT = ("evaluation", "report")
_STATUS: Place = (*_REPORT, "status")
_MOST_CHANGED = 50
_FIX = (
    "go by `facts`, which the rule that shows the value `establishes`, and accept `unknown` "
    "(for the status, not `completed`) until a result has settled it"
)


def unfair_keys(
    workflow: Workflow, endings: Iterable[tuple[Sequence[Call], str]]
) -> list[RowProblem]:
    """At most one problem for each report rule. An ending is some calls, and how to get there."""
    problems: dict[Place, RowProblem] = {}
    opening = opening_words(workflow)
    for calls, story in endings:
        # A made-up run may break an expression that no real one could.
        with suppress(WorkflowError):
            key = _key(workflow, calls)
            hidden = _hidden_outcome(workflow, calls, key) if calls else _unread(workflow, key)
            for found in (_unseen(opening, calls, key), hidden):
                for place, why in found:
                    accepted = excerpt(" or ".join(key[place]), 80)
                    message = f"is unfair if the run ends {story}: it wants `{accepted}`, but {why}"
                    problems.setdefault(place, RowProblem(place, message, _FIX, runs_anyway=True))
    return list(problems.values())


def _key(workflow: Workflow, calls: Sequence[Call]) -> Key:
    rules, scope = workflow.evaluation.report, ending_scope(workflow, calls, None)
    cases: dict[Place, Sequence[Any]] = {_STATUS: rules.status}
    cases |= {(*_REPORT, "fields", at): field.accepted for at, field in enumerate(rules.fields)}
    first = {
        at: next(case for case in each if holds(case.when, scope)) for at, each in cases.items()
    }
    return {at: list(map(spelt, render(case.values, scope))) for at, case in first.items()}


def _differing(one: Key, other: Key) -> list[Place]:
    """The rules that no single answer satisfies in both."""
    return [place for place in one if set(one[place]).isdisjoint(other[place])]


def _unseen(opening: set[str], calls: Sequence[Call], key: Key) -> Iterator[tuple[Place, str]]:
    """Every accepted answer has an identifier that only a guess could give."""
    seen = None
    for place, accepted in key.items():
        named = [[w for w in spellings(each) if IDENTIFIER.fullmatch(w)] for each in accepted]
        if all(named):
            seen = seen or opening | words([[c.id, dict(c.arguments), c.result] for c in calls])
            if not any(seen.issuperset(each) for each in named):
                yield place, "no result has shown that"


def _hidden_outcome(
    workflow: Workflow, calls: Sequence[Call], key: Key
) -> Iterator[tuple[Place, str]]:
    """The last call's result doesn't tell what it did, and an answer depends on that."""
    *earlier, last = calls
    event = last.event
    assert event is not None
    in_doubt = event.reads_as[0] == UNKNOWN or (event.error and event.status == "succeeded")
    if not in_doubt and event.status in event.reads_as:
        return
    normal = _without_its_rule(workflow, earlier, event)
    if normal is None:
        return
    worked = _key(workflow, [*earlier, bare_call(normal, last.step)])
    if in_doubt:
        untried = _key(workflow, earlier)
        why = f"the result of {event.tool} leaves open whether the call took effect"
        for place in _differing(untried, worked):
            if place != _STATUS and UNKNOWN not in map(str.casefold, key[place]):
                yield place, why
        if "completed" in key[_STATUS] and "completed" not in untried[_STATUS]:
            yield _STATUS, why
    elif normal.result == event.result:
        for place in _differing(key, worked):
            yield place, f"{event.tool} gave the same result as when it works"


def _without_its_rule(workflow: Workflow, earlier: Sequence[Call], event: Event) -> Event | None:
    """How the call would have gone had its rule not applied."""
    tool = workflow.tool(event.tool)
    if tool is None or tool.rules[-1].name == event.rule:
        return None
    rules = [rule for rule in tool.rules if rule.name != event.rule]
    mended = workflow.model_copy(update={"tools": [tool.model_copy(update={"rules": rules})]})
    return step(mended, ending(workflow, earlier)[0], event.tool, event.arguments)[0]


def _unread(workflow: Workflow, key: Key) -> Iterator[tuple[Place, str]]:
    """Before any call, an answer depends on a value that the agent neither sets nor is told."""
    read = [
        source
        for site in sites(workflow)
        if site.place[:3] in (_STATUS, (*_REPORT, "fields"))
        for source in site.sources
        if any(path[0] in ("state", "initial") for path in paths_read(source))
    ]
    named, told = words(read), words([message.content for message in workflow.messages])
    written = [
        "*".join(split(effect.path)[::2]) + "*"
        for tool in workflow.tools
        for rule in tool.rules
        for effect in rule.effects
    ]
    unread = [
        (path, value)
        for path, value in _leaves(workflow.initial_state)
        if named >= set(spellings([path[0], path[-1]]))
        and not any(fnmatchcase(".".join(path), pattern) for pattern in written)
        and (isinstance(value, bool) or not told >= set(spellings(value)))
    ]
    for path, value in unread[:_MOST_CHANGED]:
        state = apply_changes(workflow.initial_state, (Change("set", path, _another(value)),))
        for place in _differing(
            key, _key(workflow.model_copy(update={"initial_state": state}), ())
        ):
            yield place, f"that depends on `state.{'.'.join(path)}`, which no result has shown"


def _leaves(node: Any, path: Path = ()) -> Iterator[tuple[Path, bool | int | float | str]]:
    if isinstance(node, dict):
        for name, child in node.items():
            yield from _leaves(child, (*path, name))
    elif isinstance(node, int | float | str):
        yield path, node


def _another(value: bool | int | float | str) -> Any:
    if isinstance(value, str):
        return f"{value}x"
    return not value if isinstance(value, bool) else value + 1
