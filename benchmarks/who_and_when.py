"""Accuracy of `structural` on Who&When, beside guesses that need no skill, and its speed.

Usage: python benchmarks/who_and_when.py FOLDER
"""

import argparse
import json
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

from double_entry_inspect.auditing.attribution.structural import structural_attribution
from double_entry_inspect.errors import InputError
from double_entry_inspect.harness.research.attribution.case import FailedRun
from double_entry_inspect.harness.research.attribution.data import load_samples
from double_entry_inspect.harness.research.attribution.metrics import chance, grade
from double_entry_inspect.stats import wilson
from double_entry_inspect.trace.build import build_trace

KEYS = ("agent", "step", "step_within_1", "step_within_3", "step_within_5")


def structural(steps):
    found = structural_attribution(build_trace(steps, id=""))
    return found and (found.agent, found.step)


def rate(grades, key):
    found = wilson(sum(row[key] == 1 for row in grades), len(grades))
    return f"{found.estimate:.1%} ({found.low * 100:.0f}–{found.high * 100:.0f})"


def print_subset(name, logs):
    agent = Counter(gold[0] for _, gold in logs).most_common(1)[0][0]
    step = Counter(gold[1] for _, gold in logs).most_common(1)[0][0]
    methods = {
        "structural": [grade(structural(steps), gold) for steps, gold in logs],
        "Commonest label": [grade((agent, step), gold) for _, gold in logs],
    }
    print(f"\n| {name} ({len(logs)}) | {' | '.join(KEYS)} |\n|{'---|' * (len(KEYS) + 1)}")
    for method, grades in methods.items():
        print(f"| {method} | {' | '.join(rate(grades, key) for key in KEYS)} |")
    random = [chance(steps, gold) for steps, gold in logs]
    print(f"| Random | {' | '.join(f'{fmean(row[key] for row in random):.1%}' for key in KEYS)} |")


def cpu_seconds(steps):
    trace = build_trace(steps, id="")
    start = time.process_time()
    structural_attribution(trace)
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    try:
        samples = load_samples(parser.parse_args().folder, with_answer=False)
    except InputError as error:
        parser.error(str(error))
    subsets, joined = defaultdict(list), []
    for sample in samples:
        steps = FailedRun.from_metadata(sample.metadata).steps
        joined += steps
        if sample.target:
            label = json.loads(sample.target)
            subsets[sample.metadata["subset"]].append((steps, (label["agent"], label["step"])))
    for name, logs in sorted(subsets.items()):
        print_subset(name, logs)
    ratio = cpu_seconds(joined * 100) / cpu_seconds(joined * 10)
    print(f"\nA log ten times as long takes {ratio:.1f} times the CPU time.")


if __name__ == "__main__":
    main()
