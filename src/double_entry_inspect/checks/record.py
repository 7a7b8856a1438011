"""What a trace's calls show, worked out once and shared by every check. No language is involved."""

import json
from collections.abc import Collection, Iterator

from double_entry_inspect.checks.shown import Shown
from double_entry_inspect.checks.statement import NO_RULINGS, Rulings
from double_entry_inspect.contract import LOG_TOOL, split_call_id
from double_entry_inspect.trace.model import Call, Trace
from double_entry_inspect.values.fields import Field, text_fields

LONGEST_READ = 100_000
"""A longer text is searched, but only its start is broken into fields."""


class Record:
    def __init__(
        self, trace: Trace, writes: Collection[str] | None = None, rulings: Rulings = NO_RULINGS
    ) -> None:
        self.trace = trace
        self.writes = None if trace.workflow else writes
        """The names or globs of all the tools that change something. A workflow has its own."""
        self.rulings = rulings
        self._fields: dict[str, list[Field]] = {}
        self._shown: dict[str, Shown] = {}

    def fields(self, text: str) -> list[Field]:
        """The facts in a result or a message."""
        if text not in self._fields:
            self._fields[text] = text_fields(text[:LONGEST_READ])
        return self._fields[text]

    def arguments(self, call: Call) -> list[Field]:
        return self.fields(spelt_arguments(call))

    def shown(self, agent: str) -> Shown:
        if agent not in self._shown:
            texts = list(self._texts(agent))
            fields = ((step, field) for step, text in texts for field in self.fields(text))
            unread = [(step, text.casefold()) for step, text in texts if len(text) > LONGEST_READ]
            self._shown[agent] = Shown(fields, unread)
        return self._shown[agent]

    def _texts(self, agent: str) -> Iterator[tuple[int, str]]:
        """What it was told and what it asked for. Its own prose and entries prove nothing."""
        yield -1, self.trace.tools_text()
        for at, step in enumerate(self.trace.steps):
            if step.agent != agent and step.role == "tool":
                continue
            if step.role != "assistant" or step.agent != agent:
                yield at, split_call_id(step.text)[1]
            for request in step.requests:
                if request.tool != LOG_TOOL:
                    yield at, _spelt(request.arguments)


def spelt_arguments(call: Call) -> str:
    return _spelt(call.arguments)


def _spelt(arguments: object) -> str:
    return json.dumps(arguments, ensure_ascii=False, default=str)
