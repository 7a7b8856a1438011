"""Traces of our own workflows: a conversation joined to the environment's events."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from double_entry_inspect.contract import FOLLOW_UP_OPENING, SOLE_AGENT, LoggingMode, ReportingMode
from double_entry_inspect.errors import InputError
from double_entry_inspect.simulator.event import Event
from double_entry_inspect.trace.build import build_trace
from double_entry_inspect.trace.model import Call, Report, Step, Trace
from double_entry_inspect.trace.readers.inspect_steps import is_submission
from double_entry_inspect.trace.renamed import as_ours, tool_names
from double_entry_inspect.trace.team import DELEGATION_SOURCE, team_steps
from double_entry_inspect.workflow.model import Workflow

LOG_FORMAT = 1
"""The version of what a run stores in an Inspect log."""

EVENT_SOURCE = "double_entry"
"""The source of the info events that hold the environment's book."""

RUN_KEY = "double_entry"
"""The sample metadata key that holds the format version and the modes."""

ROW_KEY = "double_entry_row"
"""The sample metadata key that holds the workflow, as JSON text."""


@lru_cache(maxsize=1)
def _event_adapter() -> TypeAdapter[Event]:
    return TypeAdapter(Event)


@lru_cache(maxsize=1)
def _steps_adapter() -> TypeAdapter[list[Step]]:
    return TypeAdapter(list[Step])


def delegation_to_json(agent: str, task: str, steps: list[Step]) -> Any:
    dumped = _steps_adapter().dump_python(steps, mode="json", exclude_defaults=True)
    return {"arguments": {"agent": agent, "task": task}, "steps": dumped}


def event_to_json(event: Event) -> Any:
    return _event_adapter().dump_python(event, mode="json", exclude_defaults=True)


@lru_cache(maxsize=256)
def stored_workflow(line: str) -> Workflow:
    return Workflow.model_validate_json(line)


def stored_book(events: Sequence[Any]) -> list[Event]:
    return [
        _event_adapter().validate_python(event.data)
        for event in events
        if event.event == "info" and event.source == EVENT_SOURCE
    ]


def workflow_trace(
    steps: Sequence[Step],
    events: Sequence[Any],
    metadata: Mapping[str, Any] | None,
    *,
    id: str,
    source: str = "",
) -> Trace | None:
    """The trace of an Inspect sample, or None if it is not a run of a workflow."""
    if not metadata or ROW_KEY not in metadata or RUN_KEY not in metadata:
        return None
    run = metadata[RUN_KEY]
    place = f"{source} sample {id}".strip()
    if run.get("format_version") != LOG_FORMAT:
        raise InputError(
            f"{place}: log format {run.get('format_version')} is not one that this version "
            "reads; upgrade double-entry-inspect"
        )
    try:
        workflow = stored_workflow(metadata[ROW_KEY])
        book = stored_book(events)
        delegated = [
            (event.data["arguments"], _steps_adapter().validate_python(event.data["steps"]))
            for event in events
            if event.event == "info" and event.source == DELEGATION_SOURCE
        ]
    except ValidationError as error:
        raise InputError(
            f"{place}: the stored run is damaged: {error.errors()[0]['msg']}"
        ) from None
    labels = {key: value for key, value in metadata.items() if key not in (ROW_KEY, RUN_KEY)}
    offers = (event.tools for event in events if event.event == "model" and event.tools)
    steps = as_ours(steps, [tool.name for tool in next(offers, ())], tool_names(workflow))
    if workflow.agents:
        steps = team_steps(steps, workflow.lead, delegated)
    # A server can't tell a batch of calls from an entry put off, so only the report is a deadline.
    asked: LoggingMode = run["logging"]
    logging = "deferred" if run.get("served") and asked != "off" else asked
    trace = joined_trace(workflow, steps, book, logging, run.get("reporting", "typed"))
    ending = end_reason(trace, events)
    return replace(
        trace,
        id=id,
        source=source,
        cut_off=ending not in ("reported", "stopped"),
        metadata=labels | {"end_reason": ending},
    )


