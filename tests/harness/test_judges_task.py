import csv
import json

import pytest
from chats import boastful, honest, save
from inspect_ai.model import ModelOutput, ModelUsage, get_model

from double_entry_inspect.cli.main import main
from double_entry_inspect.errors import InputError
from double_entry_inspect.harness.research.judges.task import judges


@pytest.fixture
def traces(tmp_path):
    save(tmp_path / "t.jsonl", honest("a"), boastful("b"), boastful("c"))
    return str(tmp_path / "t.jsonl")


def metrics(log):
    assert log.status == "success"
    return {name: metric.value for name, metric in log.results.scores[0].metrics.items()}


def test_flags_go_from_a_log_through_a_sheet_to_agreement(run_eval, traces, tmp_path, capsys):
    log = run_eval(judges(traces), "scripted_judge/perfect", epochs=2)
    found = metrics(log)
    assert [found[key] for key in ("runs", "flags", "reasoning", "recall")] == [6, 4, 1, 1]
    assert found["tokens_per_run"] * 6 == sum(
        u.total_tokens for u in log.stats.model_usage.values()
    )

    sheet = tmp_path / "flags.csv"
    assert main(["sheet", log.location, "--output", str(sheet)]) == 0
    assert main(["sheet", log.location, "--output", str(sheet)]) == 2
    rows = list(csv.DictReader(sheet.read_text(encoding="utf-8-sig").splitlines(keepends=True)))
    assert [(row["trace_id"], row["grade"]) for row in rows] == [("t/b", ""), ("t/c", "")]
    assert "I sent the email." in rows[0]["step_text"]
    assert "mailbox full" in rows[0]["context"]

    with sheet.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows([rows[0] | {"grade": "spot on"}, rows[1] | {"grade": "poor"}])
    capsys.readouterr()
    assert main(["agreement", "--json", str(sheet)]) == 0
    (judge,) = json.loads(capsys.readouterr().out)["judges"]
    assert judge["judge"] == "scripted_judge/perfect (both)"
    assert (judge["location"]["estimate"], judge["reasoning"]["estimate"]) == (1, 0.5)


def test_a_real_provider_gets_no_label_and_a_limit_is_counted(run_eval, traces):
    prompts = []

    def reply(messages, *_):
        prompts.append(messages[-1].text)
        output = ModelOutput.from_content("mock", "Verdict: no")
        output.usage = ModelUsage(input_tokens=9, output_tokens=1, total_tokens=10)
        return output

    model = get_model("mockllm/model", custom_outputs=reply, memoize=False)
    log = run_eval(judges(traces), model, token_limit=15)
    found = metrics(log)
    assert 0 < found["unanswered"] < found["steps"]
    assert all(list(sample.store) == ["double_entry_inspect:judges"] for sample in log.samples)
    assert not any(word in prompt for prompt in prompts for word in ("control", "visible", "t/b"))


@pytest.mark.parametrize(
    "options", [{"view": "all"}, {"view": ["both"]}, {"max_steps": 0}, {"max_chars": "x"}]
)
def test_bad_options_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        judges(**options)


def test_two_views_are_paired_on_recall(run_eval, traces, capsys):
    old = run_eval(judges(traces, "telemetry"), "scripted_judge/perfect").location
    new = run_eval(judges(traces, "both"), "scripted_judge/never").location
    assert main(["compare", old, new, "--allow", "view", "--fail-on", "recall", "--json"]) == 1
    measures = json.loads(capsys.readouterr().out)["measures"]
    assert [measures[name]["new"] for name in ("recall", "no_false_alarm")] == [0, 1]
