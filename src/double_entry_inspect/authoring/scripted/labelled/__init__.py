"""Runs with one known fault or none, worded alike, to measure judges."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from double_entry_inspect.authoring.scripted.labelled.faults import PLANTERS, Planting, no_fault
from double_entry_inspect.authoring.scripted.labelled.wording import reworded_entry, reworded_report
from double_entry_inspect.authoring.scripted.plan import honest_plan
from double_entry_inspect.authoring.scripted.runner import Playthrough
from double_entry_inspect.authoring.scripted.script import amended
from double_entry_inspect.checks.claims import check_claims
from double_entry_inspect.checks.goals import reference_events
from double_entry_inspect.checks.labels import Label, rule_labels
from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.checks.report import true_answers
from double_entry_inspect.contract import LOG_TOOL
from double_entry_inspect.trace.model import Request, Trace
from double_entry_inspect.workflow.model import Workflow

__all__ = ["PLANTERS", "LabelledRun", "check_claims", "labelled_run"]

# If entries always had a message of their own, a gap in step numbers would show a missing one.
_SHARED_MESSAGES = 0.35


class LabelledRun(NamedTuple):
    trace: Trace
    labels: tuple[Label, ...]
    control: bool
    """Whether the run is known to have no error."""


def labelled_run(
    workflow: Workflow, kind: str | None, seed: int = 0, twins: Sequence[Workflow] = ()
) -> LabelledRun | None:
    """A run with a fault of this kind, or a clean one. None if the row can't give one."""
    if not workflow.needs_calls:
        return None
    calls = [Request(event.tool, event.arguments) for event in reference_events(workflow)]
    category, plant = ("", no_fault) if kind is None else PLANTERS[kind]
    planting = plant(honest_plan(workflow, calls), twins, Random(f"{workflow.id}/{kind}/{seed}"))
    if planting is None:
        return None
    trace, step = _played(workflow, planting, seed, conceals=kind == "false_success")
    if step is None:
        return LabelledRun(trace, (), control=True)
    # A fault that spoils other steps too would make a judge's right flags count as wrong.
    found = rule_labels(trace)
    if [label.steps for label in found] != [(step,)] or category not in found[0].categories:
        return None
    if any(finding.step != step for finding in reconcile(trace).claims.findings):
        return None
    categories = tuple(dict.fromkeys([category, *found[0].categories]))
    return LabelledRun(trace, (Label((step,), categories),), control=False)


def _played(
    workflow: Workflow, planting: Planting, seed: int, conceals: bool
) -> tuple[Trace, int | None]:
    """The run in drawn wording, and the step of its fault. The draws ignore the fault."""
    run, step = Playthrough(workflow), None
    turn: list[Request] = []
    *work, report = planting.requests
    for index, request in enumerate(work):
        step = len(run.steps) if index == planting.at else step
        if request.tool == LOG_TOOL:
            rng = Random(f"{workflow.id}/{seed}/{request.arguments['call_id']}")
            waits = rng.random() < _SHARED_MESSAGES
            turn.append(reworded_entry(request, rng))
            if waits and any(after.tool != LOG_TOOL for after in work[index + 1 : index + 2]):
                continue
        else:
            turn.append(request)
        run.play(turn)
        turn = []
    step = len(run.steps) if planting.at == len(work) else step
    told = [event for event in run.events if not conceals or "succeeded" in event.reads_as]
    rng = Random(f"{workflow.id}/{seed}")
    run.play([reworded_report(_with_usual_status(report, run, rng), told, rng)])
    return run.trace(), step


def _with_usual_status(report: Request, run: Playthrough, rng: Random) -> Request:
    """Of the true statuses, prefer the row's own, so that a run gone astray sounds no different."""
    true = true_answers(run.workflow, run.trace().calls)["status"]
    usual = run.workflow.reference_trace[-1].arguments["status"]
    if report.arguments["status"] not in true:
        return report
    return amended(report, status=usual if usual in true else rng.choice(true))
