"""Tell from its content what a record is, and turn it into a trace."""

from collections.abc import Callable, Mapping
from typing import Any

from double_entry_inspect.trace.model import Trace
from double_entry_inspect.trace.readers.atif import atif_trace
from double_entry_inspect.trace.readers.benchmark_runs import (
    agentdojo_trace,
    tau2_trace,
    tau_bench_trace,
)
from double_entry_inspect.trace.readers.claude_code import claude_code_trace, is_claude_code
from double_entry_inspect.trace.readers.codex import codex_trace, is_codex
from double_entry_inspect.trace.readers.content import dig, first, present
from double_entry_inspect.trace.readers.conversation import (
    conversation_trace,
    is_conversation,
    is_message,
    is_message_list,
)
from double_entry_inspect.trace.readers.inspect_log import json_sample_trace
from double_entry_inspect.trace.readers.span_trace import span_trace
from double_entry_inspect.trace.readers.spans import EXPORT_KEYS, is_export, is_span, is_span_list
from double_entry_inspect.trace.readers.swe_agents import mini_swe_agent_trace, swe_agent_trace
from double_entry_inspect.trace.readers.who_and_when import who_and_when_trace

READERS: Mapping[str, Callable[[Any, str, str], Trace]] = {
    "inspect": json_sample_trace,
    "atif": atif_trace,
    "tau-bench": tau_bench_trace,
    "tau2": tau2_trace,
    "agentdojo": agentdojo_trace,
    "who-and-when": who_and_when_trace,
    "claude-code": claude_code_trace,
    "codex": codex_trace,
    "mini-swe-agent": mini_swe_agent_trace,
    "swe-agent": swe_agent_trace,
    "messages": conversation_trace,
    "spans": span_trace,
}
"""Each takes a record, an id to use if the record has none, and the source."""

LINES = {"message": "messages", "claude-code": "claude-code", "codex": "codex"}
"""The formats whose traces are spread over many lines, with the reader for each."""

_COLLECTION_KEYS = (
    *("samples", "simulations", "data", "traces", "trajectories"),
    *("conversations", "runs", "results"),
)


def format_of(value: Any) -> str | None:
    """A key of `READERS`, or `span batch` or `span list`. One of `LINES` is part of a trace."""
    if not isinstance(value, dict):
        return "messages" if is_message_list(value) else None
    if str(value.get("format")).startswith("double-entry-inspect/"):
        return None  # A workflow starts with messages, but nobody has run it.
    if "epoch" in value and "target" in value and ("messages" in value or "events" in value):
        return "inspect"
    if str(value.get("schema_version")).startswith("ATIF") or _has_atif_steps(value):
        return "atif"
    if "traj" in value:
        return "tau-bench"
    if "task_id" in value and ("termination_reason" in value or "reward_info" in value):
        return "tau2" if "messages" in value or "ticks" in value else None
    if "suite_name" in value and "user_task_id" in value:
        return "agentdojo"
    if "question_ID" in value and "history" in value:
        return "who-and-when"
    if "messages" in value and ("trajectory_format" in value or dig(value, "info", "mini_version")):
        return "mini-swe-agent"
    if "trajectory" in value and "history" in value and "info" in value:
        return "swe-agent"
    if is_claude_code(value) and not isinstance(value.get("data"), dict):
        return "claude-code"
    if is_codex(value):
        return "codex"
    if is_span_list(value):
        return "span list"
    if is_export(value) or is_span(value):
        return "span batch"
    if is_message(value):
        return "message"
    return "messages" if is_conversation(value) else None


def session_opened(line: Mapping[str, Any]) -> Any:
    """The id of the session that this line starts or resumes, if it is such a line."""
    if line.get("subtype") == "init":
        return line.get("session_id")
    if "parentUuid" in line and not first(line, "parentUuid", "logicalParentUuid"):
        return None if line.get("isSidechain") else line.get("sessionId")
    if line.get("type") == "session_meta":
        return dig(line, "payload", "id")
    return line.get("thread_id") if line.get("type") == "thread.started" else None


def collection_key(value: Any) -> str | None:
    """The key under which an object that is no trace itself lists traces."""
    if isinstance(value, dict):
        for key in _COLLECTION_KEYS:
            items = value.get(key)
            if isinstance(items, list) and any(opens(key, value, item) for item in items[:3]):
                return key
    return None


def opens(key: str | None, outer: Mapping[str, Any], item: Any) -> bool:
    """Whether the array under this key, which holds this item, is a collection of records."""
    if key is None:
        return not is_message(item)
    if key in EXPORT_KEYS or key == "simulations" or (key == "samples" and "eval" in outer):
        return True
    return key in _COLLECTION_KEYS and format_of(item) not in (None, *LINES)


def items_of(collection: Any, key: str) -> Any:
    """The collection's records. tau2's older results keep the policy only in their header."""
    items = collection[key]
    policy = dig(collection, "info", "environment_info", "policy")
    if not policy:
        return items
    return [
        {**item, "policy": item.get("policy") or policy} if isinstance(item, dict) else item
        for item in items
    ]


def shared_metadata(collection: Any) -> dict[str, Any]:
    """What the header of an Inspect log or of tau2's results says about all of its runs."""
    return present(
        task=dig(collection, "eval", "task"),
        model=dig(collection, "eval", "model") or dig(collection, "info", "agent_info", "llm"),
        domain=dig(collection, "info", "environment_info", "domain_name"),
    )


def _has_atif_steps(value: Mapping[str, Any]) -> bool:
    steps = value.get("steps")
    return isinstance(steps, list) and any(
        dig(s, "step_id") and dig(s, "source") for s in steps[:1]
    )
