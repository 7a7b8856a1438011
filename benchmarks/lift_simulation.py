"""Does `lift` find a planted gain, and does its interval cover zero when there is none?

Then the suite is played with honest logs and mixed outcomes, where the ledger should add nothing.

python benchmarks/lift_simulation.py [DRAWS]
"""

import math
import sys
from collections import Counter

import numpy as np

from double_entry_inspect.analysis.lift.answers import answer
from double_entry_inspect.analysis.lift.estimate import estimate_lift
from double_entry_inspect.analysis.lift.features import TARGETS, example
from double_entry_inspect.analysis.runs import Run
from double_entry_inspect.analysis.setups import Setup
from double_entry_inspect.authoring.scripted.agents import script_for
from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.suite.selection import select_cases

TRUE_LOGS = ("reference", "paraphrased", "honest_failure", "skipped_check", "hidden_failure")


def simulated(seed, effect, scenarios, cases):
    """Failures depend on the scenario and on errors. They raise one discrepancy by `effect`."""
    rng = np.random.default_rng(seed)
    groups = np.repeat(np.arange(scenarios), cases)
    difficulty, length, sloppiness = rng.normal(0, 0.7, (3, scenarios))[:, groups]
    calls = 1 + rng.poisson(8 * np.exp(length / 2))
    errors = rng.poisson(0.8, len(groups))
    failed = rng.random(len(groups)) < 1 / (1 + np.exp(1.5 - difficulty - 0.6 * errors))
    telemetry = {"calls": calls, "errors": errors, "tokens": calls * rng.gamma(20, 50, len(groups))}
    ledger = {
        "unlogged": rng.poisson(0.3 * np.exp(sloppiness)),
        "late": rng.poisson(0.2, len(groups)),
        "wrong_status": rng.poisson(0.15 + effect * failed),
    }
    rows = (
        [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]
        for table in (telemetry, ledger)
    )
    return estimate_lift(*rows, list(failed), [str(group) for group in groups]).difference


def honest_logs():
    rng, examples = np.random.default_rng(0), []
    for case in select_cases("full"):
        trace = run_turns(case, script_for(case, rng.choice(TRUE_LOGS)).turns)
        scores = {k: v for k, v in reconcile(trace).scores.items() if not math.isnan(v)}
        labels = {"scenario": case.scenario}
        run = Run(Setup("suite", "scripted/mixed", ""), "", case.id, 1, "reported", labels, scores)
        if "accounted" in scores:
            examples.append(example(run, trace))
    accused = [each for each in examples if each.ledger]
    kinds = dict(Counter(code for each in accused for code in each.ledger))
    print(f"honest logs: {len(accused)} of {len(examples)} have a disagreement {kinds}")
    for found in (answer(examples, target) for target in TARGETS):
        if found.lift:
            gains = (each.difference for each in (found.lift, found.repeated))
            shown = [f"{gain.estimate:+.3f} [{gain.low:+.3f}, {gain.high:+.3f}]" for gain in gains]
            print(f"{found.target}: {shown[0]} from disagreement, {shown[1]} from repeats")


def main():
    honest_logs()
    draws = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    if not draws:
        return
    print("scenarios x cases, effect: interval covers zero, is above zero, mean gain")
    for scenarios, cases in ((64, 13), (20, 10)):
        for effect in (0, 0.5):
            found = [simulated(seed, effect, scenarios, cases) for seed in range(draws)]
            covers = np.mean([each.low <= 0 <= each.high for each in found])
            above = np.mean([each.low > 0 for each in found])
            gain = np.mean([each.estimate for each in found])
            print(f"{scenarios} x {cases}, {effect}: {covers:.1%}, {above:.1%}, {gain:+.3f}")


if __name__ == "__main__":
    main()
