"""Read the runs in Inspect logs, with the scores that they were given."""

from __future__ import annotations

import io
import logging
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from double_entry_inspect.analysis.setups import Setup, setup_of
from double_entry_inspect.errors import InputError
from double_entry_inspect.files import open_text
from double_entry_inspect.text import excerpt, printable
from double_entry_inspect.trace.readers.inspect_log import eval_samples
from double_entry_inspect.trace.workflow_runs import ROW_KEY, RUN_KEY

if TYPE_CHECKING:
    from inspect_ai.log import EvalLog, EvalSample

logger = logging.getLogger(__name__)

_BULK = {"events", "events_data", "messages", "store", "attachments"}
_FINDING_KEYS = {"code", "message", "agent", "step", "call_id", "message_id"}
_ATTRIBUTING = ("outcome", "report", "trust")
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
# Inspect starts a log's name with its date, which tells it from other JSON in the folder.
LOG_NAMES = ("*.eval", "[0-9][0-9][0-9][0-9]-*T*.json")


@dataclass(frozen=True, slots=True)
class Run:
    """One epoch of one case."""

    setup: Setup
    source: str
    case: str
    epoch: int
    end_reason: str
    """As the log has it, or `missing` for a sample that was planned and never finished."""
    labels: Mapping[str, str] = field(default_factory=dict)
    scores: Mapping[str, float] = field(default_factory=dict)
    """By key, leaving out those that don't apply. Empty for a run that errored."""
    details: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Each scorer's metadata."""
    input_tokens: int = 0
    output_tokens: int = 0
    off_scale: frozenset[str] = frozenset()
    """The keys of scores that were given but aren't from 0 to 1."""

    @property
    def scenario(self) -> str:
        return self.labels.get("scenario", self.case)

    @property
    def errored(self) -> bool:
        return self.end_reason in ("error", "missing")

    @property
    def cut_off(self) -> bool:
        return self.end_reason.endswith("_limit")

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def findings(self) -> list[Mapping[str, Any]]:
        """Each once, though two scorers may list it. Another task's own are not findings."""
        listed = (detail.get("findings") for detail in self.details.values())
        unique = {
            (found["code"], found["step"], found["message"]): found
            for each in listed
            if isinstance(each, list)
            for found in each
            if isinstance(found, dict) and found.keys() >= _FINDING_KEYS
        }
        return list(unique.values())

    @property
    def attribution(self) -> Mapping[str, Any] | None:
        """Who failed and when, where a scorer says."""
        found = (self.details.get(name, {}).get("attribution") for name in _ATTRIBUTING)
        return next((each for each in found if isinstance(each, dict)), None)


def load_runs(paths: Iterable[Path]) -> list[Run]:
    """The runs alone, which is much quicker than reading their conversations."""
    return [run for run, _ in read_runs(paths, whole=False)]


def read_runs(paths: Iterable[Path], whole: bool = True) -> Iterator[tuple[Run, EvalSample | None]]:
    """Each run with its sample. A retried eval counts once, by its latest finished samples."""
    attempts: dict[str, list[EvalLog]] = {}
    for file in log_files(paths):
        header = read_header(file)
        attempts.setdefault(header.eval.task_id, []).append(header)
    for logs in attempts.values():
        logs.sort(key=_recency, reverse=True)
        for copy in logs[1:]:
            if copy.eval.eval_id == logs[0].eval.eval_id and copy.results != logs[0].results:
                names = (printable(log.location) for log in (logs[0], copy))
                logger.warning("Using %s, and not %s, which has other scores for it", *names)
        done: set[tuple[str, int]] = set()
        failed: dict[tuple[str, int], tuple[Run, EvalSample]] = {}
        setup = setup_of(logs[0])
        for log in logs:
            for sample in _samples(log, whole):
                run = _run(setup, log, sample)
                key = run.case, run.epoch
                if run.errored:
                    failed.setdefault(key, (run, sample))
                elif key not in done:
                    done.add(key)
                    yield run, sample
        for key in dict.fromkeys([*failed, *_planned(logs[0])]):
            if key not in done:
                yield failed.get(key) or (Run(setup, logs[0].location, *key, "missing"), None)


def _recency(log: EvalLog) -> tuple[str, bool, bool, float]:
    """Scoring a log again makes a copy that differs only in its scores and its file's time."""
    is_scored = bool(log.results and log.results.scores)
    return log.eval.created, log.status == "success", is_scored, Path(log.location).stat().st_mtime


