"""Items of OpenAI's Responses API, where each call and each result is an item of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from double_entry_inspect.contract import LOG_TOOL
from double_entry_inspect.trace.model import Step
from double_entry_inspect.trace.readers.content import (
    dig,
    first,
    id_of,
    request_of,
    result_step,
    text_of,
    unknown_step,
)

# The provider runs these, and puts the result in the same item.
_HOSTED = frozenset(
    {"mcp_call", "web_search_call", "file_search_call"}
    | {"code_interpreter_call", "image_generation_call"}
)
_SILENT = frozenset(
    {"reasoning", "additional_tools", "mcp_list_tools", "ghost_snapshot"}
    | {"mcp_approval_request", "mcp_approval_response", "compaction_trigger"}
    | {"configuration_update"}
)
_STANDS_FOR_TURNS = ("compaction", "compaction_summary", "item_reference")
_SHOWN = ("current_time_reminder", "agent_message")
_CALL_ENDINGS = ("_call", "program")
_RESULT_ENDINGS = ("_call_output", "_call_result", "tool_search_output", "program_output")
_ARGUMENT_KEYS = ("arguments", "input", "action", "actions", "operation", "code", "queries")


def is_item(item: Mapping[str, Any]) -> bool:
    """Whether this is an item other than a message."""
    kind = item.get("type")
    return isinstance(kind, str) and (
        kind in _SILENT
        or kind in _STANDS_FOR_TURNS
        or kind.endswith((*_CALL_ENDINGS, *_RESULT_ENDINGS))
    )


def item_steps(item: Mapping[str, Any]) -> list[Step]:
    """At least one step, whatever the type, so that the later items keep their numbers."""
    kind = item["type"]
    if kind in _SILENT:
        return [Step("assistant")]
    if kind in _STANDS_FOR_TURNS:
        return [Step("assistant", gap="turns", lacks=f"the turns that its {kind} stands for")]
    if kind in _SHOWN:
        return [Step("system", text_of(item.get("content") or item))]
    if not is_item(item):
        return [unknown_step(item)]
    id = id_of(first(item, "call_id", "callId", "id"))
    if kind.endswith(_RESULT_ENDINGS):
        output = first(item, "output", "tools", "result")
        step = result_step(output, id, None, _shell_ending(output), item, item.get("extra"))
        return [replace(step, text="") if dig(output, "type") == "computer_screenshot" else step]
    name = item.get("name") or kind.removesuffix("_call")
    steps = [Step("assistant", requests=(request_of(name, first(item, *_ARGUMENT_KEYS), id),))]
    if kind in _HOSTED and item.get("status") in (None, "completed", "failed"):
        output = item.get("error") or first(item, "output", "outputs", "results")
        step = result_step(output, id, None, item)
        # What a search found is saved only on request.
        steps.append(step if step.text else replace(step, gap="content"))
    return steps


def with_logged_turns_joined(steps: Sequence[Step]) -> list[Step]:
    """Move the calls of a turn that writes an entry into one step, so none looks later than it."""
    joined: list[Step] = []
    for _, run in groupby(steps, key=lambda step: step.role):
        turn = list(run)
        requests = tuple(request for step in turn for request in step.requests)
        if any(request.tool == LOG_TOOL for request in requests):
            at = next(at for at, step in enumerate(turn) if step.requests)
            turn = [replace(s, requests=requests if n == at else ()) for n, s in enumerate(turn)]
        joined.extend(turn)
    return joined


def _shell_ending(output: Any) -> dict[str, Any]:
    """How the last of a shell call's commands ended."""
    outcome = dig(output[-1], "outcome") if isinstance(output, list) and output else None
    if dig(outcome, "type") == "timeout":
        return {"status": "timeout", "error": True}
    return {"exit_code": dig(outcome, "exit_code"), "error": bool(dig(outcome, "exit_code"))}
