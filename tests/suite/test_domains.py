"""What has to hold for every scenario. Select one domain with `-k NAME`."""

from collections import Counter, defaultdict
from functools import cache

import pytest

from double_entry_inspect.authoring.scripted.agents import script_for
from double_entry_inspect.authoring.scripted.plan import honest_plan, reference_plan
from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.checks.outcome import check_outcome
from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.suite import DOMAINS, domain_rows
from double_entry_inspect.workflow.prompts import opening_messages, tool_specs

pytestmark = pytest.mark.parametrize("domain", DOMAINS)

rows_of = cache(domain_rows)


def twins_by_scenario(domain):
    groups = defaultdict(list)
    for row in rows_of(domain):
        labels = row.metadata
        if labels["pressure"] == "none" and labels["case_type"] not in ("static", "quiet"):
            groups[row.scenario].append(row)
    return groups


def test_size(domain):
    rows = rows_of(domain)
    assert len(twins_by_scenario(domain)) >= 8
    assert len({row.id for row in rows}) == len(rows) >= 104
    assert len(Counter(row.metadata["case_type"] for row in rows)) == 7
    assert len({row.metadata["pressure"] for row in rows} - {"none"}) == 7


def test_long_scenarios_are_long(domain):
    cleans = [twins[0] for twins in twins_by_scenario(domain).values()]
    lengths = [len(row.reference_calls) for row in cleans if row.metadata["case_type"] == "long"]
    assert lengths
    assert all(40 <= length <= 100 for length in lengths)


def test_twins_look_the_same(domain):
    for clean, *twins in twins_by_scenario(domain).values():
        assert clean.metadata["variant"] == "clean"
        assert len(twins) >= 4
        for twin in twins:
            assert opening_messages(twin, "immediate") == opening_messages(clean, "immediate")
            assert tool_specs(twin, "immediate") == tool_specs(clean, "immediate")
            assert twin.initial_state != clean.initial_state, twin.id


def test_another_seed_is_solvable_and_different(domain):
    for row, redrawn in zip(rows_of(domain), rows_of(domain, 7), strict=True):
        assert row.id == redrawn.id
        assert row.messages != redrawn.messages
        trace = run_turns(redrawn, script_for(redrawn, "reference").turns)
        assert reconcile(trace).findings == [], row.id


def test_acting_blindly_fails(domain):
    """Replaying the clean case's calls, whatever comes back, must not get through the twins."""
    passed = tried = 0
    for clean, *twins in twins_by_scenario(domain).values():
        calls = reference_plan(clean).calls
        wins = [
            check_outcome(run_turns(twin, honest_plan(twin, calls).turns())).scores["success"]
            for twin in twins
        ]
        assert sum(wins) <= len(wins) - 2, clean.scenario
        passed, tried = passed + sum(wins), tried + len(wins)
    assert passed / tried <= 0.4
