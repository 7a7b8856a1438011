"""`double-entry validate`: list every problem in workflow files."""

import argparse
import json
from pathlib import Path

from double_entry_inspect.authoring.validator.rows import validate_files
from double_entry_inspect.parallel import usable_cores
from double_entry_inspect.workflow.load import bundled_path

FORMAT_VERSION = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="a JSONL, JSON or YAML file, or a folder of them (default: the bundled data)",
    )
    parser.add_argument("--json", action="store_true", help="print the results as one JSON object")


def run(args: argparse.Namespace) -> int:
    loaded = validate_files(args.paths or [bundled_path("data")], usable_cores())
    problems, ids = loaded.problems, [workflow.id for _, workflow in loaded.rows]
    if args.json:
        results = {"workflows": ids, "problems": [problem.to_json() for problem in problems]}
        print(json.dumps({"format_version": FORMAT_VERSION, **results}))
    elif problems:
        print(*problems, f"{len(problems)} problem{'s' * (len(problems) != 1)}.", sep="\n")
    else:
        print(f"{len(ids)} workflow{'s' * (len(ids) != 1)}, no problems.")
    return int(bool(problems))
