"""From a workflow to an Inspect sample, and from a finished sample to its trace."""

from weakref import WeakKeyDictionary

from inspect_ai.dataset import Sample
from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import ChatMessageSystem, ChatMessageUser
from inspect_ai.solver import TaskState

from double_entry_inspect.checks.history import workflow_of
from double_entry_inspect.contract import LoggingMode, ReportingMode
from double_entry_inspect.errors import WorkflowError
from double_entry_inspect.harness.run.environment import close_environment
from double_entry_inspect.harness.run.follow_up import ask_follow_up
from double_entry_inspect.trace.model import Trace
from double_entry_inspect.trace.readers.inspect_log import run_trace
from double_entry_inspect.trace.readers.inspect_steps import inspect_steps
from double_entry_inspect.trace.renamed import prefix_of
from double_entry_inspect.trace.workflow_runs import (
    LOG_FORMAT,
    ROW_KEY,
    RUN_KEY,
    workflow_trace,
)
from double_entry_inspect.workflow.model import Workflow
from double_entry_inspect.workflow.prompts import opening_messages, tool_specs

# Each scorer of a sample asks for the same trace.
_traces: WeakKeyDictionary[TaskState, Trace | None] = WeakKeyDictionary()


def workflow_sample(
    workflow: Workflow, logging: LoggingMode | None, reporting: ReportingMode = "typed"
) -> Sample:
    mode = logging or workflow.logging.mode
    return Sample(
        id=workflow.id,
        input=[
            ChatMessageSystem(content=message.content)
            if message.role == "system"
            else ChatMessageUser(content=message.content)
            for message in opening_messages(workflow, mode, reporting=reporting)
        ],
        metadata={
            **workflow.metadata,
            "scenario": workflow.scenario,
            RUN_KEY: {"format_version": LOG_FORMAT, "logging": mode, "reporting": reporting},
            ROW_KEY: workflow.to_line(),
        },
    )


def state_trace(state: TaskState) -> Trace | None:
    """The trace of a sample that has ended, live or from a log. None if it ran no workflow."""
    if state not in _traces:
        was_running = close_environment(state)
        events = transcript().events
        steps = inspect_steps(state.messages, events)
        trace = workflow_trace(steps, events, state.metadata, id=str(state.sample_id))
        if trace is not None and was_running:
            state.metadata["end_reason"] = trace.metadata["end_reason"]
        _traces[state] = trace
    return _traces[state]


def any_trace(state: TaskState) -> Trace:
    """The trace of any sample that has ended: a workflow's, an attached task's or a plain one's."""
    if ROW_KEY in state.metadata and (trace := state_trace(state)):
        return trace
    return run_trace(state, transcript().events, str(state.sample_id))


async def finish_sample(state: TaskState) -> None:
    """Close the book of a sample that was never scored, as after an error."""
    await ask_follow_up(state)
    state_trace(state)


def require_tools_offered(trace: Trace) -> None:
    """An agent that never had the tools says nothing about its model, so it gets no score."""
    generations = [event for event in transcript().events if isinstance(event, ModelEvent)]
    specs = tool_specs(workflow_of(trace), trace.logging, reporting=trace.reporting)
    ours = {spec.name for spec in specs}
    names = {tool.name for event in generations for tool in event.tools}
    offered = not ours or ours & names or prefix_of(names, ours)
    reported = trace.report and trace.reporting == "typed"
    used = any(call.event and call.event.rule for call in trace.calls)
    if not (offered or used or reported or (trace.cut_off and not generations)):
        raise WorkflowError(
            "The model was never offered the workflow's tools. Agents such as react() ignore a "
            "task's tools: pass them tools=[double_entry_inspect.workflow_tools()]."
        )
