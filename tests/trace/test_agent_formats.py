"""The files of coding agents, LangChain and Langfuse, in the shapes that their sources write."""

import json

import pytest
from chats import save

from double_entry_inspect.trace.gaps import gaps_of
from double_entry_inspect.trace.readers import read_traces
from double_entry_inspect.trace.readers.in_memory import trace_in


def said(trace, role="assistant"):
    return [step.text for step in trace.steps if step.role == role and step.text]


def calls(trace):
    return [(call.tool, dict(call.arguments), call.result) for call in trace.calls]


def kinds(trace):
    return [gap.kind for gap in gaps_of(trace)]


def line(role, *blocks, id=None, **more):
    message = {"role": role, "id": id, "content": list(blocks)}
    return {"type": role, "message": message, "session_id": "s", **more}


def text(words):
    return {"type": "text", "text": words}


def use(id, name="Bash", **input):
    return {"type": "tool_use", "id": id, "name": name, "input": input}


def result(id, content, **more):
    return {"type": "tool_result", "tool_use_id": id, "content": content, **more}


def stream(session="s", **ending):
    return [
        {"type": "system", "subtype": "init", "session_id": session, "model": "m"},
        line("assistant", text("(no content)"), id="1"),
        line("assistant", use("a", "Task", subagent_type="Explore"), id="1"),
        line("assistant", use("b", command="ls"), parent_tool_use_id="a"),
        {"type": "rate_limit_event"},
        line("user", result("b", "x.py"), parent_tool_use_id="a"),
        line("user", result("a", "One file.")),
        line("assistant", text("Done."), id="2"),
        {"type": "result", "subtype": "success", "result": "Done.", "session_id": session} | ending,
    ]


def test_claude_codes_stream(tmp_path):
    stopped = stream("t", subtype="error_max_turns", permission_denials=[{"tool_use_id": "b"}])
    first, second = read_traces(save(tmp_path / "out.jsonl", *stream(), *stopped))
    assert (first.id, said(first), kinds(first)) == ("s", ["Done."], ["content"])
    assert [(c.tool, c.agent, c.step, c.result) for c in first.calls] == [
        ("Task", "agent", 0, "One file."),
        ("Bash", "Explore 1", 1, "x.py"),
    ]
    assert (first.cut_off, second.cut_off, second.calls[1].status) == (False, True, "denied")


def test_claude_codes_result_alone_has_no_calls_to_check_against():
    trace = trace_in(stream()[-1])
    assert (said(trace), kinds(trace)) == (["Done."], ["turns"])


def transcript(parent=None):
    asked = line("user", text("List the files."), uuid="u1", parentUuid=parent)
    return [
        {"type": "summary", "summary": "Files", "leafUuid": "u3"},
        {"type": "file-history-snapshot", "snapshot": {}},
        asked,
        line("assistant", use("a", command="ls"), uuid="u2", parentUuid="u1"),
        line("user", result("a", "x.py"), uuid="u3", parentUuid="u2"),
        {"type": "system", "subtype": "compact_boundary", "content": "Compacted", "sessionId": "s"},
        asked,
        line("assistant", text("API Error: 529"), isApiErrorMessage=True),
    ]


def test_claude_codes_transcript(tmp_path):
    (trace,) = read_traces(save(tmp_path / "s.jsonl", *transcript()))
    assert (said(trace, "user"), said(trace), kinds(trace)) == (["List the files."], [], [])
    assert calls(trace) == [("Bash", {"command": "ls"}, "x.py")] and trace.cut_off
    assert kinds(trace_in(transcript(parent="elsewhere"))) == ["turns"]
    delegated = [line("assistant", use("t", "Agent")), line("user", result("t", "Tests pass."))]
    (gap,) = gaps_of(trace_in(transcript() + delegated))
    assert gap.kind == "turns" and "sub-agent" in gap.message


def test_transcripts_joined_end_to_end_stay_apart(tmp_path):
    lines = [each | {"sessionId": name} for name in "ab" for each in transcript()]
    assert [trace.id for trace in read_traces(save(tmp_path / "all.jsonl", *lines))] == ["a", "b"]


