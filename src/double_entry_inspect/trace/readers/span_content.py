"""What a span says, in each convention that instrumentations follow."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from double_entry_inspect.trace.model import Request, Step
from double_entry_inspect.trace.readers.content import (
    decoded,
    dig,
    first,
    id_of,
    request_of,
    text_of,
)
from double_entry_inspect.trace.readers.conversation import (
    conversation_steps,
    is_message,
    is_message_list,
)
from double_entry_inspect.trace.readers.spans import Span

_KINDS = {
    "execute_tool": "tool",
    "invoke_agent": "agent",
    "create_agent": "other",
    "invoke_workflow": "other",
    "embeddings": "other",
    "tool": "tool",
    "agent": "agent",
    "llm": "model",
    "chain": "other",
    "embedding": "other",
    "retriever": "other",
    "reranker": "other",
    "guardrail": "judge",
    "evaluator": "judge",
}
_ROLE_EVENT = re.compile(r"gen_ai\.(system|user|assistant|tool)\.message")
# OpenInference names each list's item type in the key; without those words, it is a chat message.
_WRAPPERS = frozenset({"message", "tool_call", "message_content"})
_RENAMED = {"contents": "parts", "function_call_arguments_json": "function_call_arguments"}
_ARGUMENT_KEYS = (
    *("gen_ai.tool.call.arguments", "gen_ai.tool.args", "gen_ai.tool.arguments", "tool_arguments"),
    *("gen_ai.tool.input", "gcp.vertex.agent.tool_call_args"),
    *("input.value", "traceloop.entity.input"),
)
_RESULT_KEYS = (
    *("gen_ai.tool.call.result", "gen_ai.tool.output", "gen_ai.output", "tool_response"),
    *("gcp.vertex.agent.tool_response", "output.value", "traceloop.entity.output"),
)
_HIDDEN = ("__REDACTED__", "[REDACTED]", "<redacted>")
_MESSAGE_KEYS = (
    *("gen_ai.input.messages", "gen_ai.output.messages", "gen_ai.prompt", "gen_ai.completion"),
    *("llm.input_messages", "llm.output_messages"),
)
_CONVERSATION_KEYS = ("gen_ai.conversation.id", "gen_ai.request.previous_response.id")


class ToolRun(NamedTuple):
    request: Request
    result: str | None
    error: bool
    whole: bool = True
    """False where the arguments or the result were left out, hidden or cut."""


def kind_of(span: Span) -> str:
    """`tool`, `agent`, `judge`, `other`, or `model` for any span that may hold messages."""
    for key in ("gen_ai.operation.name", "openinference.span.kind", "traceloop.span.kind"):
        if kind := _KINDS.get(str(span.attributes.get(key)).lower()):
            # Google's ADK adds a span that sums up a batch of calls.
            return "other" if "(merged" in span.name else kind
    named = "gen_ai.tool.name" in span.attributes and "gen_ai.operation.name" not in span.attributes
    return "tool" if named or span.name.startswith("execute_tool ") else "model"


def agent_name(span: Span) -> str:
    name = first(span.attributes, "gen_ai.agent.name", "agent.name", "traceloop.entity.name")
    return str(name or span.name.removeprefix("invoke_agent "))


def tool_run(span: Span) -> ToolRun:
    attributes, events = span.attributes, dict(span.events)
    name = first(attributes, "gen_ai.tool.name", "tool.name", "traceloop.entity.name")
    arguments = decoded(first(attributes, *_ARGUMENT_KEYS))
    if arguments is None:
        arguments = dig(events, "gen_ai.tool.message", "content")
    if isinstance(dig(arguments, "kwargs"), dict) and not arguments.get("args"):
        arguments = arguments["kwargs"]
    id = first(attributes, "gen_ai.tool.call.id", "tool_call.id", "tool.id")
    request = request_of(name or span.name.removeprefix("execute_tool "), arguments, id)
    result = first(attributes, *_RESULT_KEYS)
    if result is None:
        result = dig(events, "gen_ai.choice", "message")
    if result is None:
        return ToolRun(request, span.error, span.error is not None, span.error is not None)
    text, failed = _unwrapped(result)
    whole = not (span.dropped or _is_lost(arguments) or _is_lost(result))
    return ToolRun(request, text or span.error or "", failed or span.error is not None, whole)


def _is_lost(value: Any) -> bool:
    """Whether an attribute was hidden, or is JSON that was cut to a limit."""
    if not isinstance(value, str):
        return False
    cut = value.startswith(('{"', '[{"')) and not value.rstrip().endswith(("}", "]"))
    return cut or value in _HIDDEN


def model_gap(span: Span) -> str | None:
    """What a model's span lacks, by its own account."""
    if span.dropped:
        return "attributes that a span dropped; raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT"
    for key, value in span.attributes.items():
        if key.startswith(_MESSAGE_KEYS) and isinstance(value, str):
            listed = key in _MESSAGE_KEYS and value.startswith('[{"')
            if value in _HIDDEN or (listed and decoded(value) is value):
                return "messages that a span hid or cut short"
    return None


