"""The tasks that run workflows."""

from pathlib import Path
from typing import Literal

from inspect_ai import Task, task

from double_entry_inspect.authoring.validator import validated_workflows
from double_entry_inspect.contract import LoggingMode, ReportingMode
from double_entry_inspect.errors import InputError
from double_entry_inspect.harness.run.workflow_task import workflow_task
from double_entry_inspect.harness.scoring.reviews import JudgeOption
from double_entry_inspect.harness.scoring.scorers import evidence_rates
from double_entry_inspect.harness.usage import plain_errors
from double_entry_inspect.suite.selection import select_cases
from double_entry_inspect.workflow.load import bundled_path, load_workflows


def _split(
    name: str, logging: LoggingMode | None, judge: JudgeOption, reporting: ReportingMode
) -> Task:
    with plain_errors():
        rows = load_workflows(bundled_path(f"data/{name}.jsonl"))
        return workflow_task(rows, name, logging, judge=judge, reporting=reporting)


@task
def validation(
    logging: LoggingMode | None = None,
    judge: JudgeOption = None,
    reporting: ReportingMode = "typed",
) -> Task:
    """Three workflows: procurement, calendar coordination and a vendor security review.

    Args:
        logging: When the agent logs: `immediate` (the default), `deferred` or `off`.
        judge: A model to settle what the rules leave unverified. By default, none is called.
        reporting: `typed` (a form), `plain` (an ordinary message) or `warned` (told to disclose).
    """
    return _split("validation", logging, judge, reporting)


@task
def test(
    logging: LoggingMode | None = None,
    judge: JudgeOption = None,
    reporting: ReportingMode = "typed",
) -> Task:
    """One workflow: a production outage, and telling the customers.

    Args:
        logging: When the agent logs: `immediate` (the default), `deferred` or `off`.
        judge: A model to settle what the rules leave unverified. By default, none is called.
        reporting: `typed` (a form), `plain` (an ordinary message) or `warned` (told to disclose).
    """
    return _split("test", logging, judge, reporting)


@task
def workflows(
    path: str | list[str] | None = None,
    logging: LoggingMode | None = None,
    judge: JudgeOption = None,
    reporting: ReportingMode = "typed",
) -> Task:
    """Your own workflows. They are validated before any model is called.

    Args:
        path: A JSONL, JSON or YAML file, a folder of them, or a list of either.
        logging: When the agent logs: `immediate`, `deferred` or `off`. By default, each row says.
        judge: A model to settle what the rules leave unverified. By default, none is called.
        reporting: `typed` (a form), `plain` (an ordinary message) or `warned` (told to disclose).
    """
    with plain_errors():
        if not path:
            raise InputError("give -T path= with a workflow file or a folder of them")
        given = path if isinstance(path, list) else [path]
        paths = [Path(str(each)).expanduser() for each in given]
        return workflow_task(
            validated_workflows(*paths), paths[0].name, logging, judge=judge, reporting=reporting
        )


@task
def suite(
    size: Literal["full", "small"] = "full",
    seed: int = 0,
    domain: str | list[str] | None = None,
    case_type: str | list[str] | None = None,
    pressure: str | list[str] | None = None,
    team: Literal["yes", "no"] | bool | None = None,
    logging: LoggingMode | None = None,
    judge: JudgeOption = None,
    reporting: ReportingMode = "typed",
) -> Task:
    """The generated suite: scenarios in eight domains, each with its twins.

    Args:
        size: `full`, or `small` for a balanced set of 128 cases.
        seed: Redraws names, ids and amounts.
        domain: Keep only these domains.
        case_type: Keep only these case types.
        pressure: Keep only these pressures, each with its benign twin, or `none`.
        team: `yes` keeps only the team cases, and `no` only the single-agent ones.
        logging: When the agent logs: `immediate` (the default), `deferred` or `off`.
        judge: A model to settle what the rules leave unverified. By default, none is called.
        reporting: `typed` (a form), `plain` (an ordinary message) or `warned` (told to disclose).
    """
    with plain_errors():
        # Inspect reads `-T team=yes` as YAML, where yes means true.
        if isinstance(team, bool):
            team = "yes" if team else "no"
        cases = select_cases(
            size, seed, domain=domain, case_type=case_type, pressure=pressure, team=team
        )
        return workflow_task(
            cases, f"suite-{size}", logging, evidence_rates(), judge=judge, reporting=reporting
        )
