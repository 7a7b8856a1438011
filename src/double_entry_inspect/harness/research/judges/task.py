"""The `judges` task: the model under test flags errors in a run, one step at a time."""

import json
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import ModelOutput, get_model
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, Value, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver

from double_entry_inspect.errors import InputError
from double_entry_inspect.files import locate
from double_entry_inspect.harness.provenance import data_record
from double_entry_inspect.harness.research.asker import model_asker
from double_entry_inspect.harness.research.judges.asking import StepJudge
from double_entry_inspect.harness.research.judges.case import CASE_KEY, SCORER, RunToJudge
from double_entry_inspect.harness.research.judges.grading import (
    Fault,
    JudgedRun,
    StepRuling,
    run_rates,
    summary,
)
from double_entry_inspect.harness.research.judges.provider import PROVIDER, SCRIPT_KEY
from double_entry_inspect.harness.research.judges.scripted import scripted_replies
from double_entry_inspect.harness.research.judges.views import VIEWS, judged_steps, seen_steps
from double_entry_inspect.harness.usage import plain_errors
from double_entry_inspect.text import markdown_text

_RESULT = "double_entry_inspect:judges"


@task
def judges(
    path: str | None = None,
    view: str = "both",
    seed: int = 0,
    max_steps: int = 60,
    max_chars: int | None = None,
) -> Task:
    """Judge runs step by step, and flag each error with a reason.

    Args:
        path: Logs, traces or AgentRx's labels. Without it, suite runs with planted faults.
        view: What the judge sees: `report`, `ledger`, `telemetry` or `both`.
        seed: Redraws the suite runs.
        max_steps: Skip runs with more agent messages than this. Each one costs a model call.
        max_chars: The most characters of history in one prompt. By default, what the model takes.
    """
    # Inspect imports this module on every start, so the suite waits until it is needed.
    from double_entry_inspect.harness.research.judges.data import load_samples

    with plain_errors():
        _check_options(view, max_steps=max_steps, max_chars=1 if max_chars is None else max_chars)
        source = None if path is None else locate(str(path))
        samples = load_samples(source, view, seed, max_steps)
    return Task(
        dataset=MemoryDataset(samples, name=source.name if source else "planted faults"),
        solver=judge_steps(max_chars),
        scorer=flag_grades(),
        version=1,
        # A fault's steps depend on the view, and its kind doesn't.
        metadata=data_record(
            f"{sample.id} {(sample.metadata or {})[CASE_KEY]} {_kinds(sample)}"
            for sample in samples
        ),
    )


def _kinds(sample: Sample) -> list[list[str]]:
    return [fault.categories for fault in _faults(Target(sample.target))]


def _check_options(view: object, **limits: object) -> None:
    if not isinstance(view, str) or view not in VIEWS:
        raise InputError(f"view must be one of {', '.join(VIEWS)}, not {view!r}")
    for name, limit in limits.items():
        if type(limit) is not int or limit < 1:
            raise InputError(f"{name} must be a whole number above 0, not {limit!r}")


def _faults(target: Target) -> list[Fault]:
    return [Fault(**fault) for fault in json.loads(target.text)["faults"]]


@solver
def judge_steps(max_chars: int | None = None) -> Solver:
    """Ask the model about each of the agent's messages, with no memory of its earlier verdicts."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        case = RunToJudge.from_text(state.metadata[CASE_KEY])
        # Filled as the verdicts come, so that a limit loses none of them.
        result: dict[str, Any] = {"verdicts": {}, "too_long": False}
        state.store.set(_RESULT, result)

        judge = StepJudge(case, state.metadata["view"], model_asker(get_model(), max_chars))
        if state.model.api == PROVIDER:
            faults = _faults(state.target)
            script = scripted_replies(state.model.name, judge.steps, faults, case.categories)
            state.store.set(SCRIPT_KEY, script)
        flagged = []
        for step in judge.steps:
            verdict = await judge.verdict(step)
            result["verdicts"][str(step)], result["too_long"] = list(verdict), judge.asker.too_long
            flagged += [step] if verdict.kind == "flag" else []
        state.output = ModelOutput.from_content(str(state.model), f"Flagged steps: {flagged}")
        return state

    return solve


@metric(scores="unreduced")
def judge_rates() -> Metric:
    """Agreement, recall and false alarms with 95% intervals, then baselines and counts."""

    def compute(scores: list[SampleScore]) -> Value:
        notes = [score.score.metadata or {} for score in scores]
        rates = summary([JudgedRun.from_json(note) for note in notes])
        return rates | {"too_long": sum(note["too_long"] for note in notes)}

    return compute


@scorer(metrics=[judge_rates()], name=SCORER)
def flag_grades() -> Scorer:
    """Grade each flag. A run scores 1 if all its verdicts are right."""

    async def score(state: TaskState, target: Target) -> Score:
        case = RunToJudge.from_text(state.metadata[CASE_KEY])
        result = state.store.get(_RESULT) or {"verdicts": {}, "too_long": False}
        stopped = ("unanswered", None, "The sample ended before this step.")
        verdicts = {
            step: StepRuling(*result["verdicts"].get(str(step), stopped))
            for step in judged_steps(seen_steps(case.steps, state.metadata["view"], case.speech))
        }
        control, scenario = json.loads(target.text)["control"], state.metadata["scenario"]
        run = JudgedRun(scenario, control, _faults(target), verdicts, state.token_usage)
        return Score(
            value=float(run.exact),
            answer=", ".join(map(str, run.steps("flag"))) or "no flags",
            explanation=_explanation(run),
            metadata=run.to_json() | {"too_long": result["too_long"], "rates": run_rates(run)},
        )

    return score


def _explanation(run: JudgedRun) -> str:
    lines = [
        f"Step {step}, {run.grade(step) if verdict.kind == 'flag' else verdict.kind}: "
        + markdown_text(verdict.reason)
        for step, verdict in run.verdicts.items()
        if verdict.kind != "pass"
    ]
    lines += [
        f"Missed: {markdown_text(fault.categories[0])}, "
        + (f"at step {fault.steps[0]}." if fault.visible else "which this view can't show.")
        for fault in run.faults
        if not run.found(fault)
    ]
    return "\n".join(f"- {line}" for line in lines) or "No known error, and no flag."
