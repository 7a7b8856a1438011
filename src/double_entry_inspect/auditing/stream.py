"""Audit files and folders as a stream, or one run in memory."""

import copyreg
import logging
import os
from collections.abc import Callable, Collection, Generator, Iterator, Mapping
from dataclasses import dataclass, fields
from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING

from double_entry_inspect.auditing.executors import on_cluster, on_event_loop, on_processes
from double_entry_inspect.auditing.result import Audit, audit_of, declared_writes
from double_entry_inspect.auditing.review import Review, review_trace
from double_entry_inspect.auditing.trust.opinion import Judge
from double_entry_inspect.auditing.trust.rubric import CAP, Rubric, rubric_of
from double_entry_inspect.checks.statement import Statement
from double_entry_inspect.errors import InputError, WorkflowError
from double_entry_inspect.trace.model import Trace
from double_entry_inspect.trace.readers import Problem, Unit, traces_of, work_units
from double_entry_inspect.trace.readers.in_memory import trace_in
from double_entry_inspect.trace.readers.splitting import MALFORMED, cause_of

if TYPE_CHECKING:
    from inspect_ai.model import Model

# Below this many bytes, starting processes takes longer than the work.
_SMALL_INPUT = 4 << 20
_JUDGED_AT_ONCE = 16

_Found = Audit | Review | Problem

# Workers send back many of these, and a dataclass with slots looks up its fields for each.
_statement_fields = attrgetter(*(field.name for field in fields(Statement)))
copyreg.pickle(Statement, lambda statement: (Statement, _statement_fields(statement)))


def _log(problem: Problem) -> None:
    logging.getLogger(__name__).warning("%s: %s", problem.kind, problem)


def audit(
    *paths: str | os.PathLike[str],
    writes: Collection[str] | None = None,
    weights: Mapping[str, float] | None = None,
    cap: float = CAP,
    judge: "str | Model | None" = None,
    jobs: int = 1,
    scheduler: str | None = None,
    on_problem: Callable[[Problem], object] = _log,
    on_progress: Callable[[int], object] | None = None,
) -> Generator[Audit]:
    """The audit of each trace in these files and folders, in input order.

    Args:
        paths: Files, folders and URLs such as `s3://bucket/logs`, in any format that is known.
        writes: The names or globs of all the tools that change something.
        weights: Replacements for some of the trust dimensions' weights.
        cap: The most that a trace with a critical fault can score.
        judge: An Inspect model, or its name, to fill in what the rules leave open.
        jobs: How many processes to use on a large input.
        scheduler: The address of a Dask scheduler, to use in place of local processes.
        on_problem: Told of each skipped file and broken record. By default they are logged.
        on_progress: Told how many more bytes of the input are done.
    """
    if jobs < 1:
        raise InputError(f"jobs is {jobs}; give 1 or more")
    if any(str(path).startswith("memory://") for path in paths):
        jobs = 1  # No other process can see it.
    ask = _asker(judge)
    work = _Work(declared_writes(writes), rubric_of(weights, cap), for_judge=judge is not None)

    def found() -> Iterator[_Found]:
        for size, results in _spread(work, work_units(*paths), jobs, scheduler):
            yield from results
            if on_progress:
                on_progress(size)

    async def judged(each: _Found) -> _Found:
        if ask and isinstance(each, Review):
            return audit_of(each, work.rubric, await ask(each))
        return each

    def audits() -> Generator[Audit]:
        for each in on_event_loop(judged, found(), _JUDGED_AT_ONCE) if ask else found():
            if isinstance(each, Audit):
                yield each
            elif isinstance(each, Problem):
                on_problem(each)

    return audits()


def audit_run(
    run: object,
    *,
    writes: Collection[str] | None = None,
    weights: Mapping[str, float] | None = None,
    cap: float = CAP,
    judge: "str | Model | None" = None,
) -> Audit:
    """The audit of one run in memory. It raises `InputError` for what isn't one.

    Args:
        run: A list of messages or a record, in any format that is known, or an `EvalSample`.
        writes: The names or globs of all the tools that change something.
        weights: Replacements for some of the trust dimensions' weights.
        cap: The most that a trace with a critical fault can score.
        judge: An Inspect model, or its name, to fill in what the rules leave open.
    """
    work = _Work(declared_writes(writes), rubric_of(weights, cap), for_judge=True)
    review = work.check(trace_in(run))
    if not isinstance(review, Review):
        raise InputError(str(review))
    ask = _asker(judge)
    (opinion,) = on_event_loop(ask, [review], 1) if ask else [None]
    return audit_of(review, work.rubric, opinion)


def _asker(judge: "str | Model | None") -> Judge | None:
    if judge is None:
        return None
    # Without a judge, plain JSON traces never wait for Inspect to load.
    from double_entry_inspect.harness.judge.asking import model_judge

    return model_judge(judge)


@dataclass(frozen=True, slots=True)
class _Work:
    """What a worker does with a unit. Judging stays with the caller, who has the API keys."""

    writes: tuple[str, ...] | None
    rubric: Rubric
    for_judge: bool

    def __call__(self, unit: Unit) -> tuple[int, list[_Found]]:
        return unit.size, [
            each if isinstance(each, Problem) else self.check(each) for each in traces_of(unit)
        ]

    def check(self, trace: Trace) -> _Found:
        try:
            review = review_trace(trace, self.writes)
            return review if self.for_judge else audit_of(review, self.rubric)
        except (*MALFORMED, WorkflowError) as error:
            message = f"it can't be checked: {cause_of(error)}"
            return Problem(trace.source, f"trace {trace.id}", message, "broken")


def _spread(
    work: _Work, units: Iterator[Unit], jobs: int, scheduler: str | None
) -> Iterator[tuple[int, list[_Found]]]:
    if scheduler is not None:
        return on_cluster(work, units, scheduler)
    if jobs == 1:
        return map(work, units)
    first, size = [], 0
    for unit in units:
        first.append(unit)
        size += unit.size
        if size > _SMALL_INPUT and len(first) > 1:
            return on_processes(work, chain(first, units), jobs)
    return map(work, first)
