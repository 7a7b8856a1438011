"""Keep an attached agent's log from using up its host's message limit."""

from inspect_ai.hooks import BeforeModelGenerate
from inspect_ai.solver import TaskState
from inspect_ai.util import message_limit

from double_entry_inspect.harness.attach.model_input import only_logs

# An entry and a correction, each in a turn of its own. An agent that only logs still has to stop.
_FREE_PER_CALL = 4


class MessageAllowance:
    """The sample's limit, raised by the logging messages as they come."""

    def __init__(self, state: TaskState) -> None:
        self.logging_messages = 0
        self._state = state
        self._host_limit: int | None = None
        self._raised: int | None = None

    def update(self, data: BeforeModelGenerate, calls: int, unlogged: int) -> None:
        """Stop where the host would have, and otherwise make room for the next turn's entries."""
        # A solver such as basic_agent() sets the limit itself, after our set-up.
        if self._state.message_limit != self._raised:
            self._host_limit = self._state.message_limit
        if self._host_limit is None:
            return
        free = _FREE_PER_CALL * (calls + 1)
        # Inspect adds a user message for a result's images, after it has checked the limit.
        counted = [m for m in data.input if not (m.role == "user" and m.tool_call_id)]
        length = len(counted) - bool(data.config.system_message)
        logged = min(sum(map(only_logs, counted)), free)
        message_limit(self._host_limit + logged).check(length, raise_for_equal=True)
        room = min(self.logging_messages, free) + unlogged + _FREE_PER_CALL
        self._state.message_limit = self._raised = self._host_limit + room
