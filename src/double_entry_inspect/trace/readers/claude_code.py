"""Claude Code's `stream-json` output and its saved transcripts: one event on each line."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from double_entry_inspect.contract import SOLE_AGENT
from double_entry_inspect.trace.build import build_trace
from double_entry_inspect.trace.gaps import EARLIER_TURNS, PROMPT, SUBAGENT_TURNS, with_evident_gaps
from double_entry_inspect.trace.model import Step, Trace
from double_entry_inspect.trace.readers.blocks import message_steps
from double_entry_inspect.trace.readers.content import as_json, dig, first, id_of, present, text_of
from double_entry_inspect.trace.readers.openai_chat import numbered_steps

_DELEGATING = ("Task", "Agent")
_PLACEHOLDER = "(no content)"


def is_claude_code(line: Mapping[str, Any]) -> bool:
    """Lines with no message, such as a title, are known by the company they keep."""
    if "sessionId" not in line and "session_id" not in line:
        return False
    kind = line.get("type")
    return "message" in line if kind in ("user", "assistant") else kind in ("system", "result")


def _has_message(line: Mapping[str, Any]) -> bool:
    return line.get("type") in ("user", "assistant") or bool(dig(line.get("message"), "role"))


def claude_code_trace(lines: Sequence[Mapping[str, Any]], id: str, source: str) -> Trace:
    session = _Session(lines)
    numbered_steps(lines, session.add)
    steps = session.steps
    if steps and not session.is_whole:
        steps[0] = steps[0].with_gap("turns", EARLIER_TURNS)
    elif steps and steps[0].role == "assistant":
        steps[0] = steps[0].with_gap("content", PROMPT)
    spoken = list(filter(_has_message, lines))
    names = (first(line, "agentId") if session.is_subagent else None for line in lines)
    ids = (first(line, "sessionId", "session_id") for line in reversed(spoken or lines))
    models = (line.get("model") or dig(line, "message", "model") for line in lines)
    return build_trace(
        with_evident_gaps(steps),
        id=id_of(next(filter(None, names), None) or next(filter(None, ids), None)) or id,
        source=source,
        cut_off=session.cut_off,
        metadata=present(format="claude-code", model=next(filter(None, models), None)),
        tool_definitions=next((line["tools"] for line in lines if "tools" in line), None),
    )


class _Session:
    def __init__(self, lines: Sequence[Mapping[str, Any]]) -> None:
        messages = [line for line in lines if _has_message(line)]
        self.steps: list[Step] = []
        self.cut_off = False
        self.is_subagent = bool(messages) and all(line.get("isSidechain") for line in messages)
        uuids = {None, *(line.get("uuid") for line in lines)}
        parents = (first(line, "parentUuid", "logicalParentUuid") for line in lines[:8])
        self.is_whole = bool(messages) and uuids.issuperset(parents)
        self._denied = {
            denial.get("tool_use_id")
            for line in lines
            for denial in line.get("permission_denials") or ()
        }
        self._seen: dict[str, Mapping[str, Any]] = {}
        self._subagents: dict[str | None, str] = {}
        """A name for the sub-agent of each delegating call."""
        self._heard: set[str | None] = set()
        """The delegating calls whose sub-agent's work is in these lines."""

    def add(self, line: Mapping[str, Any]) -> tuple[()]:
        kind, uuid = line.get("type"), line.get("uuid")
        before = self._seen.setdefault(uuid, line) if uuid else line
        if before is not line and before.get("message") == line.get("message"):
            return ()  # Resuming a session can write its history again.
        if _has_message(line):
            self._add_message(line)
        elif kind == "attachment":
            self.steps.append(Step("system", as_json(line.get("attachment")), self._agent(line)))
        elif kind == "result":
            self.cut_off = bool(line.get("is_error")) or line.get("subtype") != "success"
            said = "" if self.cut_off else text_of(line.get("result"))
            if said and not any(step.role == "assistant" and step.text for step in self.steps[-1:]):
                self.steps.append(Step("assistant", said))
        return ()

    def _add_message(self, line: Mapping[str, Any]) -> None:
        message, agent = line["message"], self._agent(line)
        # Claude Code writes the provider's errors as if the model had said them.
        self.cut_off = bool(line.get("isApiErrorMessage") or line.get("error"))
        if self.cut_off or message.get("model") == "<synthetic>":
            message = {**message, "role": "system"}
        for step in message_steps(message):
            if step.role == "assistant":
                self._add_turn(step, agent, id_of(message.get("id")))
            else:
                step = step if agent == SOLE_AGENT else replace(step, agent=agent)
                self.steps.append(self._result(step, line) if step.role == "tool" else step)

    def _add_turn(self, step: Step, agent: str, id: str | None) -> None:
        """Each block of a model's message has a line of its own."""
        for request in step.requests:
            if request.tool in _DELEGATING:
                kind = request.arguments.get("subagent_type") or "subagent"
                self._subagents[request.id] = f"{kind} {len(self._subagents) + 1}"
        text, requests = "" if step.text == _PLACEHOLDER else step.text, step.requests
        if id and self.steps and self.steps[-1].message_id == id:
            last = self.steps.pop()
            text, requests = "\n".join(filter(None, (last.text, text))), last.requests + requests
        self.steps.append(Step("assistant", text, agent, requests, message_id=id, gap=step.gap))

    def _result(self, step: Step, line: Mapping[str, Any]) -> Step:
        if step.request_id in self._denied:
            return replace(step, status="denied")
        if dig(first(line, "toolUseResult", "tool_use_result"), "interrupted"):
            return replace(step, status="interrupted")
        if step.request_id in self._subagents and step.request_id not in self._heard:
            return step if step.error else step.with_gap("turns", SUBAGENT_TURNS)
        return step

    def _agent(self, line: Mapping[str, Any]) -> str:
        parent = line.get("parent_tool_use_id")
        if parent is None and line.get("isSidechain") and not self.is_subagent:
            parent = next(reversed(self._subagents), "")
        if parent is None:
            return SOLE_AGENT
        self._heard.add(parent)
        return self._subagents.get(parent, "subagent")
