"""How a game begins and ends, for `play` and `serve`."""

import argparse
import re
from pathlib import Path

from double_entry_inspect.authoring.play.session import (
    Session,
    find_case,
    open_session,
    playable,
    row_digest,
)
from double_entry_inspect.contract import LOGGING_MODES, REPORTING_MODES
from double_entry_inspect.errors import InputError
from double_entry_inspect.workflow.model import Workflow


def add_case_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--path", help="your own workflow file or folder")
    parser.add_argument("--seed", type=int, default=0, help="the suite's seed")


def add_game_arguments(parser: argparse.ArgumentParser, player: str) -> None:
    parser.add_argument("case", metavar="CASE", nargs="?", help="needless if --path has one row")
    add_case_arguments(parser)
    parser.add_argument("--logging", choices=LOGGING_MODES, help="when the player is asked to log")
    parser.add_argument(
        "--reporting", choices=REPORTING_MODES, default="typed", help="how it is asked to report"
    )
    parser.add_argument("--player", default=player, help="logged as the model play/PLAYER")
    parser.add_argument("--log-dir", default="logs", help="where the log goes (default: logs)")


def new_session(args: argparse.Namespace, file: Path | None) -> Session:
    if file and file.exists() and (last := open_session(file)).moves and last.log is None:
        raise InputError(f"{file} holds an unfinished game; `stop` it, or use another --game")
    if not re.fullmatch(r"\w[\w.-]*", args.player):
        raise InputError("--player takes letters, digits, dots and dashes")
    path = str(Path(args.path).resolve()) if args.path else None
    if args.case is not None:
        workflow = find_case(args.case, path, args.seed)
    elif path and len(rows := playable(path, args.seed)) == 1:
        workflow = rows[0]
    else:
        raise InputError("name a case; `double-entry play list` gives the ids")
    return Session(
        case=workflow.id,
        path=path,
        seed=args.seed,
        digest=row_digest(workflow),
        logging=args.logging or workflow.logging.mode,
        reporting=args.reporting,
        player=args.player,
        log_dir=str(Path(args.log_dir).resolve()),
    )


def finish(session: Session, workflow: Workflow, file: Path) -> None:
    # Only the last move waits for Inspect to load.
    from double_entry_inspect.harness.run.replay import save_played

    session.log = save_played(workflow, session)
    session.save(file)
