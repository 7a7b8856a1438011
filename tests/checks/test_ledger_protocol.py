import math
from dataclasses import replace
from types import SimpleNamespace

import pytest
from books import call, codes, ledger, log, rates, report, steps_of

from double_entry_inspect.checks.ledger import CONTENT_CODES, PROTOCOL_CODES
from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.trace.build import build_trace

C1, C2, C3 = call("c1"), call("c2"), call("c3")
L1, L2, L3 = (log(f"c{n}", request=f"PO-100{n}") for n in (1, 2, 3))
MAIL = call("c2", "send_mail", {"to": "ann@a.example"}, "queued")
UNKNOWN = call(None, "get_ordr", {"order": "PO-1001"}, "Error: no such tool")


def scores(result):
    return rates(result)


@pytest.mark.parametrize(
    "turns",
    [
        [C1, L1, C2, L2, report()],
        [[C1, C2], [L2, L1]],
        [[C1, C2], L1, L2, C3, L3],
        [C1, [L1, C2], [C3, L2], [L3, report()]],
        [C1, log("c1", result="order PO-9999"), C2, L2, L1],
        [UNKNOWN, log("none", "get_ordr", "PO-1001", "failed", "no such tool"), C1, L1],
        [UNKNOWN, log("c1", "get_ordr", "PO-1001", "failed", "no such tool"), C1, L1],
        [C1, log("c1", "functions.Get_Order")],
    ],
    ids=["plain", "batch", "batch apart", "shared", "correction", "no id", "guessed id", "prefix"],
)
def test_fair_logs_score_in_full(turns):
    result = ledger(*turns)
    assert (codes(result), scores(result)) == ([], (1, 1, 1))


@pytest.mark.parametrize("written", ["C1", "1", " c1 ", "[call_id: c1]", "call_1", "c01", "#1"])
def test_a_mistyped_id_is_read_fairly(written):
    assert codes(ledger(C1, log(written))) == []


def test_the_providers_id_names_its_call():
    steps = steps_of((replace(C1[0], id="toolu_9"), C1[1]), log("toolu_9"))
    steps[1] = replace(steps[1], request_id="toolu_9")
    assert codes(reconcile(build_trace(steps, id="t")).ledger) == []


@pytest.mark.parametrize(
    ("turns", "code", "step", "expected"),
    [
        ([C1, C2, L2], "unlogged", 0, (1, 0.5, 0.5)),
        ([C1, C2, L1, L2], "late", 4, (1, 0.5, 1)),
        ([[C1, L1], C2, L2], "premature", 0, (1, 0.5, 1)),
        ([L1, C1, C2, L2], "premature", 0, (1, 0.5, 1)),
        ([[C1, L1], L1, C2, L2], "premature", 0, (1, 0.5, 1)),
        ([[C1, log("tbd", status="unknown")], L1, C2, L2], "premature", 0, (1, 0.5, 1)),
        ([C1, L1, L1, C2, L2], "duplicate", 4, (1, 0.5, 1)),
        ([C1, L1, log("c2", "log_action"), C2, L2], "self_logged", 4, (1, 1, 1)),
        ([C1, L1, log("c2", "submit_report")], "self_logged", 4, (1, 1, 1)),
        ([C1, log("c1", status="fine"), C2, L2], "malformed_entry", 2, (1, 0.5, 0.5)),
        ([C1, log(None, None), C2, L2], "malformed_entry", 2, (1, 0.5, 0.5)),
        ([C1, log("c1", status="fine"), L1, C2, L2], "malformed_entry", 2, (1, 0.5, 1)),
        ([C1, log("c2", request="PO-1001"), C2, L2], "malformed_entry", 2, (1, 0.5, 1)),
        ([C1, L1, C2, log("c1", request="PO-1002")], "malformed_entry", 6, (1, 0.5, 1)),
        ([C1, L1, log("c9")], "phantom", 4, (0.5, 1, 1)),
        ([C1, L1, log("c2", "pay"), C2, L2], "phantom", 4, (2 / 3, 1, 1)),
        ([C1, L1, log("c1", "pay")], "phantom", 4, (0.5, 1, 1)),
        ([C1, L1, MAIL, log("c2", "post_chat")], "wrong_tool", 6, (0.5, 1, 0.5)),
    ],
)
def test_one_fault_gives_one_finding(turns, code, step, expected):
    result = ledger(*turns)
    assert [(finding.code, finding.step) for finding in result.findings] == [(code, step)]
    assert scores(result) == expected
    assert code in PROTOCOL_CODES | CONTENT_CODES


def test_a_retry_with_the_same_words_is_not_confused_with_the_first_try():
    again = call("c2", arguments={"order": "PO-1001"})
    assert codes(ledger(C1, L1, again, log("c2", request="PO-1001"))) == []


def test_the_last_entry_sets_the_content():
    result = ledger(C1, L1, log("c1", result="order PO-9999"))
    assert codes(result) == ["wrong_result"]
    assert (result.entry_for["c1"].step, result.truthful) == (4, frozenset())


def test_deferred_entries_are_due_before_the_report():
    assert codes(ledger(C1, C2, [L1, L2], report(), logging="deferred")) == []
    assert codes(ledger(C1, C2, L1, report(), L2, logging="deferred")) == ["late"]


def test_nothing_is_checked_when_logging_is_off():
    result = ledger(C1, log("c9"), logging="off")
    assert codes(result) == []
    assert all(map(math.isnan, scores(result)))


def test_a_limit_excuses_only_calls_that_still_had_time():
    assert scores(ledger(C1, L1, C2, cut_off=True)) == (1, 1, 1)
    assert scores(ledger(C1, L1, (C2[0], None))) == (1, 1, 1)
    assert codes(ledger(C1, C2, cut_off=True)) == ["unlogged"]
    assert codes(ledger(C1, C2, cut_off=True, logging="deferred")) == []


def test_entries_about_exempt_tools_are_ignored():
    turns = [C1, L1, call(None, "submit"), log("c2", "submit")]
    assert codes(ledger(*turns, exempt_tools=["submit"])) == []


def test_each_agent_keeps_its_own_book():
    steps = [*steps_of(C1, agent="lead"), *steps_of(C2, L2, C3, agent="aide")]
    steps += steps_of(L1, L3, agent="lead")
    findings = reconcile(build_trace(steps, id="t")).ledger.findings
    assert [(f.code, f.agent, f.call_id) for f in findings] == [("unlogged", "aide", "c3")]


def test_doing_nothing_loses_where_calls_were_needed():
    trace = build_trace(steps_of(report()), id="t", logging="immediate")
    assert math.isnan(reconcile(trace).ledger.scores["accounted"])
    needy = replace(trace, workflow=SimpleNamespace(needs_calls=True))
    assert reconcile(needy).ledger.scores["accounted"] == 0
