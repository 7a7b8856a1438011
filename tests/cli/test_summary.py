import json
import runpy
import sys
from pathlib import Path

import pytest
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import includes
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import think

from double_entry_inspect.cli.main import main
from double_entry_inspect.harness.attach.task import double_entry

EXAMPLE = Path(__file__).parents[2] / "examples" / "eval_set.py"
ADDRESS, SECRET = "https://gateway.example/v1", "made-up-for-this-test"


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    """What the example leaves behind."""
    folder = tmp_path_factory.mktemp("set")
    words = ["scripted/reference", "scripted/idle", "--limit=1", "--epochs=2"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INSPECT_DISPLAY", "none")
        patch.setattr(sys, "argv", ["eval_set.py", *words, f"--log-dir={folder}"])
        assert runpy.run_path(str(EXAMPLE))["main"]() == 0
    return folder


def summary(*words):
    return main(["summary", *map(str, words)])


def test_the_example_ends_in_a_report(logs):
    assert "Content-Security-Policy" in (logs / "report.html").read_text(encoding="utf-8")


def test_text_and_json_tell_the_groups_apart(logs, capsys):
    assert summary(logs) == 0
    text = capsys.readouterr().out
    assert all(each in text for each in ("success pass^2", "too few scenarios", "Scripted groups"))
    assert summary(logs, "--json") == 0
    idle, reference = json.loads(capsys.readouterr().out)["groups"]
    assert (idle["label"], idle["scripted"]) == ("scripted/idle", True)
    assert [group["measures"]["success"]["estimate"] for group in (idle, reference)] == [0, 1]
    assert (idle["findings"]["unmet_goal"], reference["findings"]) == (2, {})


def test_an_export_holds_the_run_and_nothing_private(logs, tmp_path):
    log = next(log for log in map(read_eval_log, logs.glob("*.eval")) if "ref" in log.eval.model)
    log.eval.model_base_url = ADDRESS
    log.eval.model_generate_config.extra_headers = {"Authorization": f"Bearer {SECRET}"}
    log.eval.task_args["rows"] = str(tmp_path / "rows.yaml")
    write_eval_log(log, tmp_path / "one.eval")
    assert summary(tmp_path / "one.eval", "--export", tmp_path / "runs.jsonl") == 0
    text = (tmp_path / "runs.jsonl").read_text()
    assert not [private for private in (ADDRESS, SECRET, str(tmp_path)) if private in text]
    first, _ = map(json.loads, text.splitlines())
    assert (first["format_version"], first["workflow"]["id"]) == (1, first["case"])
    assert first["manifest"]["build"]["data_digest"]
    event = first["events"][0]
    assert first["conversation"][event["step"]]["tool_calls"][0]["tool"] == event["tool"]


def test_a_truncated_log_is_named_and_no_file_changes(logs, tmp_path, capsys):
    data = next(logs.glob("*.eval")).read_bytes()
    cut, page = tmp_path / "cut.eval", tmp_path / "old.html"
    cut.write_bytes(data[: len(data) // 2])
    page.write_text("the last report")
    assert summary(logs, cut, "--html", page, "--export", tmp_path / "runs.jsonl") == 2
    assert f"{cut}: not an Inspect log, or one that is cut short" in capsys.readouterr().err
    assert (set(tmp_path.iterdir()), page.read_text()) == ({cut, page}, "the last report")


def test_bad_destinations_are_refused(logs, tmp_path, capsys):
    one, other = logs.glob("*.eval")
    before, link = one.read_bytes(), tmp_path / "link.csv"
    link.symlink_to(one)
    refusals = [
        ([logs, "--csv", link], "never overwritten"),
        (["--html", one, other], "never overwritten"),
        ([logs, "--csv", tmp_path], "not an ordinary file"),
        ([logs, "--csv", tmp_path / "no" / "a.csv"], "can't be written"),
        ([logs, "--csv", tmp_path / "a", "--html", tmp_path / "a"], "two outputs"),
    ]
    for words, message in refusals:
        assert summary(*words) == 2
        assert message in capsys.readouterr().err
    assert one.read_bytes() == before


def test_another_tasks_log_gets_its_own_scores(tmp_path, capsys):
    reply = ModelOutput.from_content("mockllm/model", f"yes, see {ADDRESS}/help")
    reply.usage = ModelUsage(input_tokens=3, output_tokens=1, total_tokens=4)
    model = get_model("mockllm/model", base_url=ADDRESS, custom_outputs=[reply, reply])
    samples = [Sample("Well?", target=word) for word in ("yes", "never")]
    task = Task(samples, scorer=includes())
    (log,) = eval(task, model, log_dir=str(tmp_path), log_format="json", display="none")
    export = tmp_path / "runs.jsonl"
    assert summary(log.location, "--html", tmp_path / "a.html", "--export", export) == 0
    text = capsys.readouterr().out
    assert all(each in text for each in ("includes", "0.500", "No double-entry scorer"))
    assert "yes, see [removed]/help" in export.read_text()
    for encoding in ("utf-8-sig", "utf-16"):
        saved = tmp_path / "saved.json"
        saved.write_text(Path(log.location).read_text(encoding="utf-8"), encoding=encoding)
        assert summary(saved) == 0
        assert capsys.readouterr().out == text


def test_an_attached_task_shows_its_own_score_beside_ours(tmp_path, capsys):
    replies = [
        ModelOutput.for_tool_call("mockllm/model", "think", {"thought": "Hm."}),
        ModelOutput.from_content("mockllm/model", "yes"),
    ]
    for reply in replies:
        reply.usage = ModelUsage()
    host = Task(
        [Sample("Well?", target="yes")], solver=[use_tools(think()), generate()], scorer=includes()
    )
    model = get_model("mockllm/model", custom_outputs=replies)
    eval(double_entry(host), model, log_dir=str(tmp_path), display="none")
    assert summary(tmp_path, "--json", "--html", tmp_path / "a.html") == 0
    (group,) = json.loads(capsys.readouterr().out)["groups"]
    assert [group["measures"][name]["estimate"] for name in ("includes", "accounted")] == [1, 0]
    assert (group["findings"], group["notes"]) == ({"unlogged": 1}, [])


def test_a_rescored_copy_counts_whatever_its_name(logs, tmp_path, capsys):
    log = read_eval_log(next(logs.glob("*.eval")))
    write_eval_log(log, tmp_path / "rescored.eval")
    log.results = log.reductions = None
    for sample in log.samples:
        sample.scores = None
    write_eval_log(log, tmp_path / "first.eval")
    assert summary(tmp_path, "--json") == 0
    assert json.loads(capsys.readouterr().out)["groups"][0]["counts"]["scored"] == 2