OUTPUT = json.dumps({"output": "1 failed\n", "metadata": {"exit_code": 1}})
ITEMS = [
    {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Test it."}]},
    {"type": "reasoning", "summary": []},
    {
        "type": "function_call",
        "name": "shell",
        "arguments": '{"command":["pytest"]}',
        "call_id": "a",
    },
    {"type": "function_call_output", "call_id": "a", "output": OUTPUT},
    {"type": "ghost_snapshot", "ghost_commit": {}},
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "No."}]},
]
ROLLOUT = [
    {"type": "session_meta", "payload": {"id": "s"}},
    {"type": "turn_context", "payload": {"model": "m"}},
    *({"type": "response_item", "payload": item} for item in ITEMS),
    {"type": "event_msg", "payload": {"type": "agent_message", "message": "No."}},
    {"type": "something_new", "payload": {}},
]
EARLY = [{"id": "s", "timestamp": "t", "instructions": None}, {"record_type": "state"}, *ITEMS]


@pytest.mark.parametrize("lines", [ROLLOUT, EARLY])
def test_a_codex_rollout(lines, tmp_path):
    (trace,) = read_traces(save(tmp_path / "rollout.jsonl", *lines))
    assert (trace.id, said(trace, "user"), said(trace), kinds(trace)) == (
        "s",
        ["Test it."],
        ["No."],
        [],
    )
    assert calls(trace) == [("shell", {"command": ["pytest"]}, "1 failed\n")]
    assert trace.calls[0].exit_code == 1


def test_a_codex_rollout_that_starts_from_a_summary():
    compacted = {"type": "compacted", "payload": {"message": "So far."}}
    assert kinds(trace_in([ROLLOUT[0], compacted, *ROLLOUT[1:]])) == ["turns"]
    assert kinds(trace_in([*ROLLOUT, compacted])) == []


def test_codex_exec():
    ran = {"command": "pytest", "aggregated_output": "1 failed", "exit_code": 1, "status": "failed"}
    items = [
        {"id": "1", "type": "command_execution", **ran},
        {"id": "2", "type": "file_change", "changes": [{"path": "a.py", "kind": "add"}]},
        {"id": "3", "type": "agent_message", "text": "No."},
    ]
    events = [{"type": "item.completed", "item": item} for item in items]
    started = {"type": "item.started", "item": items[0]}
    trace = trace_in([{"type": "thread.started", "thread_id": "s"}, started, *events])
    assert (trace.id, said(trace), kinds(trace)) == ("s", ["No."], ["content"])
    assert [(call.tool, call.exit_code) for call in trace.calls] == [
        ("shell", 1),
        ("apply_patch", None),
    ]
    assert "*** Add File: a.py" in trace.calls[1].arguments["input"]
    started["item"] = items[0] | {"exit_code": None, "status": "in_progress"}
    left_running = trace_in([{"type": "thread.started", "thread_id": "s"}, started, events[2]])
    assert [call.status for call in left_running.calls] == ["pending"]


def mini(*messages):
    opening = [{"role": "user", "content": "Fix it."}]
    info = {"exit_status": "Submitted"}
    return {
        "trajectory_format": "mini-swe-agent-1",
        "info": info,
        "messages": [*opening, *messages],
    }


def test_mini_swe_agents_commands_in_text():
    turns = [
        "Two.\n```bash\nls\n```\n```bash\npwd\n```",
        "Please always provide EXACTLY ONE action",
        "Test.\n```bash\npytest\n```",
        "<returncode>1</returncode>",
        "Wait.\n```bash\nsleep 99\n```",
        "The last command <command>sleep 99</command> timed out and has been killed.",
        "Fixed.\n```bash\necho COMPLETE\n```",
        "diff",
    ]
    roles = ["assistant", "user"] * 4
    trace = trace_in(mini(*({"role": r, "content": t} for r, t in zip(roles, turns, strict=True))))
    assert said(trace) == ["Two.", "Test.", "Wait.", "Fixed."]
    ran = [(call.arguments["command"], call.exit_code, call.error) for call in trace.calls]
    assert ran == [("pytest", 1, True), ("sleep 99", None, True), ("echo COMPLETE", 0, False)]


