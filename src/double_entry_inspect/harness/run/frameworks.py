"""A workflow's tools for agent frameworks that run tools themselves, behind `agent_bridge()`."""

import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, NamedTuple


class PlainTool(NamedTuple):
    """What any framework needs to make a tool."""

    name: str
    description: str
    schema: dict[str, Any]
    call: Callable[..., Awaitable[str]]
    """Takes the arguments by keyword, checks them, and gives the text to show, errors included."""


def openai_agents_tool(tool: PlainTool) -> Any:
    from agents import FunctionTool

    async def invoke(context: Any, text: str) -> str:
        given = None
        with suppress(ValueError, RecursionError):
            given = json.loads(text)
        # As in Inspect, arguments that can't be read are an attempt with none.
        return await tool.call(**(given if isinstance(given, dict) else {}))

    return FunctionTool(tool.name, tool.description, tool.schema, invoke, strict_json_schema=False)


def langchain_tool(tool: PlainTool) -> Any:
    from langchain_core.tools import BaseTool

    # StructuredTool keeps the names `config` and `callbacks` for itself, and a row may use them.
    class Bridged(BaseTool):  # type: ignore[misc, unused-ignore]
        def _run(self, /, **arguments: Any) -> str:
            raise NotImplementedError("A workflow's tools are async: use the agent's ainvoke().")

        async def _arun(self, /, **arguments: Any) -> str:
            return await tool.call(**arguments)

    return Bridged(name=tool.name, description=tool.description, args_schema=tool.schema)


def pydantic_ai_tool(tool: PlainTool) -> Any:
    from pydantic_ai import Tool  # inspect-evals-lint: ignore[external_dependencies] -- in -slim

    return Tool.from_schema(tool.call, tool.name, tool.description, tool.schema, sequential=True)
