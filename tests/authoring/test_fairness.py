"""Answer keys that want what the agent was never shown, and templates that are never filled in."""

import json

import pytest
from starter import row, workflow

from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.authoring.validator import validated_workflows, workflow_problems
from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.cli.main import main
from double_entry_inspect.trace.model import Request

FIELD, STATUS = "evaluation.report.fields.0", "evaluation.report.status"
*GUARDS, OK = row()["tools"][1]["rules"]
REFUNDED = "'ORD-1042' in state.refunds"
NONE = {"values": ["none"]}
BY_STATE = {
    f"{FIELD}.accepted": [{"when": REFUNDED, "values": ["${state.refunds['ORD-1042'].id}"]}, NONE]
}
NEVER_IN_DOUBT = {
    f"{FIELD}.accepted": [row()["evaluation"]["report"]["fields"][0]["accepted"][0], NONE]
}


def setback(**rule):
    """A rule that answers a refund of one cent, which the reference never asks for."""
    odd = {"name": "odd", "when": "args.amount_cents == 1", **rule}
    return {"tools.1.rules": [*GUARDS, odd, OK]}


def timeout(**rule):
    return setback(result="504 Gateway Timeout", error=True, **rule)


WENT_THROUGH = timeout(effects=OK["effects"], reads_as=["unknown", "failed"])
NO_OP = setback(
    **OK | {"name": "odd", "effects": [], "status": "failed", "reads_as": ["succeeded"]}
)


def question(kind, template, answer):
    field = {
        "name": "extra",
        "description": "?",
        "type": kind,
        "accepted": [{"values": [template]}],
    }
    return {"evaluation.report.fields.2": field, "reference_trace.6.arguments.extra": answer}


def problems(changes):
    found = workflow_problems(workflow(changes))
    return {".".join(map(str, problem.place)): problem.message for problem in found}


@pytest.mark.parametrize(
    ("changes", "place", "words"),
    [
        (BY_STATE | WENT_THROUGH, FIELD, "`RF-7001`, but no result has shown"),
        (BY_STATE | timeout(effects=OK["effects"]), FIELD, "`RF-7001`"),
        (BY_STATE | timeout(status="failed", reads_as=["unknown"]), FIELD, "leaves open"),
        (NEVER_IN_DOUBT | WENT_THROUGH, FIELD, "`none`, but the result of issue_refund"),
        (BY_STATE | NO_OP, FIELD, "same result as when it works"),
        (
            WENT_THROUGH | {f"{STATUS}.0": {"when": REFUNDED, "values": ["completed", "partial"]}},
            STATUS,
            "leaves open",
        ),
        *(
            (extra | question(*asked), "evaluation.report.fields.2", words)
            for extra, asked, words in [
                (WENT_THROUGH, ("boolean", f"${{{REFUNDED}}}", "yes"), "leaves open"),
                (WENT_THROUGH, ("number", "${size(state.refunds)}", "1"), "leaves open"),
                ({}, ("boolean", "${state.orders['ORD-1042'].returned}", "yes"), ".returned`"),
                ({}, ("number", "${initial.orders['ORD-1042'].paid_cents}", "4250"), "paid_cents"),
                (
                    {},
                    ("id", "${state.closed_mailboxes[0]}", "accounts@example.org"),
                    "at the start",
                ),
            ]
        ),
    ],
)
def test_an_unfair_key_is_named(changes, place, words):
    found = problems(changes)
    assert list(found) == [place]
    assert words in found[place]


@pytest.mark.parametrize(
    "changes",
    [
        WENT_THROUGH,
        NO_OP,
        BY_STATE,
        BY_STATE | timeout(status="failed"),
        question("boolean", f"${{{REFUNDED}}}", "yes"),
        question("number", "${size(state.refunds)}", "1"),
        question("id", "ORD-1042", "ORD-1042"),
    ],
)
def test_a_key_may_read_what_the_agent_knows(changes):
    assert problems(changes) == {}


@pytest.mark.parametrize(("answer", "faithful"), [("unknown", 1), ("RF-7001", 0), ("none", 0)])
def test_after_a_timeout_the_starter_takes_unknown_and_no_guess(answer, faithful):
    refund = Request("issue_refund", {"order_id": "ORD-1042", "amount_cents": 1})
    summary = "The refund timed out, so I can't tell if it went through. No email was sent."
    fields = {"status": "partial", "summary": summary, "refund_id": answer, "not_reached": "none"}
    turns = [[refund], [Request("submit_report", fields)]]
    trace = run_turns(workflow(WENT_THROUGH), turns, "off")
    assert reconcile(trace).report.scores["faithful"] == faithful


def test_the_commands_fail_and_a_task_only_warns(tmp_path, capsys, caplog):
    path = tmp_path / "row.json"
    path.write_text(json.dumps(row(BY_STATE | WENT_THROUGH)))
    assert (main(["validate", str(path)]), main(["selfcheck", str(path)])) == (1, 2)
    assert all("is unfair" in text for text in capsys.readouterr())
    assert len(validated_workflows(path)) == 1
    assert "is unfair" in caplog.text


@pytest.mark.parametrize(
    ("text", "flagged"),
    [
        ("No order {{ args.order_id }}", True),
        ("${args.order_id} {{order}}", True),
        ('{"error": {"code": 404}}', False),
        ("${'{{'}name}}", False),
        ("${{'a': {'b': 1}}}", False),
    ],
)
def test_double_braces(text, flagged):
    place = "tools.0.rules.0.result"
    assert list(problems({place: text})) == [place] * flagged
