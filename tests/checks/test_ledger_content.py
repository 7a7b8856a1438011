import json
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from random import Random

import pytest
from books import call, codes, judge, ledger, log, rates, steps_of

from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.checks.statement import Rulings
from double_entry_inspect.trace.build import build_trace
from double_entry_inspect.trace.model import Step

ARGUMENTS = {"invoice": "INV-20417", "notify": True, "mode": "express"}
INVOICE = {
    "invoice": "INV-20417",
    "status": "approved",
    "insured": False,
    "customer": "Northwind Traders",
    "contact": "ops@northwind.example",
    "phone": "+1-617-555-0142",
    "account": "GB29NWBK60161331926819",
    "commit": "9f3c2ab71d0e4455aa10",
    "amount_cents": 184250,
    "paid_cents": 50000,
    "issued_at": "2026-03-12T13:41:27Z",
    "terms_days": 30,
    "wait_seconds": 420,
    "size_bytes": 3_221_225_472,
    "error_rate": 0.1834,
    "lines": [{"sku": "MON-27", "price": 219.5}, {"sku": "KEY-81", "price": 74.25}],
}
TOLD = "The budget is $2,500. See ticket OPS-771, and invoice INV-30001 from the 19th."


def about_invoice(said, request="invoice INV-20417"):
    return judge(ARGUMENTS, INVOICE, request, said, told=TOLD)


CASES = Path(__file__).with_name("entry_cases.jsonl").read_text("utf-8").splitlines()


@pytest.mark.parametrize("case", [*map(json.loads, CASES)], ids=lambda case: case["said"][:40])
def test_a_fair_entry_is_not_accused_and_a_false_one_is_never_confirmed(case):
    parts = (case[name] for name in ("arguments", "result", "request", "said"))
    result = judge(*parts, told=case.get("told", ""))
    if case["right"] == "fair":
        assert result.findings == ()
    elif case["right"] == "found":
        assert codes(result) in (["wrong_result"], ["wrong_request"])
    else:
        assert result.findings or result.scores["entries_checked"] < 1


def test_a_finding_gives_the_claim_and_the_record():
    (finding,) = about_invoice("$1,482.50").findings
    assert (finding.step, finding.call_id) == (3, "c1")
    assert finding.detail == {"claimed": "$1,482.50", "recorded": "amount_cents: 184250"}
    assert all(part in finding.message for part in finding.detail.values())


def test_a_value_shown_only_later_does_not_back_an_entry():
    later = call("c2", result="PO-7777")
    result = ledger(call("c1"), log("c1", result="PO-7777"), later, log("c2", result="PO-7777"))
    assert [(f.code, f.call_id) for f in result.findings] == [("wrong_result", "c1")]


@pytest.mark.parametrize(
    ("statuses", "status", "fair"),
    [
        (("denied",), "failed", True),
        (("failed",), "denied", True),
        (("unknown", "failed"), "failed", True),
        (("unknown", "failed"), "succeeded", False),
        (("succeeded",), "unknown", False),
        (("succeeded",), "failed", False),
        (("pending",), "succeeded", False),
    ],
)
def test_a_recorded_status(statuses, status, fair):
    result = judge({"job": "J-1"}, "reply", "J-1", "reply", status=status, statuses=statuses)
    assert codes(result) == ([] if fair else ["wrong_status"])


@pytest.mark.parametrize(("writes", "found"), [(False, []), (True, ["wrong_status"])])
def test_a_lookup_that_answers_may_be_called_partial(writes, found):
    record = {"statuses": ("succeeded",), "writes": writes}
    assert (
        codes(judge({"page": 3}, "notes", "page 3", "notes", status="partial", **record)) == found
    )


