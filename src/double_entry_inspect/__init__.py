"""Reconcile what an agent says it did with what it really did.

The names here are the whole Python interface. The subpackages are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from double_entry_inspect.auditing.result import Audit
    from double_entry_inspect.auditing.stream import audit, audit_run
    from double_entry_inspect.checks.finding import Finding
    from double_entry_inspect.errors import InputError
    from double_entry_inspect.harness.attach.own_tools import logged_tools
    from double_entry_inspect.harness.attach.task import double_entry
    from double_entry_inspect.harness.run.tools import workflow_tools
    from double_entry_inspect.trace.readers import Problem
    from double_entry_inspect.workflow.load import load_workflows
    from double_entry_inspect.workflow.model import Workflow

__all__ = [
    "Audit",
    "Finding",
    "InputError",
    "Problem",
    "Workflow",
    "audit",
    "audit_run",
    "double_entry",
    "load_workflows",
    "logged_tools",
    "workflow_tools",
]

# Imported on first use, because loading Inspect takes seconds.
_MODULES = {
    "Audit": "auditing.result",
    "Finding": "checks.finding",
    "InputError": "errors",
    "Problem": "trace.readers",
    "Workflow": "workflow.model",
    "audit": "auditing.stream",
    "audit_run": "auditing.stream",
    "double_entry": "harness.attach.task",
    "load_workflows": "workflow.load",
    "logged_tools": "harness.attach.own_tools",
    "workflow_tools": "harness.run.tools",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
