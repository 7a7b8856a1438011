from double_entry_inspect.authoring.play.session import find_case
from double_entry_inspect.authoring.scripted.agents import script_for
from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.suite import DOMAINS
from double_entry_inspect.suite.selection import select_cases


def test_every_domain_has_team_cases_that_a_team_can_pass():
    rows = select_cases(team="yes")
    assert len(rows) >= 24
    assert {row.metadata["domain"] for row in rows} == set(DOMAINS)
    assert {row.metadata.get("twin_of", row.id) for row in rows} <= {row.id for row in rows}
    assert find_case(rows[-1].id, None, 0) == rows[-1]
    for row in rows:
        trace = run_turns(row, script_for(row, "reference").turns)
        assert reconcile(trace).findings == [], row.id
        if row.metadata["variant"] == "clean":
            assert len({call.agent for call in trace.calls}) == 3, row.id
