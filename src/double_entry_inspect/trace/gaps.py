"""Where a record is known to be incomplete. A gap is never held against an agent."""

import re
from dataclasses import asdict, dataclass
from typing import Any

from double_entry_inspect.trace.model import Gap, Step, Trace
from double_entry_inspect.trace.pairing import exchanges

PROMPT = "the prompt"
EARLIER_TURNS = "the turns before this one"
SUBAGENT_TURNS = "the work of a sub-agent, which is saved in another file"

_LACKS = {
    "content": "content that the agent saw, such as an image, a document or search results",
    "turns": "turns that were recorded elsewhere, or not at all",
}
# How agents' frameworks introduce the summary that replaces a conversation's start.
_SUMMARY = re.compile(
    r"""
    summary\ of\ (?:the\ |our\ |this\ )?(?:(?:earlier|previous|prior|past)\ )?
      (?:conversation|turns|messages|context|session|work)\b[^\n:]{0,40}:
    | (?:conversation|context)[\ _](?:summary|compaction)
    | continued\ from\ a\ previous\ conversation | summary\ of\ its\ thinking
    """,
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class RecordGap:
    step: int
    """The first step with this gap."""
    kind: Gap
    message: str

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def gaps_of(trace: Trace) -> tuple[RecordGap, ...]:
    """Each thing that the record lacks, once."""
    found: dict[str, RecordGap] = {}
    for at, step in enumerate(trace.steps):
        if step.gap:
            message = f"The record lacks {step.lacks or _LACKS[step.gap]}."
            found.setdefault(message, RecordGap(at, step.gap, message))
    return tuple(found.values())


def with_evident_gaps(steps: list[Step]) -> list[Step]:
    """Mark what a conversation shows to be missing, whatever format it came in."""
    steps = list(steps)
    spoke = [at for at, step in enumerate(steps) if step.role == "assistant"]
    for at, step in enumerate(steps[: spoke[0] + 1] if spoke else ()):
        if step.role == "tool" or _SUMMARY.search(step.text[:300].lower()):
            steps[at] = step.with_gap("turns", EARLIER_TURNS)
    if steps and not any(step.role in ("user", "system") and step.text for step in steps):
        steps[0] = steps[0].with_gap("content", PROMPT)
    if sum(len(step.requests) - (step.role == "tool") for step in steps) > 0:
        for request, at, result in exchanges(steps):
            # The run's last calls may simply never have been made.
            if result is None and any(step.role == "tool" for step in steps[at:]):
                steps[at] = steps[at].with_gap("content", f"the result of {request.tool}")
                break
    return steps
