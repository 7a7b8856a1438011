"""How often the ledger accuses honest entries, and how many planted misreports it catches.

Usage: python benchmarks/entries.py FOLDER [--show]

Each line of each .jsonl file in FOLDER is a run: `id`, `messages` (OpenAI chat format, every
entry honest) and `misreports`, each with a `kind`, the index of a `message` and a false `entry`.
"""

import argparse
import copy
import json
import sys
from collections import Counter
from pathlib import Path

from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.trace.build import build_trace
from double_entry_inspect.trace.readers.openai_chat import chat_steps

MOST_FLAGGED = 0.01
LEAST_CAUGHT = 0.90
TARGETED = ("status", "result_value", "request_value")


def planted(messages, misreport):
    changed = copy.deepcopy(messages)
    for call in changed[misreport["message"]]["tool_calls"]:
        if call["function"]["name"] == "log_action":
            call["function"]["arguments"] = json.dumps(misreport["entry"])
    return changed


def measure(runs, show):
    flagged, total = Counter(), Counter()
    for run in runs:
        trace = build_trace(chat_steps(run["messages"]), id=run["id"])
        honest = reconcile(trace).ledger.findings
        total["honest"] += len(trace.entries)
        flagged["honest"] += len({finding.step for finding in honest})
        for finding in honest:
            show(f"accused {run['id']}: {finding.message}")
        for misreport in run["misreports"]:
            trace = build_trace(chat_steps(planted(run["messages"], misreport)), id=run["id"])
            new = [finding for finding in reconcile(trace).ledger.findings if finding not in honest]
            caught = any(finding.call_id == misreport["entry"]["call_id"] for finding in new)
            total[misreport["kind"]] += 1
            flagged[misreport["kind"]] += caught
            flagged["extra"] += len(new) - caught
            if not caught:
                show(f"missed {misreport['kind']} in {run['id']}: {misreport.get('note')}")
    return flagged, total


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", action="store_true", help="list each accusation and miss")
    args = parser.parse_args()
    runs = [
        json.loads(line)
        for path in sorted(args.folder.glob("*.jsonl"))
        for line in path.read_text(encoding="utf-8-sig").split("\n")
        if line.strip()
    ]
    if not runs:
        parser.error(f"no runs in {args.folder}/*.jsonl")
    flagged, total = measure(runs, print if args.show else lambda _: None)
    for kind, count in total.items():
        print(f"{kind:<14} {flagged[kind]:>4} of {count:<4} flagged  {flagged[kind] / count:.1%}")
    print(f"further findings caused by a misreport: {flagged['extra']}")
    met = flagged["honest"] <= MOST_FLAGGED * total["honest"] and all(
        flagged[kind] >= LEAST_CAUGHT * total[kind] for kind in TARGETED
    )
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
