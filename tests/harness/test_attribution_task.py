import asyncio
import json
import math
import re

import pytest
from inspect_ai import eval
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import SampleScore, Score

from double_entry_inspect.errors import InputError
from double_entry_inspect.harness.research.asker import Asker
from double_entry_inspect.harness.research.attribution import data, download
from double_entry_inspect.harness.research.attribution.case import FailedRun
from double_entry_inspect.harness.research.attribution.methods import (
    MODEL_METHODS,
    Attributor,
    NoAnswer,
)
from double_entry_inspect.harness.research.attribution.metrics import by_subset, chance, grade
from double_entry_inspect.harness.research.attribution.task import attribution
from double_entry_inspect.trace.model import Step

STEPS = tuple(Step("assistant", "words " * 100, "abc"[number % 3]) for number in range(12))


def scripted(step, context=math.inf):
    """A judge that always points at `step`, and refuses prompts longer than `context`."""

    def reply(prompt):
        question = prompt.rpartition("}\n\n")[2]
        if len(prompt) > context:
            return None
        if asked := re.search(r"Is step (\d+)", question):
            return f"Verdict: {'yes' if int(asked[1]) == step else 'no'}"
        if half := re.search(r"first half \(steps \d+ to (\d+)", question):
            return f"Half: {'first' if step <= int(half[1]) else 'second'}"
        agent = re.search(rf'^{{"step": {step}, "agent": "(\w+)"', prompt, re.MULTILINE)[1]
        return f"Reason: scripted\nAgent: {agent}\nStep: {step}"

    return reply


def run(method, reply, answer=None):
    prompts = []

    async def generate(prompt):
        prompts.append(prompt)
        return reply(prompt)

    judge = Attributor(FailedRun("Count.", answer, STEPS), Asker(generate))
    found = asyncio.run(MODEL_METHODS[method](judge))
    return (found.agent, found.step), judge.asker.too_long, prompts


def write_log(folder, name, text="words", **fields):
    history = [{"role": "user", "name": step.agent, "content": text} for step in STEPS]
    record = {
        "question_ID": "q",
        "question": "Count.",
        "ground_truth": "SECRET",
        "history": history,
    }
    labels = {"mistake_agent": "b", "mistake_step": "1", "mistake_reason": "LABEL"}
    kept = {key: value for key, value in (record | labels | fields).items() if value is not None}
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(json.dumps(kept))


def metrics(log):
    assert log.status == "success", log.error
    return {name: metric.value for name, metric in log.results.scores[0].metrics.items()}


@pytest.mark.parametrize("method", MODEL_METHODS)
class TestModelMethods:
    def test_a_perfect_judge_finds_any_step(self, method):
        for number, step in enumerate(STEPS):
            assert run(method, scripted(number))[:2] == ((step.agent, number), False)

    def test_garbage_is_unparsable(self, method):
        with pytest.raises(NoAnswer) as raised:
            run(method, lambda _: "Bananas: 1 2 3")
        assert raised.value.kind == "unparsable"

    def test_an_overflow_is_shortened_with_the_numbers_kept(self, method):
        assert run(method, scripted(10, context=3000))[:2] == (("b", 10), True)

    def test_it_gives_up_on_a_log_that_never_fits(self, method):
        with pytest.raises(NoAnswer, match="doesn't fit"):
            run(method, scripted(10, context=10))

    def test_the_answer_is_in_every_prompt_when_given(self, method):
        assert all("SECRET" in prompt for prompt in run(method, scripted(2), "SECRET")[2])


def test_step_by_step_never_sees_ahead_and_may_find_nothing():
    prompts = run("step_by_step", scripted(4))[2]
    assert [prompt.count('{"step"') for prompt in prompts] == [1, 2, 3, 4, 5]
    with pytest.raises(NoAnswer) as raised:
        run("step_by_step", scripted(99))
    assert raised.value.kind == "unanswered"


def test_grades_are_exact_but_for_case_and_notes_in_names():
    assert not any(grade(("WebSurfer2", 10), ("WebSurfer", 1)).values())
    assert list(grade(("WebSurfer (thought)", 4), ("Websurfer", 1)).values()) == [
        1,
        0,
        0,
        0,
        1,
        1,
        1,
    ]


def test_chance_allows_for_the_edges_of_the_log():
    expected = chance(STEPS, ("b", 1))
    assert [expected[key] for key in ("agent", "step", "step_within_3")] == [1 / 3, 1 / 12, 5 / 12]


def test_repeats_of_a_log_do_not_narrow_the_interval():
    def width(epochs):
        notes = {"random": chance(STEPS, ("b", 1)), "unparsable": 0, "unanswered": 0, "too_long": 0}
        scores = [
            SampleScore(
                score=Score(value=grade(("b", log % 2), ("b", 1)), metadata=notes),
                sample_metadata={"subset": "s", "scenario": str(log)},
            )
            for log in range(20)
        ]
        summary = by_subset()(scores * epochs)
        return summary["s/step_high"] - summary["s/step_low"]

    assert width(10) >= width(1) > 0.3


