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

from double_entry_inspect.values.comparing import short_dates
from double_entry_inspect.values.reading import read_values
from double_entry_inspect.values.units import unit_of_field
from double_entry_inspect.values.value import Value

Place = tuple[str | int, ...]

_LINE = re.compile(r"\s*(?:- )?([^\W\d][\w ]{0,40}):\s+(\S.*)")
_CELL_BREAKS = tuple(map(re.compile, (r"\t", r"\s*\|\s*", ";", ",(?! )", r" {2,}")))
_INLINE_NAME = re.compile(r"(\w{1,40})\\?[\"']?\s?[:=]\s?$")
_ESCAPE = re.compile(r"\\{1,4}(?:[nrt]|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2})")
# YAML folds a long value onto further, indented lines, even in the middle of a date.
_FOLD = re.compile(r"\n {2,12}(?![\w ]{1,40}:(?:\s|$))(?=\w)")
_MAX_LITERAL = 100_000
_MAX_DEPTH = 30


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    """The nearest key or column heading. Empty for plain text."""
    text: str
    path: Place
    values: tuple[Value, ...]
    is_count: bool = False
    """It is the length of a list, which the text doesn't spell out."""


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


def text_fields(text: str) -> list[Field]:
    """JSON or Python data, a table, `name: value` lines as in YAML, or prose."""
    if (data := parse(text)) is not None:
        return data_fields(data)
    lines = (_FOLD.sub(" ", text) if _LINE.match(text) else text).splitlines()
    fields, item, table = [], 0, None
    for number, line in enumerate(lines):
        cells = table[0].split(line.strip()) if table else []
        if table and len(cells) == len(table[1]):
            fields += [
                _field(*pair, (number, pair[0])) for pair in zip(table[1], cells, strict=True)
            ]
            continue
        if line.strip("-|=+: "):
            table = _heading(line.strip())
        item += line.startswith("- ")
        match = _LINE.match(line)
        name, said = (match[1], match[2].strip("'\"")) if match else ("", line.removeprefix("- "))
        if values := _values("", name):
            fields.append(Field("", name, (item, number), values))
        fields.append(_field(name, said, (item, number)))
    return fields


def _heading(line: str) -> tuple[re.Pattern[str], list[str]] | None:
    """How the line is cut into columns, and their names, if it could head a table."""
    for cut in _CELL_BREAKS:
        cells = cut.split(line[:2000])
        if len(cells) > 1 and not any(cell[:1].isdigit() or ":" in cell for cell in cells):
            return cut, cells
    return None


def data_fields(data: Any) -> list[Field]:
    return list(_walk(data, "", ()))


def _walk(data: Any, name: str, path: Place) -> Iterator[Field]:
    if len(path) <= _MAX_DEPTH and isinstance(data, Mapping):
        for key, inner in data.items():
            label = str(key)
            # Keys can be data too, as in a table of orders by id.
            if values := _values("", label):
                yield Field("", label, (*path, label), values)
            yield from _walk(inner, label, (*path, label))
    elif len(path) <= _MAX_DEPTH and isinstance(data, list | tuple):
        yield Field(name, str(len(data)), path, _values("", str(len(data))), is_count=True)
        for index, inner in enumerate(data):
            yield from _walk(inner, name, (*path, index))
    elif isinstance(data, str) and (nested := parse(data)):
        yield from _walk(nested, name, path)
    elif isinstance(data, float) and "e" in repr(data):
        yield _field(name, f"{data:.12f}", path)
    else:
        yield _field(
            name, json.dumps(data) if data is None or isinstance(data, bool) else str(data), path
        )


def _field(name: str, text: str, path: Place) -> Field:
    return Field(name, text, path, _values(name, text))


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
    if values and ("/" in text or "the " in text) and (days := tuple(short_dates(text))):
        values.append(Value("date", "", len(text), len(text), readings=days))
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
        replace(number, kind="time", key="", readings=(at.hour * 60 + at.minute,)),
    ]
