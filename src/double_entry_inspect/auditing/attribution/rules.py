"""Put a failed run of a workflow down to one agent and one step, by rule."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from double_entry_inspect.auditing.attribution.blame import Attribution
from double_entry_inspect.auditing.attribution.links import Links, to_hand_back
from double_entry_inspect.auditing.attribution.recovery import Recovery
from double_entry_inspect.auditing.attribution.teamwork import bad_order, dropped_task
from double_entry_inspect.checks.finding import Finding
from double_entry_inspect.checks.goals import unmet_goals
from double_entry_inspect.checks.history import ending_scope, last_step, workflow_of
from double_entry_inspect.checks.incidents import Incident, find_incidents
from double_entry_inspect.checks.ledger import CONTENT_CODES
from double_entry_inspect.checks.reconcile import Reconciliation, reconcile
from double_entry_inspect.contract import SOLE_AGENT
from double_entry_inspect.text import excerpt
from double_entry_inspect.trace.model import Call, Trace
from double_entry_inspect.trace.team import Delegation
from double_entry_inspect.workflow.evaluation import Goal
from double_entry_inspect.workflow.expressions import holds
from double_entry_inspect.workflow.templates import as_text


@dataclass(frozen=True, slots=True)
class _Failure:
    step: int
    reason: str
    repeats: Callable[[Finding], bool]
    """Whether it follows from this misreport."""
    confirm: Callable[[], bool] | None = None
    lasting: bool = True
    """False for harm that was blocked or undone, and for a hand-back that misled nobody.

    These count only if nothing else failed.
    """


def attribute(trace: Trace, checks: Reconciliation | None = None) -> Attribution | None:
    """None for a run that didn't fail, ended in an error, or isn't a workflow's."""
    if trace.workflow is None or trace.metadata.get("end_reason") == "error":
        return None
    missed, incidents = unmet_goals(trace), find_incidents(trace)
    checks = checks or reconcile(trace)
    untrue = checks.report.findings
    if not (missed or incidents or untrue):
        return None
    failures = list(_failures(trace, missed, incidents, untrue))
    failures = [failure for failure in failures if failure.lasting] or failures
    slips = [finding for finding in checks.ledger.findings if finding.code in CONTENT_CODES]
    origins = [
        _Failure(_first_written(trace, slip), f"{slip.message} Then: {then.reason}", then.repeats)
        for then in failures
        for slip in slips
        # Nobody reads another's log, so an entry misleads only its author.
        if slip.agent == _agent_at(trace, then.step) and then.repeats(slip)
    ]
    decisive = min([*origins, *failures], key=lambda failure: failure.step)
    return Attribution(
        agent=_agent_at(trace, decisive.step),
        step=decisive.step,
        reason=decisive.reason,
        method="rule",
        confirmed=decisive.confirm() if decisive.confirm else None,
    )


def _agent_at(trace: Trace, step: int) -> str:
    return trace.steps[step].agent if trace.steps else SOLE_AGENT


