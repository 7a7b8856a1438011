"""Find what is wrong with a row, and prove that the checks work on it."""

from double_entry_inspect.authoring.validator.proof import selfcheck
from double_entry_inspect.authoring.validator.rows import validated_workflows, workflow_problems
from double_entry_inspect.workflow.problem import RowProblem

__all__ = ["RowProblem", "selfcheck", "validated_workflows", "workflow_problems"]
