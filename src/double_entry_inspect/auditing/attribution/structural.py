"""Guess who failed and when from the shape of a conversation, with no model.

Failures tend to start where a worker first commits to something, and the team then builds on it.
The rules were chosen while looking at Who&When's labels. They learn no weights and read no labels.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from double_entry_inspect.auditing.attribution.blame import Attribution
from double_entry_inspect.trace.model import Step, Trace

# A coordinator that stops within this many replies was content with the last one.
_FEW_REPLIES = 5
# Anything shorter, such as "TERMINATE", closes a conversation without answering it.
_SHORTEST_ANSWER = 30

_CODE = re.compile(r"```(?:python|py|sh|bash|shell|sql|javascript|js)\b")
# One digit alone is too often a list number to trace.
_FIGURE = re.compile(r"\d[\d,.]*\d")
_ANSWER_MARK = re.compile("final answer", re.IGNORECASE)


def structural_attribution(trace: Trace) -> Attribution | None:
    """The likeliest decisive step of a run that failed, or None if no agent said anything.

    This is a place to start reading. It can't tell whether the run failed, and is not a finding.
    """
    for number, reason in _suspects(trace):
        return Attribution(trace.steps[number].agent, number, f"A guess: {reason}.", "structural")
    return None


def _suspects(trace: Trace) -> Iterator[tuple[int, str]]:
    """Steps that a rule points at, the strongest rule first."""
    steps = trace.steps
    spoken = _spoken(steps)
    coordinator = _coordinator(steps, spoken)
    work = [number for number in spoken if steps[number].agent != coordinator]

    last_success = {call.tool: call.step for call in trace.calls if not call.error}
    for call in trace.calls:
        if call.error and last_success.get(call.tool, -1) < call.step:
            yield call.step, "the first failed call that no later call of that tool made good"
    if coordinator is not None and len(work) <= _FEW_REPLIES:
        yield work[-1], "the coordinator stopped early, on the strength of this reply"
    for number in work:
        if _CODE.search(steps[number].text):
            yield number, "the first code that a worker wrote, which sets the approach"
    for number in _sources_of_answer(steps, spoken, set(work)):
        yield number, "a figure in the final answer first appears here"
    # The opening message usually restates the task.
    for number in [number for number in work if number > 0] or work:
        yield number, "the first contribution of a worker, which the rest builds on"


def _spoken(steps: Sequence[Step]) -> list[int]:
    """The steps in which an agent said or did something. A code runner is not an agent."""
    runners = {step.agent for step in steps if step.text.startswith("exitcode:")}
    runners -= {step.agent for step in steps if step.requests or _CODE.search(step.text)}
    return [
        number
        for number, step in enumerate(steps)
        if step.role == "assistant"
        and step.agent not in runners
        and (step.requests or step.text.strip())
    ]


def _coordinator(steps: Sequence[Step], spoken: Sequence[int]) -> str | None:
    """The agent that takes the user's request, then every other turn, and talks the most."""
    speakers = [steps[number].agent for number in spoken]
    turns = [speaker for speaker, _ in groupby(speakers)]
    if len(turns) < 2 or len(set(turns[::2])) > 1:
        return None
    if not any(step.role == "user" for step in steps[: spoken[0]]):
        return None
    own, replies = speakers.count(turns[0]), turns[1::2]
    # Two peers also alternate, so with one partner it has to talk twice as much.
    needed = len(replies) if len(set(replies)) > 1 else 2 * len(replies)
    return turns[0] if own > needed else None


def _sources_of_answer(
    steps: Sequence[Step], spoken: Sequence[int], work: set[int]
) -> Iterator[int]:
    """Workers' steps that brought in a figure of the last real message."""
    texts = (steps[number].text for number in reversed(spoken))
    last = next((text for text in texts if len(text) > _SHORTEST_ANSWER), "")
    unseen = set(_FIGURE.findall(_ANSWER_MARK.split(last)[-1]))
    for number, step in enumerate(steps):
        if not unseen:
            return
        brought = unseen.intersection(_FIGURE.findall(step.text))
        unseen -= brought
        if brought and number > 0 and number in work:
            yield number
