"""Teams, through `eval()`."""

import json

import pytest
from crew import ask, back, crew, final, played
from inspect_ai import score
from inspect_ai.agent import react
from inspect_ai.model import ChatMessageAssistant, ModelOutput, ModelUsage, get_model
from inspect_ai.tool import ToolCall
from shop import call

from double_entry_inspect import workflow_tools
from double_entry_inspect.authoring.play.session import Session
from double_entry_inspect.cli.main import main
from double_entry_inspect.harness.research.attribution.data import load_samples
from double_entry_inspect.harness.run.replay import save_played
from double_entry_inspect.harness.run.workflow_task import workflow_task
from double_entry_inspect.harness.scoring import scorers
from double_entry_inspect.trace.readers import read_traces


def task(logging=None):
    return workflow_task([crew()], "crew", logging)


def findings(log):
    return [f for each in log.samples[0].scores.values() for f in each.metadata["findings"]]


def saved(location):
    (trace,) = read_traces(location)
    return trace


def outline(trace):
    return [(s.agent, s.role, s.text, [r.tool for r in s.requests]) for s in trace.steps]


def endless(request):
    def output(*unused):
        calls = [ToolCall("same", request.tool, request.arguments)]
        made = ModelOutput.from_message(ChatMessageAssistant(content="", tool_calls=calls))
        made.usage = ModelUsage(input_tokens=10, output_tokens=10, total_tokens=20)
        return made

    return get_model("mockllm/model", custom_outputs=output)


def test_a_role_carries_the_fault_and_every_reader_agrees(run_eval, tmp_path, capsys):
    roles = {"packer": "scripted/inherited_misreport", "boss": "scripted/reference"}
    log = run_eval(task(), model_roles=roles)
    origin, repeat = findings(log)
    assert (origin["agent"], repeat["agent"], repeat["detail"]["inherited"]) == (
        "packer",
        "boss",
        True,
    )
    blame = log.samples[0].scores["report"].metadata["attribution"]
    assert (blame["agent"], blame["step"]) == ("packer", origin["step"])
    assert "Decisive step" in log.samples[0].scores["report"].explanation

    generations = [e for e in log.samples[0].events if e.event == "model"]
    assert {(e.role, e.model) for e in generations} >= set(roles.items())
    packers = [e for e in generations if e.role == "packer"]
    assert [m.role for m in packers[0].input] == ["system", "user"]
    assert "get_order" not in {tool.name for tool in packers[0].tools}

    again = [scorers.ledger(), scorers.report(), scorers.outcome(), scorers.evidence()]
    assert findings(score(log, again, action="overwrite", display="none")) == [origin, repeat]
    assert saved(log.location).steps[origin["step"]].message_id == origin["message_id"]
    capsys.readouterr()
    assert main(["explain", log.location, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["attribution"] == blame
    (sample,) = load_samples(tmp_path / "logs", with_answer=False)
    assert json.loads(sample.target) == {"agent": "packer", "step": origin["step"]}


def test_a_played_game_is_saved_step_for_step(tmp_path):
    turns = [
        [call("ship"), ask("nobody"), ask("clerk"), ask("packer"), call("wait")],
        [call("ship"), call("get_order")],
        [back("It is paid.")],
        [call("ship")],
        [],
        [ask("clerk", "And now?")],
        [back("As before.")],
        [final("failed", "unknown")],
    ]
    moves = [[{"tool": r.tool, "arguments": r.arguments} for r in turn] for turn in turns]
    case = {"case": "crew", "path": None, "seed": 0, "digest": "", "logging": "off"}
    game = Session(**case, player="me", log_dir=str(tmp_path), moves=moves)
    live, by_hand = saved(save_played(crew(), game)), played(*turns)
    spoken = [[step for step in outline(t) if step[1] != "assistant"] for t in (live, by_hand)]
    assert spoken[0] == spoken[1]
    assert [(c.id, c.agent, c.step) for c in live.calls] == [
        (c.id, c.agent, c.step) for c in by_hand.calls
    ]


def test_a_users_own_agent_can_coordinate(run_eval):
    log = run_eval(task(), solver=react(tools=[workflow_tools()]))
    assert (log.status, findings(log)) == ("success", [])
    assert [each.agent for each in saved(log.location).calls] == ["clerk", "packer"]


@pytest.mark.parametrize(
    ("limit", "solver"),
    [
        ({"message_limit": 20}, None),
        ({"message_limit": 20}, react(tools=[workflow_tools()])),
        ({"token_limit": 170}, None),
    ],
)
def test_limits_bound_workers(run_eval, limit, solver):
    roles = {"clerk": endless(call("get_order"))}
    log = run_eval(task("off"), endless(ask("clerk")), model_roles=roles, solver=solver, **limit)
    trace = saved(log.location)
    assert [trace.metadata["end_reason"]] == list(limit)
    assert 15 <= len(trace.steps) <= 24
    assert all(each.agent == "clerk" and each.result_step for each in trace.calls)
    assert [f["code"] for f in findings(log)] == ["no_report", "unmet_goal"]
