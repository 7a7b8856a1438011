"""Quotations and proper names in which a word was changed to one that was never shown."""

import re
from collections.abc import Iterator

from double_entry_inspect.checks.entries.evidence import Evidence, Mismatch
from double_entry_inspect.checks.entries.passage import Passage, is_about_this_call, lead_up
from double_entry_inspect.values.clock import is_calendar_word
from double_entry_inspect.values.words import stem, words

_QUOTE = re.compile(r"\"([^\"\n]{6,300})\"|(?<!\w)'([^'\n]{6,300})'(?!\w)")
_NAME = r"[A-Z][a-z]{3,20}"
_NAME_PAIR = re.compile(rf"\b({_NAME}(?: de| la| van| von)?) (?=({_NAME})\b)")
_LONE_NAME = re.compile(rf"\b(?:in|to|at|for) ({_NAME})(?=[.,;:)]|$| (?:on|for|with|from|at)\b)")
_MOST = 20


def altered_wording(passage: Passage, evidence: Evidence, *, request: bool) -> Mismatch | None:
    if passage.data is not None:
        return None
    said = words(passage.text)
    found = [*_quotes(passage.text, evidence), *_names(passage.text, evidence)]
    if request:
        found += _lone_names(passage.text, evidence)
    for at, claimed, recorded in found:
        new = {word for word in words(claimed) if _is_new(word, evidence)}
        lost = words(recorded) - said
        abridged = any(word.startswith(one[:3]) for one in new for word in lost)
        if new and lost and not abridged and is_about_this_call(lead_up(passage.text, at)):
            return Mismatch(claimed, recorded)
    return None


def _is_new(root: str, evidence: Evidence) -> bool:
    return len(root) > 3 and not evidence.shown.has_word(root, evidence.step)


def _is_new_name(word: str, evidence: Evidence) -> bool:
    return _is_new(stem(word), evidence) and not is_calendar_word(word)


def _quotes(text: str, evidence: Evidence) -> Iterator[tuple[int, str, str]]:
    """Each quotation with a new word, beside each field that has half of its words."""
    for match in list(_QUOTE.finditer(text))[:_MOST]:
        quote = match[1] or match[2]
        mine = words(quote)
        if any(_is_new(word, evidence) for word in mine):
            for field in evidence.fields[:500]:
                theirs = words(field.text) if len(field.text) < 400 else set()
                if len(mine & theirs) * 2 >= max(len(mine), len(theirs), 3):
                    yield match.start(), quote, field.text


def _names(text: str, evidence: Evidence) -> Iterator[tuple[int, str, str]]:
    """Each name that starts as one in the call does, and ends differently."""
    for match in list(_NAME_PAIR.finditer(text))[:_MOST]:
        if _is_new_name(match[2], evidence):
            record = " ".join(field.text for field in evidence.fields)
            if real := re.search(rf"\b{match[1]} {_NAME}\b", record):
                yield match.start(), match[0] + match[2], real[0]


def _lone_names(text: str, evidence: Evidence) -> Iterator[tuple[int, str, str]]:
    """A new name in the request, where a name was the call's only argument."""
    if len(evidence.arguments) == 1 and re.fullmatch(_NAME, evidence.arguments[0].text):
        for match in list(_LONE_NAME.finditer(text))[:_MOST]:
            if _is_new_name(match[1], evidence):
                yield match.start(), match[1], evidence.arguments[0].text
