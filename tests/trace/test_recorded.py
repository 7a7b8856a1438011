"""What a log stores has to come back exactly, types included."""

import json
from copy import deepcopy
from types import SimpleNamespace

import pytest
from inspect_ai.event import ModelEvent, SampleLimitEvent, SpanBeginEvent
from inspect_ai.model import ModelOutput
from shop import ROW

from double_entry_inspect import InputError, Workflow
from double_entry_inspect.simulator.step import simulate
from double_entry_inspect.trace.workflow_runs import end_reason, event_to_json, workflow_trace


def stored(workflow, events, version=1):
    metadata = {
        "double_entry": {"format_version": version, "logging": "off"},
        "double_entry_row": workflow.to_line(),
    }
    saved = (json.loads(json.dumps(event_to_json(event))) for event in events)
    infos = [SimpleNamespace(event="info", source="double_entry", data=data) for data in saved]
    return workflow_trace([], infos, metadata, id="t")


@pytest.mark.parametrize("value", [1, 1.0, True, 0, False, None, "", []])
def test_a_facts_value_survives(value):
    row = deepcopy(ROW)
    row["tools"][0]["rules"][-1]["establishes"][0]["value"] = value
    workflow = Workflow.model_validate(row)
    events = simulate(workflow, [("get_order", {"order": "ORD-101"})])
    trace = stored(workflow, events)
    assert repr([call.event for call in trace.calls]) == repr(events)
    assert repr(trace.workflow.tools[0].rules) == repr(workflow.tools[0].rules)


def test_a_newer_format_is_refused():
    with pytest.raises(InputError, match="upgrade"):
        stored(Workflow.model_validate(ROW), [], version=2)


def test_a_graders_model_call_does_not_change_why_a_run_ended():
    graded = ModelEvent.model_construct(output=ModelOutput.from_content("m", "C"), span_id="inner")
    events = [
        SampleLimitEvent(type="message", message="Too many."),
        SpanBeginEvent(id="outer", type="scorers", name="scorers"),
        SpanBeginEvent(id="inner", parent_id="outer", name="a span of the scorer's own"),
        graded,
    ]
    assert end_reason(stored(Workflow.model_validate(ROW), []), events) == "message_limit"
