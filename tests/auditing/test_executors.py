import os
import signal
import sys
from concurrent.futures import Future

import pytest
from chats import boastful, honest, save

from double_entry_inspect import audit
from double_entry_inspect.auditing import progress, stream
from double_entry_inspect.auditing.executors import in_order


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    records = [(honest if number % 3 else boastful)(str(number)) for number in range(1500)]
    path = save(tmp_path_factory.mktemp("runs") / "runs.jsonl", *records)
    return path, list(audit(path))


def test_look_ahead_is_bounded():
    submitted = []

    def submit(item):
        submitted.append(item)
        future = Future()
        future.set_result(item)
        return future

    answers = in_order(submit, range(100), lambda: 4)
    assert (next(answers), len(submitted)) == (0, 4)
    assert list(answers) == list(range(1, 100))


def test_a_small_input_starts_no_pool(runs, monkeypatch):
    monkeypatch.setattr(stream, "on_processes", lambda *_: pytest.fail("a pool was started"))
    assert next(audit(runs[0], jobs=2)) == runs[1][0]


def test_processes_give_the_same_results(runs, monkeypatch):
    monkeypatch.setattr(stream, "_SMALL_INPUT", 0)
    assert list(audit(runs[0], jobs=2)) == runs[1]


def test_a_cluster_gives_the_same_results_when_a_worker_is_killed(runs):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        results = audit(runs[0], scheduler=cluster.scheduler_address)
        found = [next(results)]
        # A worker that holds work in progress or results that have not been fetched.
        busy = max(
            cluster.scheduler.workers.values(), key=lambda w: len(w.has_what) + len(w.processing)
        )
        assert busy.has_what or busy.processing
        os.kill(busy.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        found += results
        assert busy.address not in cluster.scheduler.workers
    assert found == runs[1]


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_is_only_for_terminals(runs, monkeypatch, capsys, terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN", 0)
    progress.ProgressLine([runs[0]]).advance(os.path.getsize(runs[0]) // 2, 750)
    assert capsys.readouterr() == ("", "\rAudited 750 traces, about 50%" if terminal else "")
