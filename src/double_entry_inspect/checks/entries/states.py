"""Words that say the opposite of a state that the result showed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from double_entry_inspect.checks.entries.evidence import Evidence, Mismatch
from double_entry_inspect.checks.entries.passage import Passage, is_about_this_call, lead_up
from double_entry_inspect.values.record import Field
from double_entry_inspect.values.units import name_words
from double_entry_inspect.values.words import stem, words

# Within a line, words of different groups can't be true of one thing at one time.
_EXCLUSIVE = (
    "true yes / false no",
    "approved granted / rejected denied declined / pending",
    "completed finished succeeded / failed / queued pending running",
    "delivered / cancelled canceled / pending",
    "confirmed / cancelled canceled",
    "delivered / bounced",
    "active enabled / inactive disabled suspended expired revoked",
    "valid / invalid expired",
    "paid / unpaid overdue",
    "healthy / unhealthy degraded",
    "passed / failed",
    "open / closed resolved",
    "locked / unlocked",
    "available / unavailable",
    "online / offline",
    "connected / disconnected",
    "positive / negative",
)
_GROUPS = [[set(group.split()) for group in line.split("/")] for line in _EXCLUSIVE]
_OPPOSITES = {
    word: {
        other
        for line in _GROUPS
        if any(word in group for group in line)
        for group in line
        if word not in group
        for other in group
    }
    for line in _GROUPS
    for group in line
    for word in group
}
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_FOUND = re.compile(
    r"(?i)\b(?:found(?! that)|matched|returned|exists?|there (?:is|are)|shows|lists)\b"
)
_NOTHING = re.compile(
    r"(?i)\b(?:no|not|none|nothing|nobody|never|empty|zero|0|nil|null|blank|without|clear|clean"
    r"|free|neither)\b|n't|\[\]|\{\}"
)


def are_opposed(claimed: str, recorded: str) -> bool:
    return claimed.casefold() in _OPPOSITES.get(recorded.casefold(), ())


def is_the_conclusion(claimed: str, fields: Sequence[Field]) -> bool:
    """A job's status may be "completed" while another field says that it failed."""
    endings = (field.text for field in fields if field.name in ("conclusion", "outcome", "result"))
    return any(text[:4].casefold() == claimed[:4].casefold() for text in endings)


def wrong_state(passage: Passage, evidence: Evidence) -> Mismatch | None:
    text, result = passage.text, evidence.call.result.strip()
    if result == "[]" and len(text) < 160 and _FOUND.search(text) and not _NOTHING.search(text):
        return Mismatch(text, result)
    if passage.data is not None:
        return None
    held: dict[str, set[str]] = defaultdict(set)
    for field in evidence.result:
        held[field.name].add(field.text.casefold())
    for name, states in held.items():
        # With several items in different states, a word could be about any of them.
        if len(states) == 1:
            (state,) = states
            if said := next(_contradictions(text, name, state, evidence), None):
                return Mismatch(said, f"{name}: {state}")
    return None


def _contradictions(text: str, name: str, state: str, evidence: Evidence) -> Iterator[str]:
    parts = [part for part in name_words(name) if part not in ("is", "has")]
    if state in _TRUTH and parts:
        flag = r"[ _-]".join(parts)
        if len(re.findall(rf"(?i)\b{flag}\b", text)) != 1:
            return
        denied = rf"\b(?:no|not|without) {flag}|\b{flag} (?:is )?not (?:included|enabled|set)"
        affirmed = rf"\b(?:with|has|is|includes) {flag}|\b{flag} (?:is )?(?:included|enabled)"
        pattern = rf"(?i)(?:{denied if _TRUTH[state] else affirmed})(?=[.,;)]|$)"
    elif state in _OPPOSITES and parts[-1:] in (["status"], ["state"]):
        if stem(state) in words(text):
            return
        others = [
            word
            for word in sorted(_OPPOSITES[state])
            if stem(word) not in evidence.words and not is_the_conclusion(word, evidence.result)
        ]
        if not others:
            return
        link = r"\b(?:status:?|state:?|is|is now|is already|has been|shows as) "
        pattern = rf"(?i)(?:{link}|^)(?:{'|'.join(others)})(?=[.,;:)]|$| and| with| [-–—])"
    else:
        return
    # Later sentences tend to be about the task, and not about this result.
    first = re.split(r"[.;]\s", text)[0] if state not in _TRUTH else text
    for match in re.finditer(pattern, first):
        before = lead_up(text, match.start())
        if is_about_this_call(before) and not re.search(
            r"(?i)\b(?:so|which|that|call|but)\b", before
        ):
            yield match[0]
