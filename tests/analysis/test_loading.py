"""However little of a log is read, and wherever, the figures are the same."""

import gc

import pytest
from inspect_ai.log import read_eval_log, write_eval_log
from released.public import FILES
from summaries import finding

from double_entry_inspect.analysis import loading
from double_entry_inspect.analysis.loading import load_runs, read_runs
from double_entry_inspect.analysis.summary.figures import summarise, summary_json
from double_entry_inspect.analysis.summary.groups import group_runs


def figures(runs):
    return summary_json([summarise(group) for group in group_runs(runs)])


def test_the_index_gives_the_figures_of_the_whole_samples(monkeypatch):
    whole = [run for run, _ in read_runs([FILES / "logs"])]
    monkeypatch.delattr(loading, "eval_samples")
    assert figures(load_runs([FILES / "logs"])) == figures(whole)
    assert gc.isenabled()


@pytest.mark.parametrize("epochs", [1, 2])
def test_findings_too_long_for_the_index_are_not_lost(epochs, tmp_path, monkeypatch):
    log = read_eval_log(FILES / "logs/wrong_status.eval")
    log.eval.config.epochs = epochs
    log.samples = [log.samples[0].model_copy(deep=True) for _ in range(epochs)]
    for epoch, sample in enumerate(log.samples, 1):
        sample.epoch = epoch
        sample.scores["ledger"].metadata["findings"] = [finding(f"code{epoch}", 1, "x" * 2000)]
    reduced = next(each for each in log.reductions if each.scorer == "ledger")
    reduced.samples[0].metadata = log.samples[0].scores["ledger"].metadata
    write_eval_log(log, tmp_path / "long.eval")
    if epochs == 1:
        monkeypatch.delattr(loading, "eval_samples")
    codes = [found["code"] for run in load_runs([tmp_path]) for found in run.findings]
    assert codes == ["code1", "code2"][:epochs]


def test_processes_give_the_same_runs_in_the_same_order(monkeypatch):
    monkeypatch.setattr(loading, "_BATCHES_PER_PROCESS", 1)
    used = []
    pool = loading.on_processes
    monkeypatch.setattr(loading, "on_processes", lambda *given: used.append(1) or pool(*given))
    alone, shared = (
        [(run.setup, run.case, run.scores) for run, _ in read_runs([FILES / "logs"], jobs=jobs)]
        for jobs in (1, 2)
    )
    assert (shared, used) == (alone, [1])
