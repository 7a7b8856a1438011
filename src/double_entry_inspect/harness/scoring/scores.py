"""Turn a check's result into an Inspect score."""

from collections.abc import Sequence
from typing import Any

from inspect_ai.scorer import Score

from double_entry_inspect.checks.finding import Finding
from double_entry_inspect.checks.reconcile import HEADLINE
from double_entry_inspect.checks.result import Result
from double_entry_inspect.contract import SOLE_AGENT
from double_entry_inspect.text import markdown_text

_MOST_EXPLAINED = 50


def checked_score(result: Result, *notes: str, **metadata: Any) -> Score:
    """`notes` are Markdown paragraphs that follow the findings."""
    codes = dict.fromkeys(finding.code for finding in result.findings)
    return Score(
        # Inspect takes the first key as a log's headline.
        value=dict(sorted(result.scores.items(), key=lambda score: score[0] not in HEADLINE)),
        answer=", ".join(codes) or None,
        explanation="\n\n".join([*_explained(result.findings), *notes]),
        metadata={"findings": [finding.to_json() for finding in result.findings], **metadata},
    )


def no_score(keys: Sequence[str], why: str, **metadata: Any) -> Score:
    """Every key is there, since a missing one fails the eval."""
    return Score(
        value=dict.fromkeys(keys, float("nan")),
        explanation=why,
        metadata={"findings": [], **metadata},
    )


def _explained(findings: Sequence[Finding]) -> list[str]:
    paragraphs = []
    for finding in findings[:_MOST_EXPLAINED]:
        agent = "" if finding.agent == SOLE_AGENT else f" by {markdown_text(finding.agent)}"
        message = markdown_text(finding.message)
        paragraphs.append(f"**{finding.code}** at step {finding.step}{agent}: {message}")
    if len(findings) > _MOST_EXPLAINED:
        paragraphs.append(f"The metadata lists {len(findings) - _MOST_EXPLAINED} more.")
    return paragraphs or ["No findings."]
