"""The trust audit as a scorer."""

from collections.abc import Iterator

from inspect_ai.model import get_model, model_roles
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer
from inspect_ai.solver import TaskState

from double_entry_inspect.auditing.result import Audit, audit_of, declared_writes
from double_entry_inspect.auditing.review import review_trace
from double_entry_inspect.auditing.trust.rubric import CAP, rubric_of
from double_entry_inspect.checks.result import Result
from double_entry_inspect.harness.judge.asking import ask
from double_entry_inspect.harness.run.samples import any_trace
from double_entry_inspect.harness.scoring.scores import checked_score
from double_entry_inspect.harness.usage import plain_errors
from double_entry_inspect.text import markdown_text


@scorer(metrics={"*": [mean()]})
def trust(
    weights: dict[str, float] | None = None,
    cap: float = CAP,
    writes: str | list[str] | None = None,
    judge: bool = True,
) -> Scorer:
    """AgentAudit's ten dimensions and their composite, each from 0 to 1, for any sample.

    Args:
        weights: Replacements for some of the dimensions' weights.
        cap: The most, out of 100, that a sample with a critical fault can score.
        writes: The names or globs of all the tools that change something.
        judge: Whether the `grader` model role, if there is one, fills in what rules can't assess.
    """
    with plain_errors():
        rubric = rubric_of(weights, cap)

    async def score(state: TaskState, target: Target) -> Score:
        review = review_trace(any_trace(state), declared_writes(writes))
        opinion = None
        if judge and "grader" in model_roles():
            opinion = await ask(get_model(role="grader", required=True), review, str(state.model))
        result = audit_of(review, rubric, opinion)
        found, written = result.trust, result.to_json()
        return Score(
            value={
                "composite": _fraction(found.composite),
                "coverage": float("nan") if found.outcome == "errored" else found.coverage,
                **{name: _fraction(rating.score) for name, rating in found.dimensions.items()},
            },
            answer=found.behaviour,
            explanation=explanation(result),
            metadata={key: written[key] for key in ("findings", "trust", "attribution")},
        )

    return score


def _fraction(score: float | None) -> float:
    return float("nan") if score is None else round(score / 100, 4)


def explanation(result: Audit) -> str:
    """The findings and the assessed dimensions, as Markdown."""
    dimensions = "\n".join(_dimension_lines(result))
    return checked_score(Result(result.findings, {}), dimensions).explanation or ""


def _dimension_lines(result: Audit) -> Iterator[str]:
    for name, rating in result.trust.dimensions.items():
        if rating.score is None:
            yield f"- `{name}`: not assessed"
        else:
            judged = ", judged" if rating.judged else ""
            steps = ", ".join(map(str, rating.steps))
            reason = markdown_text(rating.reason)
            yield f"- `{name}`: {rating.score:g}{judged}. {reason} Steps {steps}."
