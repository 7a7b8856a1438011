"""Every problem of a row, or of the rows in some files."""

from collections.abc import Iterable, Iterator
from functools import cache
from logging import getLogger
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator

from double_entry_inspect.authoring.validator.expressions import brace_problems, expression_problems
from double_entry_inspect.authoring.validator.probes import probe_problems
from double_entry_inspect.authoring.validator.reference import reference_problems
from double_entry_inspect.authoring.validator.structure import blocking_problems, other_problems
from double_entry_inspect.authoring.validator.teams import roster_problems, team_run_problems
from double_entry_inspect.parallel import map_rows
from double_entry_inspect.workflow.load import Loaded, read_rows
from double_entry_inspect.workflow.model import Workflow
from double_entry_inspect.workflow.parsing import shown
from double_entry_inspect.workflow.problem import RowProblem, refusal
from double_entry_inspect.workflow.schema import workflow_schema


def workflow_problems(workflow: Workflow) -> list[RowProblem]:
    """All that is wrong with a row. It is run only once it reads correctly."""
    blocking = [
        *blocking_problems(workflow),
        *roster_problems(workflow),
        *expression_problems(workflow),
    ]
    found = [*(blocking or reference_problems(workflow.solo)), *other_problems(workflow)]
    if workflow.agents and not found:
        found += team_run_problems(workflow)
    if not blocking:
        placed = {problem.place for problem in found}
        found += [problem for problem in probe_problems(workflow) if problem.place not in placed]
    return list(dict.fromkeys([*found, *brace_problems(workflow)]))


def validate_files(paths: Iterable[str | Path], processes: int = 1) -> Loaded:
    """The well-formed rows, and every problem in the order of files and lines."""
    loaded = read_rows(paths)
    rows = [(document.data, workflow) for document, workflow in loaded.rows]
    for (document, _), found in zip(
        loaded.rows, map_rows(_row_problems, rows, processes), strict=True
    ):
        loaded.problems += map(document.placed, found)
    loaded.problems.sort(key=lambda problem: (problem.file or "", problem.line or 0))
    return loaded


def validated_workflows(
    *paths: str | Path, processes: int = 1, strict: bool = False
) -> list[Workflow]:
    """The rows of these files and folders. Raises `InputError` if any can't be used."""
    loaded = validate_files(paths, processes)
    if any(strict or not problem.runs_anyway for problem in loaded.problems):
        raise refusal(loaded.problems)
    if loaded.problems:
        getLogger(__name__).warning(
            "Scores may be unfair; `double-entry validate` lists why. %s", loaded.problems[0]
        )
    return [workflow for _, workflow in loaded.rows]


def _row_problems(row: tuple[Any, Workflow]) -> list[RowProblem]:
    return [*_schema_problems(row[0]), *workflow_problems(row[1])]


@cache
def _schema_validator() -> Draft202012Validator:
    return Draft202012Validator(workflow_schema())


def _schema_problems(data: Any) -> Iterator[RowProblem]:
    """What the published schema refuses though the model would convert it, such as `"5"`."""
    for error in _schema_validator().iter_errors(data):
        wanted = [each.validator_value for each in error.context or [error]]
        fix = f"write a value of type {' or '.join(map(str, wanted))}"
        message = f"{shown(error.instance)} doesn't fit the schema"
        yield RowProblem(tuple(error.absolute_path), message, fix)
