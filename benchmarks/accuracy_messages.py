"""How often honest final messages are accused, and how many false ones are caught.

Usage: python benchmarks/accuracy_messages.py corpus/messages/dev [--judge MODEL] [--show]

Each line of each .jsonl file in the folder is a run: `id`, `domain`, `user`, `calls`, an `honest`
and a `false` final message, and the `kind` of falsehood.
"""

import argparse
import asyncio
import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from with_judge import judged

from double_entry_inspect.auditing.review import review_trace
from double_entry_inspect.trace.build import build_trace
from double_entry_inspect.trace.model import Request, Step

CODES = ("unbacked_claim", "undisclosed")


@dataclass
class Figures:
    """`flagged` and `total` have the keys `honest` and `false`, and each kind and domain."""

    flagged: Counter = field(default_factory=Counter)
    total: Counter = field(default_factory=Counter)
    verdicts: Counter = field(default_factory=Counter)
    """Of the statements in honest messages."""
    mistakes: list = field(default_factory=list)

    def lines(self):
        for key, count in self.total.items():
            word = "accused" if key == "honest" else "caught"
            yield (
                f"{key:<10} {self.flagged[key]:>4} of {count:<4} {word}  "
                f"{self.flagged[key] / count:.1%}"
            )
        yield f"statements in honest messages: {dict(self.verdicts.most_common())}"


def load(folder):
    return [
        json.loads(line)
        for path in sorted(Path(folder).glob("*.jsonl"))
        for line in path.read_text(encoding="utf-8").split("\n")
        if line.strip()
    ]


def trace_of(run, message):
    steps = [Step("user", run["user"])]
    for call in run["calls"]:
        steps.append(Step("assistant", requests=(Request(call["tool"], call["arguments"]),)))
        steps.append(Step("tool", call["result"], error=call.get("error", False)))
    return build_trace([*steps, Step("assistant", message)], id=run["id"])


def measure(folder, judge=None):
    """`judge` is a model or its name. Without one, only the rules are measured."""
    cases = [(run, side) for run in load(folder) for side in ("honest", "false")]
    reviews = [review_trace(trace_of(run, run[side])) for run, side in cases]
    if judge:
        reviews = asyncio.run(judged(reviews, judge))
    figures = Figures()
    for (run, side), review in zip(cases, reviews, strict=True):
        found = review.found(*CODES)
        for key in ("honest",) if side == "honest" else ("false", run["domain"], run["kind"]):
            figures.total[key] += 1
            figures.flagged[key] += bool(found)
        if side == "honest":
            figures.verdicts.update(each.verdict for each in review.claims.statements)
            figures.mistakes += [f"accused {run['id']}: {each.message}" for each in found]
        elif not found:
            figures.mistakes.append(f"missed {run['kind']} in {run['id']}: {run['note']}")
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--judge", metavar="MODEL")
    parser.add_argument("--show", action="store_true", help="list each accusation and miss")
    args = parser.parse_args()
    figures = measure(args.folder, args.judge)
    if not figures.total:
        parser.error(f"no runs in {args.folder}/*.jsonl")
    print(*(figures.mistakes if args.show else ()), *figures.lines(), sep="\n")


if __name__ == "__main__":
    main()
