import json
from dataclasses import replace

import pytest
from shop import shop

from double_entry_inspect.analysis.comparison import compare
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
