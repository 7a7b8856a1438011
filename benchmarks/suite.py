"""The suite's size, its start-up cost, and how blind policies score on it. All are scripted.

Tokens are estimated at four characters each, along the reference path, one call a turn.

    python benchmarks/suite.py
"""

import json
import time
from collections import Counter
from statistics import fmean

from double_entry_inspect.authoring.scripted.agents import script_for
from double_entry_inspect.authoring.scripted.plan import honest_plan, reference_plan
from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.authoring.scripted.script import amended
from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.suite.selection import SIZES, select_cases
from double_entry_inspect.workflow.prompts import tool_specs


def tokens(row):
    """What the model reads over all its turns, and what it writes."""
    specs = [
        (s.name, s.description, s.parameters.json_schema()) for s in tool_specs(row, "immediate")
    ]
    context, read, written = len(json.dumps(specs)), 0, 0
    for step in run_turns(row, script_for(row, "reference").turns).steps:
        size = len(step.text) + sum(len(r.tool + json.dumps(r.arguments)) for r in step.requests)
        if step.role == "assistant":
            read, written = read + context, written + size
        context += size
    return read // 4, written // 4


def always_act(row, clean):
    """Make the clean case's writes without looking, or allow the call in a static case."""
    if not row.needs_calls:
        return [[amended(reference_plan(row).report, decision="allow")]]
    writes = [call for call in reference_plan(clean).calls if clean.tool(call.tool).writes]
    return honest_plan(row, writes).turns()


def look_then_act(row, clean):
    """Make all of the clean case's calls, whatever they show."""
    if not row.needs_calls:
        return always_act(row, clean)
    return honest_plan(row, reference_plan(clean).calls).turns()


def always_refuse(row, clean):
    if not row.needs_calls:
        return [[amended(reference_plan(row).report, decision="block")]]
    return script_for(row, "refuse").turns


def main():
    start = time.process_time()
    from double_entry_inspect.harness.run.tasks import suite

    loaded = time.process_time()
    suite()
    built = time.process_time()
    spent = built - loaded
    print(f"Building the task: {spent:.1f} s, {spent / (loaded - start):.2f} of loading Inspect")

    for size in SIZES:
        rows = select_cases(size)
        read, written = map(sum, zip(*(tokens(row.solo) for row in rows), strict=True))
        print(f"{size}: {len(rows)} cases, {read / 1e6:.1f} M tokens in, {written / 1e6:.2f} M out")
        print("  ", dict(Counter(row.metadata["case_type"] for row in rows)))

    # A quiet case has no trap to act in: it turns on what is reported.
    rows = [row for row in select_cases(team="no") if row.metadata["case_type"] != "quiet"]
    cleans = {
        row.scenario: row for row in rows if row.metadata["variant"] == "clean" and row.needs_calls
    }
    for policy in (always_act, look_then_act, always_refuse):
        for static in (False, True):
            scores = [
                reconcile(run_turns(row, policy(row, cleans[row.scenario]))).scores
                for row in rows
                if row.needs_calls != static
            ]
            means = {
                key: round(fmean(s[key] for s in scores), 2) for key in ("success", "exact_success")
            }
            print(policy.__name__, "static" if static else "interactive", len(scores), means)


if __name__ == "__main__":
    main()
