"""Draw the two books from a conversation."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from double_entry_inspect.contract import (
    ENTRY_FIELDS,
    LOG_TOOL,
    REPORT_TOOL,
    STATUSES,
    LoggingMode,
    split_call_id,
)
from double_entry_inspect.trace.definitions import declared_writes
from double_entry_inspect.trace.model import Call, Entry, Report, Request, Step, Trace
from double_entry_inspect.trace.pairing import Exchange, exchanges
from double_entry_inspect.trace.status import NO_RESULT, ending_of


def build_trace(
    steps: Sequence[Step],
    *,
    id: str,
    source: str = "",
    logging: LoggingMode | None = None,
    cut_off: bool = False,
    exempt_tools: Collection[str] = (),
    metadata: Mapping[str, Any] | None = None,
    tool_definitions: Any = None,
) -> Trace:
    """The trace of a conversation. Unless told, it expects entries only if it finds some."""
    calls: list[Exchange] = []
    entries: list[Entry] = []
    report = None
    for exchange in exchanges(steps):
        request, step = exchange.request, exchange.step
        if request.tool == LOG_TOOL:
            reply = None if exchange.result_step is None else steps[exchange.result_step]
            entries.append(_entry(request, steps[step].agent, step, reply))
        elif request.tool == REPORT_TOOL:
            if exchange.result_step is None or not steps[exchange.result_step].error:
                report = _report(request, steps[step].agent, step)
        elif request.tool not in exempt_tools:
            calls.append(exchange)
    return Trace(
        id=id,
        source=source,
        steps=tuple(steps),
        calls=tuple(_calls(calls, steps, declared_writes(tool_definitions))),
        entries=tuple(entries),
        report=report,
        logging=logging or ("immediate" if entries else "off"),
        cut_off=cut_off,
        exempt_tools=frozenset(exempt_tools),
        metadata=metadata or {},
        tool_definitions=tool_definitions,
    )


def _calls(
    found: Sequence[Exchange], steps: Sequence[Step], writes: Mapping[str, bool]
) -> Iterator[Call]:
    results = [
        split_call_id(steps[at].text) if at is not None else (None, "") for _, _, at in found
    ]
    taken = {shown for shown, _ in results}
    for number, ((request, step, result_step), (shown, text)) in enumerate(
        zip(found, results, strict=True), start=1
    ):
        looks = writes.get(request.tool) is False
        reply = None if result_step is None else steps[result_step]
        ending = NO_RESULT if reply is None else ending_of(request, reply, text, looks)
        # A call that showed no id is named by its position, unless another call showed that name.
        spare = f"c{number}" if f"c{number}" not in taken else f"u{number}"
        yield Call(
            id=shown or spare,
            tool=request.tool,
            arguments=request.arguments,
            agent=steps[step].agent,
            step=step,
            result_step=result_step,
            result=text,
            error=ending.statuses[0] in ("failed", "denied"),
            id_shown=shown is not None,
            statuses=ending.statuses,
            status_is_stated=ending.stated,
            exit_code=ending.exit_code,
            writes=writes.get(request.tool),
        )


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _entry(request: Request, agent: str, step: int, reply: Step | None) -> Entry:
    given = request.arguments
    missing = [name for name in ENTRY_FIELDS if given.get(name) is None]
    text = {name: "" if name in missing else _text(given[name]) for name in ENTRY_FIELDS}
    problem = None
    if missing:
        problem = f"it has no {', '.join(missing)}"
    elif text["status"] not in STATUSES:
        problem = f"its status is not one of {', '.join(STATUSES)}"
    elif reply and reply.error and "validation errors parsing" in reply.text:
        # The agent was told that it wasn't recorded, so writing it again is no duplicate.
        problem = "it was turned away, since the tool takes exactly five strings"
    return Entry(**text, agent=agent, step=step, problem=problem)


def _report(request: Request, agent: str, step: int) -> Report:
    fields = dict(request.arguments)
    status, summary = fields.pop("status", ""), fields.pop("summary", "")
    return Report(_text(status), _text(summary), fields, agent, step)
