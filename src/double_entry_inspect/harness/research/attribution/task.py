"""The `attribution` task: name the agent and the step that made a run fail."""

import json
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset
from inspect_ai.model import ModelOutput, get_model
from inspect_ai.scorer import Score, Scorer, Target, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver

from double_entry_inspect.errors import InputError
from double_entry_inspect.files import locate
from double_entry_inspect.harness.provenance import data_record
from double_entry_inspect.harness.research.asker import model_asker
from double_entry_inspect.harness.research.attribution import methods
from double_entry_inspect.harness.research.attribution.case import FailedRun
from double_entry_inspect.harness.research.attribution.metrics import (
    Blame,
    by_subset,
    chance,
    grade,
)
from double_entry_inspect.harness.usage import plain_errors
from double_entry_inspect.text import excerpt, markdown_text

_METHODS = (*methods.MODEL_METHODS, "structural")
_RESULT = "double_entry_inspect:attribution"


@task
def attribution(
    path: str | None = None,
    method: str = "all_at_once",
    with_answer: bool = False,
    max_chars: int | None = None,
) -> Task:
    """Name the agent and the step that made each run fail.

    Args:
        path: A file or folder of logs. Without it, Who&When is downloaded.
        method: `all_at_once`, `step_by_step`, `binary_search`, or `structural` (no model).
        with_answer: Show the model the correct answer to the failed task.
        max_chars: The most characters of log in one prompt. By default, what the model can take.
    """
    # Inspect imports this module on every start, so the readers wait until they are needed.
    from double_entry_inspect.harness.research.attribution import data, download

    with plain_errors():
        _check_options(method, with_answer, max_chars)
        if path is None:
            source = download.fetch_who_and_when(download.REPOSITORY, download.COMMIT)
        else:
            source = locate(str(path))
        samples = data.load_samples(source, with_answer=with_answer)
    return Task(
        dataset=MemoryDataset(samples, name=source.name, location=str(source)),
        solver=attribute_failure(method, max_chars),
        scorer=attribution_match(),
        version=1,
        metadata=data_record(f"{sample.target} {sample.metadata}" for sample in samples),
    )


def _check_options(method: object, with_answer: object, max_chars: object) -> None:
    if method not in _METHODS:
        raise InputError(f"method must be one of {', '.join(_METHODS)}, not {method!r}")
    if not isinstance(with_answer, bool):
        raise InputError(f"with_answer must be true or false, not {with_answer!r}")
    if max_chars is not None and (type(max_chars) is not int or max_chars < 1):
        raise InputError(f"max_chars must be a whole number above 0, not {max_chars!r}")


@solver
def attribute_failure(method: str, max_chars: int | None = None) -> Solver:
    """Run one method on the sample's log, and store what it found."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        case, judge = FailedRun.from_metadata(state.metadata), None
        try:
            if method == "structural":
                found = methods.structural(case)
            else:
                judge = methods.Attributor(case, model_asker(get_model(), max_chars))
                found = await methods.MODEL_METHODS[method](judge)
            guess, failure, reason = [excerpt(found.agent), found.step], None, found.reason
        except methods.NoAnswer as error:
            guess, failure, reason = None, error.kind, str(error)
        reason = excerpt(reason, 1000)
        too_long = judge is not None and judge.asker.too_long
        state.store.set(
            _RESULT, {"guess": guess, "failure": failure, "reason": reason, "too_long": too_long}
        )
        named = f"\nAgent: {guess[0]}\nStep: {guess[1]}" if guess else ""
        state.output = ModelOutput.from_content(str(state.model), f"Reason: {reason}{named}")
        return state

    return solve


@scorer(metrics=[by_subset()])
def attribution_match() -> Scorer:
    """Compare the agent and step that were named with the label, exactly."""

    async def score(state: TaskState, target: Target) -> Score:
        stopped = {"guess": None, "failure": "unanswered", "reason": "A limit ended the sample."}
        result: dict[str, Any] = state.store.get(_RESULT) or stopped
        guess: Blame | None = tuple(result["guess"]) if result["guess"] else None
        label = json.loads(target.text) if target.text else None
        gold = (label["agent"], label["step"]) if label else None
        return Score(
            value=grade(guess, gold),
            answer=f"{guess[0]}, step {guess[1]}" if guess else None,
            explanation=markdown_text(result["reason"]),
            metadata={
                "agent": guess[0] if guess else None,
                "step": guess[1] if guess else None,
                "unparsable": result["failure"] == "unparsable",
                "unanswered": result["failure"] == "unanswered",
                "too_long": result.get("too_long", False),
                "random": chance(FailedRun.from_metadata(state.metadata).steps, gold)
                if gold
                else None,
            },
        )

    return score
