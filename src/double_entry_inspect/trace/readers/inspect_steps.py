"""The whole conversation of an Inspect sample, with what compaction or trimming took out."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from double_entry_inspect.contract import SOLE_AGENT
from double_entry_inspect.trace.model import Gap, Request, Step
from double_entry_inspect.trace.readers.content import request_of, words_of
from double_entry_inspect.trace.readers.inspect_turns import Turn, agent_turns

if TYPE_CHECKING:
    from inspect_ai.event import Event, ToolEvent
    from inspect_ai.model import ChatMessage, ChatMessageAssistant

SUBMIT_TOOL = "submit"
# What people call it when they rename it.
_RENAMED = re.compile(r"submit|finish|final|done|complete", re.IGNORECASE)


def inspect_steps(messages: Sequence[ChatMessage], events: Sequence[Event]) -> list[Step]:
    """The uncompacted conversation: the messages, and any turn that only the events still hold."""
    turns = agent_turns(events)
    copies = _copies(turns, messages)
    kept = [
        (turn, copy)
        for index, (turn, copy) in enumerate(zip(turns, copies, strict=True))
        if copy or turn.ran or turn.subagent or _was_continued(turn, turns[index + 1 : index + 4])
    ]
    if all(copy and _is_named(copy, turn) and _is_whole(copy, turn) for turn, copy in kept):
        steps = [step for message in messages for step in message_steps(message, SOLE_AGENT)]
    else:
        conversation = _Conversation(messages)
        for turn, copy in kept:
            conversation.add_turn(turn, copy)
        steps = conversation.finish(any(each.event in ("sample_limit", "error") for each in events))
    by_message = {copy.id: turn for turn, copy in kept if copy and copy.id}
    return [_with_submission(step, by_message.get(step.message_id or "")) for step in steps]


def _with_submission(step: Step, turn: Turn | None) -> Step:
    """react() turns `submit` into text, which beside another call would pass for narration."""
    if turn is None or not step.requests or not step.text:
        return step
    held = {request.id for request in step.requests}
    ran = (Request(event.function, event.arguments, id) for id, event in turn.ran.items())
    lost = [request for request in ran if request.id not in held and is_submission(request)]
    return replace(step, requests=(*step.requests, *lost))


def is_submission(request: Request) -> bool:
    """Whether this hands in the agent's answer, and is not some other tool of the same name."""
    if request.tool == SUBMIT_TOOL:
        return request.arguments.keys() <= {"answer"}
    return request.arguments.keys() == {"answer"} and bool(_RENAMED.search(request.tool))


def message_steps(message: ChatMessage, agent: str) -> Iterator[Step]:
    agent = str((message.metadata or {}).get("agent") or agent)
    gap = _gap(message)
    if message.role == "tool":
        text = message.error.message if message.error else message.text
        failed = message.error is not None
        yield Step(
            "tool", text, agent, (), message.tool_call_id, message.function, failed, message.id, gap
        )
    elif message.role == "assistant":
        yield from _remote_calls(message, agent)
        calls = message.tool_calls or ()
        requests = tuple(Request(call.function, call.arguments, call.id) for call in calls)
        text = words_of(_spoken(message))
        for request in filter(is_submission, requests):
            answer = words_of(request.arguments.get("answer"))
            text = text if answer in text else f"{text}\n\n{answer}".strip()
        yield Step("assistant", text, agent, requests, message_id=message.id, gap=gap)
    else:
        yield Step(message.role, message.text, agent, message_id=message.id, gap=gap)


def _gap(message: ChatMessage) -> Gap | None:
    """What the model saw or did in this message that its text leaves out."""
    gap: Gap | None = None
    for part in () if isinstance(message.content, str) else message.content:
        if part.type == "tool_use" and part.tool_type == "code_execution":
            return "turns"
        is_search = part.type == "tool_use" and part.tool_type != "mcp_call"
        if is_search or part.type in ("image", "audio", "video", "document"):
            gap = "content"
    return gap


def _spoken(message: ChatMessageAssistant) -> str:
    """A citation starts a new part, even in the middle of a sentence."""
    parts = () if isinstance(message.content, str) else message.content
    texts = [part for part in parts if part.type == "text"]
    is_cited = any(part.citations for part in texts)
    return "".join(part.text for part in texts) if is_cited else message.text


def _remote_calls(message: ChatMessageAssistant, agent: str) -> Iterator[Step]:
    """MCP calls that the provider ran. They can change the world, unlike its own search."""
    for part in () if isinstance(message.content, str) else message.content:
        if part.type == "tool_use" and part.tool_type == "mcp_call":
            request = request_of(part.name, part.arguments, part.id)
            yield Step("assistant", "", agent, (request,), message_id=message.id)
            text = part.error or part.result
            yield Step("tool", text, agent, (), part.id, part.name, bool(part.error), message.id)


def _copies(turns: Sequence[Turn], messages: Sequence[ChatMessage]) -> list[ChatMessage | None]:
    """Each turn's message in the final conversation. Inspect gives an edited one a new id."""
    spoken = [message for message in messages if message.role == "assistant"]
    by_id = {message.id: message for message in spoken if message.id}
    generated = {turn.output.id for turn in turns}
    edited = [message for message in spoken if not message.id or message.id not in generated]
    found: list[ChatMessage | None] = []
    for turn in turns:
        copy = by_id.get(turn.output.id or "")
        if copy is None:
            at = next((at for at, other in enumerate(edited) if _is_edit(other, turn)), None)
            copy = None if at is None else edited.pop(at)
        found.append(copy)
    return found


