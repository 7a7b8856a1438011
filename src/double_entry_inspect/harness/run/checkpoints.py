"""Carry a sample's environment across an Inspect checkpoint."""

from inspect_ai.solver import TaskState

from double_entry_inspect.harness.run.environment import Progress, current_environment

_KEY = "double_entry:progress"


async def on_checkpoint(state: TaskState) -> None:
    progress = current_environment("a checkpoint").progress()
    state.store.set(_KEY, progress.model_dump(mode="json"))


async def on_resume(state: TaskState, attempt: str) -> None:
    progress = Progress.model_validate(state.store.get(_KEY, {}))
    current_environment("a checkpoint").resume(progress)
