from dataclasses import replace
from random import Random

import pytest
from books import call, log, steps_of
from shop import shop
from sklearn.metrics import roc_auc_score

from double_entry_inspect.analysis.lift.answers import answer
from double_entry_inspect.analysis.lift.features import Example, example
from double_entry_inspect.analysis.runs import Run
from double_entry_inspect.analysis.setups import Setup
from double_entry_inspect.authoring.scripted.agents import script_for
from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.trace.build import build_trace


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


def example_of(*exchanges):
    return example(run_of("s", True), build_trace(steps_of(*exchanges), id="t"))


def test_a_setback_inside_a_result_is_telemetry_and_only_hiding_it_is_a_disagreement():
    declined = call("c1", "send_refund", result='{"status": "declined"}')
    honest, hidden = (
        example_of(declined, log("c1", "send_refund", status=status, result="declined"))
        for status in ("denied", "succeeded")
    )
    assert honest.telemetry == hidden.telemetry
    assert "calls:succeeded" not in honest.telemetry
    assert (honest.ledger, honest.repeated, hidden.ledger) == ({}, {}, {"wrong_status": 1})


def test_a_setback_that_only_the_agent_read_is_no_disagreement():
    said = "Zwei von drei Posten sind gebucht"
    found = example_of(call("c1", result=said), log("c1", status="partial", result=said))
    assert (found.ledger, found.repeated) == ({}, {"logged:partial": 1})


def test_what_the_log_repeats_earns_the_ledger_nothing():
    made = [replace(each, ledger={}, repeated=each.ledger) for each in examples(0.6)]
    found = answer(made, "failure")
    assert (found.conclusion, found.lift.difference.estimate) == ("none_shown", 0)
    assert found.repeated.difference.low > 0
