"""A game in progress. Its file holds only the player's moves, so it gives nothing away."""

import hashlib
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from double_entry_inspect.authoring.scripted.runner import Playthrough, Turn
from double_entry_inspect.contract import SOLE_AGENT, LoggingMode, ReportingMode
from double_entry_inspect.errors import InputError
from double_entry_inspect.files import read_text
from double_entry_inspect.suite import DOMAINS, build_suite, domain_rows
from double_entry_inspect.suite.teams import team_rows
from double_entry_inspect.trace.model import Request, Step
from double_entry_inspect.workflow.load import bundled_path, load_workflows
from double_entry_inspect.workflow.model import Workflow

_MAX_BYTES = 64 << 20


class Move(BaseModel):
    tool: str
    arguments: dict[str, Any]


class Session(BaseModel):
    format_version: Literal[1] = 1
    case: str
    path: str | None
    seed: int
    digest: str
    logging: LoggingMode
    reporting: ReportingMode = "typed"
    player: str
    log_dir: str
    served: bool = False
    """The calls came one by one over MCP, so which of them shared a turn is unknown."""
    moves: list[list[Move]] = []
    log: str | None = None
    """Where the run was saved, once it has ended."""

    @property
    def turns(self) -> list[Turn]:
        return [[Request(move.tool, move.arguments) for move in turn] for turn in self.moves]

    def workflow(self) -> Workflow:
        workflow = find_case(self.case, self.path, self.seed)
        if row_digest(workflow) != self.digest:
            raise InputError(f"{self.case} has changed since this game began; start it again")
        return workflow

    def resume(self) -> Playthrough:
        run = Playthrough(self.workflow(), self.logging, self.reporting)
        for turn in self.turns:
            run.play(turn)
        return run

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Renaming can't leave half a file behind.
        draft = path.with_name(f"{path.name}.tmp")
        draft.write_text(self.model_dump_json(indent=1), encoding="utf-8")
        draft.replace(path)


def open_session(path: Path) -> Session:
    if not path.exists():
        raise InputError(f"{path}: no game here; begin with `double-entry play start CASE`")
    try:
        return Session.model_validate_json(read_text(path, _MAX_BYTES))
    except ValidationError as error:
        raise InputError(f"{path}: not a saved game: {error.errors()[0]['msg']}") from None


def heading(step: Step) -> str:
    kind = f"{step.tool} {'error' if step.error else 'result'}" if step.tool else step.role
    return f"== {kind}" if step.agent == SOLE_AGENT else f"== {kind} ({step.agent})"


def row_digest(workflow: Workflow) -> str:
    return hashlib.sha256(workflow.to_line().encode()).hexdigest()


def _bundled() -> list[Workflow]:
    return load_workflows(*sorted(bundled_path("data").glob("*.jsonl")))


def playable(path: str | None, seed: int) -> list[Workflow]:
    return load_workflows(path) if path else [*_bundled(), *build_suite(seed)]


def find_case(case: str, path: str | None, seed: int) -> Workflow:
    # A suite id starts with its domain, which saves building the others for every move.
    domain = case.partition("-")[0]
    likely = domain_rows(domain, seed) if domain in DOMAINS and not path else []
    rows = [*likely, *team_rows(likely)]
    if all(row.id != case for row in rows):
        rows = load_workflows(path) if path else _bundled()
    if found := next((row for row in rows if row.id == case), None):
        return found
    raise InputError(f"no case {case}; `double-entry play list` gives the ids")
