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
)

# The provider runs these, and puts the result in the same item.
_HOSTED = frozenset(
    {"mcp_call", "web_search_call", "file_search_call"}
    | {"code_interpreter_call", "image_generation_call"}
)
_SILENT = frozenset(
    {"reasoning", "compaction", "item_reference", "additional_tools", "mcp_list_tools"}
    | {"mcp_approval_request", "mcp_approval_response"}
)
_STANDS_FOR_TURNS = ("compaction", "item_reference")
_RESULT_ENDINGS = ("_call_output", "_call_result", "tool_search_output")
_ARGUMENT_KEYS = ("arguments", "input", "action", "actions", "operation", "code", "queries")


def is_item(item: Mapping[str, Any]) -> bool:
    """Whether this is an item other than a message."""
    kind = item.get("type")
    return isinstance(kind, str) and (kind in _SILENT or kind.endswith(("_call", *_RESULT_ENDINGS)))


def item_steps(item: Mapping[str, Any]) -> list[Step]:
    kind = item["type"]
    if kind in _SILENT:
        # It keeps the item's number.
        return [Step("assistant", gap="turns" if kind in _STANDS_FOR_TURNS else None)]
    id = id_of(first(item, "call_id", "callId", "id"))
    if kind.endswith(_RESULT_ENDINGS):
        output = first(item, "output", "tools")
        step = result_step(output, id, None, _shell_ending(output), item)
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
