"""Codex's saved rollouts, which wrap Responses items, and the events of `codex exec --json`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from double_entry_inspect.trace.build import build_trace
from double_entry_inspect.trace.gaps import EARLIER_TURNS, SUBAGENT_TURNS, with_evident_gaps
from double_entry_inspect.trace.model import Step, Trace
from double_entry_inspect.trace.readers.content import decoded, dig, first, id_of, present
from double_entry_inspect.trace.readers.conversation import conversation_steps, with_system

_WRAPPED = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_STOPPED = ("turn_aborted", "turn.failed")


def is_codex(line: Mapping[str, Any]) -> bool:
    kind = line.get("type")
    if kind is None:  # Early rollouts have a bare header, bare items and lines of state.
        return "record_type" in line or line.keys() - {"git"} == {"id", "timestamp", "instructions"}
    return ("payload" in line and kind in _WRAPPED) or kind in ("thread.started", "item.completed")


def codex_trace(lines: Sequence[Mapping[str, Any]], id: str, source: str) -> Trace:
    header = lines[0].get("payload", lines[0])
    # A command that was left running has a start and no end.
    ended = {line["item"].get("id") for line in lines if line.get("type") == "item.completed"}
    items = [item for line in lines for item in _items(line, ended)]
    events = [line["payload"] for line in lines if line.get("type") == "event_msg"]
    codes = {e.get("call_id"): e.get("exit_code") for e in events if "exit_code" in e}
    steps = [_ended(step, codes) for step in conversation_steps(items)]
    system = dig(header, "base_instructions", "text") or header.get("instructions")
    steps = with_system(steps, system)
    told = (line for line in lines if line.get("type") in ("compacted", "response_item"))
    if steps and next(told, {}).get("type") == "compacted":
        steps[0] = steps[0].with_gap("turns", EARLIER_TURNS)
    models = (dig(line, "payload", "model") for line in lines)
    return build_trace(
        with_evident_gaps(steps),
        id=id_of(first(header, "id", "thread_id")) or id,
        source=source,
        cut_off=lines[-1].get("payload", lines[-1]).get("type") in _STOPPED,
        metadata=present(format="codex", model=next(filter(None, models), None)),
    )


def _items(line: Mapping[str, Any], ended: set[Any]) -> Iterator[Mapping[str, Any]]:
    """The line as Responses items. A rollout's events only repeat its items for the screen."""
    kind = line.get("type")
    if kind == "response_item":
        yield line["payload"]
    elif kind == "compacted":
        yield {"role": "system", "content": dig(line, "payload", "message")}
    elif kind == "item.completed" or (
        kind == "item.started" and line["item"].get("id") not in ended
    ):
        yield from _exec_items(line["item"])
    elif kind and "payload" not in line and "." not in kind and kind != "error":
        yield line


def _exec_items(item: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    kind = item.get("type")
    if kind == "command_execution":
        call = "shell", {"command": item.get("command")}, item.get("aggregated_output")
    elif kind == "file_change":
        files = (f"*** {each['kind'].title()} File: {each['path']}" for each in item["changes"])
        call = "apply_patch", {"input": "\n".join(["*** Begin Patch", *files])}, ""
    elif kind == "mcp_tool_call":
        call = item["tool"], item.get("arguments") or {}, dig(item, "result", "content")
    else:
        if kind == "agent_message":
            yield {"role": "assistant", "content": item.get("text")}
        elif kind not in ("reasoning", "todo_list", "plan", "error"):
            yield {**item, "type": "web_search_call"} if kind == "web_search" else item
        return
    yield {**item, "type": "function_call", "name": call[0], "arguments": call[1]}
    yield {**item, "type": "function_call_output", "output": call[2]}


def _ended(step: Step, exit_codes: Mapping[Any, Any]) -> Step:
    """A command's output and exit code, which some versions save as JSON inside the result."""
    if any(request.tool == "spawn_agent" for request in step.requests):
        return step.with_gap("turns", SUBAGENT_TURNS)
    if step.role != "tool" or step.exit_code is not None:
        return step
    reply = decoded(step.text) if step.text.startswith('{"output"') else None
    if type(code := dig(reply, "metadata", "exit_code")) is int:
        return replace(step, text=str(dig(reply, "output")), exit_code=code)
    return replace(step, exit_code=exit_codes.get(step.request_id))