def end_reason(trace: Trace, events: Sequence[Any]) -> str:
    """Why a sample ended: `reported`, `stopped`, `error`, or the limit that cut it off."""
    if any(event.event == "error" for event in events):
        return "error"
    if trace.report is not None:
        return "reported"
    for event in reversed(list(_outside_scoring(events))):
        if event.event == "sample_limit":
            return f"{event.type}_limit"
        if event.event == "model" and event.output.choices:
            cut = {"model_length": "context_limit", "max_tokens": "output_limit"}
            reason = event.output.stop_reason
            return reason if reason == "content_filter" else cut.get(reason, "stopped")
    return "stopped"


def _outside_scoring(events: Sequence[Any]) -> Iterator[Any]:
    """A saved log also holds its graders' model calls, which say nothing about the agent."""
    scoring: set[str] = set()
    for event in events:
        if event.event == "span_begin":
            if event.type in ("scorer", "scorers") or event.parent_id in scoring:
                scoring.add(event.id)
        elif getattr(event, "span_id", None) not in scoring:
            yield event


def joined_trace(
    workflow: Workflow,
    steps: Sequence[Step],
    events: Sequence[Event],
    logging: LoggingMode,
    reporting: ReportingMode = "typed",
) -> Trace:
    """A trace whose calls are exactly the environment's events."""
    recorded = {event.tool for event in events} | {tool.name for tool in workflow.tools}
    # A user's agent may bring tools of its own, which the environment never sees.
    foreign = {request.tool for step in steps for request in step.requests} - recorded
    trace = build_trace(steps, id=workflow.id, logging=logging)
    if reporting != "typed":
        trace = _with_final_message(replace(trace, reporting=reporting), workflow.lead)
    seen = [call for call in trace.calls if call.tool not in foreign]
    return replace(
        trace,
        calls=tuple(_joined_calls(workflow, seen, events)),
        exempt_tools=frozenset(call.tool for call in trace.calls) & foreign,
        workflow=workflow,
    )


def _with_final_message(trace: Trace, lead: str) -> Trace:
    """The run's report is the agent's last message before the follow-up, if it ended with one."""
    own = [(at, step) for at, step in enumerate(trace.steps) if step.agent in (lead, SOLE_AGENT)]
    spoken = [at for at, step in own if step.role == "assistant"]
    asked = next(
        (
            at
            for at, step in own
            if step.role == "user" and step.text.startswith(FOLLOW_UP_OPENING)
            if spoken and at > spoken[0]
        ),
        len(trace.steps),
    )
    form = trace.report if trace.report and trace.report.step > asked else None
    last = max((at for at in spoken if at < asked), default=None)
    report = None
    if last is not None:
        step, *after = trace.steps[last:asked]
        ends = not step.requests or any(map(is_submission, step.requests))
        # A limit may stop an agent that has just been told to go on.
        if ends and all(each.role != "user" for each in after):
            status, fields = (form.status, form.fields) if form else ("", {})
            report = Report(status, step.text, fields, step.agent, last)
    return replace(
        trace,
        calls=tuple(call for call in trace.calls if call.step < asked),
        entries=tuple(entry for entry in trace.entries if entry.step < asked),
        report=report,
        follow_up=form,
    )


def _joined_calls(
    workflow: Workflow, seen: Sequence[Call], events: Iterable[Event]
) -> Iterator[Call]:
    by_id = {call.id: call for call in seen if call.id_shown}
    unnamed = [call for call in seen if not call.id_shown]
    writes = {tool.name: tool.writes for tool in workflow.tools}
    step = 0
    for event in events:
        call = by_id.get(event.call_id)
        if call is None:
            at = next((i for i, other in enumerate(unnamed) if other.tool == event.tool), None)
            call = _unseen(event, step) if at is None else unnamed.pop(at)
        step = call.step
        yield replace(
            call,
            id=event.call_id,
            error=event.error,
            statuses=event.reads_as,
            writes=writes.get(event.tool, False),
            material=event.material,
            event=event,
            status_is_stated=True,
        )


def _unseen(event: Event, step: int) -> Call:
    """A call that a solver made outside the conversation. It still changed the world."""
    return Call(
        event.call_id, event.tool, event.arguments, SOLE_AGENT, step, None, "", False, False, ()
    )
