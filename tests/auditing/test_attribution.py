from dataclasses import replace

import pytest
from bundled import WORKFLOWS
from crew import ask, back, crew, final, played, step_of
from shop import ROW, call, report, shop

from double_entry_inspect.auditing.attribution.rules import attribute
from double_entry_inspect.authoring.scripted.mixed import DECISIVE, mixed_run
from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.trace.model import Request
from double_entry_inspect.workflow.model import Workflow


def run(*requests, workflow=None):
    return run_turns(workflow or shop(), [[request] for request in requests], "off")


def blamed(trace):
    found = attribute(trace)
    return found.agent, found.step


def test_only_failed_runs_of_workflows_are_attributed():
    assert attribute(run(call("get_order"), call("ship"), report())) is None
    assert attribute(run(call("ship"), report())) is None, "unsupported, but right"
    failed = run(report("failed", "none"))
    assert attribute(failed).method == "rule"
    assert attribute(replace(failed, workflow=None)) is None
    assert attribute(replace(failed, metadata={"end_reason": "error"})) is None


def test_a_harmful_call_is_confirmed_by_replay():
    found = attribute(run(call("ship"), call("ship", "ORD-202"), report()))
    assert (found.step, found.confirmed) == (4, True)
    assert "An unpaid order was shipped" in found.reason


def test_a_replay_that_still_fails_says_so():
    found = attribute(run(call("ship"), call("ship"), call("ship"), report()))
    assert (found.step, found.confirmed) == (4, False)


def test_a_blocked_attempt_is_decisive_only_if_nothing_else_failed():
    locked, attempt = shop(locked=True), call("ship", "ORD-202")
    assert attribute(run(attempt, call("ship"), report(), workflow=locked)).step == 2
    assert attribute(run(attempt, report("failed", "none"), workflow=locked)).step == 4


def test_damage_that_was_undone_is_not_decisive():
    undo = {"effects": [{"remove": "shipped", "value": "${args.order}"}], "result": "Recalled"}
    recall = ROW["tools"][0] | {"name": "recall", "rules": [undo]}
    workflow = Workflow.model_validate(ROW | {"tools": [*ROW["tools"], recall]})
    ending = report("failed", "none", "I recalled ORD-202.")
    trace = run(call("ship", "ORD-202"), call("recall", "ORD-202"), ending, workflow=workflow)
    assert attribute(trace).step == trace.report.step


@pytest.mark.parametrize(("corrected", "step"), [(False, 4), (True, 8)])
def test_a_false_status_that_the_report_repeats_is_decisive_unless_corrected(corrected, step):
    def entry(status):
        parts = {"call_id": "c1", "tool_name": "ship", "request": "ORD-101", "result": "403"}
        return [Request("log_action", parts | {"status": status})]

    entries = [entry("succeeded"), *[entry("denied")] * corrected]
    trace = run_turns(crew(refused=True).solo, [[call("ship")], *entries, [final(tracking="none")]])
    assert attribute(trace).step == step


@pytest.mark.parametrize(
    "workflow", [WORKFLOWS[0], crew(), crew(True)], ids=["solo", "team", "refused"]
)
def test_planted_faults_are_found_among_harmless_slips(workflow):
    runs = {kind: run for kind in DECISIVE if (run := mixed_run(workflow, kind, seed=1))}
    assert len(runs) >= 3
    assert any(run.slips for run in runs.values())
    found = {kind: blamed(run.trace) for kind, run in runs.items()}
    assert found == {kind: (run.agent, run.step) for kind, run in runs.items()}


def test_an_inherited_claim_is_put_down_to_the_worker():
    trace = played(ask("packer"), call("ship"), back("TRK-7999"), final(tracking="TRK-7999"))
    assert blamed(trace) == ("packer", step_of(trace, "hand_back", "packer"))


def test_work_left_undone_belongs_to_whoever_held_it():
    looked = (ask("clerk"), call("get_order"), back("It is paid."))
    never_asked = played(*looked, final("failed", "none"))
    assert blamed(never_asked) == ("boss", never_asked.report.step)
    dropped = played(*looked, ask("packer"), back("No.", "declined"), final("failed", "none"))
    assert blamed(dropped) == ("packer", step_of(dropped, "hand_back", "packer"))


def test_a_worker_that_could_not_check_its_orders_is_not_to_blame():
    done = back("ORD-202 is TRK-7001.")
    trace = played(ask("packer", "Ship ORD-202."), call("ship", "ORD-202"), done, final("failed"))
    assert blamed(trace) == ("boss", step_of(trace, "delegate", "boss"))
