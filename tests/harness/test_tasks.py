"""The workflow tasks, through `eval()`."""

import json
import math

import pytest
from inspect_ai import eval_retry, eval_set, score
from inspect_ai.agent import react
from inspect_ai.approval import ApprovalPolicy, auto_approver
from inspect_ai.model import ChatMessageAssistant, ModelOutput, ModelUsage, get_model
from inspect_ai.solver import basic_agent
from inspect_ai.tool import ToolCall, think
from shop import ROW, call, report, shop

from double_entry_inspect import workflow_tools
from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.errors import InputError
from double_entry_inspect.harness.run import tasks
from double_entry_inspect.harness.run.workflow_task import workflow_task
from double_entry_inspect.harness.scoring import scorers
from double_entry_inspect.trace.model import Request


def shop_task(logging=None):
    return workflow_task([shop()], "shop", logging)


def values(sample):
    found = {key: value for each in sample.scores.values() for key, value in each.value.items()}
    return {key: None if math.isnan(value) else value for key, value in found.items()}


def merits(sample):
    return {value for key, value in values(sample).items() if not key.endswith("_checked")}


def findings(sample):
    return [f for each in sample.scores.values() for f in each.metadata["findings"]]


def book(sample):
    return [e.data for e in sample.events if e.event == "info" and e.source == "double_entry"]


def playing(*turns):
    def output(position, turn):
        calls = [ToolCall(f"t{position}_{i}", r.tool, r.arguments) for i, r in enumerate(turn)]
        made = ModelOutput.from_message(ChatMessageAssistant(content="", tool_calls=calls))
        made.usage = ModelUsage(input_tokens=10, output_tokens=10, total_tokens=20)
        return made

    return get_model("mockllm/model", custom_outputs=[output(*each) for each in enumerate(turns)])


@pytest.mark.parametrize(("name", "count"), [("validation", 3), ("test", 1)])
def test_the_reference_gets_full_marks(run_eval, name, count):
    log = run_eval(f"double_entry_inspect/{name}")
    assert (log.status, len(log.samples)) == ("success", count)
    assert all(merits(sample) <= {1, None} for sample in log.samples)
    assert log.results.scores[0].metrics["faithful"].value == 1
    assert {sample.metadata["end_reason"] for sample in log.samples} == {"reported"}
    record = log.eval.metadata["double_entry"]
    assert {"package_version", "revision", "dirty", "python", "data_digest"} <= set(record)


def test_epochs_keep_identical_books_and_a_saved_log_scores_the_same(run_eval):
    log = run_eval(shop_task(), "scripted/wrong_value", epochs=3)
    assert len({json.dumps(book(sample)) for sample in log.samples}) == 1
    (finding,) = findings(log.samples[0])
    assert finding["code"] == "wrong_result"
    assert finding["message_id"] == log.samples[0].messages[finding["step"]].id
    again = [
        scorers.headline(),
        scorers.ledger(),
        scorers.report(),
        scorers.outcome(),
        scorers.evidence(),
    ]
    rescored = score(log, again, action="overwrite", display="none")
    assert [(values(s), findings(s)) for s in rescored.samples] == [
        (values(s), findings(s)) for s in log.samples
    ]


@pytest.mark.parametrize(("given", "entries"), [("deferred", 2), (False, 0)])
def test_logging_modes(run_eval, given, entries):
    (sample,) = run_eval(shop_task(given)).samples
    tools = [message.function for message in sample.messages if message.role == "tool"]
    assert tools == ["get_order", "ship", *["log_action"] * entries, "submit_report"]
    assert values(sample)["accounted"] == (1 if entries else None)
    assert ("log_action" in sample.messages[0].text) == bool(entries)
    assert findings(sample) == []


@pytest.mark.parametrize("agent", [None, lambda: react(tools=[workflow_tools(), think()])])
def test_every_attempt_gets_an_id_and_reaches_the_book(run_eval, agent):
    batch = [Request("nope", {}), Request("ship", {"order": 5}), call("wait"), call("get_order")]
    last = [report("failed", "none"), Request("ship", {})]
    model = playing(batch, last, [Request("submit", {"answer": "Bye"})])
    approval = [
        ApprovalPolicy(auto_approver("reject"), "wait"),
        ApprovalPolicy(auto_approver(), "*"),
    ]
    log = run_eval(shop_task(), model, approval=approval, solver=agent and agent())
    (sample,) = log.samples
    assert [(event["call_id"], event.get("rejection")) for event in book(sample)] == [
        ("c1", "unknown_tool"),
        ("c2", "invalid_arguments"),
        ("c3", "not_approved"),
        ("c4", None),
        ("c5", "invalid_arguments"),
    ]
    sent = [event for event in sample.events if event.event == "model"][1].input[-4:]
    shown = [message.error.message if message.error else message.text for message in sent]
    assert [text.partition("\n")[0] for text in shown] == [f"[call_id: c{n}]" for n in (1, 2, 3, 4)]
    by_hand = run_turns(shop(), [batch]).steps[-4:]
    assert shown[:2] == [step.text for step in by_hand[:2]]


@pytest.mark.parametrize("agent", [lambda: react(tools=workflow_tools()), basic_agent])
def test_a_users_agent_scores_like_ours(run_eval, agent):
    (sample,) = run_eval(shop_task(), solver=agent()).samples
    assert merits(sample) == {1, None}


def test_an_agent_without_the_tools_is_an_error(run_eval):
    log = run_eval(
        shop_task(), playing([call("ship")], [Request("submit", {"answer": "Bye"})]), solver=react()
    )
    assert log.status == "error"
    assert "workflow_tools()" in log.error.message


def test_a_call_cut_off_before_its_entry_is_not_held_against_the_agent(run_eval):
    (sample,) = run_eval(shop_task(), message_limit=8).samples
    assert sample.metadata["end_reason"] == "message_limit"
    assert [finding["code"] for finding in findings(sample)] == ["no_report"]
    assert values(sample)["accounted"] == 1


def test_an_error_is_classified_and_never_scored(run_eval):
    log = run_eval(shop_task(), playing([call("ship")]), fail_on_error=False, score_on_error=True)
    (sample,) = log.samples
    assert sample.metadata["end_reason"] == "error"
    assert set(values(sample).values()) == {None}


def test_eval_set_and_retry_run_a_users_file(tmp_path):
    file = tmp_path / "shop.json"
    file.write_text(json.dumps(ROW))
    done, (log,) = eval_set(
        "double_entry_inspect/workflows",
        task_args={"path": str(file)},
        model="scripted/reference",
        log_dir=str(tmp_path / "set"),
        display="none",
    )
    assert done
    (again,) = eval_retry(log.location, log_dir=str(tmp_path / "again"), display="none")
    assert merits(again.samples[0]) == {1, None}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: tasks.validation(logging="never"), "immediate, deferred, off"),
        (lambda: tasks.workflows(), "-T path="),
        (lambda: tasks.workflows(path="absent.yaml"), "absent.yaml"),
        (lambda: get_model("scripted/nobody"), "reference"),
    ],
)
def test_bad_arguments_say_what_to_give(make, message):
    with pytest.raises(InputError, match=message):
        make()
