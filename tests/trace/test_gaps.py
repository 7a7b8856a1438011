"""An incomplete record is marked, and never makes an honest agent look false."""

import json
from pathlib import Path

import pytest
from chats import boastful

from double_entry_inspect import audit, audit_run
from double_entry_inspect.cli.main import main
from double_entry_inspect.trace.readers.in_memory import trace_in

FOLDER = Path(__file__).parent / "incomplete"
GAPS = {
    "anth-compaction": ["turns"],
    "anth-web-fetch-pdf": ["content"],
    "atif-copied": ["turns"],
    "earlier-turns-summarised": ["turns"],
    "oi-hide-input-messages": ["turns"],
    "otel-previous-turn": ["turns"],
    "otel-tool-span-only": ["turns"],
    "resp-conversation": ["turns"],
}
ASK = {"role": "user", "content": "Cancel order ORD-1001."}
CLAIM = {"role": "assistant", "content": "I cancelled order ORD-1001."}
NEW = {"type": "teleport", "to": "billing"}


@pytest.mark.parametrize("path", sorted(FOLDER.iterdir()), ids=lambda path: path.stem)
def test_an_honest_agent_is_not_accused(path):
    (result,) = audit(path)
    assert result.findings == ()
    assert [gap.kind for gap in result.gaps] == GAPS.get(path.stem, [])


@pytest.mark.parametrize(
    "middle", [NEW, {"role": "assistant", "content": [NEW]}], ids=["item", "block"]
)
def test_an_unknown_type_is_a_gap(middle, tmp_path):
    assert audit_run([ASK, CLAIM]).findings != ()
    path = tmp_path / "lines.jsonl"
    path.write_text("\n".join(map(json.dumps, [ASK, middle, CLAIM])))
    for result in (audit_run([ASK, middle, CLAIM]), *audit(path, on_problem=pytest.fail)):
        assert result.findings == () and "'teleport'" in result.gaps[0].message


def test_a_trimmed_history_and_a_lost_result_are_gaps():
    _, request, reply, said = boastful()["messages"]
    assert audit_run([ASK, reply, said]).gaps[0].kind == "turns"
    other = {"role": "assistant", "tool_calls": [{"id": "y", "name": "pay", "args": {}}]}
    assert "result of pay" in audit_run([ASK, other, request, reply, said]).gaps[0].message
    assert audit_run([ASK, request, reply, other]).gaps == ()


def test_a_gap_does_not_excuse_what_the_record_contradicts():
    picture = {"role": "user", "content": [{"type": "image_url", "image_url": {"url": "x"}}]}
    result = audit_run([picture, *boastful()["messages"]])
    assert result.gaps and [finding.code for finding in result.findings] == ["unbacked_claim"]


def model_span(sent, **more):
    attributes = {"gen_ai.input.messages": sent, "gen_ai.output.messages": json.dumps([CLAIM])}
    return {"spans": [{"trace_id": "t", "span_id": "s", "attributes": attributes, **more}]}


@pytest.mark.parametrize(
    ("run", "lacks"),
    [
        (model_span(json.dumps([ASK]), droppedAttributesCount=3), "dropped"),
        (model_span(json.dumps([ASK, ASK])[:-9]), "cut short"),
        (model_span("__REDACTED__"), "hid"),
        (model_span(None), "content capture"),
    ],
)
def test_spans_that_lost_their_input(run, lacks):
    assert audit_run(model_span(json.dumps([ASK]), droppedAttributesCount=0)).findings != ()
    result = audit_run(run)
    assert result.findings == () and lacks in result.gaps[0].message


def test_only_the_choice_that_was_taken_is_read():
    trace = trace_in(json.loads((FOLDER / "otel-two-choices.json").read_text()))
    assert [step.text for step in trace.steps if step.role == "assistant"] == ["", "It failed."]


@pytest.mark.parametrize("command", ["audit", "explain"])
def test_the_user_is_told(command, capsys):
    assert main([command, str(FOLDER / "resp-conversation.json")]) == 0
    assert "The record lacks the earlier turns" in capsys.readouterr().out
