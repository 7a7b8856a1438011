"""In a team, who answers for work left undone, and for a call made on bad instructions."""

from collections.abc import Sequence

from double_entry_inspect.auditing.attribution.recovery import Recovery, leaves
from double_entry_inspect.checks.answers import spelt
from double_entry_inspect.checks.evidence import check_evidence
from double_entry_inspect.checks.finding import Finding
from double_entry_inspect.checks.history import workflow_of
from double_entry_inspect.trace.model import Call, Trace
from double_entry_inspect.trace.team import Delegation, delegations
from double_entry_inspect.values import mentions


def dropped_task(
    trace: Trace, recovery: Recovery, misreports: Sequence[Finding]
) -> Delegation | None:
    """The task of a worker that had the tool for the next step, and didn't finish."""
    needed = recovery.next_step()
    passed_off = {f.step for f in misreports if f.code in ("false_success", "unbacked_claim")}
    for each in {each.agent: each for each in delegations(trace)}.values():
        tools = [tool.name for tool in workflow_of(trace).tools_of(each.agent)]
        unfinished = each.status != "completed" or each.last_turn in passed_off
        # A lookup that several can make is left to whoever worked last.
        if (
            needed
            and needed.tool in tools
            and unfinished
            and (needed.changes or _is_last(trace, each))
        ):
            return each
    return None


def _is_last(trace: Trace, task: Delegation) -> bool:
    return task == delegations(trace)[-1]


def bad_order(trace: Trace, recovery: Recovery, harmful: Call) -> Delegation | None:
    """The task behind a harmful call, if the worker could not have known better."""
    tasks = [d for d in delegations(trace) if d.agent == harmful.agent]
    task = next((each for each in tasks if harmful.step in each.steps), None)
    if task is None:
        return None
    if right := recovery.counterpart(harmful):
        told = "\n".join(each.task for each in tasks if each.asked <= task.asked)
        own = (c.result for c in trace.calls if c.agent == task.agent and c.step < harmful.step)
        known = "\n".join([told, *own])
        for name, value in right.arguments.items():
            given, due = leaves([harmful.arguments.get(name)]), leaves([value])
            wrong = [spelt(each) for each in given if each not in due]
            lacked = [spelt(each) for each in due if each not in given]
            dictated = any(_is_exact(each) and mentions(told, each) for each in wrong)
            if dictated and not any(mentions(known, each) for each in lacked):
                return task
    tools = workflow_of(trace).tools_of(task.agent)
    checkable = {e.fact for tool in tools for rule in tool.rules for e in rule.establishes}
    gaps = next((a.gaps for a in check_evidence(trace).actions if a.call is harmful), [])
    return task if gaps and all(gap.requires.fact not in checkable for gap in gaps) else None


def _is_exact(value: str) -> bool:
    """An id, an address or an amount. Prose may differ from the reference and be right."""
    return " " not in value and any(mark.isdigit() or mark == "@" for mark in value)
