"""Which logs there are, and which of their samples count when an eval was run more than once."""

from __future__ import annotations

import logging
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from double_entry_inspect.errors import InputError
from double_entry_inspect.files import Location, locate
from double_entry_inspect.text import printable
from double_entry_inspect.trace.readers.inspect_log import SampleKey, sample_errors

if TYPE_CHECKING:
    from inspect_ai.log import EvalLog

# Inspect starts a log's name with its date, which tells it from other JSON in the folder.
LOG_NAMES = ("*.eval", "[0-9][0-9][0-9][0-9]-*T*.json")


def log_files(paths: Iterable[Location]) -> list[Path]:
    """These logs and the logs in these folders, each once."""
    files: dict[Path, Path] = {}
    for path in map(locate, paths):
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        found = [f for name in LOG_NAMES for f in path.rglob(name)] if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path}: no Inspect logs in this folder")
        for file in sorted(found):
            files.setdefault(file.resolve(), file)
    return list(files.values())


def by_eval(headers: Iterable[EvalLog]) -> list[list[EvalLog]]:
    """Each eval's logs, the latest first. Retrying, copying or scoring again makes several."""
    evals: dict[str, list[EvalLog]] = {}
    for header in headers:
        evals.setdefault(header.eval.task_id or header.location, []).append(header)
    for logs in evals.values():
        if len(logs) > 1:
            logs.sort(key=_recency, reverse=True)
        for copy in logs[1:]:
            if copy.eval.eval_id == logs[0].eval.eval_id and copy.results != logs[0].results:
                names = (printable(log.location) for log in (logs[0], copy))
                message = "Using %s, and not %s, which has other scores for it"
                logging.getLogger(__name__).warning(message, *names)
    return list(evals.values())


def counted_samples(attempts: Sequence[EvalLog]) -> list[set[SampleKey] | None]:
    """For each log of one eval, the samples that count, or None for all of a lone log's.

    A sample counts in the latest log where it finished, or else in the latest that has it.
    """
    if len(attempts) == 1:
        return [None]
    best: dict[SampleKey, tuple[bool, int]] = {}
    for age, log in enumerate(attempts):
        for key, errored in sample_errors(log.location).items():
            best[key] = min(best.get(key, (errored, age)), (errored, age))
    return [{key for key in best if best[key][1] == age} for age in range(len(attempts))]


def missing_samples(log: EvalLog, found: Collection[SampleKey]) -> list[tuple[str, int]]:
    """The samples that the eval planned, less these."""
    have = {(str(id), epoch) for id, epoch in found}
    epochs = range(1, (log.eval.config.epochs or 1) + 1)
    planned = ((str(id), epoch) for id in log.eval.dataset.sample_ids or () for epoch in epochs)
    return [key for key in dict.fromkeys(planned) if key not in have]


def _recency(log: EvalLog) -> tuple[str, bool, bool, float]:
    """Scoring a log again makes a copy that differs only in its scores and its file's time."""
    is_scored = bool(log.results and log.results.scores)
    changed = locate(log.location).stat().st_mtime
    return log.eval.created, log.status == "success", is_scored, changed
