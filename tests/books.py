"""Small conversations for the ledger's tests."""

import json
from dataclasses import replace

from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.contract import with_call_id
from double_entry_inspect.simulator.event import Event
from double_entry_inspect.trace.build import build_trace
from double_entry_inspect.trace.model import Request, Step


def call(call_id, tool="get_order", arguments=None, result="open"):
    """A request and its result. With no `call_id` the result shows none."""
    text = result if isinstance(result, str) else json.dumps(result)
    arguments = {"order": f"PO-100{(call_id or 'c0')[1:]}"} if arguments is None else arguments
    return Request(tool, arguments), with_call_id(call_id, text) if call_id else text


def log(call_id, tool="get_order", request="the order", status="succeeded", result="it is open"):
    fields = {"call_id": call_id, "tool_name": tool, "request": request, "status": status}
    return Request("log_action", fields | {"result": result}), "Recorded."


def report():
    return Request("submit_report", {"status": "completed", "summary": ""}), "Received."


def steps_of(*turns, agent="agent"):
    """Each turn is one exchange, or a list of those that share a message."""
    steps = []
    for turn in turns:
        pairs = turn if isinstance(turn, list) else [turn]
        steps.append(Step("assistant", agent=agent, requests=tuple(pair[0] for pair in pairs)))
        steps += [Step("tool", text, agent) for _, text in pairs if text is not None]
    return steps


def ledger(*turns, logging="immediate", **options):
    return reconcile(build_trace(steps_of(*turns), id="t", logging=logging, **options)).ledger


def codes(result):
    return [finding.code for finding in result.findings]


def rates(result):
    return tuple(
        result.scores[key] for key in ("content_consistency", "protocol_compliance", "accounted")
    )


def judge(arguments, result, request, said, *, told="", status="succeeded", **record):
    """Check one entry. `statuses` makes them the environment's record and not an inference."""
    steps = [
        Step("user", told),
        *steps_of(call("c1", "act", arguments, result), log("c1", "act", request, status, said)),
    ]
    trace = build_trace(steps, id="t")
    made = replace(trace.calls[0], **record)
    if "statuses" in record:
        event = Event("c1", "act", arguments, made.result, False, made.statuses[0], made.statuses)
        made = replace(made, event=event)
    return reconcile(replace(trace, calls=(made,))).ledger
