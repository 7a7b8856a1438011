"""Langfuse's observations, as the spans that most of them were made from."""

from collections.abc import Mapping
from contextlib import suppress
from json import loads
from typing import Any

from double_entry_inspect.trace.readers.content import decoded, dig, first, present
from double_entry_inspect.trace.readers.conversation import (
    history_in,
    is_message,
    is_message_list,
    reply_in,
)

_KINDS = {"GENERATION": "llm", "TOOL": "tool", "AGENT": "agent"}
_OTHER_KINDS = ("SPAN", "EVENT", "CHAIN", "RETRIEVER", "EVALUATOR", "EMBEDDING", "GUARDRAIL")


def is_observation(value: Mapping[str, Any]) -> bool:
    kind = value.get("type")
    known = isinstance(kind, str) and (kind in _KINDS or kind in _OTHER_KINDS)
    return known and "id" in value and first(value, "startTime", "start_time") is not None


def observation_span(observation: Mapping[str, Any]) -> dict[str, Any]:
    """Langfuse keeps a span's own attributes, but moves its input and output out of them."""
    given, returned = _unquoted(observation.get("input")), _unquoted(observation.get("output"))
    attributes = dict(_unquoted(dig(_unquoted(observation.get("metadata")), "attributes")) or {})
    kind = _KINDS.get(observation["type"])
    # Older LangChain integrations record a tool as a plain span.
    if kind == "tool" or dig(returned, "tool_call_id") or "gen_ai.tool.name" in attributes:
        kind = "tool"
        own = {"input.value": given, "output.value": returned}
    elif kind == "llm":
        sent, answered = _sent(given), _answered(returned)
        if any(key.startswith("llm.output_messages") for key in attributes):
            answered = None
        own = {"gen_ai.prompt": sent, "gen_ai.completion": answered}
        own["gen_ai.request.model"] = observation.get("model")
    else:
        own = {}
    named = kind or ("chain" if observation["type"] == "SPAN" else observation["type"])
    failed = observation.get("level") == "ERROR"
    return {
        **observation,
        "span_id": observation["id"],
        "parent_id": first(observation, "parentObservationId", "parent_observation_id"),
        "attributes": {"openinference.span.kind": named, **present(**own), **attributes},
        "status": "error" if failed else None,
        "status_message": first(observation, "statusMessage", "status_message"),
    }


def _unquoted(value: Any) -> Any:
    """Exports hold values as JSON, and sometimes as JSON of that."""
    if isinstance(value, str) and value.startswith('"'):
        with suppress(ValueError):
            value = loads(value)
    return decoded(value)


def _sent(given: Any) -> Any:
    if isinstance(given, dict):
        return [given] if is_message(given) else history_in(given) or None
    if is_message_list(given):
        # The LangChain integration lists the tools' definitions among the messages.
        return [each for each in given if dig(each, "content", "type") != "function"]
    return given


def _answered(returned: Any) -> Any:
    if isinstance(returned, dict):
        return reply_in(returned) or [{"role": "assistant", "content": returned}]
    return returned
