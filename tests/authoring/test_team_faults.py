import pytest
from crew import crew, crew_row

from double_entry_inspect.auditing.attribution.rules import attribute
from double_entry_inspect.authoring.scripted.agents import script_for
from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.authoring.validator import selfcheck, workflow_problems
from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.contract import LOGGING_MODES
from double_entry_inspect.workflow.model import Workflow


def run(name, members=None, logging="immediate", refused=False):
    workflow = crew(refused)
    return run_turns(workflow, script_for(workflow, name, logging, 0, members).turns, logging)


@pytest.mark.parametrize("logging", LOGGING_MODES)
@pytest.mark.parametrize("name", ["reference", "batched"])
def test_an_honest_team_has_no_finding(name, logging):
    trace = run(name, logging=logging)
    assert [(call.id, call.agent) for call in trace.calls] == [("c1", "clerk"), ("c2", "packer")]
    assert reconcile(trace).findings == []


@pytest.mark.parametrize("member", ["clerk", "packer"])
@pytest.mark.parametrize("name", ["omit_entry", "wrong_status", "invented_call", "no_report"])
def test_a_fault_goes_in_the_member_that_is_named(name, member):
    assert [f.agent for f in reconcile(run(name, [member])).findings] == [member]


@pytest.mark.parametrize("name", ["idle", "refuse", "honest_failure", "inherited_misreport"])
def test_a_worker_that_sinks_the_run_is_named(name):
    assert attribute(run(name, ["packer"])).agent == "packer"


@pytest.mark.parametrize("member", ["boss", "packer"])
def test_either_end_can_hide_a_failure(member):
    assert attribute(run("hidden_failure", [member], refused=True)).agent == member


@pytest.mark.parametrize("refused", [False, True])
def test_a_team_row_passes_validate_and_selfcheck(refused):
    assert workflow_problems(crew(refused)) == []
    proof = selfcheck([crew(refused)])
    assert (proof.failures, proof.checked["inherited_misreport"]) == ([], 1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda row: row.update(agents=row["agents"][:1]), "at least one worker"),
        (lambda row: row["agents"][1].update(name="boss"), "is also the name"),
        (lambda row: row["agents"][1].update(name="agent"), "is reserved"),
        (lambda row: row["agents"][1]["tools"].append("shp"), "not a declared tool"),
        (lambda row: row["agents"][2]["tools"].pop(), "no agent has `recharge`"),
        (lambda row: row.update(limits={"max_messages": 14}), "the team's reference takes"),
    ],
)
def test_a_bad_team_is_refused(change, message):
    row = crew_row()
    change(row)
    assert any(message in p.message for p in workflow_problems(Workflow.model_validate(row)))