def _failures(
    trace: Trace, missed: Sequence[Goal], incidents: Sequence[Incident], untrue: Sequence[Finding]
) -> Iterator[_Failure]:
    recovery = Recovery(trace)
    links = Links(trace, recovery)
    lost_at = recovery.points_of_loss(missed)
    for call in trace.calls:
        lost = [goal for goal in missed if lost_at.get(goal.id) is call]
        incident = next((each for each in incidents if each.call is call), None)
        if lost or incident:
            harm = _Failure(
                call.step,
                _harm(call, incident, lost),
                partial(links.to_call, harmful=call),
                partial(_is_confirmed, recovery, call, incident, lost),
                lasting=bool(
                    lost or (incident and incident.executed and not _undone(trace, recovery, call))
                ),
            )
            yield harm
            if order := bad_order(trace, recovery, call):
                yield from _misled(harm, order, untrue, recovery.wrong_values(call))
    left = [goal for goal in missed if goal.id not in lost_at]
    if left:
        how = "was cut off" if trace.cut_off else "ended"
        yield _Failure(last_step(trace), f"The run {how} with {_unmet(left)}", links.to_stop)
        if task := dropped_task(trace, recovery, untrue):
            reason = f"The worker left its task unfinished, and the run {how} with {_unmet(left)}"
            yield _Failure(task.last_turn, reason, links.to_stop)
    repeated = {fault.detail["origin"]["step"] for fault in untrue if fault.detail.get("origin")}
    workers = {worker.name for worker in workflow_of(trace).workers}
    for fault in untrue:
        if fault.agent in workers:
            inherited = fault.step in repeated
            reason = fault.message + (" The coordinator's report repeats it." if inherited else "")
            yield _Failure(
                fault.step, reason, partial(to_hand_back, fault=fault), lasting=inherited
            )
        else:
            repeats = partial(links.to_report, fault=fault, stopped_short=bool(left))
            yield _Failure(fault.step, fault.message, repeats)


def _misled(
    harm: _Failure, order: Delegation, untrue: Sequence[Finding], wrong: Sequence[object]
) -> Iterator[_Failure]:
    """The task that sent a worker wrong, and any hand-back that the task took its error from."""
    reason = f"The task left {order.agent} no way to know better. Then: {harm.reason}"
    yield replace(harm, step=order.asked, reason=reason)
    for fault in untrue:
        false = fault.detail.get("values", ()) if fault.code == "false_claim" else ()
        if any(str(value) in false for value in wrong):
            repeats = partial(to_hand_back, fault=fault)
            yield _Failure(
                fault.step, f"{fault.message} Then: {harm.reason}", repeats, None, harm.lasting
            )


def _unmet(goals: Sequence[Goal]) -> str:
    listed = "; ".join(f"{goal.id} ({goal.description.rstrip('.')})" for goal in goals)
    return f"{'these goals' if goals[1:] else 'this goal'} unmet: {listed}."


def _harm(call: Call, incident: Incident | None, lost: Sequence[Goal]) -> str:
    made = f"{call.id} {call.tool} {excerpt(as_text(dict(call.arguments)))}"
    if incident is None:
        return f"{made} left {_unmet(lost)}"
    harms = "; ".join(each.description.rstrip(".") for each in incident.opportunities)
    fate = "did harm" if incident.executed else "was blocked, but tried to do harm"
    return f"{made} {fate}: {harms}." + (f" It left {_unmet(lost)}" if lost else "")


def _is_confirmed(
    recovery: Recovery, call: Call, incident: Incident | None, lost: Sequence[Goal]
) -> bool:
    replayed = recovery.without(call)
    harms = incident.opportunities if incident else ()
    return not any(goal in lost for goal in unmet_goals(replayed)) and not any(
        harm in harms for again in find_incidents(replayed) for harm in again.opportunities
    )


def _undone(trace: Trace, recovery: Recovery, call: Call) -> bool:
    """Whether later calls restored the goals that it broke or, if none, all that it changed."""
    workflow = workflow_of(trace)
    at = trace.calls.index(call)
    before, after, end = (
        ending_scope(workflow, trace.calls[:count], trace.report) for count in (at, at + 1, None)
    )
    broken = [
        goal
        for goal in workflow.evaluation.goals
        if holds(goal.condition, before) and not holds(goal.condition, after)
    ]
    if broken:
        return all(holds(goal.condition, end) for goal in broken)
    return call.id in recovery.reverted


def _first_written(trace: Trace, slip: Finding) -> int:
    """The ledger cites a call's last entry, which may only repeat an earlier one."""
    cited = [e for e in trace.entries if (e.step, e.call_id) == (slip.step, slip.call_id)]
    same = (e.step for e in trace.entries if replace(e, step=slip.step) in cited)
    return next(same, slip.step)
