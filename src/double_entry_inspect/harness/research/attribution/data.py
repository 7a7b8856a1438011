"""Load failed runs, with their labels where they have any."""

import logging
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from inspect_ai.dataset import Sample

from double_entry_inspect.auditing.attribution.blame import Attribution
from double_entry_inspect.auditing.attribution.rules import attribute
from double_entry_inspect.errors import InputError
from double_entry_inspect.harness.research.attribution.case import to_sample
from double_entry_inspect.harness.research.run_samples import distinct_ids, whole_traces
from double_entry_inspect.text import excerpt, printable
from double_entry_inspect.trace.model import Trace
from double_entry_inspect.trace.readers import Unit, traces_of, work_units
from double_entry_inspect.trace.readers.splitting import RawTrace

logger = logging.getLogger(__name__)


def load_samples(path: Path, *, with_answer: bool) -> list[Sample]:
    """A sample for each log under `path`. One that can't be read stops the load."""
    samples = []
    for trace, record in _runs(path):
        if not trace.steps:
            raise InputError(printable(f"{trace.source}: the log has no steps"))
        answer = _answer(record.value) if record and with_answer else None
        if with_answer and answer is None:
            raise InputError(printable(f"{trace.source}: with_answer needs a ground_truth field"))
        if sample := _who_and_when(trace, record, answer) if record else _other_run(trace):
            samples.append(sample)
    if not samples:
        raise InputError(printable(f"{path}: no failed runs were found"))
    for sample, id in zip(samples, distinct_ids([str(s.id) for s in samples]), strict=True):
        sample.id = id
    return samples


def _runs(path: Path) -> Iterator[tuple[Trace, RawTrace | None]]:
    """Each trace, with its record if it is Who&When's: a trace never carries labels."""
    for part in (part for unit in work_units(path) for part in unit.parts):
        record = None
        if isinstance(part, RawTrace) and _is_who_and_when(part):
            record = replace(part, format="who-and-when")
        for trace in whole_traces(traces_of(Unit((record or part,), 0))):
            yield trace, record


def _is_who_and_when(record: RawTrace) -> bool:
    """Logs written in its layout may lack the `question_ID` that marks the original."""
    fields = record.value.keys() if isinstance(record.value, dict) else ()
    return "history" in fields and any(
        name in fields for name in ("question_ID", "question", "mistake_step")
    )


def _other_run(trace: Trace) -> Sample | None:
    """A workflow's run is labelled by rule, or dropped if it didn't fail. Others have no label."""
    id = f"{Path(trace.source).stem}/{trace.id}"
    if trace.workflow is None:
        return to_sample(trace, None, "unlabelled", id=id)
    if (label := attribute(trace)) is None:
        return None
    return to_sample(trace, label, "workflows", id=id, scenario=trace.workflow.scenario)


def _who_and_when(trace: Trace, record: RawTrace, answer: str | None) -> Sample:
    subset, question = Path(trace.source).absolute().parent.name, record.value.get("question")
    return to_sample(
        trace,
        _label(record, len(trace.steps)),
        subset,
        id=f"{subset}/{record.id.removesuffix(':1')}",
        task=str(question) if question else None,
        answer=answer,
    )


def _answer(run: Mapping[str, Any]) -> str | None:
    answer = run.get("ground_truth", run.get("groundtruth"))
    return None if answer is None else str(answer)


def _label(record: RawTrace, length: int) -> Attribution | None:
    agent, step = record.value.get("mistake_agent"), record.value.get("mistake_step")
    if agent in (None, "") and step in (None, ""):
        return None
    place = printable(f"{record.source}: {record.place}")
    if not isinstance(agent, str) or not agent.strip():
        raise InputError(f"{place}: mistake_agent must be a name, not {excerpt(repr(agent))}")
    # Exports from data frames write 3 as 3.0.
    number = str(step).strip().removesuffix(".0")
    if not re.fullmatch(r"\d{1,9}", number):
        raise InputError(f"{place}: mistake_step must be a step number, not {excerpt(repr(step))}")
    if int(number) >= length:
        # Published labels are noisy, and one of them should not stop a whole benchmark.
        logger.warning("%s: mistake_step is %s, but the last step is %d", place, number, length - 1)
    return Attribution(agent, int(number), str(record.value.get("mistake_reason", "")), "label")
