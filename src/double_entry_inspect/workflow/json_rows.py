"""Read rows from JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from double_entry_inspect.workflow.documents import (
    MAX_DEPTH,
    Document,
    duplicate_key,
    rows_in,
    too_deep,
)
from double_entry_inspect.workflow.problem import Place, RowProblem, Unreadable

MAX_JSON_BYTES = 16 << 20
"""For one JSON value: a `.json` file, or a line of JSON Lines."""

# Past this many values, as in a row that is over its limit, a problem gets no exact line.
_MOST_PLACED = 500_000

# Files joined end to end have a byte-order mark where each began.
_LINE = re.compile(r"[^\s\ufeff].*")
_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[\[\]{}\n]|[^\s"\[\]{},:]+')
_SYNTAX_FIX = "check the commas, brackets and double quotes there; JSON has no comments"


def read_json(text: str, file: str, first_line: int = 1) -> Iterator[Document | RowProblem]:
    """The row, or the array of rows, that the text holds."""
    if len(text) > MAX_JSON_BYTES:
        message = f"one JSON value is longer than the limit of {MAX_JSON_BYTES >> 20} MiB"
        raise Unreadable(first_line, message, "write one row a line, and keep each row small")
    repeats = False

    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        nonlocal repeats
        found = dict(pairs)
        repeats |= len(found) < len(pairs)
        return found

    try:
        data = json.loads(text, object_pairs_hook=mapping)
    except json.JSONDecodeError as error:
        several = error.msg == "Extra data" and text.startswith("{", error.pos)
        fix = "put the rows in an array, or one a line in a .jsonl file" if several else _SYNTAX_FIX
        message = f"not valid JSON at column {error.colno}: {error.msg.removesuffix(' at')}"
        raise Unreadable(first_line + error.lineno - 1, message, fix) from None
    except RecursionError:
        raise too_deep(first_line) from None
    except ValueError:
        raise Unreadable(first_line, "a number has too many digits", "put it in quotes") from None
    if repeats:
        seen: dict[Place, int] = {}
        repeated: Place | None = None
        for place, line in islice(_places(text, first_line), _MOST_PLACED):
            # What is inside a repeated key repeats too, and is no further problem.
            if place in seen and (repeated is None or place[:-1][: len(repeated)] != repeated):
                repeated = place
                yield duplicate_key(place[isinstance(data, list) :], line, seen[place])
            seen[place] = line
        if repeated is None:
            yield RowProblem((), "a key is given twice", "keep one of them", line=first_line)
    yield from rows_in(data, file, lambda: dict(islice(_places(text, first_line), _MOST_PLACED)))


def read_json_lines(text: str, file: str) -> Iterator[Document | RowProblem]:
    if text.lstrip().partition("\n")[0].strip() in ("{", "["):
        # Indented JSON under the wrong name would otherwise give a problem for every line.
        yield from read_json(text, file)
        return
    number, at = 1, 0
    for line in _LINE.finditer(text):
        number, at = number + text.count("\n", at, line.start()), line.end()
        try:
            yield from read_json(line[0].rstrip(), file, number)
        except Unreadable as unreadable:
            yield unreadable.problem


def _places(text: str, line: int) -> Iterator[tuple[Place, int]]:
    """Each value of valid JSON with its line, which in a map is the line of its key."""
    # For each open bracket, the index or key being read. None while a key is awaited.
    path: list[Any] = []
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token == "\n":
            line += 1
            continue
        if token in "]}":
            path.pop()
        else:
            is_key = bool(path) and path[-1] is None
            if is_key:
                path[-1] = json.loads(token)
            if len(path) <= MAX_DEPTH and (is_key or not path or isinstance(path[-1], int)):
                yield tuple(path), line
            if token in "[{":
                path.append(0 if token == "[" else None)
            if is_key or token in "[{":
                continue
        if path:
            path[-1] = path[-1] + 1 if isinstance(path[-1], int) else None
