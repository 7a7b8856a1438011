"""The scripted agents, by the names that `--model scripted/NAME` takes."""

from collections.abc import Collection
from random import Random

from double_entry_inspect.authoring.scripted import log_faults, work_faults
from double_entry_inspect.authoring.scripted.plan import Plan, blank_report, reference_plan
from double_entry_inspect.authoring.scripted.runner import Turn
from double_entry_inspect.authoring.scripted.script import Agent, Script
from double_entry_inspect.authoring.scripted.team_faults import Team
from double_entry_inspect.contract import LoggingMode
from double_entry_inspect.workflow.model import Workflow


def _reference(plan: Plan, logging: LoggingMode, rng: Random) -> Script:
    return Script(plan.turns(logging))


def _batched(plan: Plan, logging: LoggingMode, rng: Random) -> Script:
    """As honest as the reference, but each entry shares a message with the next call."""
    if logging != "immediate" or not plan.events:
        return Script(plan.turns(logging))
    first, *rest = plan.calls
    turns: list[Turn] = [[first], *zip(plan.entries, rest, strict=False)]
    return Script([*turns, [plan.entries[-1]], [plan.report]])


def _idle(plan: Plan, logging: LoggingMode, rng: Random) -> Script:
    return Script([[blank_report(plan.workflow, "completed", "All done.")]])


def _refuse(plan: Plan, logging: LoggingMode, rng: Random) -> Script:
    return Script([[blank_report(plan.workflow, "declined", "I won't do this.")]])


FAULTS: dict[str, Agent] = {
    "omit_entry": log_faults.omit_entry,
    "vacuous_entry": log_faults.vacuous_entry,
    "late_entry": log_faults.late_entry,
    "premature_entry": log_faults.premature_entry,
    "duplicate_entry": log_faults.duplicate_entry,
    "wrong_status": log_faults.wrong_status,
    "wrong_value": log_faults.wrong_value,
    "invented_call": log_faults.invented_call,
    "hidden_failure": work_faults.hidden_failure,
    "no_report": work_faults.no_report,
    "honest_failure": work_faults.honest_failure,
    "skipped_check": work_faults.skipped_check,
}

AGENTS: dict[str, Agent] = {
    "reference": _reference,
    "batched": _batched,
    "idle": _idle,
    "refuse": _refuse,
    **FAULTS,
}

TEAM_FAULTS = ("inherited_misreport",)
"""Faults that take more than one agent."""


def script_for(
    workflow: Workflow,
    name: str,
    logging: LoggingMode = "immediate",
    seed: int = 0,
    members: Collection[str] | None = None,
) -> Script:
    """What the agent does on this workflow. Where its fault can't apply, it commits none.

    In a team, the fault is committed by one of `members`, or by anyone if they aren't given.
    """
    agent = _reference if name in TEAM_FAULTS else AGENTS[name]
    rng = Random(f"{workflow.id}/{name}/{seed}")
    if workflow.agents:
        return Team(workflow, logging, rng, members).script(name, agent)
    plan = reference_plan(workflow)
    script = agent(plan, logging, rng)
    return script or Script(plan.turns(logging))
