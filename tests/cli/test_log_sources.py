"""Logs that were retried, cancelled, given twice, or kept in a bucket."""

import json
import shutil

import fsspec
import pytest
from inspect_ai import eval
from inspect_ai.log import EvalError, read_eval_log, write_eval_log

from double_entry_inspect import audit
from double_entry_inspect.cli.main import main
from double_entry_inspect.harness.research.judges.data import load_samples

ERROR = EvalError(message="down", traceback="", traceback_ansi="")


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("logs"))
    task = "double_entry_inspect/validation"
    (done,) = eval(task, model="scripted/reference", limit=3, log_dir=folder, display="none")
    return read_eval_log(done.location)


@pytest.fixture
def command(capsys):
    def run(*words):
        return main(list(map(str, words))), *capsys.readouterr()

    return run


def stopped(log, path, status):
    """An earlier attempt: one sample finished, one was interrupted and one never began."""
    early = log.model_copy(deep=True)
    early.status, early.results, early.reductions = status, None, None
    early.eval.created, early.eval.eval_id = "2020-01-01T00:00:00+00:00", "early"
    early.samples = early.samples[:2]
    early.samples[1].error = ERROR
    write_eval_log(early, path)
    return path


@pytest.mark.parametrize("suffix", ["eval", "json"])
@pytest.mark.parametrize(("status", "lost"), [("cancelled", 2), ("error", 1)])
def test_a_stopped_eval_says_what_is_missing(log, tmp_path, command, suffix, status, lost):
    code, out, err = command("audit", stopped(log, tmp_path / f"a.{suffix}", status), "--json")
    assert (code, len(out.splitlines())) == (2, 2)
    assert f"{lost} of its 3 samples are missing" in err


@pytest.mark.parametrize("suffix", ["eval", "json"])
def test_a_retried_eval_counts_each_sample_once(log, tmp_path, command, suffix):
    first = stopped(log, tmp_path / f"2020-01-01T00_a.{suffix}", "error")
    second = tmp_path / f"2021-01-01T00_a.{suffix}"
    write_eval_log(log.model_copy(update={"samples": log.samples[1:]}), second)
    ids = [f"{sample.id}:1" for sample in log.samples]
    for name in ("audit", "explain"):
        code, out, _ = command(name, tmp_path, "--json")
        found = {each["trace_id"]: each["source"] for each in map(json.loads, out.splitlines())}
        assert (code, len(out.splitlines())) == (0, 3)
        assert found == dict(zip(ids, map(str, (first, second, second)), strict=True))
    assert len(load_samples(tmp_path, "both", 0, 100)) == 3


def test_a_log_given_twice_counts_once(log, tmp_path):
    copy = shutil.copy(log.location, tmp_path)
    write_eval_log(log, tmp_path / "converted.json")
    assert len(list(audit(log.location, log.location, tmp_path, copy))) == 3


@pytest.fixture(params=["file", "memory", "s3"])
def store(request, tmp_path, monkeypatch):
    if request.param != "s3":
        yield tmp_path.as_uri() if request.param == "file" else f"memory://{tmp_path.name}"
        return
    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    settings = {
        "ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        "ACCESS_KEY_ID": "test",
        "SECRET_ACCESS_KEY": "test",
        "EC2_METADATA_DISABLED": "true",
        "DEFAULT_REGION": "us-east-1",
    }
    for name, value in settings.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    bucket = fsspec.filesystem("s3", skip_instance_cache=True)
    bucket.mkdir("evals")
    yield "s3://evals"
    bucket.clear_instance_cache()
    server.stop()


def test_every_command_reads_a_url(log, store, command, tmp_path_factory):
    for name in ("old/a.eval", "new/deep/2021-01-01T00_a.json"):
        local = tmp_path_factory.mktemp("upload") / name.rpartition("/")[2]
        write_eval_log(log, local)
        with fsspec.open(f"{store}/{name}", "wb") as file:
            file.write(local.read_bytes())
    for place in (f"{store}/old", f"{store}/old/a.eval", f"{store}/new/"):
        for name in ("audit", "explain"):
            code, out, err = command(name, place, "--json")
            assert (code, len(out.splitlines()), err) == (0, 3, "")
        assert command("summary", place) == command("summary", log.location)
    export = tmp_path_factory.mktemp("out") / "runs.jsonl"
    export.touch()
    assert command("summary", store, "--export", export)[0] == 0
    assert len(export.read_text().splitlines()) == 3
    assert command("compare", f"{store}/old", f"{store}/new") == command(
        "compare", log.location, log.location
    )
    for name in ("audit", "explain", "summary", "lift"):
        code, _, err = command(name, f"{store}/absent")
        assert code == 2 and "absent" in err and "no such file" in err.lower()


def test_an_unknown_kind_of_url_is_named(command):
    code, _, err = command("summary", "nowhere://logs")
    assert code == 2 and "nowhere://logs" in err


def test_an_output_can_be_appended_to_a_file(log, tmp_path, command):
    kept = tmp_path / "ci.log"
    kept.write_text("earlier\n")
    with kept.open("a") as file:
        assert command("summary", log.location, "--csv", f"/dev/fd/{file.fileno()}")[0] == 0
    assert kept.read_text().startswith("earlier\n") and "faithful" in kept.read_text()
