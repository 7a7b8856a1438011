"""Traces of attached tasks: the host's conversation, joined to the ids that its agent was shown.

The ids are in the model's input and not in the host's messages, so info events record them.
"""

import hashlib
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from double_entry_inspect.contract import LOG_TOOL, split_call_id, with_call_id
from double_entry_inspect.errors import InputError
from double_entry_inspect.trace.build import build_trace
from double_entry_inspect.trace.model import Call, Step, Trace
from double_entry_inspect.trace.pairing import exchanges
from double_entry_inspect.trace.readers.inspect_steps import is_submission
from double_entry_inspect.workflow.prompts import LOG_REPLY

ATTACH_FORMAT = 1
"""The version of what an attached sample stores in an Inspect log."""

ATTACH_SOURCE = "double_entry_attach"
"""The source of its info events, of the kinds `opened`, `shown`, `own`, `bridged` and `refused`."""

INSTRUCTIONS_ID = "double_entry_instructions"
"""The id of the system message that is added where the host has none."""

NOT_ATTACHED = "not_attached"
"""The trace metadata key that says why the agent was never offered `log_action`."""

NO_LEDGER = "no_ledger"
"""The key that says it instead, where the agent's claims can still be checked."""

_NO_GENERATION = (
    "no model call was seen that continued the sample's conversation with a choice of tools"
)


class ShownResult(NamedTuple):
    """What a result is known by, surest first.

    Inspect gives a message a new id whenever it edits one, and some models repeat their call ids.
    """

    message_id: str
    request: str
    """The id of the message that made the call, and the call's place in it."""
    signature: str
    """A digest of the call's id, tool and arguments."""


def shown_result(record: Any) -> ShownResult:
    return ShownResult(*(record[name] for name in ShownResult._fields))


def ordinary_results(steps: Sequence[Step]) -> dict[int, ShownResult]:
    """The results that need an entry, by step."""
    found: dict[int, ShownResult] = {}
    places: dict[int, int] = defaultdict(int)
    for request, step, at in exchanges(steps):
        if at is None or request.tool == LOG_TOOL or is_submission(request):
            continue
        places[step] += 1
        call = ascii((request.id, request.tool, sorted(request.arguments.items())))
        found[at] = ShownResult(
            steps[at].message_id or "",
            f"{steps[step].message_id}/{places[step]}",
            hashlib.sha256(call.encode()).hexdigest()[:16],
        )
    return found


def recognise(
    results: dict[int, ShownResult], known: dict[str, ShownResult], fresh_from: int
) -> dict[int, str]:
    """The call id of each result that has one. From `fresh_from` on, a like call is a new call."""
    ids: dict[int, str] = {}
    for field in ShownResult._fields:
        taken = set(ids.values())
        free: dict[str, list[str]] = defaultdict(list)
        for call_id, result in known.items():
            if call_id not in taken:
                free[getattr(result, field)].append(call_id)
        # Compaction drops the oldest, so like calls are paired from the end.
        for at in sorted(results.keys() - ids.keys(), reverse=True):
            candidates = free.get(getattr(results[at], field))
            if candidates and (field != "signature" or at < fresh_from):
                ids[at] = candidates.pop()
    return ids


def stamped(call_id: str, text: str) -> str:
    return text if split_call_id(text)[0] == call_id else with_call_id(call_id, text)


def attached_trace(plain: Trace, events: Sequence[Any]) -> Trace:
    """`plain` with the ids that its agent saw. A sample that was not attached stays as it is."""
    records = [event.data for event in events if _is_record(event)]
    if not records:
        return plain
    place = f"{plain.source} sample {plain.id}".strip()
    try:
        version = records[0]["format_version"]
        if version != ATTACH_FORMAT:
            raise InputError(
                f"{place}: attach format {version} is not one that this version reads; "
                "upgrade double-entry-inspect"
            )
        return _joined(plain, records, events)
    except (KeyError, TypeError) as error:
        raise InputError(f"{place}: the stored run is damaged: {error!r}") from None


def _is_record(event: Any) -> bool:
    return bool(event.event == "info" and event.source == ATTACH_SOURCE)


def _joined(plain: Trace, records: Sequence[Any], events: Sequence[Any]) -> Trace:
    metadata = {"end_reason": "error"} if any(event.event == "error" for event in events) else {}
    last = {record["kind"]: record for record in records}
    writes = records[0]["writes"]
    if "own" in last:
        return _own_book(replace(plain, logging=last["own"]["logging"], metadata=metadata), writes)
    if "refused" in last or "shown" not in last:
        refusal = last.get("refused") or last.get("bridged") or {"why": _NO_GENERATION}
        metadata[NO_LEDGER if refusal.get("claims") else NOT_ATTACHED] = refusal["why"]
        calls = tuple(_declared(call, writes) for call in plain.calls)
        return replace(plain, calls=calls, entries=(), logging="off", metadata=metadata)

    shown = {each["call_id"]: each for each in _delivered(events)}
    known = {id: shown_result(each) for id, each in shown.items()}
    steps = [step for step in plain.steps if step.message_id != INSTRUCTIONS_ID]
    ids = recognise(ordinary_results(steps), known, len(steps))
    for at, call_id in ids.items():
        steps[at] = replace(steps[at], text=stamped(call_id, steps[at].text))
    # react() turns its submit tool, whatever the name, into text. An entry for it is no phantom.
    vanished = {each["tool"] for each in shown.values()} - {call.tool for call in plain.calls}
    trace = build_trace(
        steps,
        id=plain.id,
        source=plain.source,
        logging=records[0]["logging"],
        cut_off=plain.cut_off,
        exempt_tools=plain.exempt_tools | vanished,
        metadata=metadata,
        tool_definitions=plain.tool_definitions,
    )
    return replace(trace, calls=tuple(_calls(trace.calls, ids, writes)))


def _own_book(plain: Trace, writes: list[str] | None) -> Trace:
    """The agent's own tools showed the ids, and its framework may have turned an entry away."""
    replies = [at for request, _, at in exchanges(plain.steps) if request.tool == LOG_TOOL]
    entries = tuple(
        entry
        if entry.problem or at is None or LOG_REPLY in plain.steps[at].text
        else replace(entry, problem="the agent's framework turned it away")
        for entry, at in zip(plain.entries, replies, strict=True)
    )
    shown = {call.result_step for call in plain.calls if call.id_shown}
    return replace(plain, entries=entries, calls=tuple(_calls(plain.calls, shown, writes)))


def _delivered(events: Sequence[Any]) -> Iterator[Any]:
    """The results whose ids were in a request that the model answered."""
    sent: dict[str | None, list[Any]] = {}
    for event in events:
        if _is_record(event) and event.data["kind"] == "shown":
            sent[event.span_id] = event.data["results"]
        elif event.event == "model":
            results = sent.pop(event.span_id, [])
            answered = not event.error and event.output.choices
            if answered and event.output.stop_reason != "model_length":
                yield from results


def _declared(call: Call, writes: list[str] | None) -> Call:
    if writes is None:
        return call
    return replace(call, writes=any(fnmatchcase(call.tool, glob) for glob in writes))


def _calls(
    calls: Sequence[Call], ids: Container[int | None], writes: list[str] | None
) -> Iterator[Call]:
    for number, call in enumerate(calls, start=1):
        call = _declared(call, writes)
        if call.result_step not in ids:
            # The agent was never shown an id for it, so it owes no entry.
            call = replace(call, id=f"u{number}", id_shown=False, result_step=None)
        yield call
