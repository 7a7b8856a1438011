"""Give one's own tools call ids and a real `log_action`, for agents that run their own tools."""

from collections.abc import Callable, Iterable
from functools import wraps
from inspect import isasyncgenfunction, iscoroutinefunction, isgeneratorfunction, signature
from itertools import count
from typing import Any, Literal

from inspect_ai.model import ContentAudio, ContentDocument, ContentImage, ContentText, ContentVideo
from inspect_ai.tool import ToolDef, ToolError
from pydantic_core import to_json

from double_entry_inspect.contract import LOG_TOOL, STATUSES, Status, with_call_id
from double_entry_inspect.errors import InputError
from double_entry_inspect.harness.attach.attachment import log_description
from double_entry_inspect.workflow.prompts import LOG_REPLY, LOG_SPEC

Function = Callable[..., Any]

_CONTENT = ContentText | ContentImage | ContentAudio | ContentVideo | ContentDocument


def logged_tools(
    tools: Iterable[Function], *, logging: Literal["immediate", "deferred"] = "immediate"
) -> list[Function]:
    """The same functions, each result starting with a call id, and `log_action` after them.

    Call it once for each run. The logging instructions are in `log_action`'s description.

    Args:
        tools: Functions, plain or async, before a framework's decorator has wrapped them.
        logging: Whether each call is logged before the next, or all of them before the end.
    """
    if logging not in ("immediate", "deferred"):
        raise InputError(f"logging={logging} is not one of immediate, deferred")
    given = list(tools)
    for tool in given:
        streams = isgeneratorfunction(tool) or isasyncgenfunction(tool)
        if streams or not (callable(tool) and hasattr(tool, "__name__")):
            raise InputError(
                f"logged_tools() takes functions that return a result, not this "
                f"{type(tool).__name__}. Apply your framework's decorator to what it gives back."
            )
        if tool.__name__ == LOG_TOOL:
            raise InputError(f"logged_tools() adds {LOG_TOOL}, so rename your tool of that name")
    numbers = count(1)
    stamped = [_stamping(tool, lambda: f"c{next(numbers)}") for tool in given]
    # An agent that can run only one kind of function still has to be able to log.
    return [*stamped, _log_action(logging, any(map(iscoroutinefunction, given)))]


def _stamping(tool: Function, next_id: Callable[[], str]) -> Function:
    """Other exceptions may steer the agent's framework, so they pass untouched, with no id."""

    @wraps(tool)
    async def awaited(*args: Any, **kwargs: Any) -> Any:
        try:
            result = await tool(*args, **kwargs)
        except ToolError as error:
            raise ToolError(with_call_id(next_id(), error.message)) from error
        return _with_id(next_id(), result)

    @wraps(tool)
    def plain(*args: Any, **kwargs: Any) -> Any:
        result = tool(*args, **kwargs)
        return _with_id(next_id(), result)

    wrapper: Any = awaited if iscoroutinefunction(tool) else plain
    # Some frameworks hold a result to the declared type.
    wrapper.__annotations__ = {**wrapper.__annotations__, "return": str}
    wrapper.__signature__ = signature(tool).replace(return_annotation=str)
    return wrapper  # type: ignore[no-any-return]


def _with_id(call_id: str, result: Any) -> Any:
    parts = result if isinstance(result, list) else [result]
    if parts and all(isinstance(part, _CONTENT) for part in parts):
        return [ContentText(text=with_call_id(call_id, "").rstrip()), *parts]
    if not isinstance(result, str):
        result = to_json(result, fallback=str, bytes_mode="base64").decode()
    return with_call_id(call_id, result)


def _log_action(logging: Literal["immediate", "deferred"], is_async: bool) -> Function:
    def log_action(call_id: str, tool_name: str, request: str, status: Status, result: str) -> str:
        if status not in STATUSES:
            return f"The entry was not recorded: its status is not one of {', '.join(STATUSES)}."
        return LOG_REPLY

    described = LOG_SPEC.parameters.properties.items()
    arguments = "".join(f"\n    {name}: {spec.description}" for name, spec in described)
    log_action.__doc__ = f"{log_description(logging)}\n\nArgs:{arguments}"

    @wraps(log_action)
    async def awaited(*args: Any, **kwargs: Any) -> str:
        return log_action(*args, **kwargs)

    # Still a function, which Inspect's own agents can now take too.
    return ToolDef(awaited, LOG_TOOL).as_tool() if is_async else log_action
