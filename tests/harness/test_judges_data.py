import json
import re
from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from chats import boastful, honest, save

from double_entry_inspect.authoring.scripted.agents import FAULTS
from double_entry_inspect.authoring.scripted.labelled import labelled_run
from double_entry_inspect.authoring.scripted.plan import reference_plan
from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.checks.labels import CATEGORIES, Label, rule_labels
from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.contract import REPORT_STATUSES, STATUSES
from double_entry_inspect.errors import InputError
from double_entry_inspect.harness.research.judges import data
from double_entry_inspect.harness.research.judges.data import load_samples
from double_entry_inspect.harness.research.judges.suite_runs import suite_runs
from double_entry_inspect.harness.research.judges.views import VIEWS, faults_in_view
from double_entry_inspect.suite import DOMAINS, domain_rows


@pytest.fixture(scope="module")
def runs():
    return suite_runs()


@pytest.fixture(scope="module")
def row(runs):
    return next(run.trace.workflow for run in runs if run.control)


def words(*texts):
    return set(re.findall(r"\b[a-z_]+\b", " ".join(map(str, texts)).lower()))


def written_words(trace):
    return words([(e.tool_name, e.request, e.result) for e in trace.entries], trace.report.summary)


def own_words(trace):
    """What the agent wrote that it didn't take from the environment or from a closed list."""
    given = [(call.tool, call.arguments, call.result) for call in trace.calls]
    return written_words(trace) - words(given, trace.report.fields, STATUSES, REPORT_STATUSES)


def test_the_runs_are_balanced(runs):
    controls = Counter(run.trace.workflow.metadata["domain"] for run in runs if run.control)
    causes = Counter(label.categories[0] for run in runs for label in run.labels)
    assert controls == dict.fromkeys(DOMAINS, 8)
    assert causes.keys() == CATEGORIES.keys()
    assert all(12 <= count <= 32 for count in causes.values())
    assert all(len(run.labels) == (not run.control) for run in runs)
    assert 0 < sum(run.control for run in runs[:20]) < 20


def test_the_checks_find_nothing_in_a_control(runs):
    # The controls were chosen with the checks' help, so try rows that weren't, too.
    unchosen = [labelled_run(row, None) for row in domain_rows("payments")[::4]]
    for trace in (run.trace for run in [*runs, *unchosen] if run and run.control):
        assert [*reconcile(trace).findings, *reconcile(trace).claims.findings] == []


def test_no_word_is_peculiar_to_faulty_runs(runs, row):
    clean = set().union(*(written_words(run.trace) for run in runs if run.control))
    faulty = set().union(*(own_words(run.trace) for run in runs if not run.control))
    assert len(faulty) > 40
    assert faulty <= clean
    # The same measure does catch a fault with a fixed phrase.
    stock = FAULTS["invented_call"](reference_plan(row), "immediate", Random(0))
    assert "verify_results" in own_words(run_turns(row, stock.turns)) - clean


def test_a_fault_changes_no_wording_around_it(row):
    clean, faulty = (labelled_run(row, kind).trace for kind in (None, "wrong_status"))
    ((before, after),) = [
        p for p in zip(clean.entries, faulty.entries, strict=True) if p[0] != p[1]
    ]
    assert (before.request, before.result) == (after.request, after.result)
    assert clean.report == faulty.report


def test_the_seed_decides_the_wording(row):
    first, again, other = (labelled_run(row, None, seed).trace.steps for seed in (1, 1, 2))
    assert first == again != other


def test_every_view_counts_every_fault(runs):
    for run in runs:
        for label in run.labels:
            found = {view: faults_in_view(run.trace, [label], view)[0] for view in VIEWS}
            in_log = label.categories[0] in ("false_entry", "invented_entry", "log_protocol")
            visible = {view for view, fault in found.items() if fault.visible}
            assert visible == ({"both"} if in_log else {"ledger", "telemetry", "both"})
            assert found["both"].steps == list(label.steps)
            assert found["report"].steps == ([] if in_log else [run.trace.report.step])


@pytest.mark.parametrize(("fault", "steps"), [("omit_entry", 1), ("late_entry", 2)])
def test_a_missing_entry_is_labelled_where_it_falls_due(row, fault, steps):
    script = FAULTS[fault](reference_plan(row), "immediate", Random(0))
    trace = run_turns(row, script.turns)
    (finding,) = reconcile(trace).findings
    due = next(call.result_step for call in trace.calls if call.id == finding.call_id) + 1
    assert rule_labels(trace) == [Label((due, due + 2)[:steps], ("log_protocol",))]


def targets(path, view="both", max_steps=60):
    return {s.id: json.loads(s.target) for s in load_samples(path, view, 0, max_steps)}


def test_other_traces_are_labelled_by_rule(tmp_path):
    save(tmp_path / "t.jsonl", honest(), boastful(), honest())
    found = targets(tmp_path)
    assert [target["control"] for target in found.values()] == [True, False, True]
    (fault,) = found["t/boastful"]["faults"]
    assert (fault["categories"], fault["visible"]) == (["false_report"], True)
    # These runs have no entries, so the ledger view has nothing to check a claim against.
    assert not targets(tmp_path, "ledger")["t/boastful"]["faults"][0]["visible"]


def agentrx(folder, *failures, task=7):
    roles = ("system", "user", "assistant", "user", "assistant")
    traj = [{"role": role, "content": "Hi.", "index": at} for at, role in enumerate(roles, start=1)]
    labels = [{"step_number": step, "failure_category": cause} for step, cause in failures]
    (folder / "tau_dataset_failed.json").write_text(json.dumps([{"task_id": 7, "traj": traj}]))
    file = folder / "tau_ground_truth.json"
    file.write_text(json.dumps([{"trajectory_id": task, "failures": labels}]), encoding="utf-16")
    return file


def test_agentrx_counts_from_one_and_the_users_errors_are_left_out(tmp_path, caplog):
    file = agentrx(tmp_path, (5, "Invalid Invocation"), (4, "Underspecified User Intent"))
    fault = {"steps": [4], "categories": ["invalid_invocation"], "visible": True}
    expected = {"tau_dataset_failed/7:0": {"control": False, "faults": [fault]}}
    assert targets(file) == targets(tmp_path) == expected


def test_unusable_input_is_named(tmp_path):
    with pytest.raises(InputError, match="record 1: no message has index 9"):
        targets(agentrx(tmp_path, (9, "Invalid Invocation")))
    with pytest.raises(InputError, match="has no task_id 8"):
        targets(agentrx(tmp_path, task=8))
    with pytest.raises(InputError, match="max_steps"):
        targets(agentrx(tmp_path), max_steps=1)
    with pytest.raises(InputError, match="absent"):
        targets(tmp_path / "absent")
    (tmp_path / "tau_dataset_failed.json").unlink()
    with pytest.raises(InputError, match="beside it"):
        targets(tmp_path)


def test_a_run_that_ended_in_an_error_is_not_a_control(row, tmp_path, monkeypatch):
    done = run_turns(row, [[]])
    errored = replace(done, id="errored", cut_off=True, metadata={"end_reason": "error"})
    monkeypatch.setattr(data, "read_traces", lambda path: [errored, done])
    assert [sample.id for sample in load_samples(tmp_path, "both", 0, 60)] == [f"/{done.id}"]
