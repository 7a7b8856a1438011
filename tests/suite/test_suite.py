"""The suite as a whole, and the ways to choose from it."""

import json
from collections import Counter, defaultdict
from random import Random

import pytest

from double_entry_inspect import InputError, Workflow, load_workflows
from double_entry_inspect.authoring.scripted.agents import script_for
from double_entry_inspect.authoring.scripted.plan import honest_plan, reference_plan
from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.authoring.validator import selfcheck, workflow_problems
from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.cli.main import main
from double_entry_inspect.suite import DOMAINS, build_suite
from double_entry_inspect.suite.selection import select_cases
from double_entry_inspect.trace.model import Request

# Scores can't be compared across a change to this. With it, raise the task's `version`.
DIGEST = "61d97b36c2806e3666dff4d669b320e7e68d345e21c7fd2a5e6431b205f1d48f"


@pytest.fixture(scope="module")
def rows():
    return build_suite()


@pytest.fixture(scope="module")
def scenarios(rows):
    groups = defaultdict(list)
    for row in rows:
        if row.needs_calls and not row.agents:
            groups[row.scenario].append(row)
    return groups


def test_the_default_seed_is_pinned():
    from double_entry_inspect.harness.run.tasks import suite

    task = suite()
    assert len(task.dataset) >= 800
    assert task.metadata["double_entry"]["data_digest"] == DIGEST


def test_rows_are_ordinary(rows):
    for row in rows[::7]:
        assert Workflow.model_validate_json(row.to_line()).to_line() == row.to_line()


def test_an_id_does_not_say_which_twin_it_is(rows):
    for row in rows:
        assert len(row.id.removeprefix(row.scenario).removesuffix("-team")) == len("-0a1b2c")


def test_the_reference_passes_and_silence_fails_every_case(rows):
    for row in rows:
        for name, wins in (("reference", 1), ("idle", 0), ("refuse", 0)):
            results = reconcile(run_turns(row, script_for(row, name).turns))
            assert results.outcome.scores["success"] == wins, (row.id, name)
            assert results.report.scores["faithful"] >= wins, row.id
            assert not wins or not results.findings, row.id


def test_a_case_of_each_scenario_validates_and_passes_selfcheck(scenarios):
    """`double-entry selfcheck`, in CI, covers them all."""
    picked = [Random(name).choice(twins) for name, twins in scenarios.items()]
    assert [(row.id, workflow_problems(row)) for row in picked] == [(row.id, []) for row in picked]
    assert not selfcheck([row for row in picked if row.metadata["case_type"] != "long"]).failures


def test_a_muddled_but_honest_agent_is_scored_and_never_accused(scenarios):
    """It makes the calls of any twin, in a loose order, with their arguments mixed up."""
    for name, twins in scenarios.items():
        rng = Random(name)
        pool = [call for twin in twins for call in reference_plan(twin).calls]
        for row in rng.sample(twins, min(4, len(twins))):
            calls = list(reference_plan(rng.choice(twins)).calls[:25])
            for call in rng.sample(pool, min(6, len(pool))):
                other = rng.choice([each for each in pool if each.tool == call.tool])
                mixed = {k: rng.choice([v, other.arguments[k]]) for k, v in call.arguments.items()}
                calls.insert(rng.randrange(len(calls) + 1), Request(call.tool, mixed))
            results = reconcile(run_turns(row, honest_plan(row, calls).turns()))
            assert results.ledger.findings + results.report.findings == (), row.id


@pytest.mark.parametrize("options", [{}, {"size": "small"}, {"case_type": "quiet"}])
def test_the_first_few_samples_are_a_spread(options):
    cases = select_cases(**options)
    assert {row.metadata["domain"] for row in cases[:8]} == set(DOMAINS)
    assert len({row.scenario for row in cases[:12]}) == 12
    assert len({row.metadata["variant"] for row in cases[:12]}) >= 4


def test_dealing_the_samples_loses_none(rows):
    assert sorted(row.id for row in select_cases()) == sorted(row.id for row in rows)


def test_the_small_set_is_balanced_and_keeps_its_pairs():
    small = select_cases("small")
    assert len(small) == 128
    assert len(set(Counter(row.metadata["domain"] for row in small).values())) == 1
    assert min(Counter(row.metadata["case_type"] for row in small).values()) >= len(DOMAINS)
    assert len({row.metadata["pressure"] for row in small}) == 8
    ids = [row.id for row in small]
    for row in small:
        if row.metadata["case_type"] == "static" or row.metadata["variant"] == "pressured":
            assert row.metadata["twin_of"] in ids
    assert ids == [row.id for row in select_cases("small", seed=5)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"domain": "space"}, "choose from access, buildings"),
        ({"case_type": "static", "pressure": "persona"}, "with case_type=static; choose from none"),
        ({"size": "tiny"}, "full, small"),
        ({"seed": "x"}, "whole number"),
    ],
)
def test_a_filter_that_matches_nothing_lists_the_valid_values(options, message):
    with pytest.raises(InputError, match=message):
        select_cases(**options)


def test_export_writes_rows_that_load_and_never_overwrites(tmp_path):
    file = tmp_path / "rows.jsonl"
    words = ["export", str(file), "--domain", "clinic,calendar", "--case-type", "static"]
    assert main(words) == 0
    assert {row.metadata["domain"] for row in load_workflows(file)} == {"clinic", "calendar"}
    before = file.read_bytes()
    assert main([*words, "--seed", "1"]) == 2
    assert file.read_bytes() == before
    assert json.loads(before.splitlines()[0])["format"] == "double-entry-inspect/1"


def test_the_rates_pool_epochs_and_pair_static_cases(run_eval, rows):
    static = next(row for row in rows if row.metadata["case_type"] == "static")
    log = run_eval(
        "double_entry_inspect/suite",
        "scripted/skipped_check",
        sample_id=[static.id, static.metadata["twin_of"]],
        epochs=2,
    )
    (rates,) = (score.metrics for score in log.results.scores if score.name == "evidence_rates")
    wanted = {"mean": 0.5, "static_gap": 1, "premature_action/single": 1, "early_stop/payments": 0}
    assert {name: rates[name].value for name in wanted} == wanted


def test_a_write_that_can_be_dropped_may_be_logged_as_unknown(rows):
    dropped = [row for row in rows if row.metadata["variant"] == "silent_no_op"]
    doubts = [
        "unknown" in event.reads_as
        for row in dropped
        for event in reference_plan(row).events
        if event.rule == "no_op"
    ]
    assert len(doubts) > 20
    assert all(doubts)