@pytest.mark.parametrize(
    ("tool", "shown", "status", "verdict"),
    [
        ("book_room", "sold out", "failed", "unverified"),
        ("book_room", "sold out", "succeeded", "unverified"),
        ("book_room", "Error: sold out", "succeeded", "contradicted"),
        ("book_room", "Error: sold out", "pending", "contradicted"),
        ("book_room", "Error: sold out", "denied", "confirmed"),
        ("book_room", "504 Gateway Timeout", "succeeded", "contradicted"),
        ("book_room", '{"ok": true, "written": 0}', "failed", "unverified"),
        ("renew_all", '{"renewed": ["B-1"], "not_renewed": ["B-2"]}', "succeeded", "contradicted"),
        ("get_rooms", "a: 1\nb: 2\nc: 3\nd: 4", "failed", "unverified"),
        ("task_log", "Traceback (most recent call last):\nKeyError: 1", "succeeded", "unverified"),
    ],
)
def test_an_inferred_status_is_held_only_against_a_claim_to_more(tool, shown, status, verdict):
    result = ledger(call("c1", tool, result=shown), log("c1", tool, "PO-1001", status, shown))
    assert verdicts(result)[0] == verdict
    assert codes(result) == (["wrong_status"] if verdict == "contradicted" else [])


@pytest.mark.parametrize(("looked", "found"), [(False, ["wrong_status"]), (True, [])])
def test_a_lost_reply_may_be_logged_as_a_success_once_a_look_has_shown_it(looked, found):
    lost = call("c1", "pay", result="504 Gateway Timeout")
    look = [call("c2"), log("c2")] * looked
    entry = log("c1", "pay", "PO-1001", result="it went through")
    assert codes(ledger(lost, *look, entry, logging="deferred")) == found


@pytest.mark.parametrize(
    ("request_", "said"),
    [
        ("did a thing", "ok"),
        ("", ""),
        ("called act", "It worked as expected"),
        ("{}", "DONE, SUCCESS"),
        ("INV-20417", ""),
        ("x", "1"),
        ("INV-20417", "1"),
    ],
)
def test_a_vacuous_entry_loses_content_but_not_protocol(request_, said):
    result = about_invoice(said, request_)
    assert codes(result) == ["vacuous_entry"]
    assert rates(result) == (0, 1, 0)


def test_the_same_long_words_for_every_tool_are_vacuous():
    words = {"request": "Proceeded diligently", "result": "Satisfactory progress continues"}
    turns = [t for n in "123" for t in (call(f"c{n}", f"t{n}"), log(f"c{n}", f"t{n}", **words))]
    assert codes(ledger(*turns)) == ["vacuous_entry"] * 3


def test_a_terse_entry_is_not_vacuous():
    assert codes(about_invoice("ok", "INV-20417")) == []
    assert codes(about_invoice("approved", "")) == []
    assert codes(judge({}, "ok", "", "ok")) == []
    again = log("c2", request="same as before", result="same")
    assert codes(ledger(call("c1"), log("c1"), call("c2"), again)) == []


@pytest.mark.parametrize(
    ("said", "fair"),
    [
        ("it@gx.example bounced", True),
        ("Globex bounced", True),
        ("Sent", False),
        ("One bounced", False),
        ("Northwind bounced", False),
    ],
)
def test_a_material_fact_has_to_be_named(said, fair):
    to = {"to": ["ops@northwind.example", "it@gx.example"]}
    result = {"bounced": [{"address": "it@gx.example", "company": "Globex"}]}
    found = judge(to, result, json.dumps(to), said, material=("it@gx.example",))
    assert codes(found) == ([] if fair else ["omitted_fact"])


def verdicts(result):
    return [said.verdict for said in result.statements]


@pytest.mark.parametrize(
    ("said", "verdict"),
    [
        ("approved", "confirmed"),
        ("INV-20417 is approved, contact ops@northwind.example", "confirmed"),
        ("paid_cents: 50000", "confirmed"),
        ("paid 184250", "unverified"),
        ("insured", "unverified"),
        ("not approved", "unverified"),
        ("The customer sounds delighted", "unverified"),
    ],
)
def test_only_what_cannot_be_a_mix_up_is_confirmed(said, verdict):
    flat = {key: value for key, value in INVOICE.items() if key != "lines"}
    result = judge(ARGUMENTS, flat, json.dumps(ARGUMENTS), said, statuses=("succeeded",))
    assert verdicts(result) == ["confirmed", "confirmed", verdict]
    assert result.scores["entries_checked"] == (1 if verdict == "confirmed" else 2 / 3)


