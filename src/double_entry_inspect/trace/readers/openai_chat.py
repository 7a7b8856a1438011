"""OpenAI chat messages, and the many formats that borrow their shape."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from double_entry_inspect.errors import InputError
from double_entry_inspect.trace.model import Request, Step
from double_entry_inspect.trace.readers.content import (
    dig,
    first,
    gap_in,
    request_of,
    result_step,
    role_of,
    text_of,
    words_of,
)


def chat_steps(messages: Iterable[Mapping[str, Any]]) -> list[Step]:
    """One step for each message."""
    return numbered_steps(messages, lambda message: (chat_step(message),))


def numbered_steps(messages: Any, convert: Callable[[Any], Iterable[Step]]) -> list[Step]:
    """The steps of each message. An error says which message it is in."""
    if messages is None or isinstance(messages, str | Mapping | int | float):
        raise InputError("its messages are not a list")
    steps: list[Step] = []
    for index, message in enumerate(messages):
        try:
            if not isinstance(message, dict):
                raise InputError("not an object")
            steps.extend(convert(message))
        except InputError as error:
            raise InputError(f"message {index}: {error}") from None
    return steps


def chat_step(message: Mapping[str, Any]) -> Step:
    role, content = role_of(message.get("role")), message.get("content")
    if role == "assistant":
        calls = message.get("tool_calls") or dig(message, "additional_kwargs", "tool_calls") or ()
        if not calls and message.get("function_call"):
            calls = (message["function_call"],)
        text = words_of(content or message.get("refusal"))
        return Step(role, text, requests=tuple(map(chat_request, calls)))
    if role != "tool":
        return Step(role, text_of(content), gap=gap_in(content))
    id, tool = first(message, "tool_call_id", "id"), first(message, "name", "tool_name")
    return result_step(content, id, tool, message, message.get("extra"))


def chat_request(call: Any) -> Request:
    """A tool call, whether its name and arguments are nested under `function` or not."""
    if not isinstance(call, dict):
        raise InputError("a tool call is not an object")
    body = first(call, "function", "custom")
    if not isinstance(body, dict):
        body = call
    return request_of(
        first(body, "name", "function"), first(body, "arguments", "args", "input"), call.get("id")
    )
