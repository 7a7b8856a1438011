"""Check each expression without running it, and find the one that failed when run."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import lru_cache

from double_entry_inspect.authoring.validator.inventory import Site, sites
from double_entry_inspect.errors import WorkflowError
from double_entry_inspect.text import excerpt
from double_entry_inspect.workflow.expressions import STRING, ExpressionError, check
from double_entry_inspect.workflow.model import Workflow
from double_entry_inspect.workflow.problem import Place, RowProblem, one_of
from double_entry_inspect.workflow.templates import split

_PATH = re.compile(rf"{STRING}|(?<![\w.])([A-Za-z_]\w*(?:\.\??[A-Za-z_]\w*\b(?!\s*\())*)")
_BRACES = re.compile(r"\{\{([^{}]+)\}\}")
_LITERAL_BRACES = "`${'{{'}` to show the braces"
_RULE_NAME = re.compile(r"""(?<![\w.])rule\s*[=!]=\s*['"](\w+)['"]""")


@lru_cache(maxsize=16384)
def paths_read(source: str) -> tuple[tuple[str, ...], ...]:
    """The dotted names in an expression, such as `("ran", "pay", "ok")`."""
    found = filter(None, _PATH.findall(source))
    return tuple(dict.fromkeys(tuple(path.replace("?", "").split(".")) for path in found))


_CEL_HINT = "correct the CEL expression, which has `==`, `&&`, `||`, `!`, `size(x)` and `c ? a : b`"


def established_facts(workflow: Workflow) -> set[str]:
    shown = (entry for tool in workflow.tools for rule in tool.rules for entry in rule.establishes)
    return {entry.fact for entry in (*shown, *workflow.evaluation.given)}


def expression_problems(workflow: Workflow) -> Iterator[RowProblem]:
    facts = established_facts(workflow)
    for site in sites(workflow):
        try:
            sources = site.sources
        except ExpressionError as error:
            yield RowProblem(site.place, str(error), "close it with `}`")
            continue
        for source in sources:
            if complaint := _complaint(source, site.variables):
                wrapped = source.startswith("${")
                fix = "remove `${` and `}`" if wrapped else _CEL_HINT
                yield RowProblem(site.place, complaint, fix)
                continue
            for written, name, known in _members(workflow, facts, site, source):
                if name not in known:
                    fix = one_of(name, known, "declare it")
                    yield RowProblem(site.place, f"`{written}` doesn't exist", fix)


def brace_problems(workflow: Workflow) -> Iterator[RowProblem]:
    """`{{ x }}` is how other template languages spell `${x}`. Here it would be shown as it is."""
    for site in sites(workflow):
        if site.is_template and "{{" in site.text:
            with suppress(ExpressionError):  # An unclosed `${` has its own problem.
                if found := _BRACES.search(" ".join(split(site.text)[::2])):
                    fix = f"write `${{{excerpt(found[1].strip(), 80)}}}`, or {_LITERAL_BRACES}"
                    message = f"`{excerpt(found[0], 80)}` is never filled in"
                    yield RowProblem(site.place, message, fix, runs_anyway=True)


@lru_cache(maxsize=16384)
def _complaint(source: str, variables: frozenset[str]) -> str | None:
    try:
        check(source, variables)
    except ExpressionError as error:
        return str(error)
    return None


def _members(
    workflow: Workflow, facts: set[str], site: Site, source: str
) -> Iterator[tuple[str, str, Collection[str]]]:
    """Each name that has to be one of a known few. CEL's `||` and `has()` would hide a slip."""
    members: dict[str, Collection[str]] = {
        "ran": [tool.name for tool in workflow.tools],
        "facts": facts,
        "initial": workflow.initial_state,
    }
    if site.tools:
        members["args"] = {name for tool in site.tools for name in tool.parameters.properties}
    else:
        members["report"] = ["status", *(f.name for f in workflow.evaluation.report.fields)]
    for root, *keys in paths_read(source):
        if keys and root in members and root in site.variables:
            yield f"{root}.{keys[0]}", keys[0], members[root]
            if root == "ran" and keys[1:] and (tool := workflow.tool(keys[0])):
                yield f"ran.{keys[0]}.{keys[1]}", keys[1], [rule.name for rule in tool.rules]
    if site.tools and "rule" in site.variables:
        rules = {rule.name for tool in site.tools for rule in tool.rules}
        for name in _RULE_NAME.findall(source):
            yield f"rule {name}", name, rules


def failure(workflow: Workflow, error: WorkflowError, near: Place) -> tuple[Place, str]:
    """The place and the cause of an error met while running. `near` is the likeliest part."""
    cause = error.__cause__ if isinstance(error.__cause__, WorkflowError) else error
    if not isinstance(cause, ExpressionError):
        return near, str(cause)
    places = [site.place for site in sites(workflow) if cause.source in site.sources]
    nearest = (place for place in places if place[: len(near)] == near)
    return next(nearest, places[0] if places else near), str(cause)


def tool_place(workflow: Workflow, name: str) -> Place:
    return ("tools", [tool.name for tool in workflow.tools].index(name))