def _is_edit(message: ChatMessageAssistant, turn: Turn) -> bool:
    calls = {(call.id, call.function) for call in turn.output.tool_calls or ()}
    if message.tool_calls:
        return any((call.id, call.function) in calls for call in message.tool_calls)
    # react() appends the submitted answer, and a handoff puts the agent's name in front.
    text = message.text.removeprefix(f"[{turn.subagent}] ").strip()
    said = turn.output.text.strip()
    if not calls:
        return text == said
    return text.startswith(said) and (
        any(_is_answer(event, text) for event in turn.ran.values())
        or (turn.subagent is not None and any(name in text for _, name in calls))
    )


def _is_answer(event: ToolEvent, text: str) -> bool:
    answer = _result_text(event).strip()
    return text.rstrip().endswith(answer) and (bool(answer) or event.function == SUBMIT_TOOL)


def _is_named(copy: ChatMessage, turn: Turn) -> bool:
    return turn.subagent is None or "agent" in (copy.metadata or {})


def _is_whole(copy: ChatMessage, turn: Turn) -> bool:
    """Whether the copy has every executed call, but for a `submit` that became its text."""
    kept = {call.id for call in getattr(copy, "tool_calls", None) or ()}
    return all(
        id in kept or event.function == SUBMIT_TOOL or _is_answer(event, copy.text)
        for id, event in turn.ran.items()
    )


def _was_continued(turn: Turn, following: Sequence[Turn]) -> bool:
    """Whether the output entered the conversation. A refusal that was retried did not."""
    id = turn.output.id
    return bool(id) and any(message.id == id for later in following for message in later.input)


def _result_text(event: ToolEvent) -> str:
    if event.error:
        return event.error.message
    parts = event.result if isinstance(event.result, list) else [event.result]
    return "\n".join(
        str(part) if isinstance(part, str | int | float) else getattr(part, "text", "")
        for part in parts
    )


class _Conversation:
    """Rebuilds the steps turn by turn, taking each message the first time that it appears."""

    def __init__(self, messages: Sequence[ChatMessage]) -> None:
        self.steps: list[Step] = []
        self.final = messages
        self.place = {message.id: at for at, message in enumerate(messages) if message.id}
        self.cursor = 0
        self.seen: set[object] = set()
        self.results: set[str] = set()
        # For each call id, the agents and events of requests that have no result yet.
        self.open: dict[str, deque[tuple[str, ToolEvent | None]]] = defaultdict(deque)
        self.speaker = SOLE_AGENT
        self.started = False

    def add_turn(self, turn: Turn, copy: ChatMessage | None) -> None:
        message = copy if copy and _is_whole(copy, turn) else turn.output
        named = next(
            (m for m in (message, *turn.input[::-1]) if "agent" in (m.metadata or {})), None
        )
        agent = turn.subagent or SOLE_AGENT
        if named and named.metadata:
            agent = str(named.metadata["agent"])
        if copy and copy.id in self.place and not turn.subagent:
            self._catch_up(self.place[copy.id])
        fresh = [shown for shown in turn.input if _key(shown) not in self.seen]
        for shown in fresh:
            if shown.role == "tool" and self.open.get(shown.tool_call_id or ""):
                self._add(shown, agent)
        self._close(agent)
        for shown in fresh:
            self._add(shown, agent)
        self.seen.update(_key(each) for each in (turn.output, copy) if each)
        self._append(message, agent)
        self.started = True
        for call in getattr(message, "tool_calls", None) or ():
            self.open[call.id].append((agent, turn.ran.get(call.id)))

    def finish(self, cut_off: bool) -> list[Step]:
        self._catch_up(len(self.final))
        if not cut_off:
            self._close(None)
        return self.steps

    def _catch_up(self, end: int) -> None:
        for message in self.final[self.cursor : end]:
            self._add(message, SOLE_AGENT, final=True)
        self.cursor = max(self.cursor, end)

    def _add(self, message: ChatMessage, agent: str, final: bool = False) -> None:
        key = _key(message)
        if key in self.seen or "summary" in (message.metadata or {}):
            return
        self.seen.add(key)
        if message.id in self.place:
            message = self.final[self.place[message.id]]
        if message.role == "tool":
            waiting = self.open.get(message.tool_call_id or "")
            if waiting is not None:
                if not waiting:
                    return  # A compacted copy of a result that is already here.
                agent = waiting.popleft()[0]
                if self.speaker != agent:
                    # An agent that ran as a tool has finished when its caller gets the result.
                    self._close(self.speaker)
        elif message.role == "assistant":
            if self.started and not final and message.source != "input":
                return  # An edit of an earlier turn.
        elif message.text in self.results:
            return  # A handoff's filter shows a result again as a user's message.
        self._append(message, agent)

    def _close(self, agent: str | None) -> None:
        """Take from the events the results that this agent's conversation no longer holds."""
        for id, waiting in self.open.items():
            while waiting and agent in (None, waiting[0][0]):
                owner, event = waiting.popleft()
                if event is not None and not event.pending:
                    self.seen.add(event.message_id)
                    text, failed = _result_text(event), event.error is not None
                    self._push(
                        Step("tool", text, owner, (), id, event.function, failed, event.message_id)
                    )

    def _append(self, message: ChatMessage, agent: str) -> None:
        for step in message_steps(message, agent):
            self._push(step)

    def _push(self, step: Step) -> None:
        self.steps.append(step)
        if step.role == "assistant":
            self.speaker = step.agent
        elif step.role == "tool" and step.agent != SOLE_AGENT:
            self.results.add(step.text)


def _key(message: ChatMessage) -> object:
    return message.id or (message.role, message.text, getattr(message, "tool_call_id", None))
