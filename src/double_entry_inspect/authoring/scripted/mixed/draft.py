"""A run being written, and the edits that faults and slips share."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from random import Random
from typing import Any, TypeVar

from double_entry_inspect.authoring.scripted.plan import Plan
from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.checks.goals import unmet_goals
from double_entry_inspect.checks.incidents import find_incidents
from double_entry_inspect.trace.model import Request, Trace

_T = TypeVar("_T")
_DIGITS = re.compile(r"\d{3,}(?!.*\d)")


@dataclass
class Draft:
    plan: Plan
    calls: list[Request]
    entries: list[Request]
    ending: list[Request]
    """What follows the last call's entry, a request a turn. Empty if there is no report."""
    fault: Request | None = None
    """The decisive request. None for the last turn."""
    involved: set[int] = field(default_factory=set)
    """The calls whose entries are part of the fault, and take no slip."""

    @classmethod
    def of(cls, plan: Plan) -> "Draft":
        return cls(plan, plan.calls, list(plan.entries), [plan.report])


def played(plan: Plan, calls: Iterable[Request]) -> Trace:
    return run_turns(plan.workflow, [*([call] for call in calls), [plan.report]], "off")


def goes_wrong(plan: Plan, calls: Iterable[Request]) -> bool:
    trace = played(plan, calls)
    return bool(unmet_goals(trace) or find_incidents(trace))


def shuffled(items: Iterable[_T], rng: Random) -> list[_T]:
    listed = list(items)
    return rng.sample(listed, len(listed))


def garbled(value: Any, rng: Random) -> Any:
    """A number or an id with other digits, or None for any other value."""
    if type(value) is int and value >= 100:
        return value + rng.randrange(111, 999)
    found = _DIGITS.search(value) if isinstance(value, str) and " " not in value else None
    if found is None or not value[0].isalpha():
        return None
    digits = str(int(found[0]) + rng.randrange(311, 699)).zfill(len(found[0]))
    return value[: found.start()] + digits + value[found.end() :]


def with_argument(call: Request, name: str, value: Any) -> Request:
    return Request(call.tool, {**call.arguments, name: value})
