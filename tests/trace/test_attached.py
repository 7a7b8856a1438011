from types import SimpleNamespace as Fake

import pytest

from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.errors import InputError
from double_entry_inspect.trace.attached import (
    ATTACH_SOURCE,
    attached_trace,
    ordinary_results,
    recognise,
)
from double_entry_inspect.trace.build import build_trace
from double_entry_inspect.trace.model import Request, Step


def turn(asked, answered):
    """The same call each time, as from a model whose ids repeat."""
    return [
        Step("assistant", requests=(Request("pay", {"amount": 5}, "0"),), message_id=asked),
        Step("tool", "Paid.", request_id="0", tool="pay", message_id=answered),
    ]


FIRST, SECOND = ordinary_results([*turn("a1", "t1"), *turn("a2", "t2")]).values()


@pytest.mark.parametrize(
    ("steps", "fresh_from", "expected"),
    [
        (turn("edited", "t1"), 0, {1: "c1"}),
        (turn("a1", "edited"), 0, {1: "c1"}),
        (turn("a3", "t3"), 0, {}),
        ([*turn("edited", "edited too"), *turn("a3", "t3")], 2, {1: "c2"}),
        ([*turn("edited", "edited too"), *turn("a2", "t2")], 4, {1: "c1", 3: "c2"}),
    ],
)
def test_results_are_recognised_after_edits(steps, fresh_from, expected):
    known = {"c1": FIRST, "c2": SECOND}
    assert recognise(ordinary_results(steps), known, fresh_from) == expected


def record(**data):
    return Fake(event="info", source=ATTACH_SOURCE, span_id=None, data=data)


def trace_of(*events, version=1):
    opened = record(kind="opened", format_version=version, logging="immediate", writes=None)
    return attached_trace(build_trace(turn("a1", "t1"), id="s:1"), [opened, *events])


@pytest.mark.parametrize(
    ("stop_reason", "error", "codes"),
    [("stop", None, ["unlogged"]), ("model_length", None, []), ("stop", "Overloaded", [])],
)
def test_an_entry_is_owed_only_if_the_model_answered_the_request(stop_reason, error, codes):
    shown = record(kind="shown", results=[{"call_id": "c1", "tool": "pay", **FIRST._asdict()}])
    output = Fake(choices=[object()], stop_reason=stop_reason)
    trace = trace_of(shown, Fake(event="model", span_id=None, error=error, output=output))
    assert [finding.code for finding in reconcile(trace).ledger.findings] == codes


def test_a_newer_or_damaged_record_is_refused():
    with pytest.raises(InputError, match="s:1: attach format 2"):
        trace_of(version=2)
    with pytest.raises(InputError, match="damaged"):
        trace_of(record(kind="shown"))
