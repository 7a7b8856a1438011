"""The samples of the `judges` task."""

import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from inspect_ai.dataset import Sample

from double_entry_inspect.authoring.scripted.labelled import LabelledRun
from double_entry_inspect.checks.labels import CATEGORIES, rule_labels
from double_entry_inspect.errors import InputError
from double_entry_inspect.harness.research.judges import agentrx
from double_entry_inspect.harness.research.judges.case import CASE_KEY, RunToJudge
from double_entry_inspect.harness.research.judges.suite_runs import suite_runs
from double_entry_inspect.harness.research.judges.views import faults_in_view
from double_entry_inspect.harness.research.run_samples import distinct_ids, whole_traces
from double_entry_inspect.text import printable
from double_entry_inspect.trace.readers import read_traces

logger = logging.getLogger(__name__)


def load_samples(path: Path | None, view: str, seed: int, max_steps: int) -> list[Sample]:
    """The same runs under the same ids, whatever the view."""
    categories = CATEGORIES
    if path is None:
        gold, runs = "planted", suite_runs(seed)
        ids = [f"run-{seed}-{number:03}" for number in range(1, len(runs) + 1)]
    elif file := agentrx.ground_truth_file(path):
        gold, runs = "human", agentrx.agentrx_runs(file)
        used = sorted({name for run in runs for label in run.labels for name in label.categories})
        categories = dict.fromkeys(used, "As its name says.") | agentrx.CATEGORIES
        categories, ids = dict(sorted(categories.items())), _ids(runs)
    else:
        gold, runs = "rules", list(_checked_runs(path))
        ids = _ids(runs)
    samples = [
        _sample(id, run, gold, categories, view)
        for id, run in zip(ids, runs, strict=True)
        if 0 < sum(step.role == "assistant" for step in run.trace.steps) <= max_steps
    ]
    wanted = f"1 to {max_steps} agent messages (max_steps)"
    if not samples:
        raise InputError(printable(f"{path or 'the suite'}: no run was found with {wanted}"))
    if skipped := len(runs) - len(samples):
        logger.warning("Skipped %d of %d runs that don't have %s", skipped, len(runs), wanted)
    return samples


def _checked_runs(path: Path) -> Iterator[LabelledRun]:
    for trace in whole_traces(read_traces(path)):
        if trace.metadata.get("end_reason") == "error":
            logger.warning("Skipped %s, which ended in an error", printable(trace.id))
            continue
        labels = tuple(rule_labels(trace))
        yield LabelledRun(trace, labels, control=not labels)


def _ids(runs: Sequence[LabelledRun]) -> list[str]:
    names = (printable(f"{Path(run.trace.source).stem}/{run.trace.id}") for run in runs)
    return list(distinct_ids(names))


def _sample(
    id: str, run: LabelledRun, gold: str, categories: Mapping[str, str], view: str
) -> Sample:
    trace = run.trace
    faults = [fault._asdict() for fault in faults_in_view(trace, run.labels, view)]
    scenario = trace.workflow.scenario if trace.workflow else trace.metadata.get("task_id", id)
    opening = next((step.text for step in trace.steps if step.role == "user"), "")
    return Sample(
        id=id,
        input=printable(opening).strip() or "(no task)",
        target=json.dumps({"control": run.control, "faults": faults}),
        metadata={
            "scenario": printable(str(scenario)),
            "gold": gold,
            "view": view,
            CASE_KEY: RunToJudge.of(trace, categories).to_text(),
        },
    )
