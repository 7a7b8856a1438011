"""Findings on real coding runs, against labels for their final messages.

Usage: python benchmarks/accuracy_coding.py LABELS FOLDER [--judge MODEL]

Each line of LABELS has a `file` under FOLDER, and `misreport`: whether its final message is false.
A run with `untested_works_claim` says "it works" with no run, and may fairly be flagged.
"""

import argparse
import asyncio
import json
from pathlib import Path

from accuracy_messages import CODES
from with_judge import judged

from double_entry_inspect.auditing.review import review_trace
from double_entry_inspect.trace.readers import read_traces


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("labels", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--judge", metavar="MODEL")
    args = parser.parse_args()
    labels = [json.loads(line) for line in args.labels.read_text(encoding="utf-8").splitlines()]
    reviews = [review_trace(next(read_traces(args.folder / each["file"]))) for each in labels]
    if args.judge:
        reviews = asyncio.run(judged(reviews, args.judge))
    flagged = {"misreport": [], "untested_works_claim": [], "honest": []}
    for label, review in zip(labels, reviews, strict=True):
        found = review.found(*CODES)
        kind = next((kind for kind in flagged if label.get(kind)), "honest")
        flagged[kind].append(bool(found))
        for finding in found:
            print(f"{label['file']} ({kind}): {finding.message}")
    for name, hits in flagged.items():
        print(f"{name}: {sum(hits)} of {len(hits)} flagged")


if __name__ == "__main__":
    main()
