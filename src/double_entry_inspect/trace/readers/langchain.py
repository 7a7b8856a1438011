"""LangChain's messages, which have a type where others have a role."""

from typing import Any

_ROLES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool"}


def langchain_message(value: dict[str, Any]) -> dict[str, Any] | None:
    """The chat message that `model_dump()`, `messages_to_dict()` or `dumpd()` wrote, if any."""
    kind, fields = value.get("type"), value.get("data", value)
    if kind == "constructor" and isinstance(path := value.get("id"), list) and path:
        kind, fields = path[-1], value.get("kwargs")
    if not isinstance(kind, str) or not isinstance(fields, dict) or "content" not in fields:
        return None
    name = kind.removesuffix("Chunk").removesuffix("Message").lower()
    role = _ROLES.get(name) or {"function": "tool", "chat": fields.get("role")}.get(name)
    if role is None or "subtype" in value:  # That is one of Claude Code's notices.
        return None
    calls = [*(fields.get("tool_calls") or ()), *(fields.get("invalid_tool_calls") or ())]
    return {**fields, "role": role, "tool_calls": calls}
