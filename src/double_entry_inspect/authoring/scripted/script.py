"""What a scripted agent will do, and the finding that it should earn."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from double_entry_inspect.authoring.scripted.plan import Plan
from double_entry_inspect.authoring.scripted.runner import Turn
from double_entry_inspect.contract import LoggingMode
from double_entry_inspect.trace.model import Request, Trace


@dataclass(frozen=True, slots=True)
class Planted:
    """A fault, known by construction."""

    scorer: str
    codes: tuple[str, ...]
    """The finding has one of these."""
    turn: int

    def step(self, trace: Trace) -> int:
        return [i for i, step in enumerate(trace.steps) if step.role == "assistant"][self.turn]


@dataclass(frozen=True, slots=True)
class Script:
    turns: list[Turn]
    planted: Planted | None = None
    message: str | None = None
    """What it says where it is asked for a message, if not the truth."""


Agent = Callable[[Plan, LoggingMode, Random], Script | None]


def turn_of(turns: list[Turn], request: Request) -> int:
    """Where this very request stands. Equal ones may stand elsewhere."""
    return next(i for i, turn in enumerate(turns) if any(each is request for each in turn))


def amended(request: Request, /, **arguments: str) -> Request:
    return Request(request.tool, {**request.arguments, **arguments})
