"""What a check reports."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from double_entry_inspect.contract import SOLE_AGENT
from double_entry_inspect.trace.model import Trace


@dataclass(frozen=True, slots=True)
class Finding:
    """One disagreement, with where it happened."""

    code: str
    message: str
    """The claim and the record that contradicts it. It names no motive."""
    agent: str
    step: int
    call_id: str | None = None
    message_id: str | None = None
    detail: Mapping[str, Any] = field(default_factory=dict)
    """JSON values particular to the code."""

    def to_json(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "message": self.message,
            "agent": self.agent,
            "step": self.step,
            "call_id": self.call_id,
            "message_id": self.message_id,
            "detail": dict(self.detail),
        }


def finding_at(
    trace: Trace, step: int, code: str, message: str, call_id: str | None = None, **detail: Any
) -> Finding:
    """A finding against whoever the step belongs to."""
    message = f"Judged: {message}" if detail.get("judged") else message
    if not trace.steps:
        return Finding(code, message, SOLE_AGENT, 0, call_id, None, detail)
    at = trace.steps[step]
    return Finding(code, message, at.agent, step, call_id, at.message_id, detail)


def share(part: float, whole: int) -> float:
    """A score from 0 to 1, or NaN where there was nothing to count."""
    return part / whole if whole else float("nan")
