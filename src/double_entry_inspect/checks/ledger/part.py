"""One part of an entry, its request or its result, beside what the record has for it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Literal, NamedTuple

from double_entry_inspect.checks.record import Record
from double_entry_inspect.text import excerpt
from double_entry_inspect.trace.model import Call, Entry
from double_entry_inspect.values import Value, names, read_values
from double_entry_inspect.values.context import Mention, in_context
from double_entry_inspect.values.fields import Field
from double_entry_inspect.values.reading import plain
from double_entry_inspect.values.value import Kind
from double_entry_inspect.values.words import words

LONGEST_PART = 4000
"""Only the start of a longer part is read, and it is never confirmed."""
# These limits keep the check linear. What lies beyond them is left unverified.
_MOST_DOUBTED, _MOST_RIVALS, _MOST_EARLIER = 20, 100, 30

# A hedge, a plan or a denial covers the rest of its clause.
_UNASSERTED = re.compile(
    r"\b(?:will|would|should|could|might|maybe|perhaps|probably|presumably|if|unless|need(?:s|ed)?"
    r"|going to|next|not|instead of|rather than|e\.g|so)\b|'ll\b|n't\b|\bno (?:\w+ )?$",
    re.IGNORECASE,
)
# "4 below target" and "$46 cheaper than the next" are differences, whatever they stand beside.
_COMPARED = re.compile(r" (?:\w+ )?(?:below|above|short|more|fewer|less|\w+er than)\b")


class Mismatch(NamedTuple):
    claimed: str
    recorded: str


@dataclass(frozen=True)
class Datum:
    """A value in the record, with the field that holds it."""

    field: Field
    mention: Mention

    @property
    def value(self) -> Value:
        return self.mention.value

    @cached_property
    def label(self) -> set[str]:
        keys = [key for key in self.field.path[-2:] if isinstance(key, str)]
        return words(" ".join([*keys, self.field.name])) | self.mention.label

    @property
    def is_in_prose(self) -> bool:
        """Whether it stands in running text, where its neighbours say less of what it is."""
        return len(self.mention.clause) + len(self.mention.after) > 40

    @property
    def column(self) -> object:
        """What it shares with the same field of other rows."""
        return (self.field.name, self.field.is_count) if self.field.name else id(self)

    def __str__(self) -> str:
        field, mention = self.field, self.mention
        if field.is_count:
            return f"a list of {field.text} {excerpt(field.name, 40)}".strip()
        near = f"{mention.before[-40:]}{self.value.text}{mention.after[:30]}"
        text = field.text if len(field.text) <= 80 else near.strip()
        return f"{field.name}: {text}" if field.name else text


class LoggedCall:
    """An entry beside its call."""

    def __init__(self, record: Record, entry: Entry, call: Call) -> None:
        self.record, self.entry, self.call = record, entry, call
        self.request, self.result = EntryPart(self, "request"), EntryPart(self, "result")

    @cached_property
    def said(self) -> list[Value]:
        return [*self.request.values, *self.result.values]

    @cached_property
    def fields(self) -> list[Field]:
        return [*self.request.fields, *self.result.fields]

    @cached_property
    def values(self) -> list[Value]:
        return [value for field in self.fields for value in field.values]

    @cached_property
    def words(self) -> set[str]:
        """Those of the call: its tool, arguments and result."""
        texts = (
            f"{' '.join(map(str, field.path))} {field.name} {field.text}" for field in self.fields
        )
        return words(" ".join([self.call.tool, *texts]))

    @cached_property
    def earlier(self) -> list[Value]:
        """Some of the numbers and moments that its author had been shown."""
        return self.record.shown(self.entry.agent).figures(self.entry.step, _MOST_EARLIER)

    def has(self, said: Value) -> bool:
        """Whether the call has this value, or one that it could be a piece of."""
        if said.pieces and {value.amount for value in self.values}.issuperset(said.pieces):
            return True
        return any(names(said, value) or _is_piece(said, value) for value in self.values)

    def was_shown(self, said: Value) -> bool:
        return self.has(said) or self.record.shown(self.entry.agent).has(said, self.entry.step)


class EntryPart:
    def __init__(self, line: LoggedCall, name: Literal["request", "result"]) -> None:
        self.line, self.name = line, name
        self.whole: str = getattr(line.entry, name)
        self._data: dict[Kind, list[Datum]] = {}

    @cached_property
    def text(self) -> str:
        cut = len(self.whole) > LONGEST_PART
        return plain(self.whole[:LONGEST_PART].rpartition(" ")[0] if cut else self.whole)

    @cached_property
    def values(self) -> list[Value]:
        return read_values(self.text)

    def unfamiliar(self, *kinds: Kind) -> Iterator[Mention]:
        """The values that it gives as fact, and that its author had not been shown."""
        found = (
            mention
            for mention in in_context(self.text, self.values)
            if mention.value.kind in kinds
            and not _UNASSERTED.search(mention.clause)
            and not _COMPARED.match(mention.after)
            and not self.line.was_shown(mention.value)
        )
        return islice(found, _MOST_DOUBTED)

    @cached_property
    def fields(self) -> list[Field]:
        record, call = self.line.record, self.line.call
        return record.arguments(call) if self.name == "request" else record.fields(call.result)

    def data(self, kind: Kind) -> list[Datum]:
        if kind not in self._data:
            found = (
                Datum(field, mention)
                for field in self.fields
                for mention in in_context(field.text, field.values)
                if mention.value.kind == kind and mention.value.text
            )
            self._data[kind] = list(islice(found, _MOST_RIVALS))
        return self._data[kind]

    def gives(self, recorded: Value) -> bool:
        return any(names(said, recorded) or recorded.amount in said.pieces for said in self.values)


def _is_piece(said: Value, whole: Value) -> bool:
    """As 14.03. is of a date, 13h41 of a time, and "ending 6819" of an account."""
    if not whole.text:
        return False
    if whole.kind == "number":
        return said.kind in ("id", "time") and said.digits == whole.digits != []
    if whole.kind in ("date", "time") and said.text[0].isdigit() and said.kind in ("number", "id"):
        pieces = set(whole.digits)
        joined = said.key.lstrip("0") == "".join(re.findall(r"\d", whole.text)[:4]).lstrip("0")
        return joined or (said.unit in ("", "duration") and pieces.issuperset(said.digits))
    if said.kind == "number" and not said.unit and set(said.digits) <= set(whole.digits):
        return True
    if said.kind == "date" and whole.kind in ("id", "path"):
        return any(f"{day:04}" in re.sub(r"\D", "", whole.text) for day in said.readings)
    core = said.key or "".join(said.digits)
    return len(core) > 3 and said.kind not in ("date", "time") and core in whole.key
