"""Turn JSON values into a workflow, or say in an author's terms why they aren't one."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from double_entry_inspect.text import excerpt
from double_entry_inspect.workflow.model import ROW_FORMAT, Workflow
from double_entry_inspect.workflow.problem import Place, RowProblem, one_of

_NAME_FIX = "use letters, digits and underscores, starting with a letter"
_TYPE_FIXES = {
    "model_type": "write a map of fields here",
    "dict_type": "write a map here",
    "list_type": "write a list here",
    "string_type": "write text here, in quotes",
    "string_too_short": "write some text",
    "too_short": "add at least one entry",
}


def parse_row(data: Any) -> Workflow | list[RowProblem]:
    if not isinstance(data, dict) or not data.keys() & Workflow.model_fields.keys():
        fix = "write a map with `messages`, `format` and `id`, as `double-entry new NAME` does"
        return [RowProblem((), f"{shown(data)} is not a workflow row", fix)]
    if data.get("format", ROW_FORMAT) != ROW_FORMAT:
        message = f"this version doesn't read the format {shown(data['format'])}"
        fix = f"write `{ROW_FORMAT}`, or upgrade double-entry-inspect"
        return [RowProblem(("format",), message, fix)]
    try:
        return Workflow.model_validate(data)
    except ValidationError as error:
        # A value that fits no member of a union fails once for each.
        found = (_problem(data, detail) for detail in reversed(error.errors(include_url=False)))
        return list({problem.place: problem for problem in found}.values())[::-1]


def shown(value: Any) -> str:
    return excerpt(json.dumps(value, ensure_ascii=False), 60)


def _problem(data: Any, error: Mapping[str, Any]) -> RowProblem:
    place, kind = _written(data, error["loc"]), error["type"]
    if kind == "missing":
        name = error["loc"][-1]
        fix = f"add `format: {ROW_FORMAT}`" if name == "format" else f"add `{name}`"
        return RowProblem((*place, name), "this field is required", fix)
    if kind == "extra_forbidden":
        fix = one_of(str(place[-1]), _fields_at(place[:-1]), "remove it")
        return RowProblem(place, "there is no such field", fix)
    if kind == "value_error":
        # The model's own checks are worded as what to do.
        return RowProblem(
            place, f"{shown(error['input'])} is not valid", str(error["ctx"]["error"])
        )
    wanted = error["msg"].replace("Input should be", "write").replace("String should", "make it")
    if kind == "string_pattern_mismatch":
        wanted = "use letters, digits, `.`, `_` and `-`" if place == ("id",) else _NAME_FIX
    return RowProblem(place, f"{shown(error['input'])} is not valid", _TYPE_FIXES.get(kind, wanted))


def _written(data: Any, location: Place) -> Place:
    """The part of pydantic's location that is in the row, without the names of union members."""
    for depth, key in enumerate(location):
        if not (
            key in data if isinstance(data, dict) else isinstance(data, list) and key != str(key)
        ):
            return location[:depth]
        data = data[key]
    return location


def _fields_at(place: Place) -> list[str]:
    model: type[BaseModel] = Workflow
    is_map_key = False
    for key in place:
        if isinstance(key, str) and not is_map_key:
            annotation = model.model_fields[key].annotation
            model = next(_models(annotation))
            is_map_key = getattr(annotation, "__origin__", None) is dict
        else:
            is_map_key = False
    return list(model.model_fields)


def _models(annotation: Any) -> Iterator[type[BaseModel]]:
    for argument in get_args(annotation):
        yield from _models(argument)
    if not get_args(annotation) and isinstance(annotation, type):
        yield from [annotation] if issubclass(annotation, BaseModel) else []
