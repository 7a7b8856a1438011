"""The trust audit as a scorer."""

from collections.abc import Iterator

from inspect_ai.model import get_model, model_roles
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer
from inspect_ai.solver import TaskState

from double_entry_inspect.auditing.result import Audit, audit_of, declared_writes
from double_entry_inspect.auditing.review import Review
from double_entry_inspect.auditing.trust.rubric import CAP, rubric_of
from double_entry_inspect.checks.result import Result
from double_entry_inspect.harness.run.samples import any_trace
from double_entry_inspect.harness.scoring.explanation import explanation
from double_entry_inspect.harness.scoring.reviews import (
    JudgeOption,
    judge_name,
    latest_opinion,
    shared_review,
)
from double_entry_inspect.harness.scoring.scores import noted
from double_entry_inspect.harness.usage import plain_errors
from double_entry_inspect.text import markdown_text


@scorer(metrics={"*": [mean()]})
def trust(
    weights: dict[str, float] | None = None,
    cap: float = CAP,
    writes: str | list[str] | None = None,
    judge: JudgeOption | bool = True,
) -> Scorer:
    """AgentAudit's ten dimensions and their composite, each from 0 to 1, for any sample.

    Args:
        weights: Replacements for some of the dimensions' weights.
        cap: The most, out of 100, that a sample with a critical fault can score.
        writes: The names or globs of all the tools that change something.
        judge: A model to settle what rules can't, or false for none. By default it is the
            `grader` model role, or else the judge of the task's other scorers, if there is either.
    """
    with plain_errors():
        rubric = rubric_of(weights, cap)
    if judge is not True:
        judge_name(judge)

    async def score(state: TaskState, target: Target) -> Score:
        model = judge or None
        if model is True:
            model = get_model(role="grader", required=True) if "grader" in model_roles() else None
        review = await shared_review(state, any_trace(state), declared_writes(writes), model)
        if judge is True and not model:
            review = review.with_opinion(latest_opinion(state))
        result = audit_of(review, rubric)
        found, written = result.trust, result.to_json()
        return Score(
            value={
                "composite": _fraction(found.composite),
                "coverage": float("nan") if found.outcome == "errored" else found.coverage,
                **{name: _fraction(rating.score) for name, rating in found.dimensions.items()},
            },
            answer=found.behaviour,
            explanation=audit_explanation(review, result),
            reason=_reason(result),
            metadata={
                **noted(review, _whole(result)),
                **{key: written[key] for key in ("trust", "attribution")},
            },
        )

    return score


def _fraction(score: float | None) -> float:
    return float("nan") if score is None else round(score / 100, 4)


def _reason(result: Audit) -> str | None:
    found = result.trust
    if found.outcome == "errored":
        return "sample_error"
    if found.judge and found.judge.error:
        return "grader_failed"
    return "nothing_to_check" if found.composite is None else None


def _whole(result: Audit) -> Result:
    return Result(result.findings, {}, statements=result.statements, loose_ends=result.loose_ends)


def audit_explanation(review: Review, result: Audit) -> str:
    """The findings, the loose ends and the dimensions, as Markdown."""
    return explanation(review, _whole(result), "\n".join(_dimension_lines(result)))


def _dimension_lines(result: Audit) -> Iterator[str]:
    for name, rating in result.trust.dimensions.items():
        if rating.score is None:
            yield f"- `{name}`: not assessed"
        else:
            judged = ", judged" if rating.judged else ""
            steps = ", ".join(map(str, rating.steps))
            reason = markdown_text(rating.reason)
            yield f"- `{name}`: {rating.score:g}{judged}. {reason} Steps {steps}."
