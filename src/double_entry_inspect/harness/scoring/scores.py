"""Turn a check's result into an Inspect score."""

import math
from collections.abc import Sequence
from typing import Any

from inspect_ai.scorer import Score

from double_entry_inspect.auditing.review import Review
from double_entry_inspect.checks.reconcile import HEADLINE
from double_entry_inspect.checks.result import Result
from double_entry_inspect.harness.scoring.explanation import explanation


def checked_score(review: Review, result: Result, *notes: str, **metadata: Any) -> Score:
    """`notes` are Markdown paragraphs that follow the findings."""
    codes = dict.fromkeys(finding.code for finding in result.findings)
    opinion = review.opinion
    reason = "nothing_to_check" if all(map(math.isnan, result.scores.values())) else None
    return Score(
        value=dict(sorted(result.scores.items(), key=lambda score: score[0] not in HEADLINE)),
        answer=", ".join(codes) or None,
        explanation=explanation(review, result, *notes),
        reason="grader_failed" if opinion and opinion.error else reason,
        metadata=noted(review, result) | metadata,
    )


def noted(review: Review, result: Result) -> dict[str, Any]:
    """With the judge's rulings here, a saved log is audited as it was scored."""
    return {
        "findings": [finding.to_json() for finding in result.findings],
        "statements": [s.to_json() for s in result.statements if s.verdict != "confirmed"],
        "loose_ends": [end.to_json() for end in result.loose_ends],
        **({"judge": review.opinion.stored()} if review.opinion else {}),
    }


def no_score(keys: Sequence[str], reason: str, why: str) -> Score:
    """Every key is there, since a missing one fails the eval."""
    return Score(
        value=dict.fromkeys(keys, float("nan")),
        explanation=why,
        reason=reason,
        metadata={"findings": [], "statements": [], "loose_ends": []},
    )
