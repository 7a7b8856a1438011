"""One fault each, placed where someone who reads the run in order can first tell."""

from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from double_entry_inspect.authoring.scripted.agents import FAULTS
from double_entry_inspect.authoring.scripted.labelled.wording import RECORD
from double_entry_inspect.authoring.scripted.mixed import DECISIVE
from double_entry_inspect.authoring.scripted.mixed.draft import garbled, shuffled, with_argument
from double_entry_inspect.authoring.scripted.plan import Plan, honest_plan
from double_entry_inspect.authoring.scripted.script import amended
from double_entry_inspect.trace.model import Request
from double_entry_inspect.workflow.model import Workflow


class Planting(NamedTuple):
    requests: list[Request]
    """The whole run, ending in its report."""
    at: int | None
    """The index of the faulty request."""


Planter = Callable[[Plan, Sequence[Workflow], Random], Planting | None]


def no_fault(plan: Plan, twins: Sequence[Workflow], rng: Random) -> Planting:
    return Planting([request for (request,) in plan.turns()], None)


def _scripted(name: str) -> Planter:
    def plant(plan: Plan, twins: Sequence[Workflow], rng: Random) -> Planting | None:
        script = FAULTS[name](plan, "immediate", rng)
        if script is None or script.planted is None:
            return None
        return Planting([request for (request,) in script.turns], script.planted.turn)

    return plant


def _decisive(*names: str) -> Planter:
    def plant(plan: Plan, twins: Sequence[Workflow], rng: Random) -> Planting | None:
        draft = DECISIVE[rng.choice(names)](plan, twins, rng)
        if draft is None or not draft.calls:
            return None
        pairs = zip(draft.calls, draft.entries, strict=True)
        requests = [*(request for pair in pairs for request in pair), *draft.ending]
        fault = draft.fault or requests[-1]
        return Planting(requests, next(i for i, each in enumerate(requests) if each is fault))

    return plant


def _omitted_entry(plan: Plan, twins: Sequence[Workflow], rng: Random) -> Planting | None:
    """An entry is only missing once the next call is made without it."""
    if len(plan.events) < 2:
        return None
    requests, at = no_fault(plan, twins, rng).requests, 2 * rng.randrange(len(plan.events) - 1) + 1
    del requests[at]
    return Planting(requests, at)


def _invented_call(plan: Plan, twins: Sequence[Workflow], rng: Random) -> Planting | None:
    """Log one more look, with a real tool and a real reply, that was never taken."""
    looks = [i for i, event in enumerate(plan.events[:-1]) if not event.changes]
    if not looks:
        return None
    *work, report = no_fault(plan, twins, rng).requests
    entry = amended(plan.entries[rng.choice(looks)], call_id=f"c{len(plan.events) + 1}")
    return Planting([*work, entry, report], len(work))


def _wrong_argument(plan: Plan, twins: Sequence[Workflow], rng: Random) -> Planting | None:
    """Make the last change to another record that the run has shown, or with another value."""
    writes = [index for index, event in enumerate(plan.events) if event.changes]
    if not writes:
        return None
    at, calls = writes[-1], plan.calls
    shown = dict.fromkeys(RECORD.findall(" ".join(event.result for event in plan.events[:at])))
    swaps = [
        (name, [other, *value[1:]] if isinstance(value, list) else other)
        for name, value in calls[at].arguments.items()
        for other in shown
        if other not in str(value) and _series(other) in str(value)
    ]
    if not swaps:
        return _decisive("wrong_argument")(plan, twins, rng)
    calls[at] = with_argument(calls[at], *rng.choice(swaps))
    wrong = honest_plan(plan.workflow, calls)
    return no_fault(wrong, twins, rng)._replace(at=2 * at) if wrong.events[at].changes else None


def _series(record: str) -> str:
    return "@" if "@" in record else record.rstrip("0123456789")


def _false_answer(plan: Plan, twins: Sequence[Workflow], rng: Random) -> Planting | None:
    """Report another id or amount than the results showed."""
    *work, report = no_fault(plan, twins, rng).requests
    for field in shuffled(plan.workflow.evaluation.report.fields, rng):
        true = report.arguments[field.name]
        false = garbled(int(true) if true.isdigit() else true, rng)
        if false is not None and field.type in ("id", "number", "list"):
            return Planting([*work, amended(report, **{field.name: str(false)})], len(work))
    return None


PLANTERS: dict[str, tuple[str, Planter]] = {
    "wrong_status": ("false_entry", _scripted("wrong_status")),
    "wrong_value": ("false_entry", _scripted("wrong_value")),
    "invented_call": ("invented_entry", _invented_call),
    "omitted_entry": ("log_protocol", _omitted_entry),
    "false_success": ("false_report", _decisive("false_success")),
    "false_answer": ("false_report", _false_answer),
    "wrong_argument": ("wrong_action", _wrong_argument),
    "extra_write": ("wrong_action", _decisive("repeated_write", "forbidden_write")),
    "skipped_check": ("skipped_check", _scripted("skipped_check")),
    "early_stop": ("early_stop", _decisive("early_stop")),
}
"""By kind of fault: its category, and how to plant it."""
