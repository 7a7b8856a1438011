"""Split a file into records, each of which is one trace and needs nothing else to be read."""

import gzip
import zlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from double_entry_inspect.errors import InputError
from double_entry_inspect.files import STDIN, open_text
from double_entry_inspect.text import printable
from double_entry_inspect.trace.readers import limits
from double_entry_inspect.trace.readers.content import dig
from double_entry_inspect.trace.readers.conversation import is_message
from double_entry_inspect.trace.readers.formats import (
    LINES,
    collection_key,
    format_of,
    items_of,
    opens,
    session_opened,
    shared_metadata,
)
from double_entry_inspect.trace.readers.inspect_log import SampleKey, read_header, sample_errors
from double_entry_inspect.trace.readers.json_stream import Broken, JsonItem, json_values
from double_entry_inspect.trace.readers.spans import Span, SpanGroups, is_about_agents, spans_in

# What a record of the wrong shape raises, wherever a reader first trips on it.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".traj")
_NO_TRACE = "not a trace in any format that is known"
# A file with no trace among this many records is taken to be something else.
_PATIENCE = 1_000
_LEADING_LINES = 200


@dataclass(frozen=True, slots=True)
class Problem:
    """A file that is no trace (`skipped`), or a record or file that can't be read (`broken`)."""

    source: str
    place: str
    """Such as `line 3` or `line 2, item 7`. Empty when the problem is the whole file's."""
    message: str
    kind: Literal["skipped", "broken"]

    def __str__(self) -> str:
        return printable(": ".join(filter(None, (self.source, self.place, self.message))))


class StoppedEval(Problem):
    """An eval that was cancelled or failed. The samples that it has are whole."""


@dataclass(frozen=True, slots=True)
class RawTrace:
    source: str
    place: str
    format: str
    value: Any
    id: str
    """The trace's id if it has none of its own."""
    size: int
    metadata: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class SampleRange:
    """Samples of an `.eval` log, which the worker reads from the file."""

    source: str
    path: str
    keys: tuple[SampleKey, ...]
    size: int
    metadata: Mapping[str, Any]


def cause_of(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, KeyError):
        return f"the field {error} is missing"
    return f"a field has the wrong shape: {str(error)[:160]}"


def records_in(
    path: Path, counted: Collection[SampleKey] | None = None
) -> Iterator[RawTrace | SampleRange | Problem]:
    """The file's records. Of an Inspect log, only the `counted` samples if those are given."""
    try:
        if path.suffix.lower() == ".eval":
            yield from _eval_ranges(path, counted)
        else:
            for found in _json_records(path):
                is_sample = isinstance(found, RawTrace) and found.format == "inspect"
                if counted is None or not is_sample or _key(found) in counted:
                    yield found
    except InputError as error:
        yield Problem(str(path), "", str(error).removeprefix(f"{path}: "), "broken")
    except (EOFError, zlib.error, gzip.BadGzipFile):
        yield Problem(str(path), "", "the gzip file is cut short or damaged", "broken")
    except OSError as error:
        yield Problem(str(path), "", error.strerror or str(error), "broken")
    except UnicodeError:
        if _claims_json(path):
            yield Problem(str(path), "", "not UTF-8 or UTF-16 text; save it as UTF-8", "broken")
        else:
            yield Problem(str(path), "", _NO_TRACE, "skipped")


def _key(sample: Any) -> SampleKey:
    return sample.value.get("id"), sample.value["epoch"]


def _claims_json(path: Path) -> bool:
    return path == STDIN or path.name.lower().removesuffix(".gz").endswith(_JSON_SUFFIXES)


