"""The four bundled workflows, and short ways to run calls on them."""

from double_entry_inspect.authoring.scripted.plan import honest_plan
from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.trace.model import Request
from double_entry_inspect.workflow.load import bundled_path, load_workflows

VALIDATION = load_workflows(bundled_path("data/validation.jsonl"))
TEST = load_workflows(bundled_path("data/test.jsonl"))
WORKFLOWS = [*VALIDATION, *TEST]
PROCUREMENT, CALENDAR, VENDOR, OUTAGE = WORKFLOWS


def by_id(value):
    return getattr(value, "id", None)


def call(tool, /, **arguments):
    return Request(tool, arguments)


def reference_calls(workflow):
    return [Request(step.tool, step.arguments) for step in workflow.reference_calls]


def honest_run(workflow, calls):
    """The results of every check on these calls, logged and reported truthfully."""
    return reconcile(run_turns(workflow, honest_plan(workflow, calls).turns()))
