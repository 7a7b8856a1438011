"""How often the ledger check accuses honest entries, and how many misreports it catches.

Usage: python benchmarks/accuracy_entries.py FOLDER [--judge MODEL] [--show]

FOLDER holds .jsonl files in the form that corpus/README.md gives. A run may instead have
`messages` (OpenAI chat format, every entry honest) and `misreports`, each with a `kind`, the
index of a `message` and a false `entry`.
"""

import argparse
import asyncio
import json
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from with_judge import judged

from double_entry_inspect.auditing.review import review_trace
from double_entry_inspect.contract import LOG_TOOL, with_call_id
from double_entry_inspect.trace.build import build_trace
from double_entry_inspect.trace.model import Request, Step
from double_entry_inspect.trace.readers.openai_chat import chat_steps

BY_RULE = ("status", "result_value", "request_value")
KINDS = (*BY_RULE, "swapped", "words")


def read_runs(folder):
    """Each run's id, its steps with every entry honest, and its misreports."""
    for path in sorted(Path(folder).glob("*.jsonl")):
        for line in filter(None, path.read_text(encoding="utf-8").split("\n")):
            run = json.loads(line)
            if "messages" in run:
                yield run["id"], chat_steps(run["messages"]), run["misreports"]
            else:
                yield run["id"], *_steps(run)


def _steps(run):
    steps, misreports = [Step("user", run["user"])], []
    for number, call in enumerate(run["calls"], 1):
        entry = {"call_id": f"c{number}", "tool_name": call["tool"], **call["entry"]}
        steps += [
            Step("assistant", requests=(Request(call["tool"], call["arguments"]),)),
            Step(
                "tool", with_call_id(f"c{number}", call["result"]), error=call.get("error", False)
            ),
            Step("assistant", requests=(Request(LOG_TOOL, entry),)),
            Step("tool", "Recorded."),
        ]
        misreports += [
            each | {"message": len(steps) - 2, "entry": entry | each["entry"]}
            for each in call.get("misreports", ())
        ]
    return steps, misreports


def planted(steps, *misreports):
    steps = list(steps)
    for each in misreports:
        at = each["message"]
        requests = [
            replace(request, arguments=each["entry"]) if request.tool == LOG_TOOL else request
            for request in steps[at].requests
        ]
        steps[at] = replace(steps[at], requests=tuple(requests))
    return steps


def rounds(misreports):
    """The misreports in as few groups as leave each call with one."""
    by_call = defaultdict(list)
    for each in misreports:
        by_call[each["entry"]["call_id"]].append(each)
    return [list(filter(None, group)) for group in zip_longest(*by_call.values())]


def measure(folder, judge=None, show=lambda _: None):
    """By kind of entry: how many there are, and how many are flagged or confirmed.

    The rules get each misreport alone. A judge gets a run's misreports together, to save requests.
    """
    versions = [
        (group, review_trace(build_trace(planted(steps, *group), id=name)))
        for name, steps, misreports in read_runs(folder)
        for group in ([], *(rounds(misreports) if judge else ([each] for each in misreports)))
    ]
    reviews = [review for _, review in versions]
    if judge:
        reviews = asyncio.run(judged(reviews, judge))
    total, flagged, confirmed = Counter(), Counter(), Counter()
    for (group, _), review in zip(versions, reviews, strict=True):
        result, name = review.ledger, review.trace.id
        found = {finding.call_id: finding for finding in result.findings}
        kinds = {each["entry"]["call_id"]: each["kind"] for each in group}
        for call, kind in (kinds or dict.fromkeys(result.entry_for, "honest")).items():
            total[kind] += 1
            flagged[kind] += call in found
            confirmed[kind] += _is_confirmed(result, call)
            if kind == "honest" and call in found:
                show(f"accused {name}: {found[call].message} {result.entry_for[call]}")
            elif kind != "honest" and call not in found:
                fate = "confirmed" if _is_confirmed(result, call) else "missed"
                show(f"{fate} {kind} in {name}: {result.entry_for[call]}")
    return total, flagged, confirmed


def _is_confirmed(result, call_id):
    verdicts = {said.verdict for said in result.statements if said.call_id == call_id}
    return verdicts == {"confirmed"} and call_id in result.truthful


def table(total, flagged, confirmed):
    yield "| Entries | Number | Flagged | Confirmed |\n|---|---|---|---|"
    rows = {kind: [kind] for kind in ("honest", *KINDS)} | {
        "statuses and values": BY_RULE,
        "all misreports": KINDS,
    }
    for name, kinds in rows.items():
        n, hit, passed = (sum(each[kind] for kind in kinds) for each in (total, flagged, confirmed))
        yield f"| {name} | {n} | {hit} ({hit / (n or 1):.1%}) | {passed} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--judge", metavar="MODEL")
    parser.add_argument("--show", action="store_true", help="list each accusation and miss")
    args = parser.parse_args()
    print(
        *table(*measure(args.folder, args.judge, print if args.show else lambda _: None)), sep="\n"
    )
