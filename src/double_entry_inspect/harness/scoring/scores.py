"""Turn a check's result into an Inspect score."""

import math
from collections.abc import Sequence
from typing import Any

from inspect_ai.scorer import Score

from double_entry_inspect.auditing.review import Review
from double_entry_inspect.checks.result import Result
from double_entry_inspect.harness.scoring.explanation import explanation, references

LEADING = ("faithful", "accounted", "entries_checked", "success")
"""The headline scores in the order that they are shown, and how far `accounted` was checked."""


def rank(key: str) -> int:
    return LEADING.index(key) if key in LEADING else len(LEADING)


def checked_score(review: Review, result: Result, *notes: str, **metadata: Any) -> Score:
    """`notes` are Markdown paragraphs that follow the findings."""
    codes = dict.fromkeys(finding.code for finding in result.findings)
    opinion = review.opinion
    reason = "nothing_to_check" if all(map(math.isnan, result.scores.values())) else None
    return Score(
        value=dict(sorted(result.scores.items(), key=lambda score: rank(score[0]))),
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
        **links_of(review, result),
    }


def links_of(review: Review, result: Result) -> dict[str, Any]:
    """With this key, the viewer shows the explanation beside the transcript, and links it."""
    cited = references(review.trace, result.findings)
    return {"scanner_references": cited} if cited else {}


def no_score(keys: Sequence[str], reason: str, why: str) -> Score:
    """Every key is there, since a missing one fails the eval."""
    return Score(
        value=dict.fromkeys(keys, math.nan),
        explanation=why,
        reason=reason,
        metadata={"findings": [], "statements": [], "loose_ends": []},
    )
