"""`double-entry serve`: a case as an MCP server."""

import argparse
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import mkdtemp

from double_entry_inspect.authoring.play.remote import RemoteGame
from double_entry_inspect.cli.game import add_game_arguments, new_session
from double_entry_inspect.errors import InputError

# Seconds for which the last result waits for the log. Many clients give a call up after 60.
_PATIENCE = 40


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game_arguments(parser, player="client")
    parser.add_argument("--game", type=Path, help="keep the moves in this file, as `play` does")
    parser.add_argument(
        "--print-task", action="store_true", help="print the task, for the agent's prompt, and exit"
    )


def run(args: argparse.Namespace) -> int:
    session = new_session(args, args.game)
    session.served = True
    if args.print_task:
        print(RemoteGame(session, Path()).task)
        return 0
    if find_spec("mcp") is None:
        raise InputError('this needs the extra: pip install "double-entry-inspect[mcp]"')
    from double_entry_inspect.authoring.play.server import serve

    # Better to fail now than after the agent has done the work.
    Path(session.log_dir).mkdir(parents=True, exist_ok=True)
    scratch = [] if args.game else [mkdtemp(prefix="double-entry-")]
    file = args.game or Path(*scratch, "game.json")
    # Clients kill a server's process group seconds after they leave, which is too soon for Inspect.
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "double_entry_inspect.cli.saver", file.resolve(), *scratch],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    ) as saver:

        def save() -> None:
            assert saver.stdin is not None
            saver.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                saver.wait(_PATIENCE)

        serve(RemoteGame(session, file), save)
    return saver.returncode
