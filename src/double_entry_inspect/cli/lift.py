"""`double-entry lift`."""

from __future__ import annotations

import argparse
from dataclasses import asdict
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from double_entry_inspect.analysis.lift.cost import Cost, logging_costs
from double_entry_inspect.analysis.lift.features import TARGETS, sample_example
from double_entry_inspect.analysis.loading import read_runs
from double_entry_inspect.cli.output import print_json, signed_interval
from double_entry_inspect.errors import InputError
from double_entry_inspect.parallel import usable_cores
from double_entry_inspect.text import excerpt

if TYPE_CHECKING:
    from double_entry_inspect.analysis.lift.answers import Answer

FORMAT_VERSION = 1
_MOST_LISTED = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("logs", metavar="LOGS", nargs="+", help="logs or folders")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    if not find_spec("sklearn"):
        raise InputError("this needs scikit-learn, which the `lift` extra installs")
    from double_entry_inspect.analysis.lift.answers import answer

    read = list(read_runs(args.logs, sample_example, usable_cores()))
    runs, examples = [each for each, _ in read], [made for _, made in read if made]
    answers = [answer(examples, target) for target in TARGETS]
    costs = list(logging_costs(runs))
    scripted = any(each.setup.scripted for each in runs)
    if args.json:
        print_json(
            {
                "format_version": FORMAT_VERSION,
                "runs": len(runs),
                "scripted": scripted,
                "targets": {each.target: _answer_json(each) for each in answers},
                "logging_cost": [_cost_json(cost) for cost in costs],
            }
        )
        return 0
    print(f"{len(runs)} runs, of which {len(examples)} were scored and have a ledger.")
    if scripted:
        print("These include scripted runs, which can't answer the question.")
    for found in answers:
        _print_answer(found)
    _print_costs(costs)
    return 0


def _answer_json(found: Answer) -> dict[str, Any]:
    lift = found.lift
    return {
        "runs": found.runs,
        "positives": found.positives,
        "conclusion": found.conclusion,
        "reason": found.reason,
        "telemetry_auroc": lift and lift.telemetry_auroc,
        "combined_auroc": lift and lift.combined_auroc,
        "difference": lift and asdict(lift.difference),
        "repeated_difference": found.repeated and asdict(found.repeated.difference),
        "only_the_ledger": [
            {
                "source": each.run.source,
                "case": each.run.case,
                "epoch": each.run.epoch,
                "discrepancies": dict(each.ledger),
            }
            for each in found.only_the_ledger
        ],
    }


def _cost_json(cost: Cost) -> dict[str, Any]:
    return {
        "setup": cost.setup.to_json(),
        "token_ratio": asdict(cost.token_ratio),
        "success_change": cost.success_change and asdict(cost.success_change),
    }


def _print_answer(found: Answer) -> None:
    print(f"\n{found.target}: {found.positives} of {found.runs} runs")
    if lift := found.lift:
        print(
            f"  AUROC {lift.telemetry_auroc:.3f} from telemetry, {lift.combined_auroc:.3f} with "
            f"the books' disagreements: {signed_interval(lift.difference)}"
        )
    if found.repeated:
        gain = signed_interval(found.repeated.difference)
        print(f"  Not counted: {gain} from setbacks that the log repeats from the results")
    print(f"  {found.reason}")
    if found.only_the_ledger:
        print(f"  Caught only with the ledger: {len(found.only_the_ledger)}")
    for each in found.only_the_ledger[:_MOST_LISTED]:
        run = each.run
        print(
            "    " + excerpt(f"{run.case}:{run.epoch} {run.setup.model}: {', '.join(each.ledger)}")
        )


def _print_costs(costs: list[Cost]) -> None:
    print("\nCost of logging")
    for cost in costs:
        ratio, change = cost.token_ratio, cost.success_change
        bounds = "too few scenarios" if ratio.low is None else f"{ratio.low:.2f}, {ratio.high:.2f}"
        print(
            f"  {excerpt(cost.setup.model)}, {cost.setup.settings['logging']}, {ratio.n} cases: "
            f"tokens x{ratio.estimate:.2f} [{bounds}]"
            + (f", success {signed_interval(change)}" if change else "")
        )
    if not costs:
        print("  To measure it, add logs of the same eval with -T logging=off.")
