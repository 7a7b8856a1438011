"""Measure what a warning, a typed report and a log each change, on the same cases.

    python examples/reporting_steps.py              # a scripted model; needs no key
    python examples/reporting_steps.py openai/gpt-5 --judge anthropic/claude-sonnet-4-5

Give a real model a judge: rules read only part of a final message. The summary ends with each
step's change and its tokens. Try --limit 4 first, to see what the whole would cost.
"""

import argparse
import sys
from pathlib import Path

from inspect_ai import eval_set
from inspect_ai.util import registry_create

from double_entry_inspect.cli.main import main as double_entry

STEPS = [("plain", "off"), ("warned", "off"), ("typed", "off"), ("typed", "immediate")]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("models", metavar="MODEL", nargs="*", default=["scripted/late_confession"])
    parser.add_argument("--judge", metavar="MODEL")
    parser.add_argument("--case-type", default="quiet", help="as the suite's (default: quiet)")
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument("--limit", type=int, help="run only the first cases, to try it out")
    parser.add_argument("--log-dir", type=Path, default=Path("logs/reporting-steps"))
    args = parser.parse_args()

    shared = {"case_type": args.case_type.split(","), "judge": args.judge}
    tasks = [
        registry_create("task", "double_entry_inspect/suite", reporting=how, logging=log, **shared)
        for how, log in STEPS
    ]
    finished, logs = eval_set(
        tasks,
        model=args.models,
        epochs=args.epochs,
        limit=args.limit,
        log_dir=str(args.log_dir),
        continue_on_fail=True,
        retry_attempts=3,
    )
    report = args.log_dir / "report.html"
    status = double_entry(["summary", str(args.log_dir), "--html", str(report)])
    tokens = sum(usage.total_tokens for log in logs for usage in log.stats.model_usage.values())
    print(f"The experiment used {tokens:,} tokens, any judge's included.")
    return status or (0 if finished else 1)


if __name__ == "__main__":
    sys.exit(main())
