"""Reading in two halves: split the input into units of work, then convert each anywhere."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from double_entry_inspect.errors import InputError
from double_entry_inspect.files import STDIN, Location, locate, open_text
from double_entry_inspect.trace.model import Trace
from double_entry_inspect.trace.readers.attempts import by_eval, counted_samples, missing_samples
from double_entry_inspect.trace.readers.formats import READERS
from double_entry_inspect.trace.readers.inspect_log import (
    SampleKey,
    eval_samples,
    read_header,
    sample_errors,
    sample_trace,
    trace_id,
)
from double_entry_inspect.trace.readers.splitting import (
    MALFORMED,
    Problem,
    RawTrace,
    SampleRange,
    StoppedEval,
    cause_of,
    records_in,
)

if TYPE_CHECKING:
    from inspect_ai.log import EvalLog

_JSON_LOG = re.compile(r'\s*\{\s*"version":\s*\d+,\s*"status":')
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


def read_traces(*paths: Location) -> Iterator[Trace | Problem]:
    """Every trace in these files and folders, and every problem met, in input order."""
    for unit in work_units(*paths):
        yield from traces_of(unit)


def work_units(*paths: Location) -> Iterator[Unit]:
    """The input as units, in order."""
    parts: list[RawTrace | SampleRange | Problem] = []
    size = 0
    for part in _parts(input_files(paths)):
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


def input_files(paths: Iterable[Location]) -> list[Path | Problem]:
    """These files and the files in these folders, each once."""
    found: dict[object, Path | Problem] = {}
    for given in paths:
        try:
            for each in _files(locate(given)):
                local = isinstance(each, Path) and each != STDIN
                found.setdefault(os.path.realpath(str(each)) if local else each, each)
        except InputError as error:
            message = str(error).removeprefix(f"{given}: ")
            found[given] = Problem(str(given), "", message, "broken")
    return list(found.values())


def _parts(files: list[Path | Problem]) -> Iterator[RawTrace | SampleRange | Problem]:
    counted: dict[str, set[SampleKey] | None] = {}
    stopped: dict[str, Problem] = {}
    for attempts in by_eval(filter(None, map(_log_header, files))):
        with suppress(InputError):  # Reading the log reports what is wrong with it.
            chosen = counted_samples(attempts)
            counted.update(zip((log.location for log in attempts), chosen, strict=True))
            if problem := _why_incomplete(attempts):
                stopped[problem.source] = problem
    for file in files:
        if isinstance(file, Problem):
            yield file
        elif counted.get(str(file)) == set() and str(file) not in stopped:
            yield Problem(str(file), "", "another log of the same eval replaces it", "skipped")
        else:
            yield from records_in(file, counted.get(str(file)))
            yield from filter(None, [stopped.get(str(file))])


def _log_header(file: Path | Problem) -> "EvalLog | None":
    with suppress(InputError, OSError, UnicodeError):
        if isinstance(file, Problem):
            return None
        if file.suffix.lower() == ".eval":
            return read_header(file)
        if file.suffix == ".json" and file.is_file():
            with open_text(file) as text:
                return read_header(file) if _JSON_LOG.match(text.read(200)) else None
    return None


def _why_incomplete(attempts: "list[EvalLog]") -> Problem | None:
    latest = attempts[0]
    if latest.status == "success":
        return None
    samples = [sample_errors(log.location) for log in attempts]
    found = {key for each in samples for key in each}
    if latest.status == "started":
        message = f"the eval has not finished; the log holds only {len(found)} samples so far"
        return Problem(latest.location, "", message, "broken")
    total = len(found) + len(missing_samples(latest, found))
    finished = len({key for each in samples for key, errored in each.items() if not errored})
    # A sample that was running when the eval was cancelled is saved as an error.
    lost = total - (finished if latest.status == "cancelled" else len(found))
    how = "was cancelled" if latest.status == "cancelled" else "ended in an error"
    message = f"the eval {how}, and {lost} of its {total} samples are missing"
    return StoppedEval(latest.location, "", message, "broken") if lost else None


def _files(path: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path | Problem]:
    """The files under a path, by name. Hidden ones are left out unless they are named."""
    try:
        if path == STDIN or not path.is_dir():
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
    if record.format in ("claude-code", "codex") and not trace.steps:
        return Problem(record.source, record.place, "a session with no messages", "skipped")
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
