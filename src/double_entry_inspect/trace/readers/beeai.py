"""BeeAI records a span for each event, such as a call's start and finish, and not for each call."""

import re
from collections.abc import Sequence
from dataclasses import replace

from double_entry_inspect.trace.readers.spans import Span

_EVENT = re.compile(r"(agent|tool|backend)\.[\w.]+\.(\w+)-\d+")


def with_one_span_per_call(spans: Sequence[Span]) -> Sequence[Span]:
    """The spans, where only the event that holds a whole call counts as one."""
    if not any(span.name == "beeai-framework-main" for span in spans):
        return spans
    is_react = any(span.name.startswith("agent.react.") for span in spans)
    return [_as_call(span, is_react) for span in spans]


def _as_call(span: Span, is_react: bool) -> Span:
    event, given = _EVENT.fullmatch(span.name), span.attributes
    source, what = event.groups() if event else ("", "")
    kind, more = "chain", {}
    if (source, what) == ("backend", "start"):
        kind = "llm"
    elif (source, what) == ("agent", "success"):
        kind, more = "llm", {"gen_ai.completion": given.get("output.value")}
    elif (
        (source, what) == ("agent", "update") and "tool.name" in given and "output.value" in given
        if is_react
        else source == "tool" and what in ("success", "error")
    ):
        name = given.get("tool.name") or span.name.rpartition(".")[0]
        kind, more = "tool", {"tool.name": name, "tool_arguments": given.get("tool.parameters")}
    # An event's span stays open until the run ends.
    attributes = {**given, **more, "openinference.span.kind": kind}
    return replace(span, end=span.start, attributes=attributes)
