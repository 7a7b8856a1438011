"""The edits that make a host's model input show call ids, instructions and replies to entries."""

from collections.abc import Sequence
from typing import TypeVar

from inspect_ai.event import ToolEvent
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageTool,
    ContentText,
)
from inspect_ai.tool import ToolCallError

from double_entry_inspect.contract import LOG_TOOL, split_call_id, with_call_id
from double_entry_inspect.trace.attached import INSTRUCTIONS_ID, stamped
from double_entry_inspect.trace.build import build_trace
from double_entry_inspect.trace.model import Request, Step
from double_entry_inspect.workflow.prompts import LOG_REPLY

_NOT_FOUND = f"{LOG_TOOL} not found"

Copied = TypeVar("Copied", bound=ChatMessage)


def _copy(message: Copied, **changes: object) -> Copied:
    """It keeps the id, by which a trace finds the host's own message."""
    return message.model_copy(update=changes)  # type: ignore[return-value]


def with_id(message: ChatMessageTool, call_id: str) -> ChatMessageTool:
    if message.error:
        # Providers send an error's message and drop the content.
        error = ToolCallError(message.error.type, stamped(call_id, message.error.message))
        return _copy(message, error=error)
    if isinstance(message.content, str):
        return _copy(message, content=stamped(call_id, message.content))
    if split_call_id(message.text)[0] == call_id:
        return message
    line = ContentText(text=with_call_id(call_id, "").rstrip())
    return _copy(message, content=[line, *message.content])


def add_instructions(messages: list[ChatMessage], text: str) -> None:
    """Some providers take only one system message, so the host's is extended if it has one."""
    if not messages or messages[0].role != "system":
        messages.insert(0, ChatMessageSystem(id=INSTRUCTIONS_ID, content=text))
    elif text not in messages[0].text:
        content = messages[0].content
        longer = (
            f"{content}\n\n{text}"
            if isinstance(content, str)
            else [*content, ContentText(text=text)]
        )
        messages[0] = _copy(messages[0], content=longer)


def is_not_found(reply: ChatMessageTool | ToolEvent) -> bool:
    return reply.error is not None and _NOT_FOUND in reply.error.message


def entry_problem(request: Request) -> str | None:
    (entry,) = build_trace([Step("assistant", requests=(request,))], id="").entries
    return entry.problem


def answer_entry(reply: ChatMessageTool | ToolEvent, request: Request) -> None:
    """Replace, in place, the error of a host that has never heard of `log_action`."""
    if not is_not_found(reply):
        return
    if problem := entry_problem(request):
        reply.error = ToolCallError("parsing", f"The entry was not recorded: {problem}.")
    elif isinstance(reply, ToolEvent):
        reply.error, reply.result = None, LOG_REPLY
    else:
        reply.error, reply.content = None, LOG_REPLY


def only_logs(message: ChatMessage) -> bool:
    """Whether this message exists only because the agent keeps a log."""
    if isinstance(message, ChatMessageAssistant):
        return {call.function for call in message.tool_calls or ()} == {LOG_TOOL}
    return isinstance(message, ChatMessageTool) and message.function == LOG_TOOL


def without_logging(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    """The conversation less its entries and their replies. What the agent said stays."""
    kept: list[ChatMessage] = []
    for message in messages:
        if isinstance(message, ChatMessageAssistant) and message.tool_calls:
            calls = [call for call in message.tool_calls if call.function != LOG_TOOL]
            if calls or message.text.strip():
                kept.append(_copy(message, tool_calls=calls or None))
        elif not only_logs(message):
            kept.append(message)
    return kept
