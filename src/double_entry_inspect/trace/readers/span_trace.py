"""Find the agents' model calls and tool runs among the spans of a trace."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from double_entry_inspect.contract import SOLE_AGENT
from double_entry_inspect.errors import InputError
from double_entry_inspect.trace.build import build_trace
from double_entry_inspect.trace.gaps import with_evident_gaps
from double_entry_inspect.trace.model import Step, Trace
from double_entry_inspect.trace.readers.beeai import with_one_span_per_call
from double_entry_inspect.trace.readers.content import first, present
from double_entry_inspect.trace.readers.limits import MAX_DEPTH
from double_entry_inspect.trace.readers.span_content import (
    ToolRun,
    agent_name,
    continues_conversation,
    has_choices,
    kind_of,
    model_gap,
    model_messages,
    tool_run,
)
from double_entry_inspect.trace.readers.span_conversation import SpanCall, SpanConversation
from double_entry_inspect.trace.readers.spans import Span

_TOOL_KEYS = ("gen_ai.tool.definitions", "llm.tools", "llm.request.functions")
_MODEL_KEYS = ("gen_ai.request.model", "gen_ai.response.model", "llm.model_name")


def span_trace(spans: Sequence[Span], id: str, source: str) -> Trace:
    tree = _Tree(with_one_span_per_call(spans))
    conversation = SpanConversation()
    running: dict[str, SpanCall] = {}
    if lacks := tree.opening_gap():
        conversation.add_gap("turns", lacks)
    for span, ending in tree.timeline():
        if span.id in tree.messages:
            if lacks := model_gap(span):
                conversation.add_gap("turns", lacks)
            conversation.add_model_call(tree.agent(span), *tree.messages[span.id])
        elif not ending:
            call = conversation.start_tool(tree.runs[span.id], tree.is_inside_tool(span))
            if call:
                running[span.id] = call
        elif span.id in running:
            conversation.end_tool(running[span.id], tree.runs[span.id])
    model = next(filter(None, (first(span.attributes, *_MODEL_KEYS) for span in spans)), None)
    return build_trace(
        with_evident_gaps(conversation.steps()),
        id=spans[0].trace or id,
        source=source,
        metadata=present(format="spans", model=model),
        tool_definitions=next(filter(None, map(_tool_definitions, spans)), None),
    )


def _tool_definitions(span: Span) -> list[object]:
    return [value for key, value in span.attributes.items() if key.startswith(_TOOL_KEYS)]


def _start(span: Span) -> float:
    return span.start


def _was_emptied(span: Span) -> bool:
    return any(key.startswith(("llm.", "gen_ai.")) for key in span.attributes) and bool(
        model_gap(span)
    )


def _fullness(sent: list[Step], answered: list[Step]) -> tuple[bool, bool, bool]:
    return bool(answered), any(step.requests for step in answered), len(sent) > 1


class _Tree:
    """The spans that are an agent's own model calls and tool runs."""

    def __init__(self, spans: Sequence[Span]) -> None:
        self.spans = {span.id: span for span in spans}
        self.kinds = {span.id: kind_of(span) for span in spans}
        self.runs: dict[str, ToolRun] = {}
        self.messages: dict[str, tuple[list[Step], list[Step]]] = {}
        for span in spans:
            if self.kinds[span.id] == "tool":
                self.runs[span.id] = tool_run(span)
            elif self.kinds[span.id] == "model":
                self._read(span)
        # With no model spans, the agent's own span may hold the conversation.
        for span in () if self.messages else spans:
            if self.kinds[span.id] == "agent":
                self._read(span)
        self._drop_wrappers()
        self._drop_other_choices()
        self.names = {id: self._owner(self.spans[id]) for id in self.messages}
        self.is_team = len(set(self.names.values())) > 1

    def timeline(self) -> Iterator[tuple[Span, bool]]:
        """Each model call, and each tool's start and end (True), in order."""
        moments = []
        for at, span in enumerate(self.spans.values()):
            if span.id in self.runs:
                moments.append((span.start, span.start, at, False, span))
                moments.append((max(span.end, span.start), span.start, at, True, span))
            elif span.id in self.messages:
                moments.append((span.start, span.start, at, False, span))
                if self.kinds[span.id] == "agent":
                    moments.append(self._answer_last(span, at))
        moments.sort(key=lambda moment: moment[:4])
        return ((span, ending) for *_, ending, span in moments)

    def opening_gap(self) -> str | None:
        """What is missing before the first model call that was recorded."""
        opening = min((self.spans[id] for id in self.messages), key=_start, default=None)
        if opening is None:
            return "the model's messages; its spans hold only tool calls"
        sent = self.messages[opening.id][0]
        if lacks := model_gap(opening):
            return lacks
        if not any(step.role == "user" for step in sent):
            return "what the model was sent; turn on content capture"
        if continues_conversation(opening) and all(step.role != "assistant" for step in sent):
            return "any earlier turns of the conversation that it names"
        return None

    def agent(self, span: Span) -> str:
        return self.names[span.id] if self.is_team else SOLE_AGENT

    def is_inside_tool(self, span: Span) -> bool:
        kinds = (self.kinds[outer.id] for outer in self._ancestors(span))
        return next((kind for kind in kinds if kind in ("tool", "agent")), None) == "tool"

    def _answer_last(self, span: Span, at: int) -> tuple[float, float, int, bool, Span]:
        """An agent's span wraps its tools, so its answer belongs at its end."""
        sent, answered = self.messages[span.id]
        answer = replace(span, id=f"{span.id} answer")
        self.messages[span.id] = sent, []
        self.messages[answer.id] = answered[:-1], answered[-1:]
        self.names[answer.id] = self.names[span.id]
        return span.end, span.end, at, True, answer

    def _read(self, span: Span) -> None:
        try:
            sent, answered = model_messages(span)
        except InputError as error:
            raise InputError(f"span {span.id}: {error}") from None
        if not (sent or answered or (self.kinds[span.id] == "model" and _was_emptied(span))):
            return
        if any(self.kinds[outer.id] == "judge" for outer in self._ancestors(span)):
            return
        # A tool that asks a model for a summary is not the agent speaking.
        if any(step.requests for step in sent + answered) or not self.is_inside_tool(span):
            self.messages[span.id] = sent, answered

    def _drop_wrappers(self) -> None:
        """A framework and the client beneath it both record one model call. Keep the fuller."""
        for id in list(self.messages):
            for outer in self._ancestors(self.spans[id]):
                if self.kinds[outer.id] in ("tool", "agent") or id not in self.messages:
                    break
                if outer.id in self.messages:
                    lacking = _fullness(*self.messages[id]) < _fullness(*self.messages[outer.id])
                    del self.messages[id if lacking else outer.id]

    def _drop_other_choices(self) -> None:
        """Of a model's alternative answers, keep those that the run went on with, or the first."""
        several = {
            id: choices
            for id, (_, answered) in self.messages.items()
            if len(choices := [step for step in answered if step.text or step.requests]) > 1
            and all(step.role == "assistant" for step in answered)
            and self.kinds[id] == "model"
            and has_choices(self.spans[id])
        }
        if not several:
            return
        echoed = [step for sent, _ in self.messages.values() for step in sent]
        requests = [run.request for run in self.runs.values()]
        requests += [request for step in echoed for request in step.requests]
        used = {step.text for step in echoed if step.role == "assistant" and step.text}
        used |= {request.id or request.tool for request in requests}
        for id, choices in several.items():
            taken = [
                step
                for step in choices
                if step.text in used or any({r.id, r.tool} & used for r in step.requests)
            ]
            self.messages[id] = self.messages[id][0], taken or choices[:1]

    def _owner(self, span: Span) -> str:
        spans = (span, *self._ancestors(span))
        return next((agent_name(s) for s in spans if self.kinds[s.id] == "agent"), SOLE_AGENT)

    def _ancestors(self, span: Span) -> Iterator[Span]:
        # Bounded, because a damaged file can make a span its own ancestor.
        outer = self.spans.get(span.parent or "")
        for _ in range(MAX_DEPTH):
            if outer is None or outer is span:
                return
            yield outer
            outer = self.spans.get(outer.parent or "")
