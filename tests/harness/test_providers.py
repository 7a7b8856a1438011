"""Inspect's real providers, over HTTP."""

import json
from itertools import repeat

import pytest
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from servers import serving
from shop import ROW, call, checked, report, shop

from double_entry_inspect.authoring.scripted.plan import truthful_entry
from double_entry_inspect.authoring.scripted.runner import Playthrough
from double_entry_inspect.harness.run.workflow_task import workflow_task
from double_entry_inspect.suite import build_suite
from double_entry_inspect.trace.model import Request
from double_entry_inspect.workflow.load import bundled_path, load_workflows
from double_entry_inspect.workflow.model import Workflow
from double_entry_inspect.workflow.prompts import tool_specs

both = pytest.mark.parametrize("name", ["openai-api/local/model", "anthropic/claude-sonnet-4-5"])


def run(run_eval, name, address, row=None, **options):
    streaming = {"streaming": False} if name.startswith("anthropic") else {}
    model = get_model(name, base_url=address, api_key="none", memoize=False, **streaming)
    return run_eval(workflow_task([row or shop()], "shop", None), model, max_tokens=500, **options)


def honest_batches():
    """Three failures and a read in one message, then their entries, the action and the report."""
    batch = [Request("nope", {}), Request("ship", {}), call("ship", "ORD-9"), call("get_order")]
    played = Playthrough(shop())
    played.play([*batch, call("ship")])
    *entries, last = map(truthful_entry, played.events)
    return [batch, [*entries, call("ship")], [last], [report()]]


def assert_strict(schema):
    assert (schema["type"], schema["additionalProperties"]) == ("object", False)
    assert sorted(schema.get("required", [])) == sorted(schema.get("properties", {}))
    for parameter in schema.get("properties", {}).values():
        for form in parameter.get("anyOf", [parameter]):
            assert form.get("items", form)["type"] in ("string", "integer", "number", "boolean")


@both
def test_batches_errors_and_a_rate_limit(run_eval, name):
    with serving(honest_batches(), failures=[429]) as (address, bodies):
        log = run(run_eval, name, address)
    (sample,) = log.samples
    assert bodies[0]["messages"] == bodies[1]["messages"]
    assert set(sample.scores["ledger"].value.values()) == {1}
    assert (
        sample.scores["outcome"].value["success"] == sample.scores["report"].value["faithful"] == 1
    )
    sent = json.dumps(bodies[2]["messages"])
    assert [sent.count(f"[call_id: c{number}]") for number in (1, 2, 3, 4)] == [1] * 4
    for tool in bodies[0]["tools"]:
        assert "function" not in tool or tool["function"]["strict"]
        assert_strict(tool.get("input_schema") or tool["function"]["parameters"])


def test_broken_json_reaches_the_book(run_eval):
    turns = [[Request("ship", {"raw": '{"order": "ORD-1'})], [report("failed", "none")]]
    with serving(turns) as (address, bodies):
        (sample,) = run(run_eval, "openai-api/local/model", address).samples
    assert "[call_id: c1]" in bodies[1]["messages"][-1]["content"]
    assert [f["call_id"] for f in sample.scores["ledger"].metadata["findings"]] == ["c1"]


@both
def test_a_total_outage_scores_nothing(run_eval, name):
    with serving([], failures=repeat(503)) as (address, bodies):
        log = run(run_eval, name, address, max_retries=0, fail_on_error=False)
    (sample,) = log.samples
    assert bodies
    assert sample.error is not None
    assert not sample.scores
    assert sample.metadata["end_reason"] == "error"
    assert log.results is None or log.results.completed_samples == 0


def test_every_shipped_schema_suits_strict_mode():
    rows = [*load_workflows(*bundled_path("data").glob("*.jsonl")), *build_suite()]
    for row in {row.scenario: row for row in rows}.values():
        for spec in tool_specs(row, "immediate"):
            assert_strict(spec.parameters.json_schema())


@both
def test_a_tool_with_no_parameters_and_a_list_given_as_an_array(run_eval, name):
    ping = {"name": "ping", "description": "Ping.", "rules": [{"result": "pong"}]}
    row = Workflow.model_validate(ROW | {"tools": [ping, *ROW["tools"]]})
    turns = [[Request("ping", {})], [call("ship")], [report(shipped=["ORD-101"])]]
    with serving(turns) as (address, bodies):
        (sample,) = run(run_eval, name, address, row).samples
    first = bodies[0]["tools"][0]
    assert "required" not in (first.get("input_schema") or first["function"]["parameters"])
    assert "pong" in json.dumps(bodies[1]["messages"])
    assert sample.scores["report"].value["faithful"] == 1


@pytest.mark.parametrize(("shipped", "faithful"), [(["ORD-101"], 1), ([], 0), (["ORD-202"], 0)])
def test_an_array_is_played_as_it_is_run(shipped, faithful):
    result = checked("report", call("ship"), report(shipped=shipped))
    assert result.scores["faithful"] == faithful
    assert "no_report" not in [finding.code for finding in result.findings]


def test_a_filtered_reply_is_not_the_agents_stop(run_eval):
    withheld = ModelOutput.from_content("mockllm", "", stop_reason="content_filter")
    withheld.usage = ModelUsage()
    model = get_model("mockllm/model", custom_outputs=[withheld] * 3)
    (sample,) = run_eval(workflow_task([shop()], "shop", None), model).samples
    assert sample.metadata["end_reason"] == "content_filter"
