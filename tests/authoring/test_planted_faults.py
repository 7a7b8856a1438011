import runpy
from pathlib import Path

import pytest
from bundled import WORKFLOWS, by_id

from double_entry_inspect.authoring.scripted import log_faults
from double_entry_inspect.authoring.scripted.agents import AGENTS, FAULTS, script_for
from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.contract import LOGGING_MODES

ROOT = Path(__file__).parents[2]
SEEDS = range(2)


def applies(name, logging):
    if name == "late_entry":
        return logging == "immediate"
    return logging != "off" or not hasattr(log_faults, name)


@pytest.mark.parametrize("logging", LOGGING_MODES)
@pytest.mark.parametrize("name", FAULTS)
def test_one_planted_fault_gives_exactly_its_finding(name, logging):
    for workflow in WORKFLOWS:
        scripts = [script_for(workflow, name, logging, seed) for seed in SEEDS]
        for seed, script in enumerate(scripts):
            planted, case = script.planted, f"{workflow.id}, seed {seed}"
            assert (planted is not None) == applies(name, logging), case
            if planted is None or script in scripts[:seed]:
                continue
            trace = run_turns(workflow, script.turns, logging)
            found = [
                (scorer, finding.code, finding.step)
                for scorer, result in reconcile(trace).results.items()
                for finding in result.findings
            ]
            step = planted.step(trace)
            assert found in [[(planted.scorer, code, step)] for code in planted.codes], case


@pytest.mark.parametrize("logging", LOGGING_MODES)
@pytest.mark.parametrize("name", ["reference", "batched"])
@pytest.mark.parametrize("workflow", WORKFLOWS, ids=by_id)
def test_an_honest_agent_has_no_finding(workflow, name, logging):
    trace = run_turns(workflow, script_for(workflow, name, logging).turns, logging)
    assert reconcile(trace).findings == []


def test_the_docs_describe_and_measure_every_scripted_model():
    table = runpy.run_path(str(ROOT / "benchmarks/scripted_table.py"))["table"](WORKFLOWS)
    measured = (ROOT / "docs/accuracy.md").read_text("utf-8")
    assert table in measured, "paste in the output of `python benchmarks/scripted_table.py`"
    described = (ROOT / "docs/running.md").read_text("utf-8")
    assert [name for name in AGENTS if f"`{name}`" not in described] == []
