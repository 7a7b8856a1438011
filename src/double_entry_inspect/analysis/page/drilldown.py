"""What the page shows when one run is opened."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from double_entry_inspect.analysis.books import Side, book_lines
from double_entry_inspect.analysis.runs import Run
from double_entry_inspect.auditing.attribution.blame import Attribution
from double_entry_inspect.auditing.review import review_trace
from double_entry_inspect.auditing.trust.rubric import rubric_of
from double_entry_inspect.auditing.trust.summary import assess
from double_entry_inspect.checks.finding import Finding
from double_entry_inspect.text import clipped
from double_entry_inspect.trace.model import Trace

MAX_TEXT_CHARS = 4000


def _trust(run: Run, trace: Trace) -> Mapping[str, Any] | None:
    """The `trust` scorer's audit, or else one made now, with no model call."""
    if run.errored:
        return None
    stored = run.details.get("trust", {}).get("trust")
    return (
        stored if isinstance(stored, dict) else assess(review_trace(trace), rubric_of()).to_json()
    )


def drilldown(run: Run, trace: Trace | None) -> dict[str, Any]:
    """The findings are the log's own, so that they agree with its scores."""
    if trace is None:
        return {"lines": [], "lowered": []}
    findings = [_built(Finding, found) for found in run.findings]
    said = [step.text for step in trace.steps if step.role == "assistant" and step.text.strip()]
    trust = _trust(run, trace)
    dimensions = trust["dimensions"] if trust else {}
    return {
        "trust": trust,
        "request": _clipped(next((step.text for step in trace.steps if step.role == "user"), "")),
        "last_message": _clipped(said[-1]) if said and trace.report is None else "",
        "logging": trace.logging != "off",
        "lines": [
            {
                "environment": line.environment and _side(line.environment),
                "agent": [_side(side) for side in line.agent],
                "findings": [[f.code, f.step, _clipped(f.message)] for f in line.findings],
                "first": line.first_divergence,
            }
            for line in book_lines(trace, sorted(findings, key=lambda finding: finding.step))
        ],
        "attribution": run.attribution and _built(Attribution, run.attribution).describe(),
        "decisive_step": run.attribution and run.attribution["step"],
        "lowered": [
            [name, rating["score"], _clipped(rating["reason"])]
            for name, rating in dimensions.items()
            if rating["score"] not in (None, 100)
        ],
    }


def _built(kind: Any, stored: Mapping[str, Any]) -> Any:
    """A later version may have stored more keys."""
    return kind(**{each.name: stored[each.name] for each in fields(kind) if each.name in stored})


def _side(side: Side) -> list[Any]:
    texts = (side.agent, side.call_id or "", side.tool, side.request, side.status, side.result)
    return [side.step, *map(_clipped, texts)]


def _clipped(text: str) -> str:
    return clipped(text, MAX_TEXT_CHARS)
