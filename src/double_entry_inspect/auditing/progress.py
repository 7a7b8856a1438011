"""A progress line for a terminal's stderr."""

import sys
import time
from collections.abc import Iterable

from double_entry_inspect.trace.readers import Problem
from double_entry_inspect.trace.readers.units import input_files

_SECONDS_BETWEEN = 0.2


class ProgressLine:
    """Redraws one line. It writes nothing unless stderr is a terminal."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._shown = sys.stderr.isatty()
        self._total = _size(paths) if self._shown else 0
        self._done = self._width = 0
        self._drawn_at = time.monotonic()

    def advance(self, size: int, traces: int) -> None:
        self._done += size
        now = time.monotonic()
        if self._shown and now - self._drawn_at >= _SECONDS_BETWEEN:
            # Sizes are estimates, and a pipe has none.
            share = f", about {min(self._done / self._total, 0.99):.0%}" if self._total else ""
            line = f"Audited {traces:,} traces{share}"
            print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
            self._drawn_at, self._width = now, len(line)

    def clear(self) -> None:
        """Call before printing anything else."""
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
            self._width = 0


def _size(paths: Iterable[str]) -> int:
    files = (file for file in input_files(paths) if not isinstance(file, Problem))
    return sum(file.stat().st_size for file in files if file.is_file())
