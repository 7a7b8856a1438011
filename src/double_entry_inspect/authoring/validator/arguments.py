"""Arguments to probe a tool with: what a confused agent might send and the schema lets through."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from double_entry_inspect.simulator.arguments import MAX_NUMBER
from double_entry_inspect.workflow.model import Workflow
from double_entry_inspect.workflow.tools import Items, Parameter, Tool

_MOST_KNOWN = 8
_STRANGE_TEXTS = ("no-such.id", "")
_TIMES = ("1900-01-01", "2999-12-31T23:59:59Z")
_PLAIN = {"string": "no-such.id", "integer": 1, "number": 1.5, "boolean": False}


def usual_arguments(workflow: Workflow, tool: Tool, sources: Sequence[str]) -> dict[str, Any]:
    """Arguments likely to get past the first guards of a tool that the reference never calls."""
    elsewhere = {k: v for call in workflow.reference_calls for k, v in call.arguments.items()}
    usual: dict[str, Any] = {}
    for name, spec in tool.parameters.properties.items():
        member = spec.items or spec
        known = member.enum or _known(name, None, workflow.initial_state, sources)
        value: Any = known[0] if known and member.type == "string" else _PLAIN[member.type]
        if spec.minimum is not None and member.type in ("integer", "number"):
            value = spec.minimum
        value = [value] if spec.items else value
        borrow = not member.enum and type(elsewhere.get(name)) is type(value)
        usual[name] = elsewhere[name] if borrow else value
    return usual


def variations(
    tool: Tool, usual: Mapping[str, Any], state: dict[str, Any], sources: Sequence[str]
) -> Iterator[dict[str, Any]]:
    """The usual arguments, each varied alone, and then all of them strange at once."""
    others = {
        name: _other_values(spec, usual[name], _known(name, usual[name], state, sources))
        for name, spec in tool.parameters.properties.items()
    }
    yield dict(usual)
    for name, values in others.items():
        yield from ({**usual, name: value} for value in values if value != usual[name])
    if len(others) > 1:
        for index in range(2):
            yield {name: values[index % len(values)] for name, values in others.items()}


def _other_values(spec: Parameter | Items, usual: Any, known: list[str]) -> list[Any]:
    if isinstance(spec, Parameter) and spec.items is not None:
        members = _other_values(spec.items, usual[0] if usual else "", known)
        return [[members[0]], [], [*usual, *usual, members[0]], *([each] for each in members[1:])]
    if spec.enum:
        return list(spec.enum)
    if spec.type == "boolean":
        return [True, False]
    if spec.type == "string":
        # With its digits changed, a value still fits a pattern but names nothing.
        lookalike = [re.sub(r"\d", "9", str(usual))] if getattr(spec, "pattern", None) else []
        times = _TIMES if re.match(r"\d{4}-\d\d-\d\d", str(usual)) else ()
        return [*lookalike, *_STRANGE_TEXTS, *times, *known]
    low, high = getattr(spec, "minimum", None), getattr(spec, "maximum", None)
    return [MAX_NUMBER if high is None else high, 0, -MAX_NUMBER if low is None else low]


def _known(name: str, usual: Any, state: dict[str, Any], sources: Sequence[str]) -> list[str]:
    """Other values that mean something to the row: words that it tests for, and real ids."""
    code, argument = "\n".join(sources), rf"args\.{name}\b"
    words = re.findall(rf"""{argument}\s*[=!]=\s*['"]([^'"\\]*)['"]""", code)
    tables = [
        _at(state, "".join(found))
        for found in re.findall(
            rf"{argument} in state\.([\w.]+)|state\.([\w.]+)\[\??{argument}", code
        )
    ]
    for table in state.values():
        if isinstance(table, dict) and any(
            isinstance(value, str) and value in table
            for value in (usual if isinstance(usual, list) else [usual])
        ):
            tables.append(table)
    ids = dict.fromkeys(key for table in tables for key in _unlike_keys(table))
    return [*dict.fromkeys(words), *list(ids)[:_MOST_KNOWN]]


def _at(state: Any, path: str) -> Any:
    for key in path.split("."):
        state = state.get(key) if isinstance(state, dict) else None
    return state


def _unlike_keys(table: Any) -> list[str]:
    """A table's keys, starting with one for each shape of record: a missing field is the risk."""
    if not isinstance(table, dict):
        return [key for key in table if isinstance(key, str)] if isinstance(table, list) else []
    by_shape = {_shape(record): key for key, record in reversed(table.items())}
    return [*reversed(by_shape.values()), *table]


def _shape(record: Any) -> object:
    if isinstance(record, dict):
        return frozenset((key, type(value), bool(value)) for key, value in record.items())
    return type(record)
