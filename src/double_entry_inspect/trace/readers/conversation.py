"""A conversation as an application saves it: a list of messages, bare or inside a request."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from double_entry_inspect.trace.build import build_trace
from double_entry_inspect.trace.gaps import with_evident_gaps
from double_entry_inspect.trace.model import Step, Trace
from double_entry_inspect.trace.readers.blocks import message_steps
from double_entry_inspect.trace.readers.content import decoded, dig, first, present, text_of
from double_entry_inspect.trace.readers.langchain import langchain_message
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
_STORED_TURNS = ("previous_response_id", "conversation")
_ID_KEYS = ("trace_id", "id", "conversation_id", "session_id", "custom_id")


def is_message(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    has_body = any(key in value for key in ("content", "parts", "tool_calls", "function_call"))
    if has_body and isinstance(value.get("role"), str):
        return True
    return "type" in value and (is_item(value) or langchain_message(value) is not None)


def is_message_list(value: Any) -> bool:
    return isinstance(value, list) and any(map(is_message, value[:8]))


def is_conversation(value: Any) -> bool:
    if not isinstance(value, dict):
        return is_message_list(value)
    return bool(history_in(request_in(value)) or reply_in(value))


def conversation_trace(record: Any, id: str, source: str) -> Trace:
    if isinstance(record, list):
        record = {"messages": record}
    request = request_in(record)
    history = history_in(request)
    if not history and isinstance(request.get("input"), str):
        history = [{"role": "user", "content": request["input"]}]
    reply = reply_in(record)
    if len(reply) == 1 and history[-1:] == reply:
        reply = []
    # Rollouts of agents that write their own prompts keep only the task that went into them.
    task = None if history else dig(request, "metadata", "problem_statement")
    asked = [{"role": "user", "content": task}] if task else history
    response = record.get("response")
    holders = (request, response) if isinstance(response, dict) else (request,)
    system = next(filter(None, (first(holder, *_SYSTEM_KEYS) for holder in holders)), None)
    steps = with_system(conversation_steps([*asked, *reply]), system)
    stored = (holder.get(key) for holder in holders for key in _STORED_TURNS)
    if steps and any(id and not isinstance(id, list) for id in stored):
        steps[0] = steps[0].with_gap("turns", "the earlier turns, which the provider stores")
    if steps and (not history or isinstance(request.get("prompt"), dict)):
        steps[0] = steps[0].with_gap("content", "the prompt")
    given = first(record, *_ID_KEYS)
    metadata = present(format="messages", model=request.get("model"), reward=record.get("reward"))
    offered = first(request, "tools", "functions")
    listed = [item["tools"] for item in (*history, *reply) if "tools" in item]
    return build_trace(
        with_evident_gaps(steps),
        id=str(given) if isinstance(given, str | int) else id,
        source=source,
        cut_off=bool(record.get("agent_timed_out")),
        metadata=metadata,
        tool_definitions=[offered, *listed] if listed else offered,
    )


def conversation_steps(messages: Any) -> list[Step]:
    """The steps of a list of messages and items, in any provider's shape."""
    steps = numbered_steps(messages, _steps)
    has_items = any("type" in message and is_item(message) for message in messages)
    return with_logged_turns_joined(steps) if has_items else steps


def _steps(message: dict[str, Any]) -> list[Step]:
    if not isinstance(message.get("type"), str) or message["type"] == "message":
        return message_steps(message)
    if chat := langchain_message(message):
        return message_steps(chat)
    return (
        message_steps(message)
        if "role" in message and not is_item(message)
        else item_steps(message)
    )


def with_system(steps: list[Step], system: Any) -> list[Step]:
    """Add a system prompt kept beside the list. It joins the first step, so no number changes."""
    text = text_of(system or None)
    if not text:
        return steps
    if steps and steps[0].role in ("system", "user"):
        return [replace(steps[0], text=f"{text}\n\n{steps[0].text}"), *steps[1:]]
    return [Step("system", text), *steps]


def request_in(record: Mapping[str, Any]) -> Mapping[str, Any]:
    for key in ("request", "body", "input", "responses_create_params", "values"):
        if isinstance(inner := record.get(key), dict):
            body = inner.get("body")
            return body if isinstance(body, dict) else inner
    return record


def history_in(request: Mapping[str, Any]) -> list[Any]:
    for key in _LIST_KEYS:
        # Exports of tables hold the list as a string.
        messages = decoded(request.get(key)) if key == "messages" else request.get(key)
        if is_message_list(messages):
            return list(messages or ())
    return []


def reply_in(record: Mapping[str, Any]) -> list[Any]:
    """What the model answered, where the record holds the response too."""
    response = record.get("response") or record
    response = dig(response, "body") or response
    if is_message(response):
        return [response]
    choices = dig(response, "choices")
    if isinstance(choices, list) and choices and is_message(dig(choices[0], "message")):
        return [choices[0]["message"]]
    candidates = dig(response, "candidates")
    if isinstance(candidates, list) and candidates and is_message(dig(candidates[0], "content")):
        return [candidates[0]["content"]]
    output = response if isinstance(response, list) else dig(response, "output")
    return list(output) if is_message_list(output) else []
