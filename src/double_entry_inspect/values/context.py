"""The words around a value, which say what it is a value of."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from double_entry_inspect.values.value import Value
from double_entry_inspect.values.words import GRAMMAR, stems

_BREAK = re.compile(r"[;!?\n|—。]|[.,](?:\s|$)|\s[-–/]\s")
_ROUGH = re.compile(
    r"(?:[~≈<≤≥]|(?<![-=])>|\b(?:about|around|roughly|approx\w*|nearly|almost|over|under|above|below|than"
    r"|least|most|within|up to|before|after))\.? ?$",
    re.IGNORECASE,
)
_REACH = 60


@dataclass(frozen=True, slots=True)
class Mention:
    """A value in its place."""

    value: Value
    before: str
    """Back to the start of its clause, or to the value before it."""
    after: str
    clause: str
    """Its clause, as far as the value."""

    @property
    def is_rough(self) -> bool:
        return bool(_ROUGH.search(self.before))

    @property
    def label(self) -> set[str]:
        before, after = (
            [word for word in stems(text) if word not in GRAMMAR]
            for text in (self.before, self.after.partition("(")[0])
        )
        return {*before[-2:], *after[:2]}


def in_context(text: str, values: Sequence[Value]) -> Iterator[Mention]:
    """`values` are those of the text, in order."""
    for at, value in enumerate(values):
        floor = max((v.end for v in values[max(at - 3, 0) : at] if v.end <= value.start), default=0)
        later = (v.start for v in values[at + 1 : at + 4] if v.start >= value.end)
        ceiling = min(next(later, len(text)), value.end + _REACH)
        clause = _BREAK.split(text[max(value.start - 3 * _REACH, 0) : value.start])[-1]
        yield Mention(
            value,
            before=clause[max(len(clause) - (value.start - floor), 0) :],
            after=_BREAK.split(text[value.end : ceiling], 1)[0],
            clause=clause,
        )
