"""The ways of naming an agent and a step: three that ask a model, and one that doesn't."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypeVar

from double_entry_inspect.auditing.attribution.blame import Attribution
from double_entry_inspect.auditing.attribution.structural import structural_attribution
from double_entry_inspect.harness.research.asker import Asker
from double_entry_inspect.harness.research.attribution import parsing, prompts
from double_entry_inspect.harness.research.attribution.case import FailedRun
from double_entry_inspect.trace.build import build_trace

T = TypeVar("T")


class NoAnswer(Exception):
    """A method ended without naming a step."""

    def __init__(self, kind: Literal["unparsable", "unanswered"], detail: str) -> None:
        super().__init__(detail)
        self.kind = kind


@dataclass
class Attributor:
    """Puts questions about one case to a model."""

    case: FailedRun
    asker: Asker

    async def ask(
        self, shown: Sequence[int], question: str, parse: Callable[[str], T | None]
    ) -> tuple[T, str]:
        """The parsed answer and the reason given for it."""
        case = self.case
        prompt = partial(prompts.prompt, case.task, case.answer, question=question)
        reply = await self.asker.reply(case.steps, shown, prompt)
        if reply is None:
            raise NoAnswer("unanswered", "The log doesn't fit the context, even shortened.")
        answer = parse(reply)
        if answer is None:
            raise NoAnswer("unparsable", f"No answer could be read from the reply: {reply}")
        return answer, parsing.parse_reason(reply)


async def all_at_once(judge: Attributor) -> Attribution:
    everything = range(len(judge.case.steps))
    (agent, step), reason = await judge.ask(
        everything, prompts.whole_log_question(), parsing.parse_blame
    )
    return Attribution(agent, step, reason, "all_at_once")


async def step_by_step(judge: Attributor) -> Attribution:
    for number, step in enumerate(judge.case.steps):
        if step.role in ("system", "user"):
            continue
        decisive, reason = await judge.ask(
            range(number + 1), prompts.one_step_question(number), parsing.parse_verdict
        )
        if decisive:
            return Attribution(step.agent, number, reason, "step_by_step")
    raise NoAnswer("unanswered", "The judge called no step decisive.")


async def binary_search(judge: Attributor) -> Attribution:
    steps = judge.case.steps
    low, high, reason = 0, len(steps) - 1, "The log has one step."
    while low < high:
        middle = (low + high) // 2
        first, reason = await judge.ask(
            range(low, high + 1), prompts.half_question(low, middle, high), parsing.parse_half
        )
        low, high = (low, middle) if first else (middle + 1, high)
    return Attribution(steps[low].agent, low, reason, "binary_search")


def structural(case: FailedRun) -> Attribution:
    found = structural_attribution(build_trace(case.steps, id=""))
    if found is None:
        raise NoAnswer("unanswered", "No agent speaks in this log.")
    return found


MODEL_METHODS = {
    "all_at_once": all_at_once,
    "step_by_step": step_by_step,
    "binary_search": binary_search,
}