def _eval_ranges(
    path: Path, counted: Collection[SampleKey] | None
) -> Iterator[SampleRange | Problem]:
    size, absolute = path.stat().st_size, str(path.absolute())
    header, found = read_header(path), sample_errors(str(path))
    metadata = {"task": header.eval.task, "model": header.eval.model}
    keys = sorted(
        (key for key in found if counted is None or key in counted),
        key=lambda key: (key[1], key[0] if isinstance(key[0], str) else f"{key[0]:020}"),
    )
    # Each range reads the archive's index again, so a long log gets longer ranges.
    length = min(max(len(keys) // 64, 32), 128)
    for at in range(0, len(keys), length):
        part = tuple(keys[at : at + length])
        yield SampleRange(str(path), absolute, part, size * len(part) // len(keys), metadata)
    if not found and header.status == "success":
        yield Problem(str(path), "", "an Inspect log with no samples", "skipped")


def _json_records(path: Path) -> Iterator[RawTrace | Problem]:
    """The file's records. Its problems wait for a first trace: without one, it is skipped."""
    source, claims_json = str(path), _claims_json(path)
    held: list[Problem] | None = []
    with open_text(path) as file:
        file.reconfigure(errors="surrogateescape")
        stem = "stdin" if path == STDIN else Path(path.name.removesuffix(".gz")).stem
        splitter = _Splitter(source, stem)
        for found in splitter.split(json_values(file, opens)):
            if held is None:
                yield found
            elif isinstance(found, RawTrace):
                yield from held
                yield found
                held = None
            else:
                held.append(found)
                if not claims_json or len(held) >= _PATIENCE:
                    break
    if held is not None:
        broken = next((problem for problem in held if problem.message != _NO_TRACE), None)
        # A file of something else may have a bad line too. That is not ours to report.
        if broken and claims_json and all(problem.message != _NO_TRACE for problem in held):
            yield broken
        else:
            yield Problem(source, "", _NO_TRACE, "skipped")


def records_of(value: Any, source: str) -> Iterator[RawTrace | Problem]:
    """The records of a JSON value that is already in memory."""
    return _Splitter(source, source).split(iter([JsonItem(0, value, 0)]))


def _is_collection(value: Any, nested: bool) -> bool:
    """Whether a list holds records. Inside another collection, only a list of spans does."""
    if not isinstance(value, list):
        return False
    formats = map(format_of, value[:_PATIENCE])
    return "span batch" in formats if nested else any(formats)


@dataclass
class _Lines:
    """The lines of one conversation, as far as they have been read."""

    format: str | None = None
    """None while no line has shown it: a file can start with lines that only have a type."""
    session: Any = None
    values: list[Any] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    size: int = 0


class _Splitter:
    """Opens collections, and gathers loose spans and loose lines into traces."""

    def __init__(self, source: str, stem: str) -> None:
        self.source, self.stem = source, stem
        self.count = 0
        self.groups = SpanGroups()
        self.lines = _Lines()

    def split(self, values: Iterator[JsonItem | Broken]) -> Iterator[RawTrace | Problem]:
        for found in values:
            place = f"line {found.line}" + (f", item {found.item}" if found.item else "")
            if isinstance(found, Broken):
                yield self._broken(place, found.message)
            else:
                yield from self._open(found.value, place, found.size, {}, bool(found.item))
        yield from self._flush()

    def _open(
        self, value: Any, place: str, size: int, metadata: Mapping[str, Any], placed: bool
    ) -> Iterator[RawTrace | Problem]:
        format = format_of(value)
        if format is None and isinstance(dig(value, "trace"), dict):
            value = value["trace"]  # Tempo's API wraps its export.
            format = format_of(value)
        key = None if format else collection_key(value)
        items = items_of(value, key) if key else value
        if key or (format is None and _is_collection(value, placed)):
            shared = shared_metadata(value)
            for number, item in enumerate(items, start=1):
                inner = place if placed else f"{place}, item {number}"
                yield from self._open(item, inner, size // len(items), shared, True)
            return
        try:
            if limits.is_too_deep(value):
                raise InputError(limits.TOO_DEEP)
            yield from self._add(value, format, place, size, metadata)
        except MALFORMED as error:
            yield self._broken(place, cause_of(error))

    def _add(
        self, value: Any, format: str | None, place: str, size: int, metadata: Mapping[str, Any]
    ) -> Iterator[RawTrace | Problem]:
        in_session = self.lines.format in ("claude-code", "codex")
        typed = isinstance(dig(value, "type"), str)
        if format is None and not in_session and is_message(dig(value, "message")):
            value, format = value["message"], "message"
        if format in LINES or (format is None and typed):
            yield from self._add_line(value, None if in_session and typed else format, place, size)
        elif format is None:
            yield self._broken(place, _NO_TRACE)
        elif format == "span batch":
            for span in spans_in(value):
                self.groups.add(span)
            yield from self._span_records(self.groups.finished())
        elif format == "span list":
            yield from self._flush()
            for span in list(spans_in(value)):
                self.groups.add(span)
            yield from self._flush()
        else:
            yield from self._flush()
            yield self._record(place, format, value, size, metadata)

    def _add_line(
        self, value: Any, format: str | None, place: str, size: int
    ) -> Iterator[RawTrace | Problem]:
        lines, session = self.lines, session_opened(value)
        is_next = session and lines.format and session != lines.session
        is_other = format and lines.format and format != lines.format
        if is_next or is_other or (not lines.format and len(lines.values) >= _LEADING_LINES):
            yield from self._flush()
            lines = self.lines
        if lines.format is None:
            lines.format = format or (format_of(value) if session else None)
            lines.places.append(place)
        lines.session = session or lines.session
        lines.size += size
        if lines.size <= limits.MAX_RECORD_CHARS:
            lines.values.append(value)

    def _flush(self) -> Iterator[RawTrace | Problem]:
        yield from self._span_records(self.groups.rest())
        lines, self.lines = self.lines, _Lines()
        if lines.format is None:
            yield from (self._broken(place, _NO_TRACE) for place in lines.places)
        elif lines.size > limits.MAX_RECORD_CHARS:
            yield self._broken(lines.places[0], limits.TOO_LARGE)
        else:
            yield self._record(lines.places[0], LINES[lines.format], lines.values, lines.size, {})

    def _span_records(self, traces: Iterator[list[Span]]) -> Iterator[RawTrace]:
        for spans in filter(is_about_agents, traces):
            values = (value for span in spans for value in span.attributes.values())
            size = sum(len(value) for value in values if isinstance(value, str))
            yield self._record(f"trace {spans[0].trace}".strip(), "spans", spans, size, {})

    def _record(
        self, place: str, format: str, value: Any, size: int, metadata: Mapping[str, Any]
    ) -> RawTrace:
        self.count += 1
        return RawTrace(
            self.source, place, format, value, f"{self.stem}:{self.count}", size, metadata
        )

    def _broken(self, place: str, message: str) -> Problem:
        return Problem(self.source, place, message, "broken")
