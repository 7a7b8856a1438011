"""Replay the reference: it has to do what it declares, score perfectly and need no secret."""

import re
from collections.abc import Iterator

from double_entry_inspect.authoring.scripted.plan import Plan, reference_plan
from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.authoring.validator.expressions import failure, tool_place
from double_entry_inspect.authoring.validator.seen import (
    IDENTIFIER,
    opening_words,
    spellings,
    words,
)
from double_entry_inspect.checks.finding import Finding
from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.contract import LOG_TOOL, REPORT_TOOL
from double_entry_inspect.errors import WorkflowError
from double_entry_inspect.simulator.arguments import BadArguments, checked_arguments
from double_entry_inspect.simulator.step import step
from double_entry_inspect.simulator.world import initial_world
from double_entry_inspect.text import excerpt
from double_entry_inspect.trace.model import Trace
from double_entry_inspect.workflow.model import Workflow
from double_entry_inspect.workflow.problem import Place, RowProblem
from double_entry_inspect.workflow.prompts import report_spec

_TRACE = "reference_trace"
_ID_PARAMETER = re.compile(r"(?:^|_)ids?$")


def reference_problems(workflow: Workflow) -> Iterator[RowProblem]:
    calls = [
        index
        for index, each in enumerate(workflow.reference_trace)
        if each.tool not in (LOG_TOOL, REPORT_TOOL)
    ]
    # Whatever follows a call that went another way would only repeat the news.
    if problem := next(_departures(workflow, calls), None):
        yield problem
        return
    plan = reference_plan(workflow)
    report: Place = (_TRACE, len(workflow.reference_trace) - 1, "arguments")
    yield from _unseen_ids(plan, calls)
    try:
        checked_arguments(report_spec(workflow).parameters, plan.report.arguments)
    except BadArguments as error:
        fix = "give `status`, `summary` and a valid answer to each report field"
        yield RowProblem(report, f"the report would be rejected: {error}", fix)
        return
    mode = workflow.logging.mode
    try:
        trace = run_turns(workflow, plan.turns(mode), mode)
        findings = reconcile(trace).findings
    except WorkflowError as error:
        place, cause = failure(workflow, error, ("evaluation",))
        yield RowProblem(place, f"scoring the reference fails: {cause}", "correct the expression")
        return
    for finding in findings:
        yield _earned(plan, trace, calls, finding)


def _departures(workflow: Workflow, calls: list[int]) -> Iterator[RowProblem]:
    world = initial_world(workflow)
    for index in calls:
        call = workflow.reference_trace[index]
        try:
            event, world = step(workflow, world, call.tool, call.arguments)
        except WorkflowError as error:
            place, cause = failure(workflow, error, tool_place(workflow, call.tool))
            yield RowProblem(
                place, f"fails on {_TRACE}[{index}]: {cause}", "correct the expression"
            )
            return
        if event.rejection:
            fix = f"give exactly the parameters of `{call.tool}`, in their types"
            yield RowProblem((_TRACE, index, "arguments"), excerpt(event.result), fix)
        elif event.status != call.status:
            message = (
                f"the step declares `{call.status}`, but rule `{event.rule}` answers "
                f"`{event.status}`: {excerpt(event.result)}"
            )
            fix = f"correct the call or the rule, or declare `status: {event.status}`"
            yield RowProblem((_TRACE, index, "status"), message, fix)


def _earned(plan: Plan, trace: Trace, calls: list[int], finding: Finding) -> RowProblem:
    """A finding against the reference, at the step or the goal that it is about."""
    workflow = plan.workflow
    place: Place = (_TRACE, len(workflow.reference_trace) - 1)
    tool = next((request.tool for request in trace.steps[finding.step].requests), REPORT_TOOL)
    if finding.code == "unmet_goal":
        goals = [goal.id for goal in workflow.evaluation.goals]
        place = ("evaluation", "goals", goals.index(finding.detail["goals"][0]), "condition")
    elif tool != REPORT_TOOL:
        same_kind = [
            index
            for index, each in enumerate(trace.steps[: finding.step])
            for request in each.requests
            if (request.tool == LOG_TOOL) == (tool == LOG_TOOL)
        ]
        place = (_TRACE, calls[len(same_kind)] + (tool == LOG_TOOL))
    message = f"the reference earns `{finding.code}`: {finding.message}"
    return RowProblem(place, message, "correct the reference, or the rule that it breaks")


def _unseen_ids(plan: Plan, calls: list[int]) -> Iterator[RowProblem]:
    workflow = plan.workflow
    seen = opening_words(workflow)
    # An agent may make up a name for something new, but not guess one that the row relies on.
    hidden = words(workflow.model_dump(include={"initial_state", "tools", "evaluation"}))
    steps = [*calls, len(workflow.reference_trace) - 1]
    for index, event in zip(steps, [*plan.events, None], strict=True):
        arguments = workflow.reference_trace[index].arguments
        for name, value in arguments.items():
            is_id = bool(_ID_PARAMETER.search(name))
            for word, written in spellings(value).items():
                shaped = IDENTIFIER.fullmatch(word)
                needed = (shaped or is_id) if word in hidden else shaped and (is_id or not event)
                if needed and word not in seen:
                    message = f"the agent could never have seen `{excerpt(written, 80)}`"
                    fix = "show it in the prompt, a tool's description or an earlier result"
                    yield RowProblem((_TRACE, index, "arguments", name), message, fix)
        if event is not None:
            seen |= words([arguments, event.result, event.call_id])
            hidden |= words([[change.path, change.value] for change in event.changes])
