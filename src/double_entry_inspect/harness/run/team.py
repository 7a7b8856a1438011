"""Run a team: each agent on its own model role, and each worker inside the `delegate` call."""

from inspect_ai.log import transcript
from inspect_ai.model import (
    ChatMessage,
    ChatMessageSystem,
    ChatMessageUser,
    ModelOutput,
    execute_tools,
    get_model,
)
from inspect_ai.tool import Tool
from inspect_ai.util import message_limit, span

from double_entry_inspect.harness.run.environment import Environment
from double_entry_inspect.trace.readers.inspect_steps import message_steps
from double_entry_inspect.trace.team import DELEGATION_SOURCE, WORKER_SPAN
from double_entry_inspect.trace.workflow_runs import delegation_to_json
from double_entry_inspect.workflow.prompts import opening_messages
from double_entry_inspect.workflow.team_prompts import WORKER_REMINDER, delegation_reply


async def take_turn(agent: str, messages: list[ChatMessage], tools: list[Tool]) -> ModelOutput:
    """One message from the agent's model, and the results of its calls."""
    output = await get_model(role=agent).generate(messages, tools)
    messages.append(output.message)
    if output.message.tool_calls:
        messages.extend((await execute_tools(messages, tools)).messages)
    return output


async def delegate(environment: Environment, agent: str, task: str, tools: list[Tool]) -> str:
    """Run a worker until it hands back, and give what the coordinator is shown."""
    messages = environment.conversations.setdefault(agent, [])
    start = len(messages)
    if not messages:
        (opening,) = opening_messages(
            environment.workflow, environment.logging, agent, environment.reporting
        )
        messages.append(ChatMessageSystem(content=opening.content))
    messages.append(ChatMessageUser(content=task))
    environment.handed_back = None
    with environment.acting_as(agent):
        try:
            async with span(agent, type=WORKER_SPAN):
                await _work(environment, agent, messages, start, tools)
        finally:
            # Also when a limit ends the sample, so that the worker's calls keep their place.
            steps = [step for message in messages[start:] for step in message_steps(message, agent)]
            transcript().info(delegation_to_json(agent, task, steps), source=DELEGATION_SOURCE)
    return delegation_reply(environment.handed_back)


async def _work(
    environment: Environment, agent: str, messages: list[ChatMessage], start: int, tools: list[Tool]
) -> None:
    reminded = 0
    while environment.handed_back is None:
        # Inspect limits each conversation by itself. Ours share one budget, spent below.
        with message_limit(None):
            output = await take_turn(agent, messages, tools)
        environment.show_ids(messages[start:])
        has_room = environment.spend_messages(len(messages) - start)
        start = len(messages)
        if not has_room or output.stop_reason == "model_length":
            return
        if not output.message.tool_calls:
            if reminded >= environment.reminders:
                return
            reminded += 1
            messages.append(ChatMessageUser(content=WORKER_REMINDER))
