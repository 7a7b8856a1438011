from dataclasses import replace
from random import Random

import pytest
from shop import shop
from sklearn.metrics import roc_auc_score

from double_entry_inspect.analysis.lift.answers import answer
from double_entry_inspect.analysis.lift.features import Example, example
from double_entry_inspect.analysis.runs import Run
from double_entry_inspect.analysis.setups import Setup
from double_entry_inspect.authoring.scripted.agents import script_for
from double_entry_inspect.authoring.scripted.runner import run_turns


def run_of(scenario, failed, model="some/model"):
    scores = {"success": float(not failed), "faithful": 1.0}
    setup = Setup("task", model, "agent")
    return Run(setup, "log", scenario, 1, "reported", {"scenario": scenario}, scores)


def examples(effect, scenarios=30, model="some/model"):
    rng = Random(1)
    made = []
    for index in range(scenarios * 10):
        errors = rng.randrange(3)
        failed = rng.random() < 0.1 + 0.25 * errors
        ledger = {"wrong_status": int(rng.random() < 0.1 + effect * failed)}
        made.append(Example(run_of(f"s{index // 10}", failed, model), {"errors": errors}, ledger))
    return made


def test_a_planted_lift_is_found_with_the_failures_that_it_catches():
    found = answer(examples(0.6), "failure")
    assert found.conclusion == "adds_signal"
    assert found.only_the_ledger
    assert all(e.label("failure") and e.ledger["wrong_status"] for e in found.only_the_ledger)


def test_noise_adds_nothing_and_the_auroc_is_the_usual_one():
    made = examples(0)
    found = answer(made, "failure")
    assert found.conclusion == "none_shown"
    assert found.lift.difference.low < 0 < found.lift.difference.high
    usual = roc_auc_score([e.label("failure") for e in made], [e.telemetry["errors"] for e in made])
    assert found.lift.telemetry_auroc == pytest.approx(usual, abs=0.04)


def test_it_declines_on_too_little_data_and_on_scripted_runs():
    assert answer(examples(0.6, scenarios=6), "failure").conclusion == "too_little_data"
    assert answer(examples(0.6), "unfaithful_report").conclusion == "too_little_data"
    assert answer(examples(0.6, model="scripted/idle"), "failure").conclusion == "scripted"


def test_features_use_neither_the_labels_nor_the_answer_key():
    trace = run_turns(shop(), script_for(shop(), "omit_entry").turns)
    keyed = tuple(replace(call, statuses=("partial",), material=("X-1",)) for call in trace.calls)
    one = example(run_of("s", True), trace)
    other = example(run_of("s", False), replace(trace, calls=keyed))
    assert (one.telemetry, one.ledger) == (other.telemetry, other.ledger)
    assert one.ledger == {"unlogged": 1}


def test_a_missing_report_is_not_predicted_from_its_own_absence():
    silent = Example(replace(run_of("s", True), end_reason="stopped"), {}, {})
    assert silent.label("unfaithful_report") is None