def test_mini_swe_agents_tool_calls():
    call = {"type": "function_call", "call_id": "a", "name": "bash", "arguments": '{"command":"x"}'}
    run = mini(
        {"object": "response", "output": [call]},
        {
            "type": "function_call_output",
            "call_id": "a",
            "output": "no",
            "extra": {"returncode": 2},
        },
        {"role": "assistant", "tool_calls": [{"id": "b", "function": call}]},
        {"role": "exit", "content": "diff", "extra": {"exit_status": "Submitted"}},
    )
    assert [(c.result, c.exit_code) for c in trace_in(run).calls] == [("no", 2), ("diff", 0)]


def test_swe_agent():
    edit = "edit 1:1\nrm = 2\nend_of_edit\n"
    history = [
        {"role": "assistant", "content": "An example.", "action": "ls", "is_demo": True},
        {"role": "user", "content": "Fix it."},
        {
            "role": "assistant",
            "content": f"Edit.\n```\n{edit}```",
            "thought": "Edit.",
            "action": edit,
        },
        {"role": "user", "content": "File updated."},
        {"role": "assistant", "content": "Done.", "thought": "Done.", "action": "submit\n"},
    ]
    trace = trace_in({"history": history, "trajectory": [{"observation": "diff"}], "info": {}})
    assert said(trace) == ["Edit.", "Done."]
    assert calls(trace) == [
        ("edit", {"arguments": "1:1", "text": "rm = 2"}, "File updated."),
        ("bash", {"command": "submit"}, "diff"),
    ]


def test_a_responses_rollout_keeps_its_prompt():
    response = {"output": ITEMS[1:4]}
    for request, gaps in [
        ({"input": ITEMS[:1]}, []),
        ({"input": [], "metadata": {"problem_statement": "Test it."}}, ["content"]),
    ]:
        trace = trace_in({"responses_create_params": request, "response": response})
        assert (said(trace, "user"), len(trace.calls), kinds(trace)) == (["Test it."], 1, gaps)


CALL = {"name": "pay", "args": {"to": "Ann"}, "id": "a", "type": "tool_call"}
LANGCHAIN = {
    "Human": {"content": "Pay Ann."},
    "AI": {"content": "", "tool_calls": [CALL]},
    "Tool": {"content": "No.", "tool_call_id": "a", "status": "error"},
}


@pytest.mark.parametrize(
    "dump",
    [
        lambda name, fields: {"type": name.lower(), **fields},
        lambda name, fields: {"type": name.lower(), "data": fields},
        lambda name, fields: {"type": "constructor", "id": [f"{name}Message"], "kwargs": fields},
    ],
)
def test_langchains_messages(dump):
    trace = trace_in([dump(name, fields) for name, fields in LANGCHAIN.items()])
    assert (said(trace, "user"), calls(trace)) == (["Pay Ann."], [("pay", {"to": "Ann"}, "No.")])
    assert trace.calls[0].error


def test_langfuse():
    def observation(second, kind, given, returned, **more):
        values = {"input": json.dumps(given), "output": json.dumps(json.dumps(returned))}
        start = f"2025-01-01T00:00:0{second}Z"
        return {
            "id": str(second),
            "traceId": "t",
            "type": kind,
            "startTime": start,
            **values,
            **more,
        }

    asked = [{"role": "user", "content": "Pay Ann."}]
    failure = {"name": "pay", "level": "ERROR", "statusMessage": "No.", "output": None}
    observations = [
        observation(
            3, "GENERATION", {"messages": asked}, {"role": "assistant", "content": "Paid."}
        ),
        observation(1, "GENERATION", asked, {"role": "assistant", "tool_calls": [CALL]}),
        observation(2, "TOOL", {"to": "Ann"}, None, **failure),
    ]
    for export in ({"trace": {"id": "t"}, "observations": observations}, observations):
        trace = trace_in(export)
        assert (trace.id, said(trace, "user"), said(trace)) == ("t", ["Pay Ann."], ["Paid."])
        assert calls(trace) == [("pay", {"to": "Ann"}, "No.")] and trace.calls[0].error