def continues_conversation(span: Span) -> bool:
    """Whether the provider may have added earlier turns to what the span shows."""
    settings = decoded(span.attributes.get("llm.invocation_parameters"))
    stored = dig(settings, "previous_response_id") or dig(settings, "conversation")
    return bool(stored or first(span.attributes, *_CONVERSATION_KEYS))


def has_choices(span: Span) -> bool:
    """Whether several answers are alternatives, and not the parts of one."""
    settings = decoded(span.attributes.get("llm.invocation_parameters"))
    count = dig(settings, "n") or span.attributes.get("gen_ai.request.choice.count")
    return "gen_ai.output.messages" in span.attributes or str(count) not in ("None", "1")


def _unwrapped(result: Any) -> tuple[str, bool]:
    """The text and error flag inside the envelope that MCP, LangChain or LlamaIndex adds."""
    value = decoded(result)
    if isinstance(dig(value, "data"), dict) and value.get("type") == "tool":
        value = value["data"]
    marks = ("isError", "tool_call_id", "raw_output")
    if isinstance(value, dict) and "content" in value and any(mark in value for mark in marks):
        failed = first(value, "isError", "is_error") or value.get("status") == "error"
        return text_of(value["content"]), bool(failed)
    return text_of(result), False


def model_messages(span: Span) -> tuple[list[Step], list[Step]]:
    """What a model was sent, and what it answered."""
    attributes = span.attributes
    for name, event in span.events:
        if name.startswith(("gen_ai.client.", "gen_ai.content.")):
            attributes = {**event, **attributes}
    sent, answered = _from_events(span)
    request = decoded(attributes.get("gcp.vertex.agent.llm_request"))
    sent = (
        _listed(first(attributes, "gen_ai.input.messages", "gen_ai.prompt"), "user")
        or _indexed(attributes, "llm.input_messages.", "user")
        or _indexed(attributes, "gen_ai.prompt.", "user")
        or sent
        or _listed(dig(request, "contents"), "user")
    )
    response = decoded(attributes.get("gcp.vertex.agent.llm_response"))
    answered = (
        _listed(first(attributes, "gen_ai.output.messages", "gen_ai.completion"), "assistant")
        or _indexed(attributes, "llm.output_messages.", "assistant")
        or _indexed(attributes, "gen_ai.completion.", "assistant")
        or answered
        or _listed(dig(response, "content"), "assistant")
        or _any_agent_output(attributes.get("gen_ai.output"))
    )
    system = attributes.get("gen_ai.system_instructions") or dig(
        request, "config", "system_instruction"
    )
    before = [Step("system", text_of(decoded(system)))] if system else []
    return before + _steps(sent), _steps(answered)


def _steps(messages: list[Any]) -> list[Step]:
    steps = conversation_steps(messages)
    for at, step in enumerate(steps):
        if step.role == "tool" and '"isError"' in step.text:
            text, failed = _unwrapped(step.text)
            steps[at] = replace(step, text=text, error=step.error or failed)
    return steps


