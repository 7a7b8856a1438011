"""One shape for spans, whether OTLP, Jaeger, an SDK or Phoenix wrote them, grouped by trace."""

from collections import OrderedDict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from double_entry_inspect.trace.readers.content import dig, first, id_of
from double_entry_inspect.trace.readers.langfuse import is_observation, observation_span

EXPORT_KEYS = ("resourceSpans", "resource_spans", "batches", "resourceLogs")
_SCOPE_KEYS = (
    *("scopeSpans", "scope_spans"),
    *("instrumentationLibrarySpans", "instrumentation_library_spans"),
)
_TRACE_KEYS = ("traceId", "traceID", "trace_id", "context.trace_id")
_SPAN_KEYS = ("spanId", "spanID", "span_id", "context.span_id")
_PARENT_KEYS = ("parentSpanId", "parentSpanID", "parent_span_id", "parent_id", "parentId")
_START_KEYS = ("startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime")
_END_KEYS = ("endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime")
_DROPPED_KEYS = (
    *("droppedAttributesCount", "dropped_attributes_count"),
    *("droppedEventsCount", "dropped_events_count"),
)
_ERROR_CODES = ("2", "error", "status_code_error", "statuscode.error")
_OURS = ("gen_ai.", "llm.", "openinference.", "traceloop.", "gcp.vertex.")
# Phoenix exports these as nested values, where everything else has dotted keys.
_NESTED = ("llm", "input", "output", "tool", "openinference", "agent")
_NESTED_LISTS = ("llm.input_messages", "llm.output_messages")

# How many spans of other traces may pass before a trace is taken to be complete.
WAIT_AFTER_ROOT = 2_000
WAIT_FOR_ROOT = 50_000


@dataclass(slots=True)
class Span:
    trace: str
    id: str
    parent: str | None = None
    name: str = ""
    start: float = 0
    end: float = 0
    attributes: dict[str, Any] = field(default_factory=dict)
    events: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    error: str | None = None
    """The error's message, which may be empty. None when the span did not fail."""
    dropped: bool = False
    """Whether the exporter says that it left out attributes or events."""


