"""Turn the loose values that recorders write into text, arguments and requests."""

import ast
import json
import re
import warnings
from collections.abc import Mapping
from typing import Any

from double_entry_inspect.errors import InputError
from double_entry_inspect.trace.model import Gap, Request, Role, Step
from double_entry_inspect.trace.readers.limits import MAX_DEPTH, is_too_deep

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "agent": "assistant",
    "model": "assistant",
    "ai": "assistant",
    "tool": "tool",
    "function": "tool",
    "ipython": "tool",
}
_TEXT_TYPES = frozenset({"text", "input_text", "output_text", "refusal"})
_MEDIA_TYPES = frozenset(
    {"image", "image_url", "input_image", "audio", "input_audio", "video"}
    | {"file", "input_file", "blob", "uri"}
)
_SILENT_TYPES = _MEDIA_TYPES | {"thinking", "redacted_thinking", "reasoning"}
_OPAQUE_TYPES = _MEDIA_TYPES | {"document", "computer_screenshot", "web_search_result"}
_OPAQUE_KEYS = frozenset(
    {"inline_data", "inlineData", "file_data", "fileData", "image", "document"}
)
# A tag that is never closed runs to the end: the model was cut off while reasoning.
_REASONING = re.compile(r"<(thinking|think)(?: [^<>]{0,200})?>.*?(?:</\1>|\Z)", re.DOTALL)
_ERROR_KEYS = ("error", "is_error", "isError", "tool_result_is_error")
_EXIT_CODE_KEYS = ("exit_code", "exitCode", "returncode", "return_code")
_ENDING_KEYS = frozenset({"status", *_ERROR_KEYS, *_EXIT_CODE_KEYS})
_FAILED = frozenset({"error", "failed", "failure", "declined", "denied", "rejected"})
_MAX_LITERAL = 100_000


def role_of(name: Any) -> Role:
    role = _ROLES.get(name.strip().lower()) if isinstance(name, str) else None
    if role is None:
        raise InputError(f"unknown role {name!r:.40}")
    return role


def text_of(content: Any) -> str:
    """The text of a string, a list of content blocks, or any JSON value."""
    if isinstance(content, str):
        return content
    if content is None:
        return ""
    if isinstance(content, list) and content and all(map(is_block, content)):
        return "\n".join(filter(None, map(_block_text, content)))
    return _block_text(content) if is_block(content) else as_json(content)


def gap_in(content: Any) -> Gap | None:
    """`content`, if some of these blocks showed the model more than their text."""
    if isinstance(content, str):
        return None
    for block in content if isinstance(content, list) else [content]:
        if isinstance(block, dict) and dig(block, "source", "type") not in ("text", "content"):
            kind = block.get("type")
            if kind == "resource" and dig(block, "resource", "blob"):
                return "content"
            if kind in _OPAQUE_TYPES if isinstance(kind, str) else block.keys() & _OPAQUE_KEYS:
                return "content"
    return None


def words_of(content: Any) -> str:
    """What an agent said, without the reasoning that some models write inline."""
    text = text_of(content or None)
    return _REASONING.sub("", text).strip() if "<think" in text else text


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def decoded(value: Any) -> Any:
    """The object or array that a string holds, as JSON or as Python prints it; else the value."""
    if not isinstance(value, str) or not value.lstrip().startswith(("{", "[")):
        return value
    try:
        try:
            parsed = json.loads(value, strict=False)
        except ValueError:
            if len(value) > _MAX_LITERAL:
                return value
            with warnings.catch_warnings(action="ignore"):
                parsed = json.loads(as_json(ast.literal_eval(value.strip())))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return value
    return value if len(value) > 2 * MAX_DEPTH and is_too_deep(parsed) else parsed


def request_of(name: Any, arguments: Any, id: Any = None) -> Request:
    """A request. Arguments that are no object, broken JSON included, are kept under `input`."""
    if not isinstance(name, str):
        raise InputError("a tool call has no name")
    value = decoded(arguments)
    if not isinstance(value, dict):
        value = {} if value in (None, "", "null") else {"input": value}
    return Request(name, value, id_of(id))


def result_step(body: Any, id: Any, tool: Any = None, *holders: Any) -> Step:
    """A tool's result. `holders` are the format's own objects around it, which say how it ended."""
    error, status, exit_code = None, None, None
    for holder in holders:
        if isinstance(holder, dict) and not _ENDING_KEYS.isdisjoint(holder):
            error = error or next(filter(None, map(holder.get, _ERROR_KEYS)), None)
            status = status or holder.get("status")
            exit_code = first(holder, *_EXIT_CODE_KEYS) if exit_code is None else exit_code
    status = status.lower() if isinstance(status, str) else None
    text = text_of(body)
    return Step(
        "tool",
        text if text or not error or error is True else text_of(error),
        request_id=id_of(id),
        tool=id_of(tool),
        error=bool(error) or status in _FAILED,
        gap=gap_in(body),
        status=status,
        exit_code=exit_code if type(exit_code) is int else None,
    )


def unknown_step(thing: Mapping[str, Any]) -> Step:
    """Stands for an item or block of a type that is new to us. It may have been a call."""
    lacks = f"a reading of its {str(thing.get('type'))[:60]!r}, a type that is not known"
    return Step("system", as_json(thing), gap="turns", lacks=lacks)


def id_of(value: Any) -> str | None:
    return None if value is None or value == "" else str(value)


def first(record: Mapping[str, Any], *keys: str) -> Any:
    """The value of the first of these keys that has one."""
    for key in keys:
        if (value := record.get(key)) is not None:
            return value
    return None


def dig(value: Any, *keys: str) -> Any:
    """The value under these nested keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def present(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def is_block(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    kind = value.get("type")
    if kind is None:
        return value.keys() == {"text"}
    if not isinstance(kind, str):
        return False
    if kind in _TEXT_TYPES:
        return "text" in value or "content" in value or "refusal" in value
    if kind == "document":
        return isinstance(value.get("source"), dict)
    # A tool's own records may have a `type` of "file" or "image" too, and those have names.
    return kind in _SILENT_TYPES and "name" not in value and "path" not in value


def _block_text(block: Mapping[str, Any]) -> str:
    if block.get("type") in _SILENT_TYPES:
        return ""
    if block.get("type") == "document":
        source = block["source"]
        body = source.get("data") if source.get("type") == "text" else source.get("content")
        return "\n".join(
            filter(None, map(text_of, (block.get("title"), block.get("context"), body)))
        )
    return text_of(first(block, "text", "content", "refusal"))
