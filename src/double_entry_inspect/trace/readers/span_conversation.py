"""Merge model calls and tool runs into one conversation.

A call can show up three times: in a model's answer, as a tool span, and in the history of every
later model call. Any of them may be missing, and ids may be too.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from double_entry_inspect.contract import SOLE_AGENT
from double_entry_inspect.trace.model import Gap, Request, Step
from double_entry_inspect.trace.pairing import exchanges
from double_entry_inspect.trace.readers.span_content import ToolRun

_MOST_WAITING = 32


@dataclass(eq=False, slots=True)
class SpanCall:
    request: Request
    agent: str
    number: str
    result: "_Draft | None" = None
    shown: bool = False
    """Whether the result's text is the one that a model was sent."""


@dataclass(slots=True)
class _Draft:
    step: Step
    calls: list[SpanCall] = field(default_factory=list)


class SpanConversation:
    def __init__(self) -> None:
        self._drafts: list[_Draft] = []
        self._count = self._turns = 0
        self._by_id: dict[str, list[SpanCall]] = defaultdict(list)
        self._by_name: dict[tuple[str, str], list[SpanCall]] = defaultdict(list)
        self._waiting: dict[str, list[SpanCall]] = {}
        """Each agent's latest requests that no tool span has run."""
        self._said: Counter[tuple[str, str, str]] = Counter()
        self._speaker = SOLE_AGENT
        self._gaps: dict[int, tuple[Gap, str]] = {}

    def steps(self) -> list[Step]:
        steps = [
            replace(
                draft.step, requests=tuple(replace(c.request, id=c.number) for c in draft.calls)
            )
            for draft in self._drafts
        ]
        for at, gap in self._gaps.items():
            if at < len(steps):
                steps[at] = steps[at].with_gap(*gap)
        return steps

    def add_model_call(self, agent: str, sent: list[Step], answered: list[Step]) -> None:
        self._speaker = agent
        self._merge(agent, sent)
        calls = self._merge(agent, answered, new=True)
        # Some recorders give each call of one turn a model span of its own.
        earlier = self._waiting.get(agent, [])[:_MOST_WAITING]
        self._waiting[agent] = [call for call in calls + earlier if call.result is None]

    def start_tool(self, run: ToolRun, inside_tool: bool) -> SpanCall | None:
        request = run.request
        call = self._take_waiting(request)
        if call is not None:
            # What ran is the better record: streamed requests are often saved without arguments.
            if request.arguments not in ({}, {"input": call.request.arguments}):
                call.request = replace(call.request, arguments=request.arguments)
            if request.id and not call.request.id:
                self._by_id[request.id].append(call)
            return call
        if inside_tool:
            return None
        known = self._by_id.get(request.id or "")
        if known and known[-1].shown and known[-1].request == request:
            return known[-1]
        last = self._drafts[-1] if self._drafts else None
        if last is None or last.step.role != "assistant":
            last = self._append(Step("assistant", agent=self._speaker))
        return self._add_call(last, request)

    def end_tool(self, call: SpanCall, run: ToolRun) -> None:
        step = Step("tool", run.result or "", error=run.error)
        lacks = "what a tool's span left out, hid or cut short"
        self._answer(call, step if run.whole else step.with_gap("content", lacks), shown=False)

    def add_gap(self, gap: Gap, lacks: str) -> None:
        """Mark the next step that is added."""
        self._gaps.setdefault(len(self._drafts), (gap, lacks))

    def _take_waiting(self, request: Request) -> SpanCall | None:
        best: tuple[float, list[SpanCall], SpanCall] | None = None
        for calls in self._waiting.values():
            for call in calls:
                asked = call.request
                same_id = bool(request.id) and asked.id == request.id
                if same_id or asked.tool == request.tool:
                    fit = 4 * same_id + 2 * (asked.tool == request.tool) + _overlap(asked, request)
                    if best is None or fit > best[0]:
                        best = fit, calls, call
        if best is None:
            return None
        best[1].remove(best[2])
        return best[2]

    def _merge(self, agent: str, steps: list[Step], new: bool = False) -> list[SpanCall]:
        """Add the steps that are not here yet. The nth like step of a history is our nth."""
        seen: Counter[object] = Counter()
        answers = {at: id(request) for request, _, at in exchanges(steps) if at is not None}
        calls: dict[int, SpanCall] = {}
        for at, step in enumerate(steps):
            if step.role == "tool":
                call = calls.get(answers.get(at, 0))
                call = call or self._known(agent, step.request_id, step.tool, seen, result=True)
                if call is not None:
                    self._answer(call, step, shown=True)
                    continue
            known = [None if new else self._known(agent, r.id, r.tool, seen) for r in step.requests]
            key = _identity(step, agent)
            seen[key] += 1
            unheard = (step.text or step.gap) and seen[key] > self._said[key] and not any(known)
            if step.role == "assistant":
                # Frameworks reword the model's earlier turns when they send them back.
                seen["turns"] += 1
                unheard = unheard and (seen["turns"] > self._turns or not all(known))
            draft = None
            if new or unheard or not all(known):
                repeat = not (new or unheard)
                draft = self._append(replace(step, agent=agent, text="" if repeat else step.text))
            for request, call in zip(step.requests, known, strict=True):
                if call is None and draft is not None:
                    call = self._add_call(draft, request)
                    seen[id(call)] = 1
                if call is not None:
                    calls[id(request)] = call
        return list(calls.values())

    def _known(
        self,
        agent: str,
        call_id: str | None,
        tool: str | None,
        seen: Counter[object],
        result: bool = False,
    ) -> SpanCall | None:
        """The first call with this id, or else this name, that the history has not yet named."""
        candidates = self._by_id.get(call_id or "") or [
            call
            for call in self._by_name.get((agent, tool or ""), ())
            if not (call_id and call.request.id)
        ]
        for call in candidates:
            key = (id(call), "result") if result else id(call)
            if not seen[key]:
                seen[key] = 1
                if call_id and not call.request.id and call_id not in self._by_id:
                    call.request = replace(call.request, id=call_id)
                    self._by_id[call_id].append(call)
                return call
        return None

    def _append(self, step: Step) -> _Draft:
        self._said[_identity(step, step.agent)] += 1
        self._turns += step.role == "assistant"
        self._drafts.append(_Draft(step))
        return self._drafts[-1]

    def _add_call(self, draft: _Draft, request: Request) -> SpanCall:
        self._count += 1
        call = SpanCall(request, draft.step.agent, f"call {self._count}")
        draft.calls.append(call)
        self._by_name[call.agent, request.tool].append(call)
        if request.id:
            self._by_id[request.id].append(call)
        return call

    def _answer(self, call: SpanCall, step: Step, shown: bool) -> None:
        step = replace(step, agent=call.agent, request_id=call.number, tool=call.request.tool)
        if call.result is None:
            call.result = self._append(step)
        elif not (call.shown and shown):
            before = call.result.step
            better = step if shown and step.text else before
            call.result.step = replace(better, error=step.error or before.error)
        call.shown = call.shown or shown


def _overlap(asked: Request, ran: Request) -> float:
    """From 0 to 1. A tool's span may add defaults, or give a lone argument without its name."""
    if ran.arguments in (asked.arguments, {"input": asked.arguments}):
        return 1
    given = set(map(str, ran.arguments.values()))
    return sum(str(value) in given for value in asked.arguments.values()) / (
        len(asked.arguments) + 1
    )


def _identity(step: Step, agent: str) -> tuple[str, str, str]:
    """Each agent is shown its own prompts, but words are spoken once, whoever hears them."""
    return "" if step.role == "assistant" else agent, step.role, step.text.strip()