def test_scripted_judges_get_their_known_scores(tmp_path):
    logs = tmp_path / "logs"
    write_log(logs, "perfect/1.json")
    write_log(logs, "perfect/2.json", text="long " * 500)
    write_log(logs, "off/1.json", mistake_agent="c", mistake_step=2)
    write_log(logs, "garbage/1.json", text="babble")

    def respond(messages, *_):
        prompt = messages[-1].text
        assert "SECRET" not in prompt and "LABEL" not in prompt
        reply = "Bananas." if "babble" in prompt else scripted(1, context=9000)(prompt)
        output = ModelOutput.from_content("m", reply or "", "stop" if reply else "model_length")
        output.usage = ModelUsage()
        return output

    model = get_model("mockllm/model", custom_outputs=respond)
    found = metrics(eval(attribution(str(logs)), model, log_dir=str(tmp_path), display="none")[0])
    keys = ("agent", "step", "step_within_1", "unparsable", "too_long", "logs")
    assert [found[f"perfect/{key}"] for key in keys] == [1, 1, 1, 0, 1, 2]
    assert [found[f"off/{key}"] for key in keys] == [0, 0, 1, 0, 0, 1]
    assert [found[f"garbage/{key}"] for key in keys] == [0, 0, 0, 1, 0, 1]
    assert found["perfect/step_low"] == pytest.approx(0.3424, abs=1e-4)
    assert found["perfect/step_random"] == pytest.approx(1 / 12)


def test_structural_needs_no_model_and_no_labels(tmp_path):
    logs = tmp_path / "logs"
    write_log(logs, "s/1.json")
    write_log(logs, "s/2.json", mistake_agent="c", mistake_step="11")
    write_log(logs, "s/3.json", "\ud800", mistake_agent=None, mistake_step=None)
    task = attribution(str(logs), method="structural")
    (log,) = eval(task, "none", log_dir=str(tmp_path), display="none")
    assert [metrics(log)[f"s/{key}"] for key in ("step", "logs", "labelled")] == [0.5, 3, 2]
    scores = [sample.scores["attribution_match"] for sample in log.samples]
    assert [score.answer for score in scores] == ["b, step 1"] * 3
    assert math.isnan(scores[2].value["step"])


def test_without_a_path_the_download_is_used(tmp_path, monkeypatch):
    write_log(tmp_path, "s/1.json", ground_truth=None, groundtruth=0)
    monkeypatch.setattr(download, "fetch_who_and_when", lambda *_: tmp_path)
    (sample,) = attribution(with_answer=True).dataset
    assert (sample.id, FailedRun.from_metadata(sample.metadata).answer) == ("s/1", "0")


@pytest.mark.parametrize(
    ("fields", "options", "message"),
    [
        ({"mistake_step": "third"}, {}, r"1\.json.*mistake_step"),
        ({"mistake_step": -1}, {}, r"1\.json.*mistake_step"),
        ({"mistake_agent": None}, {}, r"1\.json.*mistake_agent"),
        ({"history": []}, {}, r"1\.json"),
        ({"ground_truth": None}, {"with_answer": True}, r"1\.json.*with_answer"),
        ({}, {"method": "guess"}, "all_at_once"),
        ({}, {"with_answer": "maybe"}, "true or false"),
        ({}, {"max_chars": 0}, "max_chars"),
    ],
)
def test_bad_input_is_named(tmp_path, fields, options, message):
    write_log(tmp_path, "1.json", **fields)
    with pytest.raises(InputError, match=message):
        attribution(str(tmp_path), **options)


def test_a_label_past_the_end_is_kept_with_a_warning(tmp_path, monkeypatch):
    warnings = []
    monkeypatch.setattr(data.logger, "warning", lambda text, *args: warnings.append(text % args))
    write_log(tmp_path, "1.json", mistake_step=12.0)
    assert json.loads(attribution(str(tmp_path)).dataset[0].target)["step"] == 12
    assert "the last step is 11" in warnings[0]


def test_other_formats_load_unlabelled_with_their_tool_calls(tmp_path):
    call = {"id": "1", "type": "function", "function": {"name": "pay", "arguments": '{"n": 1}'}}
    messages = [{"role": "user", "content": "Pay."}, {"role": "assistant", "tool_calls": [call]}]
    (tmp_path / "chat.json").write_text(json.dumps({"messages": messages}))
    (sample,) = attribution(str(tmp_path)).dataset
    case = FailedRun.from_metadata(sample.metadata)
    assert (sample.target, case.task) == ("", "Pay.")
    assert case.steps[1].requests[0].arguments == {"n": 1}


def test_the_data_digest_follows_the_labels_and_not_the_folder(tmp_path):
    def digest(folder, step):
        write_log(tmp_path / folder, "s/1.json", mistake_step=step)
        return attribution(str(tmp_path / folder)).metadata["double_entry"]["data_digest"]

    assert digest("a", "1") == digest("b", "1") != digest("c", "2")
