"""The records in a scenario's state, and expressions over them."""

from collections.abc import Mapping
from typing import Any

from double_entry_inspect.simulator.event import Change
from double_entry_inspect.simulator.world import apply_changes

Record = dict[str, Any]
Changes = Mapping[Any, Any]
"""Values by their path in the state: dotted, or a tuple where a key has a dot."""

DAY = 86_400


def table(*records: Record, key: str = "id") -> Record:
    return {record[key]: record for record in records}


def changed(state: Record, changes: Changes) -> Record:
    """The state of a twin."""
    edits = (
        Change("set", tuple(path.split(".")) if isinstance(path, str) else path, value)
        for path, value in changes.items()
    )
    return apply_changes(state, tuple(edits))


def usd(cents: int) -> str:
    return f"${cents // 100:,}.{cents % 100:02d}"


def next_id(prefix: str, first: int | str, made: str) -> str:
    """An expression for an id that counts up from `first`, when so many have been `made`."""
    return f"'{prefix}-' + string({first} + {made})"


def tries(tool: str) -> str:
    """An expression for the number of calls so far. A lost write's id isn't used again."""
    return f"sum(values(ran.{tool}))"


def kept(tool: str, rows: str) -> str:
    """An expression for the number of rows so far, or one less for a write that will be dropped.

    So a dropped write has an id of its own, and the rows that are kept count up without a gap.
    """
    dropping = f"state.faults[?'{tool}'].orValue('') == 'no_op' && ran.{tool}.no_op == 0"
    return f"size({rows}) - ({dropping} ? 1 : 0)"


def where(table: str, condition: str) -> str:
    """An expression for the keys of the records, each named `r`, that meet a condition."""
    return f"keys(state.{table}).filter(e, [state.{table}[e]].exists(r, {condition}))"
