"""Ask Inspect what it says of a tool that it doesn't know, before an agent depends on that."""

from contextvars import Context

import anyio
from inspect_ai.model import ChatMessageAssistant, ChatMessageTool, execute_tools
from inspect_ai.tool import ToolCall

from double_entry_inspect.contract import LOG_TOOL
from double_entry_inspect.harness.attach.model_input import is_not_found


async def entries_can_be_answered() -> bool:
    # In a context of its own, so that the call is in no sample's transcript or limits.
    return await anyio.to_thread.run_sync(lambda: Context().run(anyio.run, _probe))


async def _probe() -> bool:
    entry = ChatMessageAssistant(content="", tool_calls=[ToolCall("probe", LOG_TOOL, {})])
    try:
        replies = (await execute_tools([entry], [])).messages
    except Exception:  # Whatever it raised here, it would raise in the host.
        return False
    return any(isinstance(reply, ChatMessageTool) and is_not_found(reply) for reply in replies)
