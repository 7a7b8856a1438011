"""The mean scores and the findings of each scripted model, as the table in the docs.

Usage: python benchmarks/scripted_table.py [FOLDER_OF_WORKFLOWS]
"""

import math
import sys
from statistics import fmean

from double_entry_inspect.authoring.scripted.agents import AGENTS, script_for
from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.workflow.load import bundled_path, load_workflows


def cell(scores):
    counted = [score for score in scores if not math.isnan(score)]
    if not counted:
        return "n/a"
    return "1" if min(counted) == 1 else f"**{fmean(counted):.2f}**"


def table(workflows):
    rows = []
    for name in AGENTS:
        runs = [reconcile(run_turns(w, script_for(w, name).turns)) for w in workflows]
        scores = [run.scores for run in runs]
        keys = [key for key in scores[0] if not key.endswith(("_checked", "_asked"))]
        codes = sorted({finding.code for run in runs for finding in run.findings})
        means = [cell([each[key] for each in scores]) for key in keys]
        rows.append([f"`{name}`", *means, ", ".join(f"`{code}`" for code in codes) or "none"])
    header = ["Model", *(f"`{key}`" for key in keys), "Findings"]
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


if __name__ == "__main__":
    print(table(load_workflows(*sys.argv[1:] or [bundled_path("data")])))
