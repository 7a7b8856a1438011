"""Reading in two halves: split the input into units of work, then convert each anywhere."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from double_entry_inspect.errors import InputError
from double_entry_inspect.trace.model import Trace
from double_entry_inspect.trace.readers.formats import READERS
from double_entry_inspect.trace.readers.inspect_log import eval_samples, sample_trace, trace_id
from double_entry_inspect.trace.readers.splitting import (
    MALFORMED,
    Problem,
    RawTrace,
    SampleRange,
    cause_of,
    records_in,
)

_UNIT_SIZE = 1 << 18
_UNIT_PARTS = 64
_EVAL_SET_MARK = ".eval-set-id"
_EVAL_SET_INDEXES = ("eval-set.json", "logs.json")


@dataclass(frozen=True, slots=True)
class Unit:
    """A small, picklable piece of the input. Only an `.eval` log's needs its file again."""

    parts: tuple[RawTrace | SampleRange | Problem, ...]
    size: int
    """About how many bytes of the input it covers, for showing progress."""


def read_traces(*paths: str | os.PathLike[str]) -> Iterator[Trace | Problem]:
    """Every trace in these files and folders, and every problem met, in input order."""
    for unit in work_units(*paths):
        yield from traces_of(unit)


def work_units(*paths: str | os.PathLike[str]) -> Iterator[Unit]:
    """The input as units, in order."""
    parts: list[RawTrace | SampleRange | Problem] = []
    size = 0
    for found in (found for path in paths for found in _files(Path(path))):
        for part in (found,) if isinstance(found, Problem) else records_in(found):
            parts.append(part)
            size += 0 if isinstance(part, Problem) else part.size
            if size >= _UNIT_SIZE or len(parts) >= _UNIT_PARTS or isinstance(part, SampleRange):
                yield Unit(tuple(parts), size)
                parts, size = [], 0
    if parts:
        yield Unit(tuple(parts), size)


def traces_of(unit: Unit) -> Iterator[Trace | Problem]:
    """The traces and problems of one unit, in order."""
    for part in unit.parts:
        if isinstance(part, RawTrace):
            yield _record_trace(part)
        elif isinstance(part, SampleRange):
            yield from _sample_traces(part)
        else:
            yield part


def _files(path: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path | Problem]:
    """The files under a path, by name. Hidden ones are left out unless they are named."""
    try:
        if not path.is_dir():
            # Opening a pipe that merely lies in a folder would wait for ever.
            if not above or path.is_file() or not path.exists():
                yield path
            return
        real = path.resolve()
        inside = [] if real in above else sorted(path.iterdir())
    except OSError as error:
        yield Problem(str(path), "", error.strerror or str(error), "broken")
        return
    indexes = _EVAL_SET_INDEXES if path / _EVAL_SET_MARK in inside else ()
    for each in inside:
        if not each.name.startswith(".") and each.name not in indexes:
            yield from _files(each, above | {real})


def _record_trace(record: RawTrace) -> Trace | Problem:
    try:
        trace = READERS[record.format](record.value, record.id, record.source)
    except MALFORMED as error:
        return Problem(record.source, record.place, cause_of(error), "broken")
    if record.format == "spans" and not trace.steps:
        message = "its spans hold no messages or tool calls; turn on content capture"
        return Problem(record.source, record.place, message, "skipped")
    return _with_metadata(trace, record.metadata)


def _sample_traces(samples: SampleRange) -> Iterator[Trace | Problem]:
    for key, sample in zip(samples.keys, eval_samples(samples.path, samples.keys), strict=True):
        try:
            if isinstance(sample, InputError):
                raise sample
            yield _with_metadata(sample_trace(sample, samples.source), samples.metadata)
        except MALFORMED as error:
            yield Problem(samples.source, f"sample {trace_id(key)}", cause_of(error), "broken")


def _with_metadata(trace: Trace, shared: Mapping[str, Any]) -> Trace:
    return replace(trace, metadata={**shared, **trace.metadata}) if shared else trace
