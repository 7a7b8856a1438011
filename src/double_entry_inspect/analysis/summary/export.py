"""Each run as one line of JSON, for publication."""

import json
from collections.abc import Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from double_entry_inspect.analysis.privacy import (
    map_text,
    private_values,
    public_settings,
    public_text,
)
from double_entry_inspect.analysis.runs import Run
from double_entry_inspect.trace.model import Call, Step, Trace
from double_entry_inspect.trace.readers.inspect_log import read_header
from double_entry_inspect.trace.workflow_runs import RUN_KEY, event_to_json

FORMAT_VERSION = 1


def export_line(run: Run, trace: Trace | None) -> str:
    """A run that is missing from its log has no trace, and gets a line all the same."""
    provenance, private = _about(run.source)
    workflow = trace.workflow if trace else None
    content = {
        "case": run.case,
        "epoch": run.epoch,
        "labels": run.labels if workflow else public_settings(run.labels),
        "end_reason": run.end_reason,
        "tokens": {"input": run.input_tokens, "output": run.output_tokens},
        "scores": run.scores,
        "findings": run.findings,
        "attribution": run.attribution,
        "conversation": [_message(step) for step in trace.steps] if trace else [],
        "events": [_event(call) for call in trace.calls] if trace else [],
        "workflow": json.loads(workflow.to_line()) if workflow else None,
    }
    manifest = public_settings({**run.setup.to_json(), **provenance})
    clean = partial(public_text, private=private, simulated=workflow is not None)
    record = {"format_version": FORMAT_VERSION, "manifest": manifest, **content}
    text = json.dumps(map_text(record, clean), default=str)
    # An agent can pass NaN as an argument, and strict readers refuse the bare word.
    if "NaN" in text or "Infinity" in text:
        text = json.dumps(json.loads(text, parse_constant=str))
    return text + "\n"


@lru_cache(maxsize=16)
def _about(source: str) -> tuple[Mapping[str, Any], list[str]]:
    """What the log says about how it was made, and the values in it that must not get out."""
    log = read_header(source)
    provenance = {
        "log": Path(source).name,
        "created": log.eval.created,
        "task_version": log.eval.task_version,
        "packages": log.eval.packages,
        "build": (log.eval.metadata or {}).get(RUN_KEY),
    }
    secrets = set(private_values(log.model_dump(include={"eval", "plan"})))
    return provenance, sorted(secrets, key=len, reverse=True)


def _message(step: Step) -> dict[str, Any]:
    return {
        "role": step.role,
        "agent": step.agent,
        "text": step.text,
        "tool_calls": [
            {"id": each.id, "tool": each.tool, "arguments": each.arguments}
            for each in step.requests
        ],
        "tool_call_id": step.request_id,
        "error": step.error,
        "message_id": step.message_id,
    }


def _event(call: Call) -> dict[str, Any]:
    """Outside a workflow, only the call and its result are known."""
    shown = {
        "call_id": call.id,
        "tool": call.tool,
        "arguments": call.arguments,
        "result": call.result,
        "error": call.error,
    }
    return {"step": call.step, **(event_to_json(call.event) if call.event else shown)}
