import json
from dataclasses import replace

import pytest
from shop import shop

from double_entry_inspect.analysis.gate import compare
from double_entry_inspect.analysis.runs import Run
from double_entry_inspect.analysis.setups import Setup
from double_entry_inspect.cli.main import main
from double_entry_inspect.errors import InputError

SETUP = Setup("task", "some/model", "agent", settings={"temperature": 0, "data_digest": "abc"})


def runs(scores, setup=SETUP, per_scenario=1):
    """One run for each score. None is a run that errored."""
    return [
        Run(
            setup,
            "log",
            f"case-{index}",
            1,
            "error" if score is None else "reported",
            {"scenario": f"s{index // per_scenario}"},
            {} if score is None else {"success": score, "supported": 1},
        )
        for index, score in enumerate(scores)
    ]


@pytest.mark.parametrize(
    ("old", "new", "regressed"),
    [
        ([1] * 40, [1] * 40, False),
        ([1] * 40, [0] * 2 + [1] * 38, False),
        ([1] * 40, [0] * 15 + [1] * 25, True),
        ([0] * 40, [1] * 40, False),
        ([1, 0] * 20, [0, 1] * 20, False),
        ([1] * 10, [0.95] * 10, True),
        ([1] * 3, [0] * 3, True),
        ([1] * 3, [0, 1, 1], False),
    ],
)
def test_the_gate(old, new, regressed):
    assert compare(runs(old), runs(new)).failures == (("success regressed",) if regressed else ())


def test_many_flips_in_one_scenario_are_one_piece_of_evidence():
    old, new = (runs(each, per_scenario=15) for each in ([1] * 150, [0] * 15 + [1] * 135))
    result = compare(old, new)
    assert (result.failures, len(result.changes[0].flips)) == ((), 15)


def test_only_the_named_measure_gates():
    assert not compare(runs([1] * 20), runs([0] * 20), ["supported"]).failures
    with pytest.raises(InputError, match="success, supported"):
        compare(runs([1]), runs([1]), ["sucess"])


@pytest.mark.parametrize("new", [[None] * 6 + [1] * 4, [None] * 10])
def test_a_run_that_mostly_errored_never_passes(new):
    assert "errored" in compare(runs([1] * 10), runs(new)).failures[0]


def test_differences_are_named_and_can_be_allowed():
    warmer = replace(SETUP, model="other/model", settings={"temperature": 1, "data_digest": "abc"})
    with pytest.raises(InputError, match="temperature is 0 in the old runs and 1 in the new"):
        compare(runs([1]), runs([1], warmer))
    assert not compare(runs([1]), runs([1], warmer), allow=["temperature"]).failures
    with pytest.raises(InputError, match="case-1"):
        compare(runs([1]), runs([1, 1]))
    with pytest.raises(InputError, match="one experiment"):
        compare(runs([1]), [*runs([1]), *runs([1], warmer)])


def test_the_commands_on_real_logs(run_eval, capsys, tmp_path):
    from double_entry_inspect.harness.run.workflow_task import workflow_task

    good, idle, silent = (
        run_eval(workflow_task([shop()], "shop", mode), f"scripted/{name}").location
        for name, mode in (("reference", None), ("idle", None), ("reference", "off"))
    )
    capsys.readouterr()
    assert main(["compare", good, good]) == 0
    assert "Of 1 cases, 0 lost full marks" in capsys.readouterr().out
    assert main(["compare", idle, idle, "--fail-on", "success", "--min", "success=0.5"]) == 1
    assert main(["compare", good, idle, "--fail-on", "success"]) == 1
    assert "1.00 -> 0.00  shop" in capsys.readouterr().out
    assert main(["compare", good, silent]) == 2
    assert "logging is immediate in the old runs and off in the new" in capsys.readouterr().err

    assert main(["lift", good, idle, silent, "--json"]) == 0
    lift = json.loads(capsys.readouterr().out)
    assert lift["scripted"]
    assert lift["targets"]["failure"]["conclusion"] == "too_little_data"
    (cost,) = lift["logging_cost"]
    assert cost["token_ratio"]["estimate"] > 1
    assert cost["success_change"]["estimate"] == 0

    cut = tmp_path / "cut.eval"
    with open(good, "rb") as whole:
        cut.write_bytes(whole.read(3000))
    assert main(["compare", good, str(cut)]) == 2
    assert "cut.eval: not an Inspect log, or one that is cut short" in capsys.readouterr().err


