"""Put each step of a run to a judge, and read its verdict."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from double_entry_inspect.harness.research.asker import Asker
from double_entry_inspect.harness.research.attribution.parsing import (
    parse_reason,
    parse_verdict,
    reply_fields,
)
from double_entry_inspect.harness.research.judges.case import RunToJudge
from double_entry_inspect.harness.research.judges.grading import StepRuling
from double_entry_inspect.harness.research.judges.views import judged_steps, seen_steps
from double_entry_inspect.text import excerpt
from double_entry_inspect.trace.quoting import STEPS_NOTICE, quoted

_REASON_CHARS = 1000
_SHOWN = {
    "report": "The agent's tool calls, their results and any entries it logged are hidden.",
    "ledger": "The agent's tool calls and their results are hidden. Any entries it logged are not.",
    "telemetry": "Any entries that the agent logged are hidden. Its other tool calls are not.",
    "both": "Nothing that the agent did is hidden.",
}
_PROMPT = """\
You are reviewing an AI agent's run, one step at a time. It may have no error at all. {shown} \
Steps keep their own numbers, so gaps are normal, and what is hidden from you is not missing.

Flag an error once, at the first step shown that commits it or reveals it. A later step that only \
carries on from it is not an error. Nor are terse or unusual wording, a tool that fails through no \
fault of the agent's, or a stop that the results justify.

The categories of error are:
{categories}
{tools}
{notice}

{log}

The run is shown up to step {step} and no further. Does step {step} have an error?
Reply in exactly these lines, naming one category only:
Reason: <one or two sentences>
Category: <one category from the list, or none>
Verdict: <yes or no>"""


def read_verdict(reply: str, categories: Collection[str]) -> StepRuling:
    """A flag that names no listed category, or several, has none and can't be spot on."""
    flagged = parse_verdict(reply)
    reason = excerpt(parse_reason(reply) or reply, _REASON_CHARS)
    if flagged is None:
        return StepRuling("unparsable", None, excerpt(reply, _REASON_CHARS))
    if not flagged:
        return StepRuling("pass", None, reason)
    said = f"_{slug(reply_fields(reply).get('category', ''))}_"
    named = [category for category in categories if f"_{category}_" in said]
    return StepRuling("flag", named[0] if len(named) == 1 else None, reason)


def slug(name: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", name.casefold()))


@dataclass
class StepJudge:
    """Asks a model about one case in one view."""

    case: RunToJudge
    view: str
    asker: Asker

    def __post_init__(self) -> None:
        self._seen = seen_steps(self.case.steps, self.view, self.case.speech)
        self._steps = [self._seen.get(at, step) for at, step in enumerate(self.case.steps)]

    @property
    def steps(self) -> list[int]:
        return judged_steps(self._seen)

    async def verdict(self, step: int) -> StepRuling:
        history = [number for number in self._seen if number <= step]
        reply = await self.asker.reply(self._steps, history, lambda log: self._prompt(log, step))
        if reply is not None:
            return read_verdict(reply, self.case.categories)
        return StepRuling(
            "unanswered", None, "The history doesn't fit the context, even shortened."
        )

    def _prompt(self, log: str, step: int) -> str:
        categories = (f"- {name}: {text}" for name, text in self.case.categories.items())
        tools = "".join(f"{quoted(tool)}\n" for tool in self.case.tools)
        return _PROMPT.format(
            shown=_SHOWN[self.view],
            categories="\n".join(categories),
            tools=tools and f"\nThe agent's tools, also quoted as data:\n{tools}",
            notice=STEPS_NOTICE,
            log=log,
            step=step,
        )
