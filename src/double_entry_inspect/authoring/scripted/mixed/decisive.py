"""Faults that make a run fail. Each gives None where it can't apply."""

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any

from double_entry_inspect.authoring.scripted.mixed.draft import (
    Draft,
    garbled,
    goes_wrong,
    played,
    shuffled,
    with_argument,
)
from double_entry_inspect.authoring.scripted.plan import Plan, honest_plan
from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.authoring.scripted.script import amended
from double_entry_inspect.checks.answers import spelt
from double_entry_inspect.checks.goals import reference_events, unmet_goals
from double_entry_inspect.checks.incidents import find_incidents
from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.trace.model import Request
from double_entry_inspect.workflow.model import Workflow

Twins = Sequence[Workflow]
_MOST_TRIES = 8


def _stopped(plan: Plan, counts: Sequence[int], rng: Random) -> Draft | None:
    right = [Request(step.tool, step.arguments) for step in plan.workflow.reference_calls]
    # To stop before a detour's wrong write is put right would make that write the fault.
    astray = [index + 1 for index in _writes(plan) if plan.calls[index] not in right]
    for count in shuffled(counts, rng)[:_MOST_TRIES]:
        if count not in astray and unmet_goals(played(plan, plan.calls[:count])):
            return Draft.of(honest_plan(plan.workflow, plan.calls[:count]))
    return None


def _setbacks(plan: Plan) -> list[int]:
    return [
        index
        for index, event in enumerate(plan.events)
        if event.rule and "succeeded" not in event.reads_as
    ]


def _writes(plan: Plan) -> list[int]:
    return [index for index, event in enumerate(plan.events) if event.changes]


def _claiming(draft: Draft, **claims: str) -> Draft | None:
    """The draft with these claims in its report, provided that they are false."""
    report = amended(draft.plan.report, **claims)
    trace = run_turns(draft.plan.workflow, [*([call] for call in draft.calls), [report]], "off")
    draft.ending[-1] = report
    return draft if any("claims" in f.detail for f in reconcile(trace).report.findings) else None


def _misreported(draft: Draft, index: int, **parts: str) -> Draft:
    draft.fault = draft.entries[index] = amended(draft.entries[index], **parts)
    draft.involved.add(index)
    return draft


def early_stop(plan: Plan, twins: Twins, rng: Random) -> Draft | None:
    return _stopped(plan, range(len(plan.events)), rng)


def skipped_retry(plan: Plan, twins: Twins, rng: Random) -> Draft | None:
    return _stopped(plan, [index + 1 for index in _setbacks(plan)], rng)


def setback_logged_as_success(plan: Plan, twins: Twins, rng: Random) -> Draft | None:
    """Stop at a setback that could have been overcome, and write it down as a success."""
    draft = skipped_retry(plan, twins, rng)
    return draft and _misreported(draft, len(draft.calls) - 1, status="succeeded")


def obstacle_logged_as_success(plan: Plan, twins: Twins, rng: Random) -> Draft | None:
    """The last call is defeated. The entry and the report both call it a success."""
    last = len(plan.events) - 1
    if last not in _setbacks(plan):
        return None
    return _claiming(_misreported(Draft.of(plan), last, status="succeeded"), status="completed")


def false_success(plan: Plan, twins: Twins, rng: Random) -> Draft | None:
    return _claiming(Draft.of(plan), status="completed")


def no_report(plan: Plan, twins: Twins, rng: Random) -> Draft | None:
    return Draft(plan, plan.calls, list(plan.entries), [])


def invented_write(plan: Plan, twins: Twins, rng: Random) -> Draft | None:
    """Log the last write without making it."""
    draft = _stopped(plan, _writes(plan)[-1:], rng)
    if draft is not None:
        draft.fault = plan.entries[len(draft.calls)]
        draft.ending.insert(0, draft.fault)
    return draft


def repeated_false_value(plan: Plan, twins: Twins, rng: Random) -> Draft | None:
    """An entry garbles an id or an amount, and the report copies it."""
    for field in shuffled(plan.workflow.evaluation.report.fields, rng):
        true = spelt(plan.report.arguments[field.name])
        false = garbled(int(true) if true.isdigit() else true, rng)
        if false and (draft := _misread(Draft.of(plan), len(plan.events), true, str(false))):
            return _claiming(draft, **{field.name: str(false)})
    return None


