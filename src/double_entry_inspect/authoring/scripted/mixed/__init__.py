"""Failed runs with one decisive fault among harmless slips, to measure attribution."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from double_entry_inspect.authoring.scripted.mixed.decisive import DECISIVE
from double_entry_inspect.authoring.scripted.mixed.harmless import detoured, with_slips
from double_entry_inspect.authoring.scripted.mixed.teams import in_team
from double_entry_inspect.authoring.scripted.plan import reference_plan
from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.authoring.scripted.script import turn_of
from double_entry_inspect.trace.model import Trace
from double_entry_inspect.workflow.model import Workflow

__all__ = ["DECISIVE", "MixedRun", "mixed_run"]


class MixedRun(NamedTuple):
    trace: Trace
    agent: str
    step: int
    """Where the fault was planted."""
    slips: tuple[str, ...]


def mixed_run(
    workflow: Workflow, kind: str, seed: int = 0, twins: Sequence[Workflow] = ()
) -> MixedRun | None:
    """None where the fault can't apply. `twins` lend actions that are wrong in this row."""
    if workflow.agents and kind == "repeated_omission":
        # Hand-backs quote the same ids from other calls, so the coordinator would know them.
        return None
    rng = Random(f"{workflow.id}/{kind}/{seed}")
    plan, detours = detoured(reference_plan(workflow), rng)
    draft = DECISIVE[kind](plan, twins, rng)
    if draft is None:
        return None
    turns, slips = with_slips(draft, rng)
    turn = len(turns) - 1 if draft.fault is None else turn_of(turns, draft.fault)
    if workflow.agents:
        if (shared := in_team(workflow, plan, draft, turns, turn)) is None:
            return None
        turns, turn = shared
    trace = run_turns(workflow, turns)
    step = [i for i, each in enumerate(trace.steps) if each.role == "assistant"][turn]
    return MixedRun(trace, trace.steps[step].agent, step, (*detours, *slips))
