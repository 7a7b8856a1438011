"""What is particular to a row with `agents`. The other checks run it as one agent's job."""

from collections.abc import Iterator

from double_entry_inspect.authoring.scripted.agents import script_for
from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.contract import HAND_BACK_TOOL, SOLE_AGENT
from double_entry_inspect.workflow.model import Workflow
from double_entry_inspect.workflow.problem import RowProblem, one_of

# Inspect's scorers take the `grader` role, and our judges the `judge` role.
_RESERVED = (SOLE_AGENT, "grader", "judge")


def roster_problems(workflow: Workflow) -> Iterator[RowProblem]:
    if not workflow.agents:
        return
    if not workflow.workers:
        fix = "add a worker, or leave `agents` out"
        yield RowProblem(("agents",), "a team has a coordinator and at least one worker", fix)
    declared = {tool.name for tool in workflow.tools}
    for index, agent in enumerate(workflow.agents):
        if agent.name in _RESERVED:
            yield RowProblem(("agents", index, "name"), f"`{agent.name}` is reserved", "rename it")
        for number, name in enumerate(agent.tools):
            if name not in declared:
                fix = one_of(name, declared, "add it to `tools`")
                place = ("agents", index, "tools", number)
                yield RowProblem(place, f"`{name}` is not a declared tool", fix)
    held = {name for agent in workflow.agents for name in agent.tools}
    for index, tool in enumerate(workflow.tools):
        if tool.name == HAND_BACK_TOOL:
            message = f"`{tool.name}` is reserved for a built-in tool"
            yield RowProblem(("tools", index, "name"), message, "rename the tool, or remove it")
        elif tool.name not in held:
            fix = "add it to an agent's `tools`"
            yield RowProblem(("tools", index, "name"), f"no agent has `{tool.name}`", fix)


def team_run_problems(workflow: Workflow) -> Iterator[RowProblem]:
    """For a row whose reference is right when one agent follows it."""
    mode = workflow.logging.mode
    trace = run_turns(workflow, script_for(workflow, "reference", mode).turns, mode)
    needed, limit = len(trace.steps), workflow.limits.max_messages
    if needed > limit:
        message = f"the team's reference takes {needed} messages, over {limit}"
        fix = f"raise it to at least {needed}, and leave room for a longer path"
        yield RowProblem(("limits", "max_messages"), message, fix)
    for finding in reconcile(trace).findings:
        message = f"{finding.agent} earns `{finding.code}` on the reference: {finding.message}"
        yield RowProblem(("agents",), message, "share out the tools differently")
