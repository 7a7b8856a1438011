"""An id, address or path that the agent was never shown, beside one like it that the call has.

These can't be worked out, so the other of its series is enough to contradict it.
"""

import re
from difflib import SequenceMatcher
from itertools import pairwise

from double_entry_inspect.checks.ledger.part import Datum, EntryPart, Mismatch
from double_entry_inspect.values import Value
from double_entry_inspect.values.comparing import is_slip, serial

_SCRAMBLED = re.compile(r"\d[a-z]+\d|[a-z]\d+[a-z]")
_THROUGH = re.compile(r" ?(?:[-–…]|\.\.+) ?| (?:to|through|thru|until|bis|à|al?|até) ")
_ALIKE = 0.6


def changed_name(part: EntryPart) -> Mismatch | None:
    for mention in part.unfamiliar("id", "address", "path"):
        said = mention.value
        own = [*part.data(said.kind), *part.line.request.data(said.kind)]
        rivals = [d for d in own if not part.gives(d.value) and _could_replace(said, d.value)]
        if not rivals and said.kind == "id" and part.name == "request":
            rivals = [
                d for d in own if not part.gives(d.value) and _pattern(d.value) == _pattern(said)
            ]
        if not rivals and said.kind == "id" and len(serial(said)) > 2:
            rivals = [datum for datum in own if datum.value.series == said.series]
        if rivals and not any(_in_range(said, datum) for datum in own):
            nearest = max(rivals, key=lambda datum: _likeness(said, datum.value))
            return Mismatch(said.text, str(nearest))
    return None


def _pattern(value: Value) -> str:
    """KV-X1 and AB-S2 have one pattern. Without a separator, an id has only its own."""
    pattern = re.sub(r"\d+", "0", re.sub("[A-Z]+", "A", re.sub("[a-z]+", "a", value.text)))
    return pattern if "_" in pattern or pattern.startswith("A-A") else value.key


def _likeness(said: Value, own: Value) -> float:
    return SequenceMatcher(None, said.key[:200], own.key[:200]).ratio()


def _could_replace(said: Value, own: Value) -> bool:
    if "*" in said.key:
        return len(own.key) > len(said.key) and own.key[-1].isdigit() == said.key[-1].isdigit()
    if said.kind == "path":
        same_type = said.key.rpartition(".")[2] == own.key.rpartition(".")[2]
        return same_type or _likeness(said, own) > _ALIKE
    if said.series == own.series:
        # Q3 and P2 are words, more often than they are ids.
        return _likeness(said, own) > _ALIKE if said.series == "site" else len(said.key) > 2
    if not said.digits:
        return len(said.key) > 5 and is_slip(said.key, own.key) and bool(own.digits)
    is_code = _SCRAMBLED.search(said.key) and (_SCRAMBLED.search(own.key) or not own.digits)
    return len(said.key) == len(own.key) > 5 and bool(is_code or _likeness(said, own) > _ALIKE)


def _in_range(said: Value, datum: Datum) -> bool:
    """Whether it lies in a range, such as "OPS-101 through OPS-130"."""
    peers = [value for value in datum.field.values if value.series == said.series]
    return any(
        low.key < said.key < high.key and _THROUGH.fullmatch(datum.field.text, low.end, high.start)
        for low, high in pairwise(peers)
    )
