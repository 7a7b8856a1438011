"""Check an agent's arguments, so that nothing it sends can break an expression."""

import re
from collections.abc import Mapping
from typing import Any

from double_entry_inspect.workflow.tools import Items, Parameter, Parameters, TextOrTexts

# Leaves room to multiply by a price without overflowing CEL's 64-bit integers.
MAX_NUMBER = 10**11
MAX_TEXT = 100_000
MAX_ITEMS = 200

_UNUSABLE_CHARACTER = re.compile("[\x00\ud800-\udfff]")
_REFUSAL = re.compile(r"validation errors parsing tool input|^Bad request: ")


class BadArguments(Exception):
    """The message is for the agent."""


def checked_arguments(parameters: Parameters, given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments in their declared types: `5.0` for an integer becomes `5`."""
    try:
        return _converted(parameters, given)
    except BadArguments as problem:
        raise BadArguments(_schema_errors(parameters, given) or f"Bad request: {problem}") from None


def is_refusal(text: str) -> bool:
    """Whether a reply is one of this module's, or Inspect's like it."""
    return bool(_REFUSAL.search(text))


def _schema_errors(parameters: Parameters, given: Mapping[str, Any]) -> str | None:
    """What Inspect would say, so that someone playing by hand sees what a model sees."""
    # Too slow to import, and to run, for the calls that are fine.
    from jsonschema import Draft7Validator

    errors = list(Draft7Validator(parameters.json_schema()).iter_errors(dict(given)))
    lead = f"Found {len(errors)} validation errors parsing tool input arguments:"
    return "\n- ".join([lead, *(error.message for error in errors)]) if errors else None


def _converted(parameters: Parameters, given: Mapping[str, Any]) -> dict[str, Any]:
    if missing := [name for name in parameters.properties if name not in given]:
        raise BadArguments(f"missing {', '.join(missing)}")
    if extra := [name for name in given if name not in parameters.properties]:
        raise BadArguments(f"unexpected {', '.join(extra)}")
    return {name: _checked(name, spec, given[name]) for name, spec in parameters.properties.items()}


def _checked(name: str, spec: Parameter, value: Any) -> Any:
    if spec.items is not None or (isinstance(spec, TextOrTexts) and isinstance(value, list)):
        if not isinstance(value, list) or len(value) > MAX_ITEMS:
            raise BadArguments(f"{name} must be an array of at most {MAX_ITEMS} items")
        return [_scalar(name, spec.items or spec, item) for item in value]
    value = _scalar(name, spec, value)
    if isinstance(value, str):
        if spec.pattern is not None and not re.search(spec.pattern, value):
            raise BadArguments(f"{name} must match {spec.pattern}")
    elif spec.minimum is not None and value < spec.minimum:
        raise BadArguments(f"{name} must be at least {spec.minimum}")
    elif spec.maximum is not None and value > spec.maximum:
        raise BadArguments(f"{name} must be at most {spec.maximum}")
    return value


def _scalar(name: str, spec: Parameter | Items, value: Any) -> Any:
    if spec.type == "string" and isinstance(value, str):
        if len(value) > MAX_TEXT or _UNUSABLE_CHARACTER.search(value):
            raise BadArguments(f"{name} must be plain text of at most {MAX_TEXT} characters")
        if spec.enum is not None and value not in spec.enum:
            raise BadArguments(f"{name} must be one of {', '.join(spec.enum)}")
        return value
    if spec.type == "boolean" and isinstance(value, bool):
        return value
    if spec.type in ("integer", "number") and type(value) in (int, float):
        if not abs(value) <= MAX_NUMBER:
            raise BadArguments(f"{name} is out of range")
        if spec.type == "number":
            return float(value)
        if value == int(value):
            return int(value)
    raise BadArguments(f"{name} must be of type {spec.type}")