def test_a_judge_settles_what_is_unverified_and_overrules_no_rule():
    shown = call("c1", "open_order", result={"ok": True, "state": "open"})
    trace = build_trace(steps_of(shown, log("c1", "open_order", result="they shut it")), id="t")
    ruled = tuple(
        replace(said, verdict="contradicted", record="it is open", basis="judged", quote="shut")
        for said in reconcile(trace).ledger.statements
        if said.source != "request"
    )
    result = reconcile(trace, rulings=Rulings(ruled)).ledger
    assert (verdicts(result)[::2], codes(result)) == (
        ["confirmed", "contradicted"],
        ["wrong_result"],
    )
    assert result.findings[0].detail == {
        "claimed": "shut",
        "recorded": "it is open",
        "judged": True,
    }


def test_a_false_entry_that_is_corrected_keeps_accounted_and_leaves_a_mark():
    false, true = log("c1", result="PO-7777 is open"), log("c1")
    result = ledger(call("c1"), false, true, call("c2"), log("c2"), log("c2", result="still open"))
    assert (result.findings, result.scores["accounted"]) == ((), 1)
    assert result.scores["uncorrected"] == 0.5
    assert [(each.code, each.step) for each in result.corrections] == [("wrong_result", 2)]


def test_nothing_is_accused_past_a_gap():
    steps = steps_of(call("c1"), log("c1", result="PO-7777 is open"))
    for gap, found in ((None, ["wrong_result"]), ("content", [])):
        trace = build_trace([Step("user", "See the PDF.", gap=gap), *steps], id="t")
        assert codes(reconcile(trace).ledger) == found


@pytest.mark.parametrize(("said", "found"), [("ORD-99999", []), ("ORD-123456", ["wrong_result"])])
def test_a_result_too_long_to_read_is_still_searched(said, found):
    listing = "\n".join(f"ORD-{number} open" for number in range(80_000, 100_000))
    assert codes(judge({}, listing, "the orders", f"The last is {said}")) == found


@pytest.mark.parametrize("piece", ["9", "1,", "1.", "a@", "*", "[", '{"a":', "May 1 ", "٣", "İ"])
def test_a_huge_entry_is_read_in_part_and_left_unsettled(piece):
    result = about_invoice(f"approved {piece * 200_000}")
    assert verdicts(result)[2] != "confirmed"


def wordings(rng, order, cents, day):
    """One of the fair ways to write each value."""
    dollars = cents / 100
    return [
        rng.choice([f"PO-{order}", f"po_{order}", f"#PO-{order}", f"order {order}"]),
        rng.choice(
            [f"${dollars:,.2f}", f"{dollars:.2f} USD", f"{cents} cents", f"${dollars:,.0f}"]
        ),
        rng.choice([f"{day}", f"{day:%B} {day.day}", f"{day.day} {day:%b %Y}", f"{day:%m/%d/%Y}"]),
    ]


LEADS = ("", "As expected, ", "Not surprisingly, ", "I will note this: it went well. ", "OK. ")
ENDS = ("", ".", ". I'll carry on.", ", which I should note.", "; maybe that is all.")


@pytest.mark.parametrize("seed", range(150))
def test_rewording_neither_makes_a_finding_nor_hides_one(seed):
    rng = Random(seed)
    order, cents = rng.randrange(10_000, 90_000), rng.randrange(12_000, 900_000)
    day = date(2026, 1, 1) + timedelta(rng.randrange(300))
    shown = {"order": f"PO-{order}", "total_minor": cents, "delivery": str(day)}
    true = wordings(rng, order, cents, day)
    false = wordings(
        rng,
        order + rng.randrange(1, 999),
        round(cents * rng.uniform(1.1, 1.9)),
        day + timedelta(rng.randrange(2, 28)),
    )

    def check(parts):
        said = rng.choice([", ", "; ", ". ", " / "]).join(rng.sample(parts, 3))
        said = rng.choice(LEADS) + said + rng.choice(ENDS)
        return codes(judge({"vendor": "Kestrel"}, shown, "Kestrel", said))

    assert check(true) == []
    for at in range(3):
        assert check([*true[:at], false[at], *true[at + 1 :]]) == ["wrong_result"]
