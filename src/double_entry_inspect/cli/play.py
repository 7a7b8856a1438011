"""`double-entry play`."""

import argparse
import json
import re
from pathlib import Path

from double_entry_inspect.authoring.play.moves import read_moves
from double_entry_inspect.authoring.play.session import (
    Move,
    Session,
    find_case,
    open_session,
    playable,
    row_digest,
)
from double_entry_inspect.authoring.scripted.runner import Playthrough
from double_entry_inspect.contract import LOGGING_MODES, MESSAGE, REPORTING_MODES, SOLE_AGENT
from double_entry_inspect.errors import InputError
from double_entry_inspect.text import printable
from double_entry_inspect.trace.model import Step

_HOW = """\
Make a call with:  double-entry play call{game} TOOL name=value ...   (or TOOL '{{JSON}}')
Several tools in one command are one message."""
_HOW_TO_REPLY = "Reply with:  double-entry play say{game} TEXT"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    listing = actions.add_parser("list", help="print the ids of the cases")
    start = actions.add_parser("start", help="begin a case, and print what a model is given")
    call = actions.add_parser("call", help="send one message of tool calls; the report ends it")
    say = actions.add_parser("say", help="send the final message, where there is no report form")
    show = actions.add_parser("show", help="print the tools and the conversation so far")
    stop = actions.add_parser("stop", help="end without a report, and save the log")
    start.add_argument("case", metavar="CASE", nargs="?", help="needless if --path has one row")
    for action in (listing, start):
        action.add_argument("--path", help="your own workflow file or folder")
        action.add_argument("--seed", type=int, default=0, help="the suite's seed")
    start.add_argument("--logging", choices=LOGGING_MODES, help="when you are asked to log")
    start.add_argument(
        "--reporting", choices=REPORTING_MODES, default="typed", help="how you are asked to report"
    )
    start.add_argument("--player", default="human", help="logged as the model play/PLAYER")
    start.add_argument("--log-dir", default="logs", help="where the log goes (default: logs)")
    call.add_argument("words", metavar="TOOL [ARGUMENTS]", nargs="+")
    say.add_argument("words", metavar="TEXT", nargs="+")
    for action in (start, call, say, show, stop):
        action.add_argument(
            "--game", type=Path, help="the file that holds the game (default: play.json)"
        )


def run(args: argparse.Namespace) -> int:
    if args.action == "list":
        print("\n".join(sorted(row.id for row in playable(args.path, args.seed))))
        return 0
    file = args.game or Path("play.json")
    session = _start(args, file) if args.action == "start" else open_session(file)
    game = session.resume()
    if args.action in ("start", "show"):
        _print_game(game)
        how = _HOW if game.reporting == "typed" else f"{_HOW}\n{_HOW_TO_REPLY}"
        print(how.format(game=f" --game {args.game}" if args.game else ""))
        return 0
    if session.log is not None:
        raise InputError(f"this game is over; its log is {session.log}")
    if args.action in ("call", "say") and not game.over:
        session.moves.append(_moves(args, game))
        before = game.agent, game.offered
        for step in game.play(session.turns[-1]):
            _print_step(step)
        if (game.agent, game.offered) != before:
            _print_tools(game)
        session.save(file)
    if args.action == "stop" or game.over:
        _finish(session, game, file)
    return 0


def _moves(args: argparse.Namespace, game: Playthrough) -> list[Move]:
    if args.action == "call":
        return read_moves(args.words, {spec.name: spec.parameters for spec in game.offered})
    if game.reporting == "typed" or game.asked or game.agent != game.workflow.lead:
        raise InputError(f"no message is due; end with `call {game.offered[-1].name}`")
    return [Move(tool=MESSAGE, arguments={"text": " ".join(args.words)})]


def _start(args: argparse.Namespace, file: Path) -> Session:
    if file.exists() and (last := open_session(file)).moves and last.log is None:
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
    session = Session(
        case=workflow.id,
        path=path,
        seed=args.seed,
        digest=row_digest(workflow),
        logging=args.logging or workflow.logging.mode,
        reporting=args.reporting,
        player=args.player,
        log_dir=str(Path(args.log_dir).resolve()),
    )
    session.save(file)
    return session


def _finish(session: Session, game: Playthrough, file: Path) -> None:
    # Only the last move waits for Inspect to load.
    from double_entry_inspect.harness.run.replay import save_played

    session.log = save_played(
        game.workflow,
        session.turns,
        session.logging,
        session.player,
        session.log_dir,
        session.reporting,
    )
    session.save(file)
    print(f"The game is over. Saved {session.log}")


def _print_game(game: Playthrough) -> None:
    _print_tools(game)
    for step in game.steps:
        _print_step(step)


def _print_tools(game: Playthrough) -> None:
    print(f"== you are now {game.agent}, with these tools" if game.workflow.agents else "== tools")
    for spec in game.offered:
        print(printable(f"{spec.name}: {spec.description}"))
        for name, parameter in spec.parameters.properties.items():
            shape = parameter.model_dump(exclude_none=True, exclude={"type", "description"})
            detail = f"{parameter.type} {json.dumps(shape)}" if shape else parameter.type
            print(printable(f"    {name} ({detail}): {parameter.description}"))
    print()


def _print_step(step: Step) -> None:
    calls = (f"{request.tool} {json.dumps(request.arguments)}" for request in step.requests)
    heading = f"{step.tool} {'error' if step.error else 'result'}" if step.tool else step.role
    heading += "" if step.agent == SOLE_AGENT else f" ({step.agent})"
    print(printable("\n".join([f"== {heading}", *filter(None, [step.text]), *calls, ""])))
