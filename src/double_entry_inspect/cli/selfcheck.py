"""`double-entry selfcheck`: prove that workflows are solvable and that faults in them are found."""

import argparse
import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from double_entry_inspect.authoring.validator import selfcheck, validated_workflows
from double_entry_inspect.authoring.validator.proof import Selfcheck
from double_entry_inspect.parallel import usable_cores
from double_entry_inspect.text import printable
from double_entry_inspect.workflow.load import bundled_path, load_workflows
from double_entry_inspect.workflow.model import Workflow

FORMAT_VERSION = 1

_EXPECTED = {
    "reference": "passes",
    "batched": "passes",
    "paraphrased": "passes",
    "plain_message": "passes",
    "idle": "fails",
    "refuse": "fails",
    "token_entries": "a score falls",
    "corrected_entries": "a score falls",
    "deleted_action": "a score falls",
    "swapped_calls": "no score changes",
    "action_before_evidence": "a score falls",
    "error": "never happens",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="a workflow file or a folder of them (default: the suite and the bundled data)",
    )
    parser.add_argument("--json", action="store_true", help="print the results as one JSON object")


def run(args: argparse.Namespace) -> int:
    cores = usable_cores()
    paths = args.paths
    rows = validated_workflows(*paths, processes=cores, strict=True) if paths else _shipped()
    result = selfcheck(rows, cores)
    if args.json:
        print(json.dumps({"format_version": FORMAT_VERSION, **asdict(result)}))
    else:
        print(_text(result))
    return int(bool(result.failures))


def _shipped() -> list[Workflow]:
    from double_entry_inspect.suite import build_suite

    return [*load_workflows(bundled_path("data")), *build_suite()]


def _text(result: Selfcheck) -> str:
    failed = Counter(failure.check for failure in result.failures)
    lines = [f"{'check':<24}{'expected':<20}{'trials':>7}{'failed':>8}"]
    for check, count in result.checked.items():
        expected = _EXPECTED.get(check, "found at its step")
        lines.append(f"{check:<24}{expected:<20}{count:>7}{failed[check]:>8}")
    lines += ["", *(printable(str(failure)) for failure in result.failures)]
    rows = f"{result.workflows} workflow{'s' * (result.workflows != 1)}"
    lines.append(f"{rows}, {sum(result.checked.values())} trials, {len(result.failures)} failed.")
    return "\n".join(lines)
