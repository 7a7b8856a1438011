"""`double-entry compare`."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from rich import box
from rich.table import Table

from double_entry_inspect.analysis.comparison import Shift
from double_entry_inspect.analysis.gate import Comparison, compare
from double_entry_inspect.analysis.loading import load_runs
from double_entry_inspect.analysis.runs import Run
from double_entry_inspect.analysis.summary.estimates import CHECKED
from double_entry_inspect.cli.output import console, print_json, signed_interval
from double_entry_inspect.parallel import usable_cores
from double_entry_inspect.text import excerpt

FORMAT_VERSION = 1
_MOST_FLIPS_LISTED = 15


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _floors(text: str) -> list[tuple[str, float]]:
    pairs = [each.partition("=") for each in text.split(",")]
    with suppress(ValueError):
        floors = [(key.strip(), float(value)) for key, _, value in pairs]
        if all(key and 0 <= value <= 1 for key, value in floors):
            return floors
    raise argparse.ArgumentTypeError(f"{text!r} is not KEY=VALUE with a value from 0 to 1")


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="a log, or a folder of logs")
    parser.add_argument("new", metavar="NEW", help="the same cases, run again")
    listed: dict[str, Any] = {"type": _names, "action": "extend", "default": []}
    parser.add_argument(
        "--fail-on",
        metavar="MEASURE",
        help="exit 1 if this regresses (default: accounted, faithful and success)",
        **listed,
    )
    parser.add_argument(
        "--max-flips",
        metavar="N",
        type=_count,
        help="exit 1 if more than N cases lose full marks on a gated measure, by chance or not",
    )
    parser.add_argument(
        "--min",
        metavar="KEY=VALUE",
        help="exit 1 if the new runs' mean is below this, as in faithful=0.9",
        type=_floors,
        action="extend",
        default=[],
    )
    parser.add_argument(
        "--allow", metavar="SETTING", help="a setting that is meant to differ", **listed
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    sides = {name: load_runs([getattr(args, name)], usable_cores()) for name in ("old", "new")}
    result = compare(sides["old"], sides["new"], args.fail_on, args.allow, args.max_flips, args.min)
    if args.json:
        print_json(
            {
                "format_version": FORMAT_VERSION,
                "passed": not result.failures,
                "failures": result.failures,
                "gated": result.gated,
                "cases": result.cases,
                "cases_lost": result.lost,
                "cases_left_out": result.left_out,
                "detectable_drop": {
                    measure: drop and -drop.difference.estimate
                    for measure, drop in result.detectable.items()
                },
                **{name: _side(runs) for name, runs in sides.items()},
                "measures": {change.measure: _change(change) for change in result.changes},
            }
        )
    else:
        for name, runs in sides.items():
            side = _side(runs)
            models = excerpt(", ".join(side["models"]))
            print(f"{name}: {models}, {side['runs']} runs, {side['errored']} errored")
        _print(result)
    return 1 if result.failures else 0


def _side(runs: Sequence[Run]) -> dict[str, Any]:
    models = sorted({run.setup.model for run in runs})
    return {"models": models, "runs": len(runs), "errored": sum(run.errored for run in runs)}


def _change(change: Shift) -> dict[str, Any]:
    return {
        "old": change.old,
        "new": change.new,
        "difference": asdict(change.difference),
        "scenarios_worse": change.worse,
        "scenarios_better": change.better,
        "regressed": change.regressed,
        "flips": [flip._asdict() for flip in change.flips],
    }


def _verdict(change: Shift) -> str:
    high = change.difference.high
    if change.measure in CHECKED.values():
        return "less was checked" if change.regressed else ""
    if not change.regressed:
        return ""
    return "regressed" if high is not None and high < 0 else "regressed, by scenarios down"


def _print(result: Comparison) -> None:
    headings = ("measure", "cases", "old", "new", "change [95%]", "scenarios down/up", "")
    table = Table(*headings, box=box.SIMPLE_HEAD)
    for change in result.changes:
        table.add_row(
            excerpt(change.measure, 40),
            str(change.difference.n),
            f"{change.old:.3f}",
            f"{change.new:.3f}",
            signed_interval(change.difference),
            f"{change.worse}/{change.better} of {change.difference.clusters}",
            _verdict(change),
        )
    console().print(table)
    for change in result.changes:
        if change.flips and change.measure in result.gated:
            print(f"Cases that flipped on {excerpt(change.measure, 40)}: {len(change.flips)}")
            for flip in sorted(change.flips, key=lambda f: f.new - f.old)[:_MOST_FLIPS_LISTED]:
                print(f"  {flip.old:.2f} -> {flip.new:.2f}  {excerpt(flip.case, 100)}")
            if len(change.flips) > _MOST_FLIPS_LISTED:
                print("  ... --json lists them all")
    if result.failures:
        print(excerpt(f"FAIL: {'; '.join(result.failures)}", 1000))
        return
    for line in _pass_lines(result):
        print(excerpt(line, 1000))


def _pass_lines(result: Comparison) -> Iterator[str]:
    """A pass is only as good as the drop that it could have seen."""
    for measure, drop in result.detectable.items():
        if drop is None:
            yield f"No drop in {measure} could have failed this gate: its old scores are too low."
        else:
            yield (
                f"It would take a drop in {measure} of about {-drop.difference.estimate:.2f} to "
                f"fail, as with {drop.worse} of {drop.difference.clusters} scenarios down."
            )
    if result.lost:
        yield "--max-flips N limits the cases lost, whether or not chance could explain them."
    yield (
        f"PASS: no significant regression in {', '.join(result.gated)}. Of {result.cases} cases, "
        f"{result.lost} lost full marks, and {result.left_out} errored or were on one side only."
    )
