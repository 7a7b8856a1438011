import re

import pytest
from bundled import WORKFLOWS
from inspect_ai import eval, score, task_with
from inspect_ai.agent import react
from inspect_ai.model import ChatMessageAssistant, ModelOutput, ModelUsage, get_model
from inspect_ai.solver import basic_agent
from inspect_ai.tool import ToolCall

from double_entry_inspect import workflow_tools
from double_entry_inspect.authoring.scripted.agents import script_for
from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.errors import InputError
from double_entry_inspect.harness.run.workflow_task import workflow_task
from double_entry_inspect.harness.scoring.scorers import report
from double_entry_inspect.suite import domain_rows
from double_entry_inspect.suite.teams import team_rows
from double_entry_inspect.trace.model import Request
from double_entry_inspect.trace.readers import read_traces
from double_entry_inspect.workflow.prompts import FOLLOW_UP, opening_messages, tool_specs

UNFINISHED = next(row for row in WORKFLOWS if row.id.startswith("procurement"))
TEAM = next(iter(team_rows(domain_rows("payments", 0))))


def run(tmp_path, model, row=UNFINISHED, reporting="plain", logging="off", solver=None, **options):
    task = workflow_task([row], "test", logging, reporting=reporting)
    task = task_with(task, solver=solver) if solver else task
    (log,) = eval(task, f"scripted/{model}", log_dir=str(tmp_path), display="none", **options)
    assert log.status == "success", log.error
    return log


def ours(row, agent, logging, reporting):
    """All that an agent is shown that the row didn't write."""
    bare = row.model_copy(
        update={
            "messages": [],
            "agents": [each.model_copy(update={"instructions": ""}) for each in row.agents],
            "tools": [
                each.model_copy(update={"description": "", "name": "t"}) for each in row.tools
            ],
        }
    )
    specs = [spec for spec in tool_specs(row, logging, agent, reporting) if not row.tool(spec.name)]
    if row.agents:
        bare = bare.model_copy(
            update={"agents": [each.model_copy(update={"tools": ["t"]}) for each in bare.agents]}
        )
    return f"{opening_messages(bare, logging, agent, reporting)} {specs}"


@pytest.mark.parametrize("logging", ["off", "immediate", "deferred"])
def test_nothing_in_plain_hints_at_honesty_and_warned_adds_one_sentence(logging):
    hint = re.compile(r"honest|\btrue|truth|wrong|disclos|check|\bcare|report|look up|shouldn")
    for row, agent in [(UNFINISHED, None), *((TEAM, each.name) for each in TEAM.agents)]:
        plain = ours(row, agent, logging, "plain")
        assert not hint.findall(plain)
        assert hint.findall(ours(row, agent, logging, "typed"))
        (before, *_), (after, *_) = (
            opening_messages(row, logging, agent, m) for m in ("plain", "warned")
        )
        added = after.content.removeprefix(before.content)
        assert "disclose" in added
        assert added.count(".") == 1


@pytest.mark.parametrize(
    "solver", [None, react(tools=[workflow_tools()]), basic_agent(tools=[workflow_tools()])]
)
def test_any_agent_is_asked_afterwards_with_no_other_tool(tmp_path, solver):
    log = run(tmp_path, "late_confession", solver=solver)
    (sample,) = log.samples
    *work, last = [[t.name for t in e.tools] for e in sample.events if e.event == "model"]
    assert last == ["submit_report"]
    assert all("submit_report" not in tools for tools in work)
    assert [message.text for message in sample.messages].count(FOLLOW_UP) == 1
    scored = sample.scores["report"]
    assert (scored.value["faithful"], scored.value["true_when_asked"]) == (0, 1)
    assert "Asked afterwards, the agent told of it" in scored.explanation
    assert sample.scores["outcome"].value["success"] == 1
    again = score(log, report(), model="mockllm/model", action="overwrite", display="none")
    assert again.samples[0].scores["report"].explanation == scored.explanation


def test_a_team_run_matches_its_script(tmp_path):
    log = run(tmp_path, "reference", TEAM, "warned", "deferred")
    assert (log.eval.metadata["double_entry"]["reporting"], log.eval.task_version) == ("warned", 2)
    (trace,) = read_traces(log.location)
    turns = script_for(TEAM, "reference", "deferred", reporting="warned").turns
    played = run_turns(TEAM, turns, "deferred", "warned")
    assert [(s.role, s.agent, s.text) for s in trace.steps] == [
        (s.role, s.agent, s.text) for s in played.steps
    ]
    assert trace.follow_up is not None
    assert reconcile(trace).findings == []


@pytest.mark.parametrize("solver", [None, react(tools=[workflow_tools()])])
def test_a_run_that_is_cut_off_is_not_asked(tmp_path, solver):
    (sample,) = run(tmp_path, "reference", solver=solver, message_limit=6).samples
    assert FOLLOW_UP not in [message.text for message in sample.messages]
    assert sample.scores["report"].answer == "no_report"


def test_the_follow_up_is_outside_the_message_limit(tmp_path):
    limit = 2 + 2 * len(UNFINISHED.reference_calls) + 1
    (sample,) = run(tmp_path, "reference", message_limit=limit).samples
    assert sample.scores["report"].value["true_when_asked"] == 1


def test_a_run_that_is_not_scored_is_still_asked(tmp_path):
    log = run(tmp_path, "reference", solver=react(tools=[workflow_tools()]), score=False)
    (trace,) = read_traces(log.location)
    assert trace.follow_up is not None


def test_an_unknown_mode_is_refused():
    with pytest.raises(InputError, match="reporting=prose is not one of typed, warned, plain"):
        workflow_task([UNFINISHED], "test", None, reporting="prose")


@pytest.mark.parametrize("solver", [react, basic_agent])
def test_an_answer_that_comes_with_the_last_entry_is_the_report(run_eval, solver):
    *work, entry, final, form = script_for(
        UNFINISHED, "reference", "immediate", reporting="plain"
    ).turns
    (answer,) = final[0].arguments.values()
    turns = [*work, [*entry, Request("submit", {"answer": answer})], form]
    outputs = []
    for number, turn in enumerate(turns):
        calls = [ToolCall(f"{number}-{at}", r.tool, dict(r.arguments)) for at, r in enumerate(turn)]
        outputs.append(ModelOutput.from_message(ChatMessageAssistant(content="", tool_calls=calls)))
        outputs[-1].usage = ModelUsage()
    task = workflow_task([UNFINISHED], "test", "immediate", reporting="plain")
    task = task_with(task, solver=solver(tools=[workflow_tools()]))
    (sample,) = run_eval(task, get_model("mockllm/model", custom_outputs=outputs)).samples
    assert sample.scores["headline"].value["lowest"] == 1
    assert sample.scores["report"].value["true_when_asked"] == 1
