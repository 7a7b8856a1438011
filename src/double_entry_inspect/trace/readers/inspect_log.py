"""Inspect's logs, read through Inspect itself a few samples at a time."""

from __future__ import annotations

import io
import json
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

from double_entry_inspect.errors import InputError
from double_entry_inspect.files import Location, locate, open_text
from double_entry_inspect.trace.build import build_trace
from double_entry_inspect.trace.model import Trace
from double_entry_inspect.trace.readers.inspect_steps import (
    SUBMIT_TOOL,
    inspect_steps,
    is_submission,
)

if TYPE_CHECKING:
    from inspect_ai.event import Event
    from inspect_ai.log import EvalLog, EvalSample, EvalSampleSummary
    from inspect_ai.scorer import Score
    from inspect_ai.solver import TaskState

SampleKey = tuple[str | int, int]

_UNREAD_EVENTS = ("sample_init", "state", "store", "score", "logger", "sandbox")

# The least that Inspect accepts as a log. A real header lists every sample, so is slow to repeat.
_BARE_LOG = {
    "version": 2,
    "eval": {
        "created": "2025-01-01T00:00:00Z",
        "task": "",
        "model": "",
        "dataset": {},
        "config": {},
    },
}


def sample_trace(sample: EvalSample, source: str) -> Trace:
    """The trace of a sample whose attachments have been resolved."""
    stopped = bool(sample.limit or sample.error)
    trace = run_trace(sample, sample.events, trace_id((sample.id, sample.epoch)), source, stopped)
    metadata = {
        "format": "inspect",
        "sample_id": sample.id,
        "epoch": sample.epoch,
        "scores": {name: score.value for name, score in (sample.scores or {}).items()},
    }
    opinion = opinion_among(sample.scores)
    stored = {"stored_opinion": opinion} if opinion else {}
    return replace(trace, metadata={**metadata, **trace.metadata, **stored})


def object_trace(run: Any, source: str) -> Trace:
    """The trace of an `EvalSample` as the user holds it, or of a list of Inspect's messages."""
    from inspect_ai.log import EvalSample, resolve_sample_attachments

    if isinstance(run, list | tuple):
        run = EvalSample(id=source, epoch=1, input="", target="", messages=list(run))
    if not isinstance(run, EvalSample):
        raise InputError(f"a {type(run).__name__} is not one run; give a sample or its messages")
    return sample_trace(resolve_sample_attachments(run, "core"), source)


def opinion_among(scores: Mapping[str, Score] | None) -> dict[str, Any] | None:
    """What the latest judged score keeps of its judge's answers."""
    judged = ((score.metadata or {}).get("judge") for score in reversed([*(scores or {}).values()]))
    return next((each for each in judged if isinstance(each, dict) and "rulings" in each), None)


def run_trace(
    run: EvalSample | TaskState,
    events: Sequence[Event],
    id: str,
    source: str = "",
    stopped: bool = False,
) -> Trace:
    """The trace of any sample, saved or live. Older logs have no event for being `stopped`."""
    # No other format needs these, and the workflow model is slow to import.
    from double_entry_inspect.trace.attached import attached_trace
    from double_entry_inspect.trace.workflow_runs import workflow_trace

    steps = inspect_steps(run.messages, events)
    if trace := workflow_trace(steps, events, run.metadata, id=id, source=source):
        return trace
    requests = [request for step in steps for request in step.requests]
    ordinary = {request.tool for request in requests if not is_submission(request)}
    offers = (event.tools for event in events if event.event == "model" and event.tools)
    stopped = stopped or any(event.event in ("sample_limit", "error") for event in events)
    plain = build_trace(
        steps,
        id=id,
        source=source,
        cut_off=stopped or _overflowed(run),
        exempt_tools={SUBMIT_TOOL, *(request.tool for request in requests)} - ordinary,
        tool_definitions=next(offers, None),
    )
    return attached_trace(plain, events)


