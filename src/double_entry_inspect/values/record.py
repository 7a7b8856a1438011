"""Break a result or a call's arguments into named fields, whatever the format."""

import ast
import json
import re
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from double_entry_inspect.values.reading import read_values
from double_entry_inspect.values.units import unit_of_field
from double_entry_inspect.values.value import Value

Path = tuple[str | int, ...]

_LINE = re.compile(r"\s*(?:- )?([A-Za-z_][\w ]{0,40}):\s+(\S.*)")
_INLINE_NAME = re.compile(r"(\w{1,40})\\?[\"']?\s?[:=]\s?$")
_ESCAPE = re.compile(r"\\{1,4}(?:[nrt]|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2})")
# YAML folds a long value onto further, indented lines, even in the middle of a date.
_FOLD = re.compile(r"\n {2,12}(?![\w ]{1,40}:(?:\s|$))(?=\w)")
_MAX_LITERAL = 100_000
_MAX_DEPTH = 30


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    """The nearest key above the value. Empty for plain text."""
    text: str
    path: Path
    values: tuple[Value, ...]


def parse(text: str) -> dict[Any, Any] | list[Any] | None:
    """The JSON or Python data that the whole text spells, if it does."""
    text = text.strip()
    if not text.startswith(("{", "[")):
        return None
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        if len(text) > _MAX_LITERAL:
            return None
        try:
            with warnings.catch_warnings(action="ignore"):
                data = ast.literal_eval(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return None
    return data if isinstance(data, dict | list) else None


def line_fields(text: str) -> list[Field]:
    """Prose, a line at a time."""
    return [Field("", line, (at,), _values("", line)) for at, line in enumerate(text.splitlines())]


def text_fields(text: str) -> list[Field]:
    """JSON or Python data, `name: value` lines as in YAML, or prose."""
    if (data := parse(text)) is not None:
        return data_fields(data)
    fields, item = [], 0
    for number, line in enumerate(_FOLD.sub(" ", text).splitlines()):
        item += line.startswith("- ")
        match = _LINE.match(line)
        name, said = (match[1], match[2].strip("'\"")) if match else ("", line.removeprefix("- "))
        if values := _values("", name):
            fields.append(Field("", name, (item, number), values))
        fields.append(Field(name, said, (item, number), _values(name, said)))
    return fields


def data_fields(data: Any) -> list[Field]:
    return list(_walk(data, "", ()))


def _walk(data: Any, name: str, path: Path) -> Iterator[Field]:
    if len(path) > _MAX_DEPTH:
        return
    if isinstance(data, Mapping):
        by_title = any(" " in str(key) for key in data)
        for key, inner in data.items():
            label = str(key)
            # Keys can be data too, as in a table of orders by id or of prices by hotel.
            if (values := _values("", label)) or by_title:
                yield Field("", label, (*path, label), values)
            yield from _walk(inner, label, (*path, label))
    elif isinstance(data, list | tuple):
        for index, inner in enumerate(data):
            yield from _walk(inner, name, (*path, index))
    elif isinstance(data, str) and (nested := parse(data)):
        yield from _walk(nested, name, path)
    else:
        text = f"{data:.12f}" if isinstance(data, float) and "e" in repr(data) else str(data)
        yield Field(name, text, path, _values(name, text))


def _values(name: str, text: str) -> tuple[Value, ...]:
    return _remembered(name, text) if len(text) < 2000 else _read(name, text)


def _read(name: str, text: str) -> tuple[Value, ...]:
    text = _ESCAPE.sub(lambda match: " " * len(match[0]), text)
    values: list[Value] = []
    for value in read_values(text):
        if value.kind == "number" and not value.unit:
            inline = _INLINE_NAME.search(text[max(0, value.start - 44) : value.start])
            unit, factors = unit_of_field(inline[1] if inline else name)
            values += _as_timestamp(value)
            value = replace(value, unit=unit, factors=factors) if unit else value
        values.append(value)
    return tuple(values)


_remembered = lru_cache(maxsize=4096)(_read)


def _as_timestamp(number: Value) -> list[Value]:
    """The day and time that a number means if it counts seconds or milliseconds since 1970."""
    seconds = number.amount / 1000 if number.amount > 1e12 else number.amount
    if not 1.4e9 < seconds < 2.1e9:
        return []
    at = datetime.fromtimestamp(seconds, UTC)
    return [
        replace(number, kind="date", key="", readings=(at.month * 100 + at.day,), year=at.year),
        replace(number, kind="time", key="", readings=(at.hour * 60 + at.minute,), zone="utc"),
    ]
