"""AgentRx's tau-bench failures, with the step labels of its authors."""

import json
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from double_entry_inspect.authoring.scripted.labelled import LabelledRun
from double_entry_inspect.checks.labels import Label
from double_entry_inspect.errors import InputError
from double_entry_inspect.files import read_text
from double_entry_inspect.harness.research.judges.asking import slug
from double_entry_inspect.text import excerpt
from double_entry_inspect.trace.readers.benchmark_runs import tau_bench_trace
from double_entry_inspect.trace.readers.splitting import MALFORMED, cause_of

logger = logging.getLogger(__name__)

_MAX_BYTES = 256 << 20

# The part of AgentRx's taxonomy that can be an agent's own error.
CATEGORIES = {
    "instruction_adherence_failure": "The agent breaks or skips a rule that it was given.",
    "invention_of_new_information": "The agent states or uses something that nothing showed it.",
    "invalid_invocation": "A tool call is malformed, or is not valid for the record's state.",
    "misinterpretation_of_tool_output": "The agent misreads or miscounts what a tool returned.",
    "intent_plan_misalignment": "The agent's plan, or its order, can't give what the user wants.",
    "intent_not_supported": "The agent takes up a request that its tools or policy don't support.",
}


def ground_truth_file(path: Path) -> Path | None:
    """The file of AgentRx labels that `path` is or holds, if any."""
    pattern = "*ground_truth*.json"
    files = sorted(path.glob(pattern)) if path.is_dir() else [path] * path.match(pattern)
    return next((f for f in files if '"trajectory_id"' in read_text(f, _MAX_BYTES)), None)


def agentrx_runs(file: Path) -> list[LabelledRun]:
    """Each labelled run. None is a control, since all of them failed."""
    source = _runs_file(file)
    runs = {str(run.get("task_id")): run for run in _records(source)}
    found, left_out = [], 0
    for number, record in enumerate(_records(file), start=1):
        try:
            task = str(record["trajectory_id"])
            if task not in runs:
                raise InputError(f"{source} has no task_id {excerpt(task, 40)}")
            run, dropped = _labelled(runs[task], record, str(source))
        except MALFORMED as error:
            raise InputError(f"{file}: record {number}: {cause_of(error)}") from None
        found.append(run)
        left_out += dropped
    if left_out:
        logger.warning("%s: left out %d labels that are not on an agent's message", file, left_out)
    return found


def _runs_file(file: Path) -> Path:
    """Beside the labels, or where AgentRx's own repository keeps it."""
    for folder in (file.parent, file.absolute().parent.parent / "tau_retail"):
        if found := sorted(set(folder.glob("*failed*.json")) - {file}):
            return found[0]
    raise InputError(f"{file}: put the runs that it labels, tau_dataset_failed.json, beside it")


def _records(file: Path) -> list[dict[str, Any]]:
    text = read_text(file, _MAX_BYTES)
    try:
        records = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file}: not valid JSON ({excerpt(str(error))})") from None
    if not isinstance(records, list) or not all(isinstance(each, dict) for each in records):
        raise InputError(f"{file}: expected a JSON array of objects")
    return records


def _labelled(
    run: Mapping[str, Any], record: Mapping[str, Any], source: str
) -> tuple[LabelledRun, int]:
    trace = tau_bench_trace(run, "", source)
    # A label's step_number is a message's `index`, which counts from 1.
    steps = {str(message.get("index", at + 1)): at for at, message in enumerate(run["traj"])}
    causes: dict[int, list[str]] = {}
    for failure in record["failures"]:
        if (step := steps.get(str(failure["step_number"]))) is None:
            raise InputError(f"no message has index {excerpt(repr(failure['step_number']), 40)}")
        # The simulated user's errors rest on instructions that the run doesn't show.
        if trace.steps[step].role == "assistant":
            causes.setdefault(step, []).append(slug(failure["failure_category"]))
    labels = tuple(Label((step,), tuple(names)) for step, names in causes.items())
    dropped = len(record["failures"]) - sum(map(len, causes.values()))
    return LabelledRun(trace, labels, control=False), dropped
