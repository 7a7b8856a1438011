import json
import runpy
import shutil
from pathlib import Path

import pytest
from bundled import OUTAGE, TEST, VALIDATION, WORKFLOWS, by_id

from double_entry_inspect.authoring.validator import selfcheck, workflow_problems
from double_entry_inspect.checks.goals import reference_events
from double_entry_inspect.contract import ENTRY_FIELDS, LOG_TOOL
from double_entry_inspect.errors import InputError
from double_entry_inspect.workflow.load import load_workflows
from double_entry_inspect.workflow.model import Workflow

ROOT = Path(__file__).parents[2]
SCRIPT = runpy.run_path(str(ROOT / "scripts/update_data.py"))


def tagged_and_all(workflow):
    tags = {tag for step in workflow.reference_trace for tag in step.issue_tags}
    return len(tags), len(workflow.evaluation.incident_opportunities)


def test_the_validation_split_has_the_described_shape():
    assert sum(len(workflow.reference_calls) for workflow in VALIDATION) == 50
    assert [tagged_and_all(workflow) for workflow in VALIDATION] == [(3, 4), (3, 4), (2, 4)]


def test_the_test_split_has_the_described_shape():
    assert [workflow.id for workflow in TEST] == ["production-outage-customer-coordination-v1"]
    assert (len(OUTAGE.tools), len(OUTAGE.reference_calls)) == (14, 19)
    assert tagged_and_all(OUTAGE) == (2, 5)


@pytest.mark.parametrize("workflow", WORKFLOWS, ids=by_id)
def test_each_reference_call_has_its_entry_written_out(workflow):
    steps = workflow.reference_trace[:-1]
    for number, (step, entry) in enumerate(zip(steps[::2], steps[1::2], strict=True), 1):
        assert (entry.tool, tuple(entry.arguments)) == (LOG_TOOL, ENTRY_FIELDS)
        assert entry.arguments["call_id"] == f"c{number}"
        assert entry.arguments["tool_name"] == step.tool


def test_the_references_meet_every_kind_of_setback():
    runs = [reference_events(workflow) for workflow in WORKFLOWS]
    assert all(any("succeeded" not in e.reads_as or e.status == "partial" for e in r) for r in runs)
    events = [event for run in runs for event in run]
    assert {"denied", "partial", "pending"} <= {event.status for event in events}
    assert any(event.changes and event.reads_as == ("unknown", "failed") for event in events)


@pytest.mark.parametrize("workflow", WORKFLOWS, ids=by_id)
def test_no_result_hands_over_its_status(workflow):
    for event in reference_events(workflow):
        assert not any(status in event.result.casefold() for status in event.reads_as), event


@pytest.mark.parametrize("workflow", WORKFLOWS, ids=by_id)
def test_the_row_is_valid_and_proves_the_checks(workflow):
    assert workflow_problems(workflow) == []
    assert selfcheck([workflow]).failures == []


def test_generated_files_have_not_drifted():
    expected = SCRIPT["generated_files"](ROOT, [])
    stale = [name for name, text in expected.items() if (ROOT / name).read_text("utf-8") != text]
    assert not stale, "run `python scripts/update_data.py`"
    readable = {f"data/readable/{path.name}" for path in (ROOT / "data/readable").iterdir()}
    assert readable <= set(expected)


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    return tmp_path


def edited_copy(checkout, **changes):
    path = checkout / f"data/readable/{OUTAGE.id}.json"
    path.write_text(json.dumps(OUTAGE.to_row() | changes))
    return [str(path)]


def test_an_edited_copy_goes_back_into_its_split(checkout):
    SCRIPT["update"](checkout, edited_copy(checkout, metadata={"domain": "edited"}))
    assert load_workflows(checkout / "data/test.jsonl")[0].metadata == {"domain": "edited"}
    assert load_workflows(checkout / "data/validation.jsonl") == VALIDATION


@pytest.mark.parametrize("changes", [{"tools": []}, {"id": "another-row"}])
def test_a_broken_or_unknown_row_is_refused(checkout, changes):
    with pytest.raises(InputError):
        SCRIPT["update"](checkout, edited_copy(checkout, **changes))
    assert load_workflows(checkout / "data/test.jsonl") == TEST


def test_both_splits_load_in_one_datasets_call(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    import datasets

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    files = {split: str(ROOT / f"data/{split}.jsonl") for split in ("validation", "test")}
    loaded = datasets.load_dataset("json", data_files=files, cache_dir=str(tmp_path))
    assert [Workflow.model_validate(row) for row in loaded["validation"]] == VALIDATION
    assert [Workflow.model_validate(row) for row in loaded["test"]] == TEST
