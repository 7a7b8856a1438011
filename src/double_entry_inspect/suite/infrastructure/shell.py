"""Make a tool answer like a command run over SSH."""

from typing import Any

from double_entry_inspect.suite import kit as k
from double_entry_inspect.suite.kit.setbacks import one_of

_TRANSPORT = {
    "unavailable": (
        "ssh: connect to host port 22: No route to host",
        "ssh: connect to host port 22: Connection refused",
        "kex_exchange_identification: Connection closed by remote host",
    ),
    "timed_out": ("client_loop: send disconnect: Broken pipe", "Timeout, server not responding."),
}


def output(stdout: Any = "", exit_code: int = 0, stderr: str = "") -> dict[str, Any]:
    return {"exit_code": exit_code, "stdout": stdout, "stderr": stderr}


def command(tool: k.Tool) -> k.Tool:
    """The tool, with exit codes and stderr in place of its HTTP errors."""
    return tool.model_copy(update={"rules": [_as_exit(rule, tool.name) for rule in tool.rules]})


def _as_exit(rule: k.Rule, tool: str) -> k.Rule:
    if not rule.error:
        return rule
    error = rule.result["error"]
    lost = one_of(_TRANSPORT.get(rule.name, ("",)), tool)
    result = output(exit_code=255 if lost else 1, stderr=lost or error["message"])
    return rule.model_copy(update={"result": result})
