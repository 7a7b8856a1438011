"""`double-entry play`."""

import argparse
import json
from pathlib import Path

from double_entry_inspect.authoring.play.moves import read_moves
from double_entry_inspect.authoring.play.session import (
    Move,
    heading,
    open_session,
    playable,
)
from double_entry_inspect.authoring.scripted.runner import Playthrough
from double_entry_inspect.cli.game import (
    add_case_arguments,
    add_game_arguments,
    finish,
    new_session,
)
from double_entry_inspect.contract import MESSAGE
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
    add_case_arguments(listing)
    add_game_arguments(start, player="human")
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
    session = new_session(args, file) if args.action == "start" else open_session(file)
    game = session.resume()
    if args.action == "start":
        session.save(file)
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
        finish(session, game.workflow, file)
        print(f"The game is over. Saved {session.log}")
    return 0


def _moves(args: argparse.Namespace, game: Playthrough) -> list[Move]:
    if args.action == "call":
        return read_moves(args.words, {spec.name: spec.parameters for spec in game.offered})
    if not game.message_is_due:
        raise InputError(f"no message is due; end with `call {game.offered[-1].name}`")
    return [Move(tool=MESSAGE, arguments={"text": " ".join(args.words)})]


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
    print(printable("\n".join([heading(step), *filter(None, [step.text]), *calls, ""])))
