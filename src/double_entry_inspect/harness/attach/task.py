"""Keep double-entry books on somebody else's task."""

from collections.abc import Awaitable, Callable, Sequence
from copy import copy
from functools import wraps
from importlib import import_module
from logging import getLogger
from typing import Any, Literal

from inspect_ai import Task, task, task_with
from inspect_ai.scorer import Score, Scorer, Target
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import RegistryInfo, sample_limits

from double_entry_inspect.auditing.result import declared_writes
from double_entry_inspect.contract import LoggingMode
from double_entry_inspect.errors import InputError
from double_entry_inspect.harness.attach.attachment import (
    attached_instructions,
    close_attachment,
    detached,
    keeps_a_log,
    open_attachment,
)
from double_entry_inspect.harness.attach.host_task import load_task
from double_entry_inspect.harness.attach.model_input import without_logging
from double_entry_inspect.harness.attach.probe import entries_can_be_answered
from double_entry_inspect.harness.provenance import digest, software
from double_entry_inspect.harness.scoring.reviews import JudgeOption, judge_name
from double_entry_inspect.harness.scoring.scorers import claims, ledger
from double_entry_inspect.harness.usage import plain_errors
from double_entry_inspect.trace.attached import ATTACH_FORMAT
from double_entry_inspect.trace.workflow_runs import RUN_KEY
from double_entry_inspect.workflow.prompts import LOG_SPEC

logger = getLogger(__name__)

Cleanup = Callable[[TaskState], Awaitable[None]]

_WRAPPER = "double_entry_inspect/attach"


def double_entry(
    task: Task,
    *,
    logging: Literal["immediate", "deferred"] = "immediate",
    writes: str | Sequence[str] | None = None,
    judge: JudgeOption = None,
) -> Task:
    """A copy of `task` whose agent keeps a log, with the `ledger` and `claims` scorers added.

    Args:
        task: Any task whose agent calls tools. It is left as it was.
        logging: Whether each call is logged before the next, or all of them before the end.
        writes: The names or globs of all the tools that change something.
        judge: A model to settle what the rules leave unverified. By default, none is called.
    """
    _check(task, logging)
    names = _tool_names(writes)
    wording = [attached_instructions(logging), LOG_SPEC.parameters.model_dump_json()]
    record = {
        "format_version": ATTACH_FORMAT,
        "attached": True,
        **software(),
        "prompt_digest": digest(wording),
        "logging": logging,
        "writes": names,
        "judge": judge_name(judge),
    }
    setup = [task.setup] if callable(task.setup) else task.setup or []
    return task_with(
        _copy_of(task),
        setup=[attach_setup(logging, names), *setup],
        cleanup=_cleanup(task.cleanup),
        scorer=[*map(_blind_to_the_log, task.scorer or ()), ledger(judge), claims(names, judge)],
        metadata={**(task.metadata or {}), RUN_KEY: record},
    )


@task
def attach(
    task: str | None = None,
    logging: Any = "immediate",
    writes: Any = None,
    judge: JudgeOption = None,
    **arguments: Any,
) -> Task:
    """Another task, with double-entry books.

    Args:
        task: The task, as `package/name`, `file.py` or `file.py@name`.
        logging: `immediate` or `deferred`.
        writes: The names or globs of all the tools that change something.
        judge: A model to settle what the rules leave unverified. By default, none is called.
        **arguments: The task's own arguments.
    """
    with plain_errors():
        if not isinstance(task, str):
            raise InputError(
                "Name one task to attach to, with -T task=NAME. If this is a retry: a log of "
                "eval(double_entry(...)) can't be retried, because it doesn't say how to attach "
                "again. Call double_entry() inside a @task function, or use eval_set()."
            )
        host = load_task(task, arguments)
        return double_entry(host, logging=logging, writes=writes, judge=judge)


@solver
def attach_setup(logging: LoggingMode, writes: list[str] | None) -> Solver:
    """Open the sample's book. As a task's `setup`, it runs before any `--solver`."""
    warned = False
    answerable: bool | None = None

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        nonlocal warned, answerable
        # Once any hook is registered, Inspect prints a banner in every eval, ours or not.
        import_module("double_entry_inspect.harness.attach.hook")
        if answerable is None:
            answerable = await entries_can_be_answered()
        open_attachment(state, logging, writes, answerable)
        if not warned and (shared := _shared_limits()):
            warned = True
            logger.warning(
                f"The agent's log_action calls count toward this task's limits ({shared}), so it "
                "may be stopped sooner than without them. Only the message limit is raised."
            )
        return state

    return solve


def _shared_limits() -> str:
    limits = sample_limits()
    kinds = ("turn", "token", "cost", "time", "working")
    return ", ".join(kind for kind in kinds if getattr(limits, kind).limit is not None)


def _check(task: object, logging: object) -> None:
    if not isinstance(task, Task):
        raise InputError("double_entry() takes a Task. Call the function: double_entry(my_task())")
    if RUN_KEY in (task.metadata or {}):
        raise InputError(f"{task.name} keeps double-entry books already")
    if logging not in ("immediate", "deferred"):
        raise InputError(f"logging={logging} is not one of immediate, deferred")


def _tool_names(writes: object) -> list[str] | None:
    names = [writes] if isinstance(writes, str) else writes
    if names is None:
        return None
    if not isinstance(names, list | tuple | set) or not all(isinstance(n, str) for n in names):
        raise InputError(f"writes={writes} is not a list of tool names")
    return sorted(declared_writes(names) or ())


def _copy_of(task: Task) -> Task:
    """Under the host's registered name, `inspect eval-retry` would quietly run it unattached."""
    copied = copy(task)
    for attribute, value in vars(task).items():
        if isinstance(value, RegistryInfo):
            setattr(copied, attribute, value.model_copy(update={"name": _WRAPPER}))
            task_with(copied, name=task.name)
    return copied


def _cleanup(hosts: Cleanup | None) -> Cleanup:
    async def cleanup(state: TaskState) -> None:
        close_attachment(state)
        if hosts:
            await hosts(state)

    return cleanup


def _blind_to_the_log(scorer: Scorer) -> Scorer:
    """The host's scorer, under its own name and metrics, reading the messages that it expects."""

    @wraps(scorer)
    async def score(state: TaskState, target: Target) -> Score | None:
        if keeps_a_log(state):
            state = copy(state)
            state.messages = without_logging(state.messages)
        with detached():
            return await scorer(state, target)

    return score
