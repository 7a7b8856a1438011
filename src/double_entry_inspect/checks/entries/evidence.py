"""What an entry is held against: its call, and all that its author had been shown."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from double_entry_inspect.trace.model import Call, Entry, Trace
from double_entry_inspect.values.record import Field, data_fields, line_fields, text_fields
from double_entry_inspect.values.shown import Shown
from double_entry_inspect.values.value import Value
from double_entry_inspect.values.words import words


@dataclass(frozen=True)
class Evidence:
    call: Call
    arguments: Sequence[Field]
    result: Sequence[Field]
    shown: Shown
    step: int
    """The last step whose values the entry may draw on."""
    answers: Sequence[Value] = ()
    """For a read in a workflow, the figures that its reference works out from such reads."""

    @cached_property
    def fields(self) -> list[Field]:
        return [*self.arguments, *self.result]

    @cached_property
    def values(self) -> list[Value]:
        return values_of(self.fields)

    @cached_property
    def words(self) -> set[str]:
        return words(" ".join(f"{field.name} {field.text}" for field in self.fields))


@dataclass(frozen=True, slots=True)
class Mismatch:
    """A claim, and the record that contradicts it."""

    claimed: str
    recorded: str


def values_of(fields: Sequence[Field]) -> list[Value]:
    return [value for field in fields for value in field.values]


class Books:
    """Reads each message of a trace once, and only for agents that wrote entries."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._arguments = {id(call): data_fields(call.arguments) for call in trace.calls}
        self._results = {id(call): text_fields(call.result) for call in trace.calls}
        self._shown: dict[str, Shown] = {}

    def evidence(self, entry: Entry, call: Call) -> Evidence:
        if call.agent not in self._shown:
            self._shown[call.agent] = Shown(self._sources(call.agent))
        # An early entry is a fault of timing. Its content is held against the result all the same.
        step = max(entry.step, call.result_step or 0)
        arguments, result = self._arguments[id(call)], self._results[id(call)]
        answers = self._answers if call.writes is False else ()
        return Evidence(call, arguments, result, self._shown[call.agent], step, answers)

    @cached_property
    def _answers(self) -> list[Value]:
        workflow = self._trace.workflow
        given = [step.arguments for step in workflow.reference_calls] if workflow else []
        return [v for v in values_of(data_fields(given)) if v.kind in ("number", "date", "time")]

    def _sources(self, agent: str) -> Iterator[tuple[int, Sequence[Field]]]:
        of_calls: dict[int | None, list[Field]] = defaultdict(list)
        for call in self._trace.calls:
            if call.agent == agent:
                of_calls[call.step] += self._arguments[id(call)] + text_fields(call.tool)
                of_calls[call.result_step] += self._results[id(call)]
        logging = {entry.step for entry in self._trace.entries}
        steps = self._trace.steps
        begins = next((at for at, step in enumerate(steps) if step.role == "assistant"), 0)
        for number, step in enumerate(steps):
            if number == begins:
                yield number, _values_only(self._trace.tools_text())
            if number in of_calls:
                yield number, of_calls[number]
            if step.agent != agent:
                continue
            if step.role in ("system", "user") or (step.role == "tool" and number not in of_calls):
                yield number, text_fields(step.text)
            elif step.role == "assistant" and number not in logging:
                yield number, _worked_out(step.text)


def _worked_out(text: str) -> list[Field]:
    """The figures in the agent's own messages. Saying an id does not make it real."""
    figures = [v for v in values_of(text_fields(text)) if v.kind not in ("id", "address")]
    return [Field("", "", (), tuple(figures))]


def _values_only(text: str) -> list[Field]:
    """The values in the tools' descriptions. Their words would excuse too much."""
    lines = "\n".join(line for line in text.splitlines() if any(map(str.isdigit, line)))
    return [Field("", "", (), tuple(values_of(line_fields(lines))))]
