"""Prove the instrument: run the trials of many rows, and count."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from double_entry_inspect.authoring.scripted.agents import AGENTS
from double_entry_inspect.authoring.validator.trials import Trial, trials
from double_entry_inspect.errors import WorkflowError
from double_entry_inspect.parallel import map_rows
from double_entry_inspect.workflow.model import Workflow

CHECKS = (*AGENTS, "plain_message", "deleted_action", "swapped_calls", "action_before_evidence")


@dataclass(frozen=True, slots=True)
class Failure:
    workflow: str
    check: str
    message: str

    def __str__(self) -> str:
        return f"{self.workflow}: {self.check}: {self.message}"


@dataclass(frozen=True, slots=True)
class Selfcheck:
    workflows: int
    checked: dict[str, int]
    """How many trials each check had."""
    failures: list[Failure]


def selfcheck(workflows: Sequence[Workflow], processes: int = 1) -> Selfcheck:
    """Run every trial of every row. The rows have to be valid."""
    counts: Counter[str] = Counter(dict.fromkeys(CHECKS, 0))
    failures = []
    for workflow, found in zip(workflows, map_rows(_trials, workflows, processes), strict=True):
        counts.update(trial.check for trial in found)
        failures += [Failure(workflow.id, check, why) for check, why in found if why]
    return Selfcheck(len(workflows), dict(counts), failures)


def _trials(workflow: Workflow) -> list[Trial]:
    found: list[Trial] = []
    try:
        for trial in trials(workflow):
            found.append(trial)
    except WorkflowError as error:
        found.append(Trial("error", str(error)))
    return found