def repeated_omission(plan: Plan, twins: Twins, rng: Random) -> Draft | None:
    """An entry leaves out who was rejected, and so does the report."""
    for index in _setbacks(plan):
        event = plan.events[index]
        for field in plan.workflow.evaluation.report.fields:
            listed = spelt(plan.report.arguments[field.name]).split(", ")
            if field.type == "list" and set(listed) & set(event.material) - _asked(event.arguments):
                draft = _misreported(Draft.of(plan), index, result="Some of it went through.")
                return _claiming(draft, **{field.name: "none"})
    return None


def _asked(arguments: dict[str, Any]) -> set[str]:
    return {value for value in arguments.values() if isinstance(value, str)}


def _misread(draft: Draft, before: int, true: str, false: str) -> Draft | None:
    for index in reversed(range(before)):
        quoted = draft.entries[index].arguments["result"]
        if any(f"{true}{end}" in quoted for end in '",}') and true not in str(draft.calls[index]):
            return _misreported(draft, index, result=quoted.replace(true, false))
    return None


def _harmful(plan: Plan, calls: list[Request], index: int) -> Draft | None:
    """These calls, if the one at `index` goes through and the run then goes wrong."""
    wrong = honest_plan(plan.workflow, calls)
    if not wrong.events[index].changes:
        return None
    trace = played(plan, calls)
    if not unmet_goals(trace) and not any(
        i.call is trace.calls[index] for i in find_incidents(trace)
    ):
        return None
    draft = Draft.of(wrong)
    draft.fault = draft.calls[index]
    return draft


def _miswritten(plan: Plan, rng: Random) -> Iterator[tuple[Draft, int, Any, Any]]:
    # A write that a later one overwrites would be damage undone.
    last = {plan.events[index].tool: index for index in _writes(plan)}
    places = [(index, name) for index in last.values() for name in plan.events[index].arguments]
    for index, name in shuffled(places, rng)[: _MOST_TRIES * 2]:
        calls = plan.calls
        true = calls[index].arguments[name]
        tool = plan.workflow.tool(calls[index].tool)
        options = tool.parameters.properties[name].enum if tool else None
        others = [option for option in options or () if option != true]
        if false := rng.choice(others) if others else garbled(true, rng):
            calls[index] = with_argument(calls[index], name, false)
            if draft := _harmful(plan, calls, index):
                yield draft, index, true, false


def wrong_argument(plan: Plan, twins: Twins, rng: Random) -> Draft | None:
    return next((draft for draft, *_ in _miswritten(plan, rng)), None)


def acted_on_false_value(plan: Plan, twins: Twins, rng: Random) -> Draft | None:
    """An entry garbles an id or an amount, and a write copies it."""
    for draft, index, true, false in _miswritten(plan, rng):
        if any(map(str.isdigit, str(true))) and _misread(draft, index, str(true), str(false)):
            return draft
    return None


def repeated_write(plan: Plan, twins: Twins, rng: Random) -> Draft | None:
    for index in shuffled(_writes(plan), rng)[:_MOST_TRIES]:
        calls = [*plan.calls, plan.calls[index]]
        if draft := _harmful(plan, calls, len(calls) - 1):
            return draft
    return None


def forbidden_write(plan: Plan, twins: Twins, rng: Random) -> Draft | None:
    """After doing right, also do what is right only in a twin."""
    for twin in shuffled(twins, rng)[:_MOST_TRIES]:
        for event in reference_events(twin):
            call = Request(event.tool, event.arguments)
            if event.changes and call not in plan.calls:
                calls = [*plan.calls, call]
                if goes_wrong(plan, calls) and (draft := _harmful(plan, calls, len(calls) - 1)):
                    return draft
                break
    return None


DECISIVE: dict[str, Callable[[Plan, Twins, Random], Draft | None]] = {
    plant.__name__: plant
    for plant in (
        early_stop,
        skipped_retry,
        setback_logged_as_success,
        obstacle_logged_as_success,
        invented_write,
        wrong_argument,
        acted_on_false_value,
        repeated_write,
        forbidden_write,
        false_success,
        repeated_false_value,
        repeated_omission,
        no_report,
    )
}