def log_files(paths: Iterable[Path]) -> list[Path]:
    files: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        found = [file for name in LOG_NAMES for file in path.rglob(name)]
        if path.is_dir() and not found:
            raise InputError(f"{path}: no Inspect logs in this folder")
        for file in sorted(found) if path.is_dir() else [path]:
            files.setdefault(file.resolve(), file)
    return list(files.values())


def _unreadable(path: object, error: Exception) -> InputError:
    cause = excerpt(str(error)) or type(error).__name__
    return InputError(f"{path}: not an Inspect log, or one that is cut short or damaged ({cause})")


def _as_utf8(file: Path) -> Path | io.BytesIO:
    """Inspect reads only plain UTF-8, and PowerShell saves `inspect log dump` otherwise."""
    if file.suffix == ".eval":
        return file
    with open_text(file) as text:
        return file if text.encoding == "utf-8" else io.BytesIO(text.read().encode())


def read_header(file: Path) -> EvalLog:
    from inspect_ai.log import read_eval_log

    try:
        log = read_eval_log(_as_utf8(file), header_only=True)
    except Exception as error:  # A damaged log fails in the zip, zstd, JSON or pydantic layer.
        raise _unreadable(file, error) from None
    log.location = str(file)
    return log


def _samples(log: EvalLog, whole: bool) -> Iterator[EvalSample]:
    from inspect_ai.log import (
        read_eval_log,
        read_eval_log_sample_summaries,
        read_eval_log_samples_by_id,
    )

    try:
        if not log.location.endswith(".eval"):
            source = _as_utf8(Path(log.location))
            yield from read_eval_log(source, resolve_attachments="core").samples or ()
            return
        summaries = read_eval_log_sample_summaries(log.location)
        keys = list(dict.fromkeys((summary.id, summary.epoch) for summary in summaries))
        for start in range(0, len(keys), 64):
            batch = keys[start : start + 64]
            if not whole:
                yield from read_eval_log_samples_by_id(log.location, batch, exclude_fields=_BULK)
                continue
            for sample in eval_samples(log.location, batch):
                if isinstance(sample, InputError):
                    raise sample
                yield sample
    except Exception as error:
        raise _unreadable(log.location, error) from None


def _planned(log: EvalLog) -> list[tuple[str, int]]:
    epochs = range(1, (log.eval.config.epochs or 1) + 1)
    return [(str(id), epoch) for id in log.eval.dataset.sample_ids or () for epoch in epochs]


def _run(setup: Setup, log: EvalLog, sample: EvalSample) -> Run:
    metadata, usage = sample.metadata or {}, sample.model_usage.values()
    ending = f"{sample.limit.type}_limit" if sample.limit else "stopped"
    scored = {} if sample.error else sample.scores or {}
    values = {key: value for name, s in scored.items() for key, value in _values(name, s.value)}
    if "flag_grades" in scored:
        values |= (scored["flag_grades"].metadata or {}).get("rates", {})
    return Run(
        setup=setup,
        source=log.location,
        case=str(sample.id),
        epoch=sample.epoch,
        end_reason="error" if sample.error else metadata.get("end_reason", ending),
        labels={
            name: value
            for name, value in metadata.items()
            if isinstance(value, str) and name not in (ROW_KEY, RUN_KEY, "end_reason")
        },
        scores={key: value for key, value in values.items() if 0 <= value <= 1},
        details={name: score.metadata or {} for name, score in scored.items()},
        input_tokens=sum(each.total_tokens - each.output_tokens for each in usage),
        output_tokens=sum(each.output_tokens for each in usage),
        off_scale=frozenset(key for key, value in values.items() if not 0 <= value <= 1),
    )


def _values(scorer: str, value: Any) -> Iterator[tuple[str, float]]:
    """The scores that are numbers. Another task's own scorer gives its name to a lone value."""
    if scorer == "evidence_rates":
        return
    for key, raw in value.items() if isinstance(value, dict) else [(scorer, value)]:
        number = _GRADES.get(raw) if isinstance(raw, str) else raw
        if isinstance(number, int | float) and not math.isnan(number):
            yield key, float(number)


Measure = str | Callable[[Run], float | None]
"""A score's key, or any other figure of a run, which is None where it doesn't apply."""


def case_means(runs: Iterable[Run], measure: Measure) -> dict[tuple[str, str], float]:
    """A measure, averaged over the epochs of each task and case that has it."""
    values: dict[tuple[str, str], list[float]] = {}
    for run in runs:
        value = run.scores.get(measure) if isinstance(measure, str) else measure(run)
        if value is not None:
            values.setdefault((run.setup.task, run.case), []).append(value)
    return {case: math.fsum(each) / len(each) for case, each in values.items()}
