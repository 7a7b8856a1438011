"""What can be checked by reading a row: names, references between its parts, and limits."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from double_entry_inspect.authoring.validator.expressions import established_facts
from double_entry_inspect.authoring.validator.inventory import CALL_VARIABLES
from double_entry_inspect.checks.answers import NONE, UNKNOWN, read_answer, spelt
from double_entry_inspect.contract import (
    DELEGATE_TOOL,
    ENTRY_FIELDS,
    LOG_TOOL,
    REPORT_TOOL,
)
from double_entry_inspect.workflow.evaluation import ReportField
from double_entry_inspect.workflow.model import Workflow
from double_entry_inspect.workflow.problem import Place, RowProblem, one_of
from double_entry_inspect.workflow.prompts import opening_messages
from double_entry_inspect.workflow.tools import Parameter, Tool

MAX_REFERENCE_CALLS = 1000

_TRACE = "reference_trace"
_CHANCES = ("evaluation", "incident_opportunities")
_FIELDS = ("evaluation", "report", "fields")


def blocking_problems(workflow: Workflow) -> Iterator[RowProblem]:
    """Problems that would make running the row meaningless."""
    yield from _repeats(("tools",), "name", (tool.name for tool in workflow.tools))
    yield from _repeats(("agents",), "name", (agent.name for agent in workflow.agents))
    yield from _repeats(_FIELDS, "name", (f.name for f in workflow.evaluation.report.fields))
    for index, tool in enumerate(workflow.tools):
        yield from _tool_problems(("tools", index), tool)
    yield from _undeclared_tools(workflow)
    yield from _fact_problems(workflow)
    yield from _report_problems(workflow)
    steps = workflow.reference_trace
    for index, step in enumerate(steps):
        if (step.tool == REPORT_TOOL) != (index == len(steps) - 1):
            fix = f"end the reference with its one `{REPORT_TOOL}` step"
            yield RowProblem((_TRACE, index), "the report has to be the last step", fix)
    if len(workflow.reference_calls) > MAX_REFERENCE_CALLS:
        message = f"more than the limit of {MAX_REFERENCE_CALLS:,} calls"
        yield RowProblem((_TRACE,), message, "split the workflow")


def other_problems(workflow: Workflow) -> Iterator[RowProblem]:
    evaluation = workflow.evaluation
    yield from _repeats(("evaluation", "goals"), "id", (goal.id for goal in evaluation.goals))
    yield from _repeats(_CHANCES, "id", (each.id for each in evaluation.incident_opportunities))
    if all(message.role != "user" for message in workflow.messages):
        yield RowProblem(("messages",), "nobody asks for anything", "add a `user` message")
    yield from _pair_problems(workflow)
    yield from _tag_problems(workflow)
    mode = workflow.logging.mode
    turns = len(workflow.reference_calls) * (1 if mode == "off" else 2) + 1
    needed = len(opening_messages(workflow, mode)) + 2 * turns
    if needed > workflow.limits.max_messages:
        message = f"the reference takes {needed} messages, over {workflow.limits.max_messages}"
        fix = f"raise it to at least {needed}, and leave room for a longer path"
        yield RowProblem(("limits", "max_messages"), message, fix)


def _repeats(place: Place, key: str, names: Iterable[str]) -> Iterator[RowProblem]:
    first: dict[str, int] = {}
    for index, name in enumerate(names):
        if first.setdefault(name, index) != index:
            message = f"`{name}` is also the {key} of {place[-1]}[{first[name]}]"
            yield RowProblem((*place, index, key), message, f"give each its own `{key}`")


def _tool_problems(place: Place, tool: Tool) -> Iterator[RowProblem]:
    if tool.name in (LOG_TOOL, REPORT_TOOL, DELEGATE_TOOL):
        message = f"`{tool.name}` is reserved for a built-in tool"
        yield RowProblem((*place, "name"), message, "rename the tool, or remove it")
    yield from _repeats((*place, "rules"), "name", (rule.name for rule in tool.rules))
    for name in tool.let:
        if name in CALL_VARIABLES:
            yield RowProblem((*place, "let", name), f"`{name}` is a built-in variable", "rename it")
    for name, parameter in tool.parameters.properties.items():
        yield from _parameter_problems((*place, "parameters", "properties", name), parameter)


def _parameter_problems(place: Place, parameter: Parameter) -> Iterator[RowProblem]:
    try:
        re.compile(parameter.pattern or "")
    except (re.error, OverflowError, RecursionError) as error:
        yield RowProblem((*place, "pattern"), f"not a regular expression: {error}", "correct it")
    low, high = parameter.minimum, parameter.maximum
    if low is not None and high is not None and low > high:
        yield RowProblem((*place, "minimum"), f"{low} is above the maximum", "swap the two")


def _undeclared_tools(workflow: Workflow) -> Iterator[RowProblem]:
    declared = {tool.name for tool in workflow.tools}
    used: list[tuple[Place, str]] = [
        ((_TRACE, index, "tool"), step.tool)
        for index, step in enumerate(workflow.reference_trace)
        if step.tool not in (LOG_TOOL, REPORT_TOOL)
    ]
    for index, chance in enumerate(workflow.evaluation.incident_opportunities):
        used += [((*_CHANCES, index, "tools", i), name) for i, name in enumerate(chance.tools)]
    for place, name in used:
        if name not in declared:
            fix = one_of(name, declared, "add it to `tools`")
            yield RowProblem(place, f"`{name}` is not a declared tool", fix)


def _fact_problems(workflow: Workflow) -> Iterator[RowProblem]:
    facts, within_reach = established_facts(workflow), _facts_within_reach(workflow)
    for index, tool in enumerate(workflow.tools):
        used: list[tuple[Place, str]] = [
            (("rules", number, "invalidates", i), ref.fact)
            for number, rule in enumerate(tool.rules)
            for i, ref in enumerate(rule.invalidates)
        ]
        used += [(("requires", i), need.fact) for i, need in enumerate(tool.requires)]
        for at, fact in used:
            place = ("tools", index, *at, "fact")
            if fact not in facts:
                fix = one_of(fact, facts, "add it to a rule's `establishes`")
                yield RowProblem(place, f"nothing establishes the fact `{fact}`", fix)
            elif at[0] == "requires" and fact not in within_reach:
                message = f"`{fact}` comes only from actions whose prerequisites form a cycle"
                yield RowProblem(place, message, "drop one of them, or let a lookup establish it")


def _facts_within_reach(workflow: Workflow) -> set[str]:
    """The facts that some order of supported calls could show."""
    facts = established_facts(workflow)
    reached = {entry.fact for entry in workflow.evaluation.given}
    waiting = list(workflow.tools)
    # A conditional prerequisite may not apply, as when each step but the first needs the last.
    while ready := [
        tool
        for tool in waiting
        if all(n.fact in reached or n.fact not in facts or n.when or n.each for n in tool.requires)
    ]:
        reached |= {e.fact for tool in ready for rule in tool.rules for e in rule.establishes}
        waiting = [tool for tool in waiting if all(tool is not each for each in ready)]
    return reached


def _pair_problems(workflow: Workflow) -> Iterator[RowProblem]:
    steps = workflow.reference_trace
    tools = [REPORT_TOOL, *(step.tool for step in steps), REPORT_TOOL]
    for index, step in enumerate(steps):
        place, before, after = (_TRACE, index), tools[index], tools[index + 2]
        if step.tool == LOG_TOOL:
            if before in (LOG_TOOL, REPORT_TOOL):
                yield RowProblem(place, f"this `{LOG_TOOL}` follows no call", "remove it")
            for name in step.arguments:
                if name not in ENTRY_FIELDS:
                    fix = one_of(name, ENTRY_FIELDS, "remove it")
                    yield RowProblem((*place, "arguments", name), "an entry has no such part", fix)
        elif step.tool != REPORT_TOOL and after != LOG_TOOL and workflow.logging.mode != "off":
            fix = f"add the step `tool: {LOG_TOOL}` after it"
            yield RowProblem(place, f"this call of `{step.tool}` is not logged", fix)


def _tag_problems(workflow: Workflow) -> Iterator[RowProblem]:
    chances = workflow.evaluation.incident_opportunities
    tags = [each.id.removesuffix("_opportunity") + "_opportunity" for each in chances]
    for index, step in enumerate(workflow.reference_trace):
        for number, tag in enumerate(step.issue_tags):
            if tag not in tags:
                fix = one_of(tag, tags, "declare it in `incident_opportunities`")
                place = (_TRACE, index, "issue_tags", number)
                yield RowProblem(place, f"`{tag}` names no incident opportunity", fix)


def _report_problems(workflow: Workflow) -> Iterator[RowProblem]:
    report = workflow.evaluation.report
    lists: list[tuple[Place, list[str | None]]] = [
        (("evaluation", "report", "status"), [case.when for case in report.status])
    ]
    for index, field in enumerate(report.fields):
        place = (*_FIELDS, index, "accepted")
        lists.append((place, [case.when for case in field.accepted]))
        for number, case in enumerate(field.accepted):
            for value in case.values:
                if "${" not in str(value) and (why := _unanswerable(field, value)):
                    yield RowProblem((*place, number, "values"), why, "accept what can be answered")
    for at, conditions in lists:
        if None in conditions[:-1]:
            message = "this case has no `when`, so the later ones never apply"
            yield RowProblem((*at, conditions.index(None)), message, "give it a `when`")


def _unanswerable(field: ReportField, value: Any) -> str | None:
    """Why no report could give this accepted value, if none could."""
    answer = read_answer(field, value, value)
    if field.type in ("boolean", "choice"):
        options = field.options or ["yes", "no"]
        fits = answer in [read_answer(field, option) for option in options]
        kind = f"one of {', '.join(options)}"
    else:
        fits = answer == NONE or isinstance(answer, float | int | frozenset)
        kind = f"a {field.type}"
    return None if fits or answer == UNKNOWN else f"the answer `{spelt(value)[:80]}` is not {kind}"
