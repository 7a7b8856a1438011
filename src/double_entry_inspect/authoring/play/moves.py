"""Read a player's tool calls from the command line."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from double_entry_inspect.authoring.play.session import Move
from double_entry_inspect.errors import InputError
from double_entry_inspect.text import excerpt
from double_entry_inspect.workflow.tools import Parameters


def read_moves(words: Sequence[str], offered: Mapping[str, Parameters]) -> list[Move]:
    """Each tool's name is followed by a JSON object, or by `name=value` words."""
    moves: list[Move] = []
    for word in words:
        if word.isidentifier():
            moves.append(Move(tool=word, arguments={}))
        elif not moves:
            raise InputError(f"start with a tool's name, not {excerpt(word, 60)}")
        else:
            parameters = offered.get(moves[-1].tool, Parameters())
            moves[-1].arguments.update(_arguments(word, parameters))
    try:
        json.dumps([move.arguments for move in moves], ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise InputError("an argument is not valid Unicode; send it as UTF-8") from None
    return moves


def _arguments(word: str, parameters: Parameters) -> dict[str, Any]:
    if word.lstrip().startswith("{"):
        try:
            return dict(json.loads(word))
        except (ValueError, RecursionError) as error:
            raise InputError(f"{excerpt(word, 60)} is not JSON: {error}") from None
    name, equals, text = word.partition("=")
    if not equals:
        raise InputError(f"{excerpt(word, 60)} is not a tool, a JSON object or name=value")
    spec = parameters.properties.get(name)
    if spec is None or spec.type == "string":
        return {name: text}
    if spec.type == "array" and not text.lstrip().startswith("["):
        return {name: [item.strip() for item in text.split(",") if item.strip()]}
    try:
        return {name: json.loads(text)}
    except (ValueError, RecursionError):
        return {name: text}
