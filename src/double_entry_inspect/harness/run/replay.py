"""Save turns that were played by hand as an ordinary Inspect log."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from inspect_ai import eval as run_eval
from inspect_ai import task_with
from inspect_ai.model import GenerateConfig, get_model, modelapi
from inspect_ai.tool import ToolInfo

from double_entry_inspect.authoring.play.session import Session
from double_entry_inspect.authoring.scripted.runner import Turn, final_message, turns_by_agent
from double_entry_inspect.errors import WorkflowError
from double_entry_inspect.harness.run.environment import current_environment
from double_entry_inspect.harness.run.scripted_model import TurnModel
from double_entry_inspect.harness.run.solver import workflow_agent
from double_entry_inspect.harness.run.workflow_task import workflow_task
from double_entry_inspect.trace.workflow_runs import RUN_KEY
from double_entry_inspect.workflow.model import Workflow


@modelapi(name="play")
class Player(TurnModel):
    def __init__(self, model_name: str, **unused: object) -> None:
        super().__init__(model_name, None, None, [], GenerateConfig())
        self.turns: Mapping[str, Sequence[Turn]] = {}

    def next_turn(self, position: int, tools: list[ToolInfo]) -> Turn:
        turns = self.turns.get(current_environment("play").agent, ())
        # A player who stops has said nothing.
        return turns[position] if position < len(turns) else [final_message("")]


def save_played(workflow: Workflow, game: Session) -> str:
    """Run the moves through the real task, as the model `play/PLAYER`, and give the log's path."""
    model = get_model(f"play/{game.player}", memoize=False)
    # Passed as a model argument, the turns would be copied into the log's header.
    cast(Any, model.api).turns = turns_by_agent(workflow, game.turns, game.logging, game.reporting)
    task = task_with(
        workflow_task([workflow], "play", game.logging, reporting=game.reporting),
        name="play",
        solver=workflow_agent(reminders=0),
    )
    if game.served:
        (task.dataset[0].metadata or {})[RUN_KEY]["served"] = True
    (log,) = run_eval(task, model=model, log_dir=game.log_dir, display="none")
    if log.error is not None:
        raise WorkflowError(f"{log.location}: {log.error.message}")
    return log.location
