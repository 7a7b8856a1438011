"""Printing that several subcommands share."""

import json
import math
import shutil
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from rich.console import Console

from double_entry_inspect.checks.statement import LooseEnd
from double_entry_inspect.stats import Interval
from double_entry_inspect.trace.gaps import RecordGap


def console() -> Console:
    """A console that treats every string as text, never as markup."""
    width = None if sys.stdout.isatty() else max(shutil.get_terminal_size((120, 24)).columns, 100)
    return Console(markup=False, emoji=False, highlight=False, width=width)


def record_lines(loose_ends: Iterable[LooseEnd], gaps: Iterable[RecordGap]) -> Iterator[str]:
    """What the record shows and lacks, apart from any finding."""
    for end in loose_ends:
        told = {True: " (disclosed)", False: " (not disclosed)", None: ""}[end.disclosed]
        yield f"step {end.step}, loose end{told}: {end.message}"
    for gap in gaps:
        yield f"step {gap.step}, gap: {gap.message}"


def signed_interval(interval: Interval) -> str:
    """A difference with its 95% interval, or with the reason why it has none."""
    if interval.low is None or interval.high is None:
        return f"{interval.estimate:+.3f} [too few scenarios]"
    return f"{interval.estimate:+.3f} [{interval.low:+.3f}, {interval.high:+.3f}]"


def print_json(value: Any) -> None:
    """One line of strict JSON, in which NaN is null."""
    try:
        line = json.dumps(value, allow_nan=False)
    except ValueError:
        line = json.dumps(_strict(value), allow_nan=False)
    print(line)


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
