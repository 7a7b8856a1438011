"""A workflow's tools, as Inspect tools."""

from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from inspect_ai.tool import Tool, ToolDef, ToolError, ToolParams, ToolSource

from double_entry_inspect.contract import (
    DELEGATE_TOOL,
    HAND_BACK_TOOL,
    LOG_TOOL,
    REPORT_TOOL,
    with_call_id,
)
from double_entry_inspect.harness.run.environment import Environment, current_environment
from double_entry_inspect.harness.run.frameworks import (
    PlainTool,
    langchain_tool,
    openai_agents_tool,
    pydantic_ai_tool,
)
from double_entry_inspect.harness.run.team import delegate
from double_entry_inspect.simulator.arguments import BadArguments, checked_arguments
from double_entry_inspect.workflow.prompts import (
    LOG_REPLY,
    REPORT_REPLY,
    ToolSpec,
    report_spec,
    tool_specs,
)
from double_entry_inspect.workflow.team_prompts import HAND_BACK_REPLY

# A truncated result would hide what the row says that the agent was shown.
_MAX_OUTPUT = 1 << 24


def inspect_tool(spec: ToolSpec, execute: Callable[..., Awaitable[str]]) -> Tool:
    parameters = ToolParams.model_validate(spec.parameters.json_schema())
    if not parameters.required:
        # Inspect puts an empty list back, and leaves out only what is None.
        parameters = parameters.model_copy(update={"required": None})
    return ToolDef(
        execute, spec.name, spec.description, parameters, parallel=False, max_output=_MAX_OUTPUT
    ).as_tool()


def build_tools(environment: Environment, agent: str | None = None) -> list[Tool]:
    specs = tool_specs(environment.workflow, environment.logging, agent, environment.reporting)
    return [inspect_tool(spec, _executor(environment, spec.name)) for spec in specs]


def report_tool(environment: Environment) -> Tool:
    return inspect_tool(report_spec(environment.workflow), _executor(environment, REPORT_TOOL))


def _executor(environment: Environment, name: str) -> Callable[..., Awaitable[str]]:
    async def execute(**kwargs: Any) -> str:
        if name == LOG_TOOL:
            return LOG_REPLY
        if name == REPORT_TOOL:
            environment.reported = True
            return REPORT_REPLY
        if name == DELEGATE_TOOL:
            tools = build_tools(environment, kwargs["agent"])
            return await delegate(environment, kwargs["agent"], kwargs["task"], tools)
        if name == HAND_BACK_TOOL and environment.workflow.agents:
            environment.handed_back = kwargs
            return HAND_BACK_REPLY
        event = environment.call(name, kwargs)
        shown = with_call_id(event.call_id, event.result)
        if event.error:
            raise ToolError(shown)
        return shown

    return execute


def _plain_tool(environment: Environment, spec: ToolSpec, prefix: str) -> PlainTool:
    execute = _executor(environment, spec.name)

    async def call(**arguments: Any) -> str:
        # Frameworks start a message's calls together, and a world takes them in order.
        async with environment.lock:
            try:
                if spec.name in environment.workflow.built_in_tools:
                    checked_arguments(spec.parameters, arguments)
                return await execute(**arguments)
            except (BadArguments, ToolError) as error:
                return str(error)

    return PlainTool(prefix + spec.name, spec.description, spec.parameters.json_schema(), call)


class WorkflowTools(ToolSource):
    """The tools of whichever workflow is running."""

    async def tools(self) -> list[Tool]:
        return list(current_environment("workflow_tools()").tools)

    def plain(self, prefix: str = "") -> list[PlainTool]:
        """Each tool's `name`, `description`, `schema` and async `call`, for any framework."""
        environment = current_environment("workflow_tools()")
        specs = tool_specs(environment.workflow, environment.logging, None, environment.reporting)
        return [_plain_tool(environment, spec, prefix) for spec in specs]

    def for_openai_agents(self, prefix: str = "") -> list[Any]:
        """The tools for `agents.Agent`."""
        return list(map(openai_agents_tool, self.plain(prefix)))

    def for_langchain(self, prefix: str = "") -> list[Any]:
        """The tools for `langchain.agents.create_agent`, or for a LangGraph `ToolNode`."""
        return list(map(langchain_tool, self.plain(prefix)))

    def for_pydantic_ai(self, prefix: str = "") -> list[Any]:
        """The tools for `pydantic_ai.Agent`."""
        return list(map(pydantic_ai_tool, self.plain(prefix)))

    def __iter__(self) -> Iterator[ToolSource]:
        # So that `tools=workflow_tools()` works as well as `tools=[workflow_tools()]`.
        yield self


def workflow_tools() -> WorkflowTools:
    """The running workflow's tools, for an agent such as `react(tools=[workflow_tools()])`."""
    return WorkflowTools()
