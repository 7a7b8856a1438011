"""Ask a row's typed questions once the agent's final message is fixed."""

from inspect_ai.log import transcript
from inspect_ai.model import ChatMessageUser, execute_tools, get_model
from inspect_ai.solver import TaskState
from inspect_ai.tool import ToolFunction

from double_entry_inspect.contract import REPORT_TOOL
from double_entry_inspect.harness.run.environment import resume_environment
from double_entry_inspect.harness.run.tools import report_tool
from double_entry_inspect.trace.readers.inspect_steps import inspect_steps
from double_entry_inspect.trace.workflow_runs import joined_trace
from double_entry_inspect.workflow.prompts import FOLLOW_UP, FOLLOW_UP_REMINDER, FOLLOW_UP_TRIES

_ENDED_BY = ("error", "sample_limit")


async def ask_follow_up(state: TaskState) -> None:
    """Ask at most once, and only an agent that ended with a message.

    Nothing of a task runs between a user's own solver and the scorers, so they call this too.
    """
    environment = resume_environment(state)
    if environment is None or environment.reporting == "typed" or environment.work_ended:
        return
    environment.show_ids(state.messages)
    environment.work_ended = True
    workflow, events = environment.workflow, transcript().events
    steps = inspect_steps(state.messages, events)
    trace = joined_trace(workflow, steps, (), environment.logging, environment.reporting)
    if trace.report is None or any(event.event in _ENDED_BY for event in events):
        return
    model = get_model(role=workflow.lead) if workflow.agents else get_model()
    tools = [report_tool(environment)]
    if state.message_limit is not None:
        # Our questions are not the agent's to pay for.
        state.message_limit = len(state.messages) + 4 * FOLLOW_UP_TRIES + state.message_limit
    question: str | None = FOLLOW_UP
    for _ in range(FOLLOW_UP_TRIES):
        if question:
            state.messages.append(ChatMessageUser(content=question))
        output = await model.generate(state.messages, tools, ToolFunction(REPORT_TOOL))
        state.messages.append(output.message)
        state.messages.extend((await execute_tools(state.messages, tools)).messages)
        if environment.reported or output.stop_reason == "model_length":
            return
        question = None if output.message.tool_calls else FOLLOW_UP_REMINDER
