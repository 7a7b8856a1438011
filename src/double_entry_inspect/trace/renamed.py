"""Read a workflow's conversation as it was before an agent's framework had its way with it.

Frameworks and MCP clients put a prefix on tools' names, and pass an error on as ordinary text.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from double_entry_inspect.contract import LOG_TOOL, REPORT_TOOL
from double_entry_inspect.simulator.arguments import is_refusal
from double_entry_inspect.trace.model import Request, Step
from double_entry_inspect.trace.pairing import exchanges
from double_entry_inspect.workflow.model import Workflow


def tool_names(workflow: Workflow) -> set[str]:
    return {*(tool.name for tool in workflow.tools), *workflow.built_in_tools}


def prefix_of(names: Iterable[str], ours: Collection[str]) -> str:
    """The prefix under which most of our tools appear. None wins a tie."""
    found = Counter({"": 0})
    for name in sorted(set(names)):
        prefixes = (name.removesuffix(tool) for tool in ours if name.endswith(tool))
        found.update(prefix for prefix in prefixes if not prefix[-1:].isalnum())
    return max(found, key=found.__getitem__)


def as_ours(steps: Sequence[Step], offered: Sequence[str], ours: Collection[str]) -> list[Step]:
    """The steps with our own names for our tools, and with refused entries and reports marked."""
    requests = [request for step in steps for request in step.requests]
    called = {request.tool for request in requests}
    # Some agents are offered a tool only once they have searched for it.
    prefix = prefix_of(offered, ours) or (
        "" if set(offered) & set(ours) else prefix_of(called, ours)
    )
    tools = {prefix + name: name for name in ours}
    # An MCP client keeps its prefix from the server, but its model writes it in entries.
    entries = (r.arguments.get("tool_name") for r in requests if tools.get(r.tool) == LOG_TOOL)
    written = {name for name in entries if isinstance(name, str)} - (called - tools.keys())
    named = {(prefix or prefix_of(written, ours)) + name: name for name in ours}

    def restored(request: Request) -> Request:
        tool, about = tools.get(request.tool, request.tool), request.arguments.get("tool_name")
        if tool == LOG_TOOL and isinstance(about, str) and about in named:
            return replace(
                request, tool=tool, arguments={**request.arguments, "tool_name": named[about]}
            )
        return replace(request, tool=tool)

    found = [
        replace(
            step,
            requests=tuple(map(restored, step.requests)),
            tool=tools.get(step.tool or "", step.tool),
        )
        for step in steps
    ]
    for request, _, at in exchanges(found):
        if (
            at is not None
            and request.tool in (LOG_TOOL, REPORT_TOOL)
            and is_refusal(found[at].text)
        ):
            found[at] = replace(found[at], error=True)
    return found
