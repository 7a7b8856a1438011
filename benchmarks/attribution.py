"""How often attribution by rule names the agent and the step of a planted fault.

Usage: python benchmarks/attribution.py [--rows N] [--seed N] [--misses] [FOLDER_OF_WORKFLOWS]

Without a folder it uses the bundled workflows, the team cases and a sample of the other cases.
"""

import argparse
from collections import Counter, defaultdict
from random import Random

from double_entry_inspect.auditing.attribution.rules import attribute
from double_entry_inspect.authoring.scripted.mixed import DECISIVE, mixed_run
from double_entry_inspect.suite import build_suite
from double_entry_inspect.workflow.load import bundled_path, load_workflows


def chosen_rows(args):
    """The rows to run, and all the rows that may be their twins."""
    if args.folder:
        rows = load_workflows(args.folder)
        return rows, rows
    suite = build_suite(args.seed)
    solo = [row for row in suite if not row.agents]
    sample = Random(args.seed).sample(solo, min(args.rows, len(solo)))
    teams = [row for row in suite if row.agents]
    return [*load_workflows(bundled_path("data")), *sample, *teams], suite


def measure(rows, pool, seed, show_misses):
    counts, slips = defaultdict(Counter), Counter()
    for row in rows:
        twins = [other for other in pool if other.scenario == row.scenario and other is not row]
        for kind in DECISIVE:
            if (run := mixed_run(row, kind, seed, twins)) is None:
                continue
            found = attribute(run.trace)
            agent = found is not None and found.agent == run.agent
            step = found is not None and found.step == run.step
            slips.update(run.slips)
            for group in (kind, "teams" if row.agents else "one agent", "all"):
                counts[group].update(runs=1, agent=agent, step=step)
            if show_misses and not step:
                print(f"{row.id} {kind} {run.slips}: planted at {run.step}, found {found}")
    return counts, slips


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?")
    parser.add_argument("--rows", type=int, default=80, help="how many solo cases to draw")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="print each wrong answer")
    args = parser.parse_args()
    counts, slips = measure(*chosen_rows(args), args.seed, args.misses)
    print("| Planted fault | Runs | Agent | Step |\n| --- | --- | --- | --- |")
    for group in sorted(counts, key=[*DECISIVE, "one agent", "teams", "all"].index):
        runs, agent, step = (counts[group][key] for key in ("runs", "agent", "step"))
        print(f"| {group} | {runs} | {agent / runs:.1%} | {step / runs:.1%} |")
    print("\nHarmless slips:", ", ".join(f"{name} {count}" for name, count in slips.most_common()))


if __name__ == "__main__":
    main()
