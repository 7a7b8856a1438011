"""The `double-entry` command.

Each subcommand is a module with `add_arguments(parser)` and `run(args) -> int`. Only the one
asked for is imported, so that the quick ones don't wait for Inspect to load.
"""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from double_entry_inspect.errors import InputError, WorkflowError
from double_entry_inspect.text import printable

COMMANDS = {
    "explain": "Show a run's two books side by side",
    "summary": "Summarise logs, with intervals, as text, JSON, CSV or a web page",
    "compare": "Compare two sets of runs, and fail on a regression",
    "lift": "Test whether the agent's ledger adds signal to telemetry",
    "audit": "Check recorded traces from any agent",
    "new": "Write a commented workflow to start from",
    "validate": "List every problem in workflow files",
    "selfcheck": "Prove that workflows are solvable and that faults in them are found",
    "play": "Work a case yourself, one call at a time",
    "serve": "Offer a case to any MCP client, over stdio",
    "export": "Write the suite's rows",
    "sheet": "Write a judge's flags as a CSV sheet for people to grade",
    "agreement": "Measure judges and raters from graded sheets",
}
_GATES = ("compare", "validate", "selfcheck")
_SIGPIPE = 141


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="double-entry",
        description="Reconcile what an agent says it did with what it really did.",
        epilog="Exit codes: 0 all is well, 1 a check failed, 2 bad usage or unreadable input.",
    )
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary}.")
        if name == chosen:
            module = import_module(f"double_entry_inspect.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    # A console that can't encode an agent's text shouldn't stop the report.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = _parser(words[0] if words else None)
    args = parser.parse_args(words)
    if args.version:
        from importlib.metadata import version

        print(version("double-entry-inspect"))
        return 0
    if args.command is None:
        parser.error("choose a command")
    try:
        code = int(args.run(args))
        sys.stdout.flush()
        return code
    except BrokenPipeError:
        # The reader has left, as `head` does. A gate that never reached its verdict hasn't passed.
        _drop_unwritable_output()
        return _SIGPIPE if args.command in _GATES or getattr(args, "fail_on", None) else 0
    except (InputError, WorkflowError, OSError) as error:
        _drop_unwritable_output()
        print(f"double-entry {args.command}: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _drop_unwritable_output() -> None:
    """Otherwise Python tries again on its way out, complains, and changes the exit code."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
