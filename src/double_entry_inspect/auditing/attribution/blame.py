"""The answer to "who failed, and when?"."""

from dataclasses import asdict, dataclass
from typing import Any

from double_entry_inspect.contract import SOLE_AGENT


@dataclass(frozen=True, slots=True)
class Attribution:
    """The agent and the step that a failed run is put down to."""

    agent: str
    step: int
    """The 0-based index in `Trace.steps`."""
    reason: str
    method: str
    """How it was decided. `structural` is a guess from the shape of the conversation."""
    confirmed: bool | None = None
    """Whether a replay without the step removed the failure. None where none was tried."""

    def describe(self) -> str:
        who = "" if self.agent == SOLE_AGENT else f", by {self.agent}"
        replay = {
            True: " A replay without that call confirms it.",
            False: " A replay without that call still fails.",
            None: "",
        }
        return f"Decisive step: {self.step}{who}. {self.reason}{replay[self.confirmed]}"

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
