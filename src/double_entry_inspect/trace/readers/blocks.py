"""Messages whose calls and results are blocks of their content.

Anthropic's `tool_use` and `tool_result` blocks, OpenTelemetry's `parts`, and the Gemini and
Bedrock parts that instrumented SDKs put in spans differ only in their names.
"""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from double_entry_inspect.trace.gaps import EARLIER_TURNS
from double_entry_inspect.trace.model import Request, Step
from double_entry_inspect.trace.readers.content import (
    dig,
    first,
    gap_in,
    is_block,
    request_of,
    result_step,
    role_of,
    text_of,
    unknown_step,
    words_of,
)
from double_entry_inspect.trace.readers.openai_chat import chat_request, chat_step

_CALL_TYPES = frozenset(
    {"tool_use", "server_tool_use", "mcp_tool_use", "tool_call", "server_tool_call"}
    | {"tool-call", "function_call", "invalid_tool_call"}
)
_RESULT_ENDINGS = ("tool_result", "tool_call_response", "tool-result")
_SHOWN_TYPES = ("search_result", "container_upload", "tool_reference", "text-plain")
_CALL_KEYS = ("function_call", "functionCall", "toolUse")
_RESULT_KEYS = ("function_response", "functionResponse", "toolResult")
_ID_KEYS = ("tool_use_id", "toolUseId", "toolCallId", "tool_call_id", "call_id", "id")


def message_steps(message: Mapping[str, Any]) -> list[Step]:
    """The steps of a message in any shape: one, unless it holds several results."""
    blocks = message.get("parts") or message.get("content")
    if not isinstance(blocks, list):
        return [chat_step(message)]
    pieces = list(map(_piece, _with_citations_joined(blocks)))
    # A tool's own JSON array is not a list of blocks.
    own = message.get("role") in ("tool", "function") and "parts" not in message
    if message.get("role") in ("tool", "function"):
        pieces = [p.text if isinstance(p, Step) and p.role == "system" else p for p in pieces]
    if all(isinstance(piece, str) for piece in pieces):
        text = text_of(blocks) if own else "\n".join(filter(None, map(str, pieces)))
        steps = [chat_step({**message, "content": text})]
    else:
        steps = list(_split(message, pieces))
    if steps and (gap := gap_in(blocks)):
        steps[0] = steps[0].with_gap(gap, "")
    return steps


def _with_citations_joined(blocks: list[Any]) -> list[Any]:
    """A citation starts a new block, even in the middle of a sentence."""
    if not any(dig(block, "citations") for block in blocks):
        return blocks
    joined: list[Any] = []
    for is_text, group in groupby(blocks, key=lambda block: dig(block, "type") == "text"):
        run = list(group)
        joined += ["".join(map(text_of, run))] if is_text else run
    return joined


def _split(message: Mapping[str, Any], pieces: list[str | Request | Step]) -> Iterator[Step]:
    role = role_of(message.get("role"))
    texts: list[str] = []
    requests: list[Request] = []

    def spoken() -> Iterator[Step]:
        text = "\n".join(texts)
        if requests or (text and role == "assistant"):
            yield Step("assistant", words_of(text), requests=tuple(requests))
        elif text:
            yield Step("user" if role == "tool" else role, text)
        texts.clear()
        requests.clear()

    for piece in pieces:
        if isinstance(piece, Step):
            yield from spoken()
            yield piece
        elif isinstance(piece, Request):
            requests.append(piece)
        elif piece:
            texts.append(piece)
    # LangChain lists each call twice, as a block and under `tool_calls`.
    listed = list(map(chat_request, message.get("tool_calls") or ()))
    known = {request.id for request in requests}
    requests.extend(request for request in listed if request.id not in known)
    yield from spoken()


def _piece(block: Any) -> str | Request | Step:
    if not isinstance(block, dict):
        return text_of(block)
    kind = block.get("type")
    if kind == "text":
        return text_of(first(block, "text", "content"))
    if isinstance(kind, str):
        if kind in _CALL_TYPES:
            return _request(block)
        if kind.endswith(_RESULT_ENDINGS):
            return _result(block)
        if kind == "compaction":
            return Step("system", text_of(block.get("content")), gap="turns", lacks=EARLIER_TURNS)
        if "reasoning" in kind.lower() or "thinking" in kind or kind == "step-start":
            return ""
        if not (is_block(block) or kind in _SHOWN_TYPES or gap_in(block)):
            return unknown_step(block)
    elif isinstance(call := first(block, *_CALL_KEYS), dict):
        return _request(call)
    elif isinstance(result := first(block, *_RESULT_KEYS), dict):
        return _result(result)
    elif block.get("thought") or "reasoningContent" in block:
        return ""
    elif isinstance(block.get("text"), str):
        return str(block["text"])
    return text_of(block)


def _request(block: Mapping[str, Any]) -> Request:
    arguments = first(block, "input", "arguments", "args", "server_tool_call")
    return request_of(first(block, "name", "toolName"), arguments, first(block, *_ID_KEYS))


def _result(block: Mapping[str, Any]) -> Step:
    body = first(block, "content", "response", "result", "output", "server_tool_call_response")
    # A server tool's failure is a result of its own type.
    kind = dig(body, "type")
    if kind == "web_fetch_result":
        body = [{"text": text_of(body.get("url"))}, body.get("content")]
    failed = {"error": isinstance(kind, str) and kind.endswith("tool_result_error")}
    return result_step(
        body, first(block, *_ID_KEYS), first(block, "name", "toolName"), block, failed
    )
