"""Read the runs in Inspect logs, and no more of each than is needed."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from rich.console import Console
from rich.progress import track

from double_entry_inspect.analysis.runs import Run, run_of
from double_entry_inspect.analysis.setups import Setup, setup_of
from double_entry_inspect.auditing.executors import on_processes
from double_entry_inspect.errors import InputError
from double_entry_inspect.files import Location
from double_entry_inspect.trace.readers.attempts import (
    by_eval,
    counted_samples,
    log_files,
    missing_samples,
)
from double_entry_inspect.trace.readers.inspect_log import (
    SampleKey,
    eval_samples,
    read_header,
    reading_log,
    sample_index,
)

if TYPE_CHECKING:
    from inspect_ai.log import EvalLog, EvalSample, EvalSampleSummary

Made = TypeVar("Made")

# What figures are made from. A log's index has a notice in place of each that is over 1 kB.
_COUNTED = ("findings", "loose_ends", "rates")
_BATCH = 32
# A process takes as long to import Inspect as to read this many batches.
_BATCHES_PER_PROCESS = 4


class _Batch(NamedTuple):
    setup: Setup
    source: str
    keys: Sequence[SampleKey]


def _nothing(run: Run, sample: EvalSample | None) -> Any:
    return None


def load_runs(paths: Iterable[Location], jobs: int = 1) -> list[Run]:
    """The runs with what their figures need. Other long labels and details are cut short."""
    return [run for run, _ in read_runs(paths, jobs=jobs, whole=False)]


def read_runs(
    paths: Iterable[Location],
    work: Callable[[Run, EvalSample | None], Made] = _nothing,
    jobs: int = 1,
    whole: bool = True,
) -> Iterator[tuple[Run, Made]]:
    """Each run, with what `work` makes of it and its sample, which a missing run lacks.

    A retried eval counts once, by its latest finished samples. Unless they are wanted `whole`,
    runs come from each log's index where it has enough, and have no sample.
    """
    from inspect_ai.log import EvalSample

    batches: list[_Batch] = []
    evals = by_eval(map(read_header, log_files(paths)))
    for attempts in _tracked(evals, "Opening logs", len(evals)):
        setup, seen = setup_of(attempts[0]), set()
        for log, counted in zip(attempts, counted_samples(attempts), strict=True):
            with _no_collection():
                index = {(each.id, each.epoch): each for each in sample_index(log.location)}
            unread, reduced = [], _reduced_metadata(log)
            for key in (key for key in index if counted is None or key in counted):
                seen.add(key)
                entry = index[key]
                sample = entry if isinstance(entry, EvalSample) else None
                if isinstance(entry, EvalSample) or (not whole and _restored(entry, reduced)):
                    run = run_of(setup, log.location, entry)
                    yield run, work(run, sample)
                else:
                    unread.append(key)
            starts = range(0, len(unread), _BATCH)
            batches += (_Batch(setup, log.location, unread[at : at + _BATCH]) for at in starts)
        for case, epoch in missing_samples(attempts[0], seen):
            run = Run(setup, attempts[0].location, case, epoch, "missing")
            yield run, work(run, None)

    jobs = min(jobs, len(batches) // _BATCHES_PER_PROCESS)
    alone = jobs < 2 or any(batch.source.startswith("memory://") for batch in batches)
    read = partial(_read_batch, work)
    done = map(read, batches) if alone else on_processes(read, batches, jobs)
    total = sum(len(batch.keys) for batch in batches)
    yield from _tracked(chain.from_iterable(done), f"Reading {total:,} runs", total)


def _reduced_metadata(log: EvalLog) -> dict[tuple[str, object], Mapping[str, Any]]:
    """By scorer and sample. The header has it whole, but only for one epoch of each."""
    reductions = log.reductions if (log.eval.config.epochs or 1) == 1 else None
    return {
        (reduction.scorer, score.sample_id): score.metadata or {}
        for reduction in reductions or ()
        for score in reduction.samples
    }


def _restored(
    entry: EvalSampleSummary, reduced: Mapping[tuple[str, object], Mapping[str, Any]]
) -> bool:
    """Put back what the index left out. False if only the sample itself has it."""
    for scorer, score in (entry.scores or {}).items():
        metadata, full = score.metadata or {}, reduced.get((scorer, entry.id), {})
        for key in _COUNTED:
            if isinstance(metadata.get(key), str):
                if key not in full:
                    return False
                metadata[key] = full[key]
    # An older Inspect's index has neither this mark nor the metadata and tokens.
    return entry.completed


def _read_batch(
    work: Callable[[Run, EvalSample | None], Made], batch: _Batch
) -> list[tuple[Run, Made]]:
    made = []
    with _no_collection():
        for sample in eval_samples(batch.source, batch.keys):
            if isinstance(sample, InputError):
                with reading_log(batch.source):
                    raise sample
            run = run_of(batch.setup, batch.source, sample)
            made.append((run, work(run, sample)))
    return made


@contextmanager
def _no_collection() -> Iterator[None]:
    """Samples are many small objects, and looking among them for garbage doubles the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _tracked(items: Iterable[Made], doing: str, total: int) -> Iterable[Made]:
    if not total or not sys.stderr.isatty():
        return items
    return track(items, doing, total, console=Console(stderr=True), transient=True)
