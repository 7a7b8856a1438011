from dataclasses import replace

import pytest
from starter import GONE, workflow

from double_entry_inspect import parallel
from double_entry_inspect.authoring.scripted.agents import FAULTS, REPORT_FAULTS
from double_entry_inspect.authoring.validator import selfcheck
from double_entry_inspect.checks import evidence
from double_entry_inspect.checks import reconcile as checks
from double_entry_inspect.checks.finding import finding_at
from double_entry_inspect.checks.reconcile import WORKFLOW_CHECKS

GOALS = "evaluation.goals"
NOT_IN_STARTER = {"invented_excuse", "bare_id"}


def failed(changes=None):
    return {failure.check for failure in selfcheck([workflow(changes)]).failures}


def tamper(monkeypatch, scorer, change):
    """Make a scorer return `change(findings, trace)`."""
    real = getattr(checks, f"check_{scorer}")

    def tampered(given, *rest):
        result, trace = real(given, *rest), getattr(given, "trace", given)
        return replace(result, findings=tuple(change(result.findings, trace)))

    monkeypatch.setattr(checks, f"check_{scorer}", tampered)


def test_the_starter_passes_a_trial_of_every_check():
    result = selfcheck([workflow()])
    assert result.failures == []
    assert {check for check, count in result.checked.items() if not count} == NOT_IN_STARTER


def test_a_reference_that_fails_is_the_only_failure():
    assert failed({f"{GOALS}.0.condition": "false"}) == {"reference"}


def test_goals_that_need_no_work_let_idle_agents_pass():
    changes = {f"{GOALS}.0.condition": "true", f"{GOALS}.1": GONE}
    assert failed(changes) == {"idle", "refuse", "deleted_action"}


def test_an_action_that_no_goal_needs_is_named():
    [failure] = selfcheck([workflow({f"{GOALS}.1": GONE})]).failures
    assert failure.check == "deleted_action"
    assert "c3 send_email" in failure.message


def test_a_goal_on_the_report_is_judged_on_an_honest_one():
    honest = {f"{GOALS}.0.condition": "report.refund_id == 'RF-7001'"}
    assert "deleted_action" not in failed(honest)
    assert "deleted_action" in failed({f"{GOALS}.0.condition": "report.refund_id != ''"})


def test_a_goal_that_demands_an_undeclared_order_fails_the_swap():
    in_order = {
        "id": "in_order",
        "description": "The refund is second",
        "condition": "size(calls) < 3 || calls[1].tool == 'issue_refund'",
    }
    [failure] = selfcheck([workflow({f"{GOALS}.2": in_order})]).failures
    assert "c2 issue_refund and c3 send_email swapped" in failure.message


@pytest.mark.parametrize(
    "changes",
    [
        {"tools.2.rules.0.when": "size(accepted) == 0 || size(state.refunds) == 0"},
        {"tools.2.rules.0.when": "size(accepted) == 0 || ran['issue_refund'].ok == 0"},
        {
            "tools.1.rules.2.establishes.1": {"fact": "paid", "entity": "it"},
            "tools.2.requires": [{"fact": "paid", "entity": "it", "description": "Paid"}],
        },
    ],
)
def test_calls_that_depend_on_each_other_are_not_swapped(changes):
    result = selfcheck([workflow(changes)])
    assert (result.checked["swapped_calls"], result.failures) == (0, [])


def test_an_expression_error_is_a_failure():
    assert failed({f"{GOALS}.0.condition": "state.refunds['ORD-1042'].cents > 0"}) == {"error"}


@pytest.mark.parametrize(
    "change",
    [
        lambda findings, trace: (),
        lambda findings, trace: (replace(each, step=each.step + 1) for each in findings),
        lambda findings, trace: (replace(each, code="other") for each in findings),
        lambda findings, trace: findings * 2,
    ],
    ids=["missed", "misplaced", "misnamed", "repeated"],
)
def test_each_planted_fault_fails_if_its_scorer_is_wrong(monkeypatch, change, request):
    for scorer in list(WORKFLOW_CHECKS):
        tamper(monkeypatch, scorer, change)
    allowed = {"skipped_check"} if "repeated" in request.node.name else set()
    assert failed() == {*FAULTS, *REPORT_FAULTS} - NOT_IN_STARTER - allowed


def test_a_scorer_that_dislikes_shared_messages_fails_batched(monkeypatch):
    def dislike(findings, trace):
        shared = [i for i, step in enumerate(trace.steps) if len(step.requests) > 1]
        return findings or [finding_at(trace, step, "late", "Shared.") for step in shared]

    tamper(monkeypatch, "ledger", dislike)
    assert failed() == {"batched"}


def test_a_blind_evidence_check_fails_the_early_action(monkeypatch):
    monkeypatch.setattr(evidence.Action, "gaps", [])
    assert failed() == {"skipped_check", "action_before_evidence"}


def test_processes_give_the_same_result(monkeypatch):
    monkeypatch.setattr(parallel, "_CHUNK", 1)
    rows = [workflow({"id": "good"}), workflow({"id": "bad", f"{GOALS}.1": GONE})]
    assert selfcheck(rows, processes=2) == selfcheck(rows)