def _listed(value: Any, role: str) -> list[Any]:
    """A list of messages. Text that is none, such as JSON cut to an attribute limit, is kept."""
    parsed = decoded(value)
    if is_message_list(parsed):
        return [_chat_message(m, role) if _lists_calls(m) else m for m in parsed]
    if is_message(parsed):
        return [parsed]
    if not parsed:
        return []
    cut = isinstance(parsed, str) and parsed.startswith('[{"')
    return [] if cut and role == "assistant" else [{"role": role, "content": value}]


def _lists_calls(message: Any) -> bool:
    """Koog writes a turn's calls as its text."""
    content = dig(message, "content")
    return isinstance(content, str) and content.startswith('[{"function":{"name"')


def _any_agent_output(output: Any) -> list[Any]:
    calls = decoded(output)
    if isinstance(calls, list) and calls and all(dig(call, "tool.name") for call in calls):
        listed = [{"name": call["tool.name"], "args": call.get("tool.args")} for call in calls]
        return [{"role": "assistant", "tool_calls": listed}]
    return [{"role": "assistant", "content": output}] if output else []


def _indexed(attributes: Mapping[str, Any], prefix: str, role: str) -> list[Any]:
    """The messages spelt out in keys such as `PREFIX.0.tool_calls.1.name`."""
    tree: dict[str, Any] = {}
    for key, value in attributes.items():
        if key.startswith(prefix) and key[len(prefix) :][:1].isdigit():
            *path, leaf = (part for part in key[len(prefix) :].split(".") if part not in _WRAPPERS)
            node: Any = tree
            for part in path:
                node = node.setdefault(_RENAMED.get(part, part), {})
            if path:
                node[_RENAMED.get(leaf, leaf)] = value
    return [_chat_message(message, role) for message in _as_lists(tree)] if tree else []


def _as_lists(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    if node and all(key.isdigit() for key in node):
        return [_as_lists(node[key]) for key in sorted(node, key=int)]
    return {key: _as_lists(value) for key, value in node.items()}


def _from_events(span: Span) -> tuple[list[Any], list[Any]]:
    sent, answered = [], []
    for name, fields in span.events:
        body = decoded(fields.get("gen_ai.event.content"))
        body = body if isinstance(body, dict) else fields
        if match := _ROLE_EVENT.fullmatch(name):
            sent.append(_chat_message(body, match[1]))
        elif name == "gen_ai.choice" and not body.get("index"):
            message = decoded(body.get("message"))
            if not isinstance(message, dict):
                flat = {k.removeprefix("message."): v for k, v in body.items()}
                message = {"content": body.get("message"), **flat}
            answered.append(_chat_message({**body, **message}, "assistant"))
    return sent, answered


def _chat_message(fields: Mapping[str, Any], role: str) -> dict[str, Any]:
    """A chat message from attributes, where every list has become a JSON string."""
    message = {**fields, "role": fields.get("role") or role}
    message["tool_calls"] = decoded(fields.get("tool_calls"))
    if name := id_of(fields.get("function_call_name")):
        arguments = fields.get("function_call_arguments")
        message["function_call"] = {"name": name, "arguments": arguments}
    content = fields.get("content")
    if isinstance(content, str) and content.startswith('[{"'):
        blocks = decoded(content)
        marks = ("type", "text", "toolUse", "toolResult")
        if isinstance(blocks, list) and _lists_calls(fields):
            message |= {"role": "assistant", "content": None, "tool_calls": blocks}
        elif isinstance(blocks, list) and all(any(dig(b, mark) for mark in marks) for b in blocks):
            message["content"] = blocks
    if isinstance(parts := fields.get("parts"), list):
        # OpenInference repeats a call among the contents, under `function`.
        message["parts"] = [{**part, **(dig(part, "function") or {})} for part in parts]
    return message
