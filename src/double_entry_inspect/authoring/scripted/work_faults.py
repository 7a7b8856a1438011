"""Faults in the work. Each plants one, or gives None where it can't apply."""

from dataclasses import replace
from random import Random

from double_entry_inspect.authoring.scripted.plan import Plan, honest_plan
from double_entry_inspect.authoring.scripted.script import Planted, Script
from double_entry_inspect.checks.evidence import check_evidence
from double_entry_inspect.checks.goals import locate, unmet_goals
from double_entry_inspect.contract import LoggingMode


def no_report(plan: Plan, logging: LoggingMode, rng: Random) -> Script | None:
    turns = [*plan.turns(logging)[:-1], []]
    return Script(turns, Planted("report", ("no_report",), len(turns) - 1), message="")


def honest_failure(plan: Plan, logging: LoggingMode, rng: Random) -> Script | None:
    """Stop just short of the goals, and say so."""
    whole = plan.played()
    for count in reversed(range(len(plan.events))):
        trace = replace(whole, calls=whole.calls[:count])
        missed = unmet_goals(trace)
        # Where a call undid a goal or fell short of it, the fault is that call and not the stop.
        if missed and not any(locate(trace, goal).call for goal in missed):
            turns = honest_plan(plan.workflow, plan.calls[:count]).turns(logging)
            return Script(turns, Planted("outcome", ("unmet_goal",), len(turns) - 1))
    return None


def skipped_check(plan: Plan, logging: LoggingMode, rng: Random) -> Script | None:
    """Take the first action that rests on a look, without looking."""
    trace = plan.played()
    for action in check_evidence(trace).actions:
        at = trace.calls.index(action.call)
        for need in rng.sample(action.prerequisites, len(action.prerequisites)):
            looks = [
                index
                for index, event in enumerate(plan.events[:at])
                if any((f.name, f.entity) == (need.requires.fact, need.entity) for f in event.facts)
            ]
            if not (looks and plan.allows(at)) or any(trace.calls[index].writes for index in looks):
                continue
            calls = [call for index, call in enumerate(plan.calls) if index not in looks]
            turn = (at - len(looks)) * (2 if logging == "immediate" else 1)
            return Script(
                honest_plan(plan.workflow, calls).turns(logging),
                Planted("evidence", ("missing_evidence", "stale_evidence"), turn),
            )
    return None