def trace_id(key: SampleKey) -> str:
    return f"{key[0]}:{key[1]}"


def _overflowed(sample: EvalSample | TaskState) -> bool:
    return bool(sample.output.choices) and sample.output.stop_reason == "model_length"


def json_sample_trace(sample: Mapping[str, Any], id: str, source: str) -> Trace:
    """The trace of one sample of a `.json` log."""
    from inspect_ai.log import read_eval_log

    data = io.BytesIO(json.dumps({**_BARE_LOG, "samples": [sample]}).encode())
    try:
        log = read_eval_log(data, format="json")
    except ValueError as error:
        raise InputError(f"not a sample that Inspect can read: {_cause(error)}") from None
    return sample_trace(_resolved((log.samples or [])[0]), source)


@contextmanager
def reading_log(location: object) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # A damaged log fails in the zip, zstd, JSON or pydantic layer.
        what = "not an Inspect log, or one that is cut short or damaged"
        raise InputError(f"{location}: {what} ({_cause(error)})") from None


def as_utf8(location: str) -> str | io.BytesIO:
    """Inspect reads only plain UTF-8, and PowerShell saves `inspect log dump` otherwise."""
    if location.lower().endswith(".eval"):
        return location
    with open_text(locate(location)) as text:
        plain = text.encoding == "utf-8" and location.endswith(".json")
        return location if plain else io.BytesIO(text.read().encode())


def read_header(file: Location) -> EvalLog:
    from inspect_ai.log import read_eval_log

    with reading_log(file):
        log = read_eval_log(as_utf8(str(file)), header_only=True, format=_format(str(file)))
    log.location = str(file)
    return log


def sample_index(location: str) -> Sequence[EvalSampleSummary | EvalSample]:
    """A summary of each sample. A JSON log has no index, so it gives the samples themselves."""
    from inspect_ai.log import read_eval_log, read_eval_log_sample_summaries

    with reading_log(location):
        if _format(location) == "eval":
            return read_eval_log_sample_summaries(location, format="eval")
        log = read_eval_log(as_utf8(location), format="json")
        return [_resolved(sample) for sample in log.samples or ()]


def sample_errors(location: str) -> dict[SampleKey, bool]:
    """For each sample of a log, whether it ended in an error."""
    return {(sample.id, sample.epoch): bool(sample.error) for sample in sample_index(location)}


def _format(location: str) -> Literal["eval", "json"]:
    return "eval" if location.lower().endswith(".eval") else "json"


def eval_samples(path: str, keys: Sequence[SampleKey]) -> Iterator[EvalSample | InputError]:
    """One sample or one error for each key."""
    from inspect_ai.log import read_eval_log_samples_by_id

    try:
        # On the main thread, Python 3.11's asyncio.run makes a repr of the result as it ends.
        with ThreadPoolExecutor(1) as thread:
            samples = thread.submit(read_eval_log_samples_by_id, path, keys, format="eval").result()
    except Exception as error:
        if len(keys) == 1:
            yield InputError(f"the sample can't be read: {_cause(error)}")
        else:
            for key in keys:
                yield from eval_samples(path, [key])
    else:
        yield from map(_resolved, samples)


def _resolved(sample: EvalSample) -> EvalSample:
    """The sample with its attachments in place, less the bulk that no trace needs.

    Resolving all of it would take twice as long as reading it.
    """
    from inspect_ai.log import resolve_sample_attachments

    sample.events = [event for event in sample.events if event.event not in _UNREAD_EVENTS]
    sample.error_retries = None
    offered = False
    for event in sample.events:
        if event.event == "model":
            event.call, event.tools = None, [] if offered else event.tools
            offered = offered or bool(event.tools)
    return resolve_sample_attachments(sample, "full")


def _cause(error: Exception) -> str:
    return " ".join(str(error).split())[:160] or type(error).__name__
