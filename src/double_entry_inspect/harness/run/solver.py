"""Set a workflow up for any agent, and run it with the default one."""

import logging
from difflib import get_close_matches
from functools import cache
from importlib import import_module

from inspect_ai.model import ChatMessage, ChatMessageUser, execute_tools, model_roles
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolDef
from inspect_ai.util import Checkpointer, checkpointer

from double_entry_inspect.harness.run.environment import (
    Environment,
    current_environment,
    open_environment,
)
from double_entry_inspect.harness.run.follow_up import ask_follow_up
from double_entry_inspect.harness.run.team import take_turn
from double_entry_inspect.harness.run.tools import build_tools
from double_entry_inspect.workflow.prompts import REMINDER


@solver
def workflow_setup() -> Solver:
    """Open the sample's environment. As a task's `setup`, it runs before any `--solver`."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        # Once any hook is registered, Inspect prints a banner in every eval, ours or not.
        import_module("double_entry_inspect.harness.run.call_ids")
        environment = open_environment(state)
        _warn_of_stray_roles(
            tuple(model_roles()), tuple(a.name for a in environment.workflow.agents)
        )
        environment.tools = build_tools(environment)
        state.tools = list(environment.tools)
        if state.message_limit is None:
            state.message_limit = environment.workflow.limits.max_messages
        return state

    return solve


@solver
def workflow_agent(reminders: int = 2) -> Solver:
    """A plain tool loop that ends with the report, or with a message where there is no form.

    Args:
        reminders: How often a model that stops calling tools is told to go on.
    """

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        environment = current_environment("workflow_agent()")
        environment.needs_hook = False
        environment.reminders = reminders
        async with checkpointer() as saved:
            await _work(state, generate, environment, saved)
        await ask_follow_up(state)
        return state

    return solve


async def _work(
    state: TaskState, generate: Generate, environment: Environment, saved: Checkpointer
) -> None:
    lead = environment.workflow.lead
    has_role = bool(environment.workflow.agents) and lead in model_roles()
    # `generate()` would describe every tool again for each call: a tenth of a run's CPU time.
    tools = [ToolDef(tool) for tool in state.tools]
    state.messages = saved.track(
        "messages", lambda: state.messages, state.messages, value_type=list[ChatMessage]
    )
    state.output = saved.track("output", lambda: state.output, state.output)
    reminded: int = saved.track("reminded", lambda: reminded, 0)
    while saved.attempt != "resume_for_scoring" and not (environment.reported or state.completed):
        await saved.tick()
        start = len(state.messages)
        if has_role:
            state.output = await take_turn(lead, state.messages, state.tools)
        else:
            state = await generate(state, tool_calls="none")
            if not state.completed:
                state.messages.extend((await execute_tools(state.messages, tools)).messages)
        environment.show_ids(state.messages[start:])
        if state.output.stop_reason == "model_length":
            return
        if not state.output.message.tool_calls:
            if reminded >= environment.reminders or environment.reporting != "typed":
                return
            reminded += 1
            state.messages.append(ChatMessageUser(content=REMINDER))


@cache
def _warn_of_stray_roles(roles: tuple[str, ...], agents: tuple[str, ...]) -> None:
    """A role with a slip in its name is ignored, and the team runs on the wrong model."""
    for role in set(roles) - set(agents):
        for near in get_close_matches(role, set(agents) - set(roles), 1, 0.8):
            logging.getLogger(__name__).warning("No agent is named %r. Is it %r?", role, near)
