"""What a trace's calls show, worked out once and shared by every check."""

from collections.abc import Collection

from double_entry_inspect.checks.statement import NO_RULINGS, Rulings
from double_entry_inspect.trace.model import Trace


class Record:
    def __init__(
        self, trace: Trace, writes: Collection[str] | None = None, rulings: Rulings = NO_RULINGS
    ) -> None:
        self.trace = trace
        self.writes = None if trace.workflow else writes
        """The names or globs of all the tools that change something. A workflow has its own."""
        self.rulings = rulings
