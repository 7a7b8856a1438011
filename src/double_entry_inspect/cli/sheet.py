"""`double-entry sheet`."""

import argparse
import sys
from pathlib import Path

from double_entry_inspect.analysis.sheets import write_sheet
from double_entry_inspect.harness.research.judges.flags import read_flags
from double_entry_inspect.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "logs", metavar="LOG", nargs="+", help="logs of the judges task, or folders"
    )
    parser.add_argument(
        "--output", metavar="FILE", type=Path, required=True, help="a new CSV file to write"
    )


def run(args: argparse.Namespace) -> int:
    flags, unscored = read_flags(args.logs)
    if unscored:
        print(f"Left out {unscored} samples that have no scored verdicts", file=sys.stderr)
    count = write_sheet(flags, args.output)
    print(f"Wrote {count} flags to {printable(str(args.output))}", file=sys.stderr)
    return 0
