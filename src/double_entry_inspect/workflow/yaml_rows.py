"""Read rows from YAML, as the JSON values that they spell.

Values are built from the parser's events and not by PyYAML's loaders, which read `no` as false,
`09:30` as 570, `007` as 7 and a date as an object, keep the last of two equal keys, and put no
bound on what aliases expand to.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from double_entry_inspect.text import excerpt
from double_entry_inspect.workflow.documents import (
    MAX_DEPTH,
    MAX_VALUES,
    Document,
    duplicate_key,
    rows_in,
    too_deep,
    too_many_values,
)
from double_entry_inspect.workflow.problem import Place, RowProblem, Unreadable

MAX_YAML_BYTES = 4 << 20

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,30})(?:\.[0-9]+(?:[eE][-+]?[0-9]+)?)?")
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_QUOTE_IT = (
    "check the indentation (spaces, not tabs), and put quotes round any value that contains "
    "`: ` or ` #`, starts with punctuation, or has `${...}` inside `{}` or `[]`"
)


def read_yaml(text: str, file: str) -> Iterator[Document | RowProblem]:
    """Each document is a row or a list of rows."""
    try:
        events = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        copied = _Copied()
        for event in events:
            if isinstance(event, yaml.DocumentStartEvent):
                builder = _Builder(events, copied)
                data = builder.value(next(events), ())
                yield from builder.problems
                if data is not None:
                    yield from rows_in(data, file, builder.lines.copy)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = mark.line + 1 if mark else None
        # The parser reads ahead, so it may meet its own limit before we meet ours.
        if "nesting depth" in str(error.problem):
            raise too_deep(line) from None
        message = f"not valid YAML: {error.problem}"
        if error.context and error.context_mark:
            message += f", {error.context} from line {error.context_mark.line + 1}"
        raise Unreadable(line, message, _QUOTE_IT) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, text.find(chr(error.character))) + 1
        message = f"not valid YAML: it holds the character U+{error.character:04X}"
        raise Unreadable(line, message, "remove it") from None


class _Copied:
    """How much the aliases of one file stand for."""

    values = 0
    characters = 0


class _Builder:
    """Builds one document."""

    def __init__(self, events: Iterator[Any], copied: _Copied) -> None:
        self.lines: dict[Place, int] = {}
        self.problems: list[RowProblem] = []
        self._events = events
        self._copied = copied
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._values = self._characters = 0

    def value(self, event: Any, place: Place) -> Any:
        line = event.start_mark.line + 1
        self.lines.setdefault(place, line)
        if len(place) > MAX_DEPTH:
            raise too_deep(line)
        if len(self.lines) > MAX_VALUES:
            raise too_many_values(line)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(str(event.anchor), line)
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            message = f"YAML reads `{excerpt(event.tag, 40)}` as a tag, which rows don't have"
            fix = "put quotes round a value that starts with `!`"
            self.problems.append(RowProblem(place, message, fix, line=line))
        values, characters = self._values, self._characters
        self._values += 1
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            self._characters += len(event.value)
            value = event.value if event.style or event.tag else _plain(event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self.value(item, (*place, i)) for i, item in enumerate(self._members())]
        else:
            value = self._mapping(place)
        if event.anchor:
            size = self._values - values, self._characters - characters
            self._anchors[event.anchor] = (value, *size)
        return value

    def _members(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _mapping(self, place: Place) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key in self._members():
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarEvent):
                raise Unreadable(line, "a key has to be plain text", _QUOTE_IT)
            self._characters += len(key.value)
            inner = (*place, key.value)
            if key.value in own:
                self.problems.append(duplicate_key(inner, line, self.lines[inner]))
            self.lines[inner] = line
            value = self.value(next(self._events), inner)
            if key.value != "<<" or key.style:
                own[key.value] = value
                continue
            for source in value if isinstance(value, list) else [value]:
                if not isinstance(source, dict):
                    raise Unreadable(line, "`<<` merges only maps", "give it an alias of a map")
                merged = source | merged
        return merged | own

    def _alias(self, anchor: str, line: int) -> Any:
        if anchor not in self._anchors:
            message = f"no anchor &{excerpt(anchor, 40)} is complete before this alias"
            raise Unreadable(line, message, "define it above, or put the value in quotes")
        value, values, characters = self._anchors[anchor]
        self._values += values
        self._characters += characters
        self._copied.values += values
        self._copied.characters += characters
        if self._copied.values > MAX_VALUES or self._copied.characters > MAX_YAML_BYTES:
            limit = f"{MAX_VALUES:,} values or {MAX_YAML_BYTES >> 20} MiB"
            raise Unreadable(line, f"aliases expand past the limit of {limit}", "use fewer")
        return value


def _plain(text: str) -> Any:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    return json.loads(text) if _NUMBER.fullmatch(text) else text
