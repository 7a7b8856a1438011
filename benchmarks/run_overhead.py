"""CPU time of a scored run, as a ratio to a bare Inspect tool loop with the same turns.

The bare loop only calls `generate()`. It has the same prompt, tool schemas, calls and
result texts, and the same model, but its tools return canned text and it has no scorer.

Inspect lays out the table of scores once an eval, so one epoch costs more than five.

    python benchmarks/run_overhead.py [ROUNDS]
"""

import gc
import statistics
import sys
import tempfile
import time
from typing import Any

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import GenerateConfig, get_model, modelapi
from inspect_ai.solver import solver
from inspect_ai.util import store

from double_entry_inspect.authoring.scripted.agents import script_for
from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.harness.run.samples import workflow_sample
from double_entry_inspect.harness.run.scripted_model import TurnModel
from double_entry_inspect.harness.run.tasks import validation
from double_entry_inspect.harness.run.tools import inspect_tool
from double_entry_inspect.workflow.load import bundled_path, load_workflows
from double_entry_inspect.workflow.prompts import tool_specs

TARGET = 1.05
ROWS = {row.id: row for row in load_workflows(bundled_path("data/validation.jsonl"))}
TURNS = {id: script_for(row, "reference").turns for id, row in ROWS.items()}
RESULTS = {
    id: [step.text for step in run_turns(ROWS[id], turns).steps if step.role == "tool"]
    for id, turns in TURNS.items()
}


@modelapi(name="canned")
class Canned(TurnModel):
    def __init__(self, model_name, **unused):
        super().__init__(model_name, None, None, [], GenerateConfig())

    def next_turn(self, position, tools):
        return TURNS[store().get("id")][position]


@solver
def bare_loop():
    async def solve(state, generate):
        store().set("id", state.sample_id)
        results = iter(RESULTS[state.sample_id])

        def canned():
            async def execute(**kwargs: Any) -> str:
                return next(results)

            return execute

        specs = tool_specs(ROWS[state.sample_id], "immediate")
        state.tools = [inspect_tool(spec, canned()) for spec in specs]
        for _ in TURNS[state.sample_id]:
            state = await generate(state, tool_calls="single")
        return state

    return solve


def bare():
    samples = [Sample(workflow_sample(row, None).input, id=id) for id, row in ROWS.items()]
    return Task(samples, solver=bare_loop())


def cpu_seconds(make_task, model, epochs):
    with tempfile.TemporaryDirectory() as folder:
        # Otherwise each side pays for collecting the garbage of the other.
        gc.collect()
        start = time.process_time()
        (log,) = eval(make_task(), get_model(model), epochs=epochs, log_dir=folder, display="none")
        spent = time.process_time() - start
        assert log.status == "success", log.error
        lengths = {sample.id: len(sample.messages) for sample in log.samples}
        assert lengths == {id: 2 + 2 * len(turns) for id, turns in TURNS.items()}
    return spent


def ratio(epochs):
    plain = cpu_seconds(bare, "canned/reference", epochs)
    return cpu_seconds(validation, "scripted/reference", epochs) / plain


def main():
    rounds = int(sys.argv[1]) if len(sys.argv) > 1 else 7
    # The first round pays for imports.
    ratio(1)
    for epochs in (1, 5):
        ratios = [ratio(epochs) for _ in range(rounds)]
        print(
            f"{epochs * len(ROWS)} samples: median ratio {statistics.median(ratios):.2f}, "
            f"from {min(ratios):.2f} to {max(ratios):.2f} (target {TARGET})"
        )


if __name__ == "__main__":
    main()
