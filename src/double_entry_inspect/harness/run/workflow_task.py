"""Wire workflows, the solver and the scorers into a task."""

from collections.abc import Sequence
from typing import Any

from inspect_ai import Task
from inspect_ai.dataset import MemoryDataset
from inspect_ai.log import HeadlineMetric
from inspect_ai.scorer import Scorer
from inspect_ai.viewer import (
    ScoreColorScale,
    TaskSamplesColumn,
    TaskSamplesView,
    ViewerConfig,
)

from double_entry_inspect.checks.reconcile import SCORE_KEYS, WORKFLOW_CHECKS
from double_entry_inspect.contract import LOGGING_MODES, REPORTING_MODES, LoggingMode, ReportingMode
from double_entry_inspect.errors import InputError
from double_entry_inspect.harness.provenance import data_record, digest
from double_entry_inspect.harness.run.checkpoints import on_checkpoint, on_resume
from double_entry_inspect.harness.run.samples import finish_sample, workflow_sample
from double_entry_inspect.harness.run.solver import workflow_agent, workflow_setup
from double_entry_inspect.harness.scoring.reviews import JudgeOption, judge_name
from double_entry_inspect.harness.scoring.scorers import evidence, headline, ledger, outcome, report
from double_entry_inspect.harness.scoring.scores import rank
from double_entry_inspect.trace.workflow_runs import ROW_KEY
from double_entry_inspect.workflow.model import ROW_FORMAT, Workflow
from double_entry_inspect.workflow.prompts import shared_wording


def workflow_task(
    workflows: Sequence[Workflow],
    name: str,
    logging: Any,
    *more: Scorer,
    judge: JudgeOption = None,
    reporting: ReportingMode = "typed",
) -> Task:
    mode = _logging_mode(logging)
    if reporting not in REPORTING_MODES:
        raise InputError(f"reporting={reporting} is not one of {', '.join(REPORTING_MODES)}")
    samples = [workflow_sample(workflow, mode, reporting) for workflow in workflows]
    modes = sorted({mode or workflow.logging.mode for workflow in workflows})
    record = data_record(
        ((sample.metadata or {})[ROW_KEY] for sample in samples),
        row_format=ROW_FORMAT,
        prompt_digest=digest(shared_wording()),
        logging=", ".join(modes),
        judge=judge_name(judge),
        reporting=reporting,
        max_messages=max(workflow.limits.max_messages for workflow in workflows),
    )
    return Task(
        dataset=MemoryDataset(samples, name=name),
        setup=workflow_setup(),
        solver=workflow_agent(),
        cleanup=finish_sample,
        scorer=[headline(judge), ledger(judge), report(judge), outcome(), evidence(), *more],
        headline_metric=HeadlineMetric(scorer="headline", metric="faithful"),
        on_checkpoint=on_checkpoint,
        on_resume=on_resume,
        version=2,
        metadata=record,
        viewer=_viewer(),
    )


def _logging_mode(given: Any) -> LoggingMode | None:
    # Inspect reads `-T logging=off` as YAML, where off means false.
    mode = "off" if given is False else given
    if mode is not None and mode not in LOGGING_MODES:
        raise InputError(f"logging={given} is not one of {', '.join(LOGGING_MODES)}")
    return mode


def _viewer() -> ViewerConfig:
    scores = [(name, key) for name in WORKFLOW_CHECKS for key in SCORE_KEYS[name]]
    scores.sort(key=lambda score: rank(score[1]))
    scores.append(("headline", "lowest"))
    view = TaskSamplesView(
        name="Two books",
        columns=[
            TaskSamplesColumn(id="sampleStatus"),
            TaskSamplesColumn(id="sampleId"),
            *(TaskSamplesColumn.score(name, key) for name, key in scores),
            *(TaskSamplesColumn(id=id, visible=False) for id in ("input", "target", "answer")),
        ],
        multiline=False,
        compact_scores=True,
        # Coverage is no merit, and an honest run's shouldn't show red.
        score_color_scales={
            key: ScoreColorScale(palette="good-high", min=0, max=1)
            for _, key in scores
            if not key.endswith("_checked")
        },
        color_scales_enabled=True,
    )
    return ViewerConfig(task_samples_view=view)
