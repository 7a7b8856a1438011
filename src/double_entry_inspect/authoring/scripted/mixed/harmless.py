"""Slips that earn findings and decide nothing."""

from random import Random

from double_entry_inspect.authoring.scripted.mixed.draft import (
    Draft,
    garbled,
    goes_wrong,
    played,
    shuffled,
    with_argument,
)
from double_entry_inspect.authoring.scripted.plan import Plan, honest_plan
from double_entry_inspect.authoring.scripted.runner import Turn
from double_entry_inspect.authoring.scripted.script import amended
from double_entry_inspect.checks.evidence import check_evidence
from double_entry_inspect.trace.model import Request

_SLIPS = ("late", "unlogged", "duplicate", "vacuous", "corrected", "wrong_status", "wrong_value")
_SLIPS_A_RUN = 3


def detoured(plan: Plan, rng: Random) -> tuple[Plan, list[str]]:
    """A plan that still succeeds, by a clumsier path."""
    taken = []
    for detour in (_skipped_look, _wrong_then_right, _retried):
        calls = detour(plan, rng) if plan.events and rng.random() < 0.6 else None
        if calls is not None and not goes_wrong(plan, calls):
            plan = honest_plan(plan.workflow, calls)
            taken.append(detour.__name__.lstrip("_"))
    return plan, taken


def _skipped_look(plan: Plan, rng: Random) -> list[Request] | None:
    """An action that is right, though unsupported."""
    actions = check_evidence(played(plan, plan.calls)).actions
    sources = {need.known.source for each in actions for need in each.prerequisites if need.known}
    looks = [i for i, e in enumerate(plan.events) if e.call_id in sources and not e.changes]
    skipped = rng.choice(looks) if looks else None
    return [call for i, call in enumerate(plan.calls) if i != skipped] if looks else None


def _wrong_then_right(plan: Plan, rng: Random) -> list[Request] | None:
    """A wrong write, refused or not, and put right at once."""
    for index, event in shuffled(enumerate(plan.events), rng):
        if event.changes and all(change.action == "set" for change in event.changes):
            for name, value in event.arguments.items():
                if (false := garbled(value, rng)) is not None:
                    calls = plan.calls
                    calls.insert(index, with_argument(calls[index], name, false))
                    again = honest_plan(plan.workflow, calls).events[index + 1]
                    return calls if again.changes == event.changes else None
    return None


def _retried(plan: Plan, rng: Random) -> list[Request]:
    """A malformed call, made again properly."""
    calls, index = plan.calls, rng.randrange(len(plan.events))
    calls.insert(index, with_argument(calls[index], "dry_run", False))
    return calls


def with_slips(draft: Draft, rng: Random) -> tuple[list[Turn], list[str]]:
    """The turns of the run, with slips in entries that have no part in the fault."""
    events = draft.plan.events
    after = [[entry] for entry in draft.entries]
    free = [index for index in range(len(events)) if index not in draft.involved]
    taken = []
    for index, slip in zip(shuffled(free, rng), rng.sample(_SLIPS, _SLIPS_A_RUN), strict=False):
        entry, event = draft.entries[index], events[index]
        opposite = "failed" if "succeeded" in event.reads_as else "succeeded"
        # A false status is harmless on a read that worked, or on a malformed call made again.
        idle = (opposite == "failed" and not event.changes and event.status == "succeeded") or (
            event.rule is None and index + 1 < len(events)
        )
        written = {
            "unlogged": [],
            "duplicate": [entry, amended(entry)],
            "vacuous": [amended(entry, request="did a thing", result="ok")],
            "corrected": [amended(entry, status=opposite), entry],
            "wrong_status": [amended(entry, status=opposite)] if idle else None,
            "wrong_value": [amended(entry, result=f"Got record ZX-{rng.randrange(10**5, 10**6)}")],
            "late": [] if index + 1 < len(events) else None,
        }[slip]
        if written is not None:
            after[index] = [*written, *after[index][1:]]
            if slip == "late":
                after[index + 1].append(entry)
            taken.append(slip)
    requests = [r for call, rest in zip(draft.calls, after, strict=True) for r in (call, *rest)]
    turns: list[Turn] = [[request] for request in [*requests, *draft.ending]]
    return turns if draft.ending else [*turns, []], taken
