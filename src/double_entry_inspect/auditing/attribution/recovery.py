"""Counterfactual runs: could the rest of the reference still have met a goal?"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from double_entry_inspect.checks.goals import likeness, reference_events
from double_entry_inspect.checks.history import ending, ending_scope, workflow_of
from double_entry_inspect.simulator.event import Event
from double_entry_inspect.simulator.step import step
from double_entry_inspect.simulator.world import advance, initial_world
from double_entry_inspect.trace.model import Call, Trace
from double_entry_inspect.workflow.evaluation import Goal
from double_entry_inspect.workflow.expressions import holds
from double_entry_inspect.workflow.model import Workflow


class Recovery:
    """A run set beside its reference."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._workflow = workflow_of(trace)
        self._calls = [call for call in trace.calls if call.event is not None]
        self.reference = reference_events(self._workflow)
        events = [call.event for call in self._calls if call.event]
        self.reverted = _reverted(self._workflow, events)
        """The ids of the writes whose every change was later put back."""
        right = [(event.tool, event.arguments) for event in self.reference]
        tries = [
            e for e in events if e.call_id not in self.reverted or (e.tool, e.arguments) in right
        ]
        self._places = _aligned(tries, self.reference)

    def counterpart(self, call: Call) -> Event | None:
        """The reference call that this one stood in for."""
        place = self._places.get(call.id)
        return None if place is None else self.reference[place]

    def wrong_values(self, call: Call) -> list[Any]:
        """The call's values that the reference doesn't have in its place."""
        right = self.counterpart(call)
        models = [right] if right else [e for e in self.reference if e.tool == call.tool]
        fine = leaves(value for model in models for value in model.arguments.values())
        return [value for value in leaves(call.arguments.values()) if value not in fine]

    def undone(self, count: int | None = None) -> list[Event]:
        """The reference calls that the run, or its first `count` calls, left to do."""
        done = {self._places.get(call.id) for call in self._calls[:count]}
        return [event for place, event in enumerate(self.reference) if place not in done]

    def next_step(self) -> Event | None:
        """The first write that the run skipped, or else the call after the last that it made."""
        tried = {call.tool for call in self._calls}
        places = (i for i, e in enumerate(self.reference) if e.changes and e.tool in tried)
        # A write that was tried and never made shows how far the run got, too.
        reached = max([*self._places.values(), next(places, 0) - 1])
        later = self.reference[reached + 1 :]
        return next((event for event in self.undone() if event.changes or event in later), None)

    def points_of_loss(self, goals: Sequence[Goal]) -> dict[str, Call]:
        """By goal id, the call that put it out of reach. A goal still in reach has none."""
        waiting = self._unreachable(goals, len(self._calls))
        lost: dict[str, Call] = {}
        for index, call in reversed(list(enumerate(self._calls))):
            # A plain read can lose only a goal that forbids it, by `ran` or `calls`.
            if waiting and (_acts(call.event) or call.id not in self._places):
                still = self._unreachable(waiting, index)
                lost |= {goal.id: call for goal in waiting if goal not in still}
                waiting = still
        return lost

    def without(self, call: Call) -> Trace:
        """The run replayed with the call left out, or put right if the reference has its like."""
        index = self._calls.index(call)
        right = self.counterpart(call)
        instead = [(call, right)] if right and right.arguments != call.arguments else []
        later = [(each, each.event) for each in self._calls[index + 1 :] if each.event]
        calls = self._played(self._calls[:index], [*instead, *later], {})
        return replace(self._trace, calls=tuple(calls))

    def _unreachable(self, goals: Sequence[Goal], count: int) -> list[Goal]:
        made = self._calls[:count]
        names: dict[str, str] = {}
        for call in made:
            if call.event and (right := self.counterpart(call)):
                names |= _renamed(right, call.event)
        blank = Call("", "", {}, "", len(self._trace.steps), None, "", False, False, ())
        calls = self._played(made, ((blank, event) for event in self.undone(count)), names)
        scope = ending_scope(self._workflow, calls, self._trace.report)
        return [goal for goal in goals if not holds(goal.condition, scope)]

    def _played(
        self, made: Sequence[Call], then: Iterable[tuple[Call, Event]], names: dict[str, str]
    ) -> list[Call]:
        """The calls that were made, followed by these events' calls, made afresh."""
        world, _ = ending(self._workflow, made)
        calls = list(made)
        for call, planned in then:
            if planned.rule is None:
                continue
            arguments = {name: _swapped(value, names) for name, value in planned.arguments.items()}
            event, world = step(self._workflow, world, planned.tool, arguments)
            names = names | _renamed(planned, event)
            calls.append(replace(call, tool=event.tool, arguments=arguments, event=event))
        return calls


def leaves(values: Iterable[Any]) -> list[Any]:
    return [leaf for value in values for leaf in (value if isinstance(value, list) else [value])]


def _acts(event: Event | None) -> bool:
    return event is not None and bool(event.changes or event.seconds)


def _reverted(workflow: Workflow, events: Sequence[Event]) -> set[str]:
    worlds = list(accumulate(events, advance, initial=initial_world(workflow)))
    return {
        event.call_id
        for event, before, after in zip(events, worlds, worlds[1:], strict=False)
        if event.changes
        and before.state != after.state
        and all(_at(before.state, c.path) == _at(worlds[-1].state, c.path) for c in event.changes)
    }


def _at(node: object, path: Sequence[str]) -> object:
    for key in path:
        node = node.get(key) if isinstance(node, dict) else None
    return node


def _aligned(events: Sequence[Event], reference: Sequence[Event]) -> dict[str, int]:
    """By call id, a place in the reference: the same call, or else the most alike write."""
    pairs = [
        (-likeness(event.arguments, right.arguments) + len(right.arguments), place, order)
        for order, event in enumerate(events)
        for place, right in enumerate(reference)
        if event.tool == right.tool
        and bool(event.changes) == bool(right.changes)
        and (event.changes or event.rule == right.rule)
        and (event.changes or event.arguments == right.arguments or event.status != "succeeded")
    ]
    places: dict[str, int] = {}
    taken: set[int] = set()
    for _, place, order in sorted(pairs):
        if place not in taken and events[order].call_id not in places:
            places[events[order].call_id] = place
            taken.add(place)
    return places


def _renamed(planned: Event, real: Event) -> dict[str, str]:
    """The ids that a write gave out in place of the planned ones, as after an extra record."""
    if not planned.changes or planned.result == real.result:
        return {}
    try:
        pairs = list(_texts(json.loads(planned.result), json.loads(real.result)))
    except ValueError:
        return {}
    asked = json.dumps([planned.arguments, real.arguments])
    return {old: new for old, new in pairs if old != new and old not in asked and new not in asked}


def _texts(one: Any, other: Any) -> Iterator[tuple[str, str]]:
    if isinstance(one, dict) and isinstance(other, dict):
        for key in sorted(one.keys() & other.keys()):
            yield from _texts(one[key], other[key])
    elif isinstance(one, str) and isinstance(other, str) and any(map(str.isdigit, one)):
        yield one, other


def _swapped(value: Any, names: Mapping[str, str]) -> Any:
    if isinstance(value, list):
        return [_swapped(item, names) for item in value]
    return names.get(value, value) if isinstance(value, str) else value