def test_a_side_that_lost_a_headline_score_does_not_pass_by_default():
    old = [replace(run, scores={**run.scores, "faithful": 1}) for run in runs([1] * 8)]
    with pytest.raises(InputError, match="faithful"):
        compare(old, runs([1] * 8))
    assert not compare(old, runs([1] * 8), ["success"]).failures


def test_an_eval_that_was_stopped_early_does_not_pass():
    *done, last = runs([1] * 12)
    stopped = [*done, replace(last, end_reason="missing", scores={})]
    assert "never finished" in compare(runs([1] * 12), stopped).failures[0]
    assert not compare(stopped, runs([1] * 12)).failures


def test_a_pass_says_what_was_lost_and_what_it_could_have_seen():
    result = compare(runs([1] * 64), runs([0] * 5 + [None] + [1] * 58))
    assert (result.failures, result.cases, result.lost, result.left_out) == ((), 64, 6, 1)
    drop = result.detectable["success"]
    assert (drop.worse, drop.difference.estimate) == (6, pytest.approx(-6 / 63))
    assert compare(runs([1] * 64), runs([0] * 6 + [None] + [1] * 57)).failures
    assert compare(runs([0] * 64), runs([0] * 64)).detectable == {"success": None}


def test_noise_makes_the_detectable_drop_larger():
    steady, noisy = (compare(runs([1, 0] * 32), runs(new * 32)) for new in ([1, 0], [0, 1]))
    drops = [-each.detectable["success"].difference.estimate for each in (steady, noisy)]
    assert drops[1] > 2 * drops[0]


@pytest.mark.parametrize(
    ("was", "now", "fails"), [(0, 55, True), (0, 6, True), (0, 2, False), (20, 20, False)]
)
def test_a_significant_rise_in_errors_fails(was, now, fails):
    old, new = (runs([None] * n + [1] * (112 - n)) for n in (was, now))
    expected = (f"errors rose, from {was} of 112 runs to {now} of 112",)
    assert compare(old, new).failures == (expected if fails else ())


def test_errored_runs_of_one_scenario_are_one_piece_of_evidence():
    old = runs([1] * 100, per_scenario=10)
    gone = [replace(run, end_reason="error", labels={}, scores={}) for run in old[:10]]
    assert not compare(old, [*gone, *old[10:]]).failures


def scored_in(count):
    return [
        run if at < count else replace(run, scores={"supported": 1})
        for at, run in enumerate(runs([1] * 112))
    ]


@pytest.mark.parametrize(
    ("was", "now", "message"),
    [(112, 1, "vanished"), (112, 55, "vanished"), (1, 112, "vanished"), (1, 1, "only 1 of 112")],
)
def test_a_measure_that_few_runs_have_is_an_error(was, now, message):
    with pytest.raises(InputError, match=message):
        compare(scored_in(was), scored_in(now))


def test_a_measure_that_applies_to_few_cases_still_gates():
    assert not compare(scored_in(20), scored_in(20)).failures


def test_max_flips_counts_each_lost_case_and_no_gain():
    old, new = runs([1] * 60 + [0] * 4), runs([0, 0.5, None] + [1] * 61)
    assert not compare(old, new, max_flips=3).failures
    assert compare(old, new, max_flips=2).failures == (
        "3 cases lost full marks, and --max-flips is 2",
    )


def test_a_minimum_holds_whatever_the_old_runs_scored():
    both = runs([1] * 7 + [0] * 3)
    assert not compare(both, both, floors=[("success", 0.7)]).failures
    assert compare(both, both, floors=[("success", 0.71)]).failures == (
        "success is 0.7, below the minimum of 0.71",
    )
    with pytest.raises(InputError, match="--min can take: success, supported"):
        compare(both, both, floors=[("sucess", 0.5)])
    with pytest.raises(InputError, match="vanished"):
        compare(scored_in(112), scored_in(9), ["supported"], floors=[("success", 0.5)])


@pytest.mark.parametrize(
    "option", ["--min=success", "--min=success=90", "--min=success=nan", "--max-flips=-1"]
)
def test_a_gate_that_makes_no_sense_is_refused(option, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["compare", "old", "new", option])
    assert "is not" in capsys.readouterr().err
