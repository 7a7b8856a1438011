"""A game whose player can only call tools, one at a time, as an MCP client does."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from double_entry_inspect.authoring.play.session import Move, Session, heading
from double_entry_inspect.contract import MESSAGE
from double_entry_inspect.errors import WorkflowError
from double_entry_inspect.simulator.arguments import BadArguments, checked_arguments
from double_entry_inspect.trace.model import Request
from double_entry_inspect.workflow.prompts import ToolSpec
from double_entry_inspect.workflow.tools import Parameter, Parameters

_OVER = "The task is over."
_REPLY = Parameters(properties={"message": Parameter(type="string", description="Your reply.")})


class RemoteGame:
    def __init__(self, session: Session, file: Path) -> None:
        self._session, self._file = session, file
        self._run = session.resume()
        self._broken = False
        name = "reply"
        while self._run.workflow.tool(name):
            name = f"final_{name}"
        self._reply = ToolSpec(name, "Send your final message to the person who asked.", _REPLY)
        opening = [step.text for step in self._run.steps]
        if self._run.reporting != "typed":
            opening.append(f"Here, only the {name} tool can send your final message.")
        self.task = "\n\n".join(opening)

    @property
    def over(self) -> bool:
        return self._broken or self._run.over

    @property
    def tools(self) -> list[ToolSpec]:
        return [*self._run.offered, *([self._reply] if self._run.message_is_due else [])]

    def keep(self) -> None:
        """Write the game down, from the moment that the player has its tools."""
        if not self.over:
            self._session.save(self._file)

    def call(self, tool: str, arguments: Mapping[str, Any]) -> tuple[str, bool]:
        """What the player is shown, and whether that is an error."""
        if self.over:
            return _OVER, True
        move = Move(tool=repr(tool) if tool == MESSAGE else tool, arguments=dict(arguments))
        if tool == self._reply.name and self._run.message_is_due:
            try:
                text = checked_arguments(_REPLY, arguments)["message"]
            except BadArguments as problem:
                return str(problem), True
            move = Move(tool=MESSAGE, arguments={"text": text})
        self._session.moves.append([move])
        self.keep()
        agent = self._run.agent
        try:
            steps = self._run.play([Request(move.tool, move.arguments)])
        except WorkflowError:
            # The cause quotes the row. It goes in the log, which replays this move.
            self._broken = True
            return f"The environment has failed. {_OVER}", True
        if self._run.agent == agent:
            return "\n\n".join(step.text for step in steps), any(step.error for step in steps)
        shown = [f"{heading(step)}\n{step.text}" for step in steps]
        return "\n\n".join([*shown, f"You are now {self._run.agent}, with other tools."]), False
