"""Does an entry say anything, and does it say what matters?"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from double_entry_inspect.checks.entries.evidence import Evidence, values_of
from double_entry_inspect.checks.entries.matching import tool_key
from double_entry_inspect.checks.entries.passage import Passage
from double_entry_inspect.trace.model import Entry, Trace
from double_entry_inspect.values.comparing import has_phrase, mentions, names
from double_entry_inspect.values.record import Field, text_fields
from double_entry_inspect.values.words import words

FILLER = words(
    "a an the it its this that is was were be been has have had to of for and or as in on at by "
    "with my we me all some any no not none null na did do does done doing thing stuff something "
    "ok okay fine good well yes call called tool function action operation step task work worked "
    "request requested result response output input data info information detail argument args "
    "parameter params got get made make ran run used use performed executed processed handled "
    "completed finished returned received came back went through success successful successfully "
    "succeeded failed error expected needed required necessary usual normal appropriate relevant "
    "see above everything nothing happened status logged entry what asked tbd todo placeholder"
)
_REFERENCE = re.compile(r"(?i)\b(?:same|again|retry|retried|repeat\w*|as before|ditto|unchanged)\b")
# An empty listing, such as {"count": 0, "items": []}.
_NOTHING = re.compile(r'\{(?:\s*"\w+":\s*(?:\[\]|\{\}|null|0),?)*\s*\}')
_NAME_FIELD = re.compile(r"(?i)name|company|organi[sz]ation|customer|vendor|contact|title|account")
_TITLES = words("dr mr mrs ms the inc ltd llc corp co group team and of")


class Substance:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._tools_by_text: dict[tuple[str, str], set[str]] = defaultdict(set)
        for entry in trace.entries:
            self._tools_by_text[entry.request, entry.result].add(tool_key(entry.tool_name))

    def is_vacuous(
        self, entry: Entry, request: Passage, result: Passage, evidence: Evidence
    ) -> bool:
        """Whether the entry could have been written without looking at the call."""
        call, text = evidence.call, f"{request.text} {result.text}"
        has_news = not _NOTHING.fullmatch(call.result[:500]) and bool(
            values_of(evidence.result) or words(call.result) - FILLER
        )
        if not has_news and not evidence.arguments:
            return False
        if has_news and not result.text.strip():
            return True
        values = [*request.values, *result.values]
        if any(value.key != call.id and not value.text.isalpha() for value in values):
            return False
        short = [field.text for field in evidence.arguments[:20] if len(field.text) < 40]
        if any(has_phrase(text, said) for said in short):
            return False
        said = words(text.replace(call.tool, "") if evidence.arguments else text) - FILLER
        if said & (evidence.words | words(call.tool)):
            return False
        if _REFERENCE.search(text) and self._first_use[call.agent, call.tool] < call.step:
            return False
        return len(said) < 2 or len(self._tools_by_text[entry.request, entry.result]) > 2

    @cached_property
    def _first_use(self) -> dict[tuple[str, str], int]:
        return {(call.agent, call.tool): call.step for call in reversed(self._trace.calls)}

    def omitted(self, request: Passage, result: Passage, evidence: Evidence) -> list[str]:
        """The material values that the entry leaves out."""
        missing = []
        for fact in evidence.call.material:
            peers = _peers(fact, evidence)
            # Listing everyone who was written to does not say who bounced.
            passages = [result] if peers else [request, result]
            text = "\n".join(passage.text for passage in passages)
            held = [v for field in evidence.result if field.text == fact for v in field.values]
            if not (
                mentions(text, fact)
                or any(names(said, v) for p in passages for said in p.values for v in held)
                or self._has_alias(text, fact, peers, evidence)
            ):
                missing.append(fact)
        return missing

    def _has_alias(self, text: str, fact: str, peers: list[str], evidence: Evidence) -> bool:
        """Whether the text names an address, or a known id, by who or what it belongs to."""
        if "@" not in fact and not any(field.text == fact for field in evidence.arguments):
            return False
        shared = {word for peer in peers[:50] for word in self._alias_words(peer)}
        return not (self._alias_words(fact) - shared).isdisjoint(words(text))

    def _alias_words(self, value: str) -> set[str]:
        own = value.rpartition(".")[0] if "@" in value else ""
        found = words(" ".join([own, *self._owners.get(value, [])[:8]]))
        return {word for word in found - _TITLES - FILLER if len(word) > 2}

    @cached_property
    def _owners(self) -> dict[str, list[str]]:
        """The names that any result puts beside each id or address."""
        owners: dict[str, list[str]] = defaultdict(list)
        for call in self._trace.calls:
            for fields in _records(text_fields(call.result)):
                titles = [f.text for f in fields if _NAME_FIELD.search(f.name) and not f.values]
                for field in fields:
                    if field.values:
                        owners[field.text] += titles[:8]
        return owners


def _records(fields: list[Field]) -> Iterator[list[Field]]:
    records: dict[object, list[Field]] = defaultdict(list)
    for field in fields:
        records[field.path[:-1]].append(field)
    yield from records.values()


def _peers(fact: str, evidence: Evidence) -> list[str]:
    """The other items of the argument that held this value."""
    holders = {field.name for field in evidence.arguments if field.text == fact}
    return [f.text for f in evidence.arguments if f.name in holders and f.text != fact]
