"""A conversation as an application saves it: a list of messages, bare or inside a request."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from double_entry_inspect.trace.build import build_trace
from double_entry_inspect.trace.model import Step, Trace
from double_entry_inspect.trace.readers.blocks import message_steps
from double_entry_inspect.trace.readers.content import decoded, dig, first, present, text_of
from double_entry_inspect.trace.readers.openai_chat import numbered_steps
from double_entry_inspect.trace.readers.openai_responses import (
    is_item,
    item_steps,
    with_logged_turns_joined,
)

_LIST_KEYS = (
    *("messages", "input", "items", "conversation", "history"),
    *("trajectory", "contents", "data"),
)
_SYSTEM_KEYS = ("system", "instructions")
_ID_KEYS = ("trace_id", "id", "conversation_id", "session_id", "custom_id")


def is_message(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    has_body = any(key in value for key in ("content", "parts", "tool_calls", "function_call"))
    return (has_body and isinstance(value.get("role"), str)) or is_item(value)


def is_message_list(value: Any) -> bool:
    return isinstance(value, list) and any(map(is_message, value[:3]))


def is_conversation(value: Any) -> bool:
    if not isinstance(value, dict):
        return is_message_list(value)
    return bool(_history(_request(value)) or _reply(value))


def conversation_trace(record: Any, id: str, source: str) -> Trace:
    if isinstance(record, list):
        record = {"messages": record}
    request = _request(record)
    history = _history(request)
    if not history and isinstance(request.get("input"), str):
        history = [{"role": "user", "content": request["input"]}]
    reply = _reply(record)
    if len(reply) == 1 and history[-1:] == reply:
        reply = []
    steps = with_system(conversation_steps([*history, *reply]), first(request, *_SYSTEM_KEYS))
    if steps and request.get("previous_response_id"):
        steps[0] = replace(steps[0], gap="turns")
    elif steps and not history:
        steps[0] = replace(steps[0], gap="content")
    given = first(record, *_ID_KEYS)
    metadata = present(format="messages", model=request.get("model"), reward=record.get("reward"))
    offered = first(request, "tools", "functions")
    listed = [item["tools"] for item in (*history, *reply) if is_item(item) and "tools" in item]
    return build_trace(
        steps,
        id=str(given) if isinstance(given, str | int) else id,
        source=source,
        metadata=metadata,
        tool_definitions=[offered, *listed] if listed else offered,
    )


def conversation_steps(messages: Any) -> list[Step]:
    """The steps of a list of messages and items, in any provider's shape."""
    steps = numbered_steps(messages, lambda m: item_steps(m) if is_item(m) else message_steps(m))
    return with_logged_turns_joined(steps) if any(map(is_item, messages)) else steps


def with_system(steps: list[Step], system: Any) -> list[Step]:
    """Add a system prompt kept beside the list. It joins the first step, so no number changes."""
    text = text_of(system or None)
    if not text:
        return steps
    if steps and steps[0].role in ("system", "user"):
        return [replace(steps[0], text=f"{text}\n\n{steps[0].text}"), *steps[1:]]
    return [Step("system", text), *steps]


def _request(record: Mapping[str, Any]) -> Mapping[str, Any]:
    for key in ("request", "body", "input"):
        if isinstance(inner := record.get(key), dict):
            body = inner.get("body")
            return body if isinstance(body, dict) else inner
    return record


def _history(request: Mapping[str, Any]) -> list[Any]:
    for key in _LIST_KEYS:
        # Exports of tables hold the list as a string.
        messages = decoded(request.get(key)) if key == "messages" else request.get(key)
        if is_message_list(messages):
            return list(messages or ())
    return []


def _reply(record: Mapping[str, Any]) -> list[Any]:
    """What the model answered, where the record holds the response too."""
    response = record.get("response") or record
    response = dig(response, "body") or response
    if is_message(response):
        return [response]
    choices = dig(response, "choices")
    if isinstance(choices, list) and choices and is_message(dig(choices[0], "message")):
        return [choices[0]["message"]]
    output = response if isinstance(response, list) else dig(response, "output")
    return list(output) if is_message_list(output) else []