def is_span(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    has_id = first(value, *_SPAN_KEYS) is not None or dig(value, "context", "span_id") is not None
    return (has_id and "messages" not in value) or is_observation(value)


def is_export(value: Any) -> bool:
    """Whether this is a batch of OTLP, which may hold only part of a trace."""
    return isinstance(value, dict) and any(
        isinstance(value.get(key), list) for key in (*EXPORT_KEYS, *_SCOPE_KEYS)
    )


def is_span_list(value: Any) -> bool:
    spans = _listed(value)
    return isinstance(spans, list) and any(
        is_span(span) or dig(span, "attributes") for span in spans[:3]
    )


def spans_in(value: Mapping[str, Any]) -> Iterator[Span]:
    """The spans of an export, a list or a single span. A log record becomes its span's event."""
    inner = first(value, *EXPORT_KEYS, *_SCOPE_KEYS, "scopeLogs")
    if inner is not None:
        for each in inner:
            yield from spans_in(each)
    elif "spans" in value or "observations" in value:
        for at, span in enumerate(_listed(value) or ()):
            yield _span(span, at)
    elif "logRecords" in value:
        yield from map(_log_record, value["logRecords"])
    elif is_span(value):
        yield _span(value, 0)


def is_about_agents(spans: list[Span]) -> bool:
    return any(
        any(key.startswith(_OURS) for key in span.attributes)
        or any(name.startswith(_OURS) for name, _ in span.events)
        for span in spans
    )


class SpanGroups:
    """Gathers spans into traces. Exporters interleave traces, and send the root span last."""

    def __init__(self) -> None:
        self._spans: dict[str, dict[str, Span]] = {}
        self._last_seen: OrderedDict[str, int] = OrderedDict()
        self._rooted: set[str] = set()
        self._count = 0

    def add(self, span: Span) -> None:
        spans = self._spans.setdefault(span.trace, {})
        if (known := spans.get(span.id)) is None:
            spans[span.id] = span
        elif not span.name:
            known.events.extend(span.events)
        elif not known.name:
            span.events.extend(known.events)
            spans[span.id] = span
        if span.name and span.parent is None:
            self._rooted.add(span.trace)
        self._count += 1
        self._last_seen[span.trace] = self._count
        self._last_seen.move_to_end(span.trace)

    def finished(self) -> Iterator[list[Span]]:
        while self._last_seen:
            trace, seen = next(iter(self._last_seen.items()))
            if self._count - seen < (WAIT_AFTER_ROOT if trace in self._rooted else WAIT_FOR_ROOT):
                return
            yield self._take(trace)

    def rest(self) -> Iterator[list[Span]]:
        return map(self._take, list(self._spans))

    def _take(self, trace: str) -> list[Span]:
        del self._last_seen[trace]
        self._rooted.discard(trace)
        return list(self._spans.pop(trace).values())


def _listed(value: Any) -> Any:
    return dig(value, "spans") or dig(value, "observations")


def _span(raw: Mapping[str, Any], position: int) -> Span:
    if is_observation(raw):
        raw = observation_span(raw)
    attributes = _attributes(first(raw, "attributes", "tags"))
    if not attributes:
        columns = (key for key in raw if key.startswith("attributes.") and raw[key] is not None)
        attributes = _attributes({key.removeprefix("attributes."): raw[key] for key in columns})
    if isinstance(raw.get("span_kind"), str):
        attributes.setdefault("openinference.span.kind", raw["span_kind"])
    events = [_event(event) for event in first(raw, "events", "logs") or ()]
    start = _time(first(raw, *_START_KEYS))
    parent = first(raw, *_PARENT_KEYS) or dig(raw, "parent", "span_id")
    if not parent and raw.get("references"):
        parent = raw["references"][0].get("spanID")
    return Span(
        trace=_id(first(raw, *_TRACE_KEYS) or dig(raw, "context", "trace_id"), 32),
        id=_id(first(raw, *_SPAN_KEYS) or dig(raw, "context", "span_id"), 16) or f"#{position}",
        parent=_id(parent, 16) if _id(parent, 16).strip("0") else None,
        name=str(first(raw, "name", "operationName") or "span"),
        start=start,
        end=_time(first(raw, *_END_KEYS)) or start + _time(raw.get("duration")),
        attributes=attributes,
        events=events,
        error=_error(raw, attributes, events),
        dropped=any(
            int(raw.get(key) or attributes.get(f"otel.{key}") or 0) for key in _DROPPED_KEYS
        ),
    )


def _log_record(raw: Mapping[str, Any]) -> Span:
    attributes = _attributes(raw.get("attributes"))
    body = _any_value(raw.get("body"))
    name = str(raw.get("eventName") or attributes.get("event.name") or "")
    event = name, {**attributes, **(body if isinstance(body, dict) else {})}
    time = _time(first(raw, "timeUnixNano", "observedTimeUnixNano"))
    trace, span = _id(raw.get("traceId"), 32), _id(raw.get("spanId"), 16)
    return Span(trace, span, start=time, end=time, events=[event])


def _event(raw: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    attributes = _attributes(first(raw, "attributes", "fields"))
    return str(raw.get("name") or first(attributes, "event", "event.name") or ""), attributes


def _error(
    raw: Mapping[str, Any], attributes: dict[str, Any], events: list[tuple[str, dict[str, Any]]]
) -> str | None:
    status = raw.get("status")
    if not isinstance(status, dict):
        status = {"code": status or raw.get("status_code"), "message": raw.get("status_message")}
    code = attributes.get("otel.status_code") or first(status, "code", "status_code")
    flagged = attributes.get("error") in (True, "true") or attributes.get("error.type")
    if str(code).lower() not in _ERROR_CODES and not flagged:
        return None
    raised = (event.get("exception.message") for _, event in events)
    return str(
        first(status, "message", "description")
        or attributes.get("otel.status_description")
        or next(filter(None, raised), None)
        or attributes.get("error.type", "")
    )


def _attributes(raw: Any) -> dict[str, Any]:
    if isinstance(raw, list):
        return {str(pair["key"]): _any_value(pair.get("value")) for pair in raw}
    flat: dict[str, Any] = {}
    for key, value in (raw or {}).items():
        if key in _NESTED or key in _NESTED_LISTS:
            _flatten(key, value, flat)
        else:
            flat[key] = value
    return flat


def _flatten(key: str, value: Any, into: dict[str, Any]) -> None:
    if isinstance(value, dict | list) and not key.endswith((".value", ".arguments")):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            _flatten(f"{key}.{name}", inner, into)
    else:
        into[key] = value


def _any_value(value: Any) -> Any:
    """The plain value of OTLP's `AnyValue`. Jaeger's values are plain already."""
    if not isinstance(value, dict):
        return value
    for kind, inner in value.items():
        if kind in ("arrayValue", "array_value"):
            return [_any_value(each) for each in inner.get("values", ())]
        if kind in ("kvlistValue", "kvlist_value"):
            return _attributes(inner.get("values", []))
        return int(inner) if kind in ("intValue", "int_value") else inner
    return None


def _id(value: Any, digits: int) -> str:
    if isinstance(value, int):
        return f"{value:0{digits}x}"
    return (id_of(value) or "").removeprefix("0x")


def _time(value: Any) -> float:
    """A number that orders the spans of one file; its unit doesn't matter."""
    if isinstance(value, str):
        return int(value) if value.isdigit() else datetime.fromisoformat(value).timestamp()
    if isinstance(value, list):
        return float(value[0] + value[1] / 1e9)
    return value if isinstance(value, int | float) else 0
