"""Offer a game over MCP, on standard input and output."""

from collections.abc import Callable
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged

from double_entry_inspect.authoring.play.remote import RemoteGame

_PROMPT = types.Prompt(name="task", description="What you are asked to do.")


def serve(game: RemoteGame, save: Callable[[], object]) -> None:
    """Run until the client leaves. `save` is called before the last result is given."""
    server = _server(game, save)
    options = server.create_initialization_options(NotificationOptions(tools_changed=True))

    async def run() -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, options)

    anyio.run(run)


def _server(game: RemoteGame, save: Callable[[], object]) -> Server[Any]:
    listeners = InMemorySubscriptionBus()

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        game.keep()
        tools = [
            types.Tool(name=name, description=description, input_schema=parameters.json_schema())
            for name, description, parameters in game.tools
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        before = game.tools
        text, error = game.call(params.name, params.arguments or {})
        if game.over:
            await anyio.to_thread.run_sync(save)
        elif game.tools != before:
            # Newer clients subscribe, and older ones are simply told.
            await listeners.publish(ToolsListChanged())
            await context.session.send_tool_list_changed()
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=error)

    async def list_prompts(context: Any, params: Any) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[_PROMPT])

    async def get_prompt(
        context: Any, params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        if params.name != _PROMPT.name:
            raise MCPError(types.INVALID_PARAMS, f"The only prompt is {_PROMPT.name}.")
        message = types.PromptMessage(role="user", content=types.TextContent(text=game.task))
        return types.GetPromptResult(messages=[message])

    # The name reaches the model, which shouldn't learn from it that this is a test.
    return Server(
        "tools",
        instructions=game.task,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
        on_subscriptions_listen=ListenHandler(listeners),
    )
