"""Does an entry count more things than the call had? Fewer may be a subset, and passes."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from double_entry_inspect.checks.entries.evidence import Evidence, Mismatch, values_of
from double_entry_inspect.checks.entries.grounding import Grounding
from double_entry_inspect.checks.entries.passage import Passage, is_about_this_call, lead_up
from double_entry_inspect.values.comparing import mentions
from double_entry_inspect.values.record import Field, parse
from double_entry_inspect.values.units import name_words
from double_entry_inspect.values.words import stem, words

_LIMIT = re.compile(r"n|k|top_[nk]|limit|(?:max|num)_(?:results|items)")
_HOW_MANY = re.compile(
    r"(?i)\b(?:last|latest|recent|top|first|up to) \0(?! digits)|\0 (?:most recent|recent|latest)\b"
)
_NAMED = ("three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_N = rf"(?P<n>\d{{1,4}}|{'|'.join(_NAMED)})"
_THINGS = r"(?P<things>(?:[a-z]{2,20} )?[a-z]{2,20}s)"
_VERB = r"(?:found|got|has|returned|listed|lists|shows)"
_END = r"(?=[,:;}]|\.(?!\d)| \(|$)"
_IN_RESULT = [
    re.compile(pattern, re.IGNORECASE | re.MULTILINE)
    for pattern in (
        rf"(?:^|\. ){_N} {_THINGS}(?: (?:found|returned|listed|on file))?{_END}",
        rf"(?:^|\. )(?:\w+ ){{0,2}}{_VERB} {_N} {_THINGS}(?:{_END}| without\b)",
        rf"^{_N} (?P<things>found){_END}",
        rf"\b(?P<things>[a-z]{{2,20}}s|count)\"?(?::\s?|=){_N}(?:{_END}| \w+=)",
    )
]
_IN_REQUEST = re.compile(rf"(?i)(?<!of )\b(?:all|same) {_N} {_THINGS}\b")
_ANY_THINGS = frozenset(("found", "count", "results", "hits", "rows", "matches", "records"))
_RUNNING = re.compile(r"(?i)\b(?:so far|total|in all|altogether|now|both|counting|with|plus)\b")
_MOST = 20


def wrong_limit(passage: Passage, evidence: Evidence) -> Mismatch | None:
    """A request for "the last 20", where the call asked for another number of items."""
    limits = [f for f in evidence.arguments if _LIMIT.fullmatch(f.name) and f.values]
    if len(limits) != 1 or mentions(passage.text, limits[0].text):
        return None
    # The number that came back is a fair way to say what was fetched. YAML items count from 1.
    places = (at for f in evidence.result for at in f.path[:-1] or f.path if isinstance(at, int))
    last = max(places, default=0)
    fair = {last, last + 1, *(value.amount for value in values_of(evidence.arguments))}
    for claim in passage.claims[:50]:
        value = claim.value
        is_other = value.kind == "number" and value.key and value.amount not in fair
        if is_other and _HOW_MANY.search(claim.nearby) and is_about_this_call(claim.before):
            return Mismatch(value.text, f"{limits[0].name}: {limits[0].text}")
    return None


def overasked(passage: Passage, evidence: Evidence) -> Mismatch | None:
    """A request for "all 14 hotels", where fewer were passed."""
    for match in islice(_IN_REQUEST.finditer(passage.text), _MOST):
        count, noun = _count(match), stem(match["things"].split()[-1])
        listed = [f for f in evidence.arguments if f.path and isinstance(f.path[-1], int)]
        most = sum(noun in words(field.name) for field in listed)
        if 1 < most < count and is_about_this_call(lead_up(passage.text, match.start())):
            return Mismatch(match[0], f"{most} {match['things']}")
    return None


def overcounted(passage: Passage, evidence: Evidence, grounding: Grounding) -> Mismatch | None:
    """A result of "7 orders" or "count: 7", where fewer were listed."""
    for match in _tallies(passage.text):
        count, things = _count(match), match["things"].casefold()
        most = _length(things, evidence)
        if (
            0 < most < count
            and not any(own.amount == count for own in values_of(evidence.result))
            and count not in grounding.arithmetic.totals
        ):
            return Mismatch(match[0].strip(". "), f"{most} {things}")
    return None


def _count(match: re.Match[str]) -> int:
    written = match["n"].casefold()
    return int(written) if written.isdigit() else _NAMED.index(written) + 3


def _tallies(text: str) -> Iterator[re.Match[str]]:
    for pattern in _IN_RESULT:
        for match in islice(pattern.finditer(text), _MOST):
            before = lead_up(text, match.start("n"))
            after = re.split(r"[.;]\s|\n", text[match.end() : match.end() + 80])[0]
            # In a list of fields, a later `total` is another field and not a running count.
            is_running = match.start("n") < match.start("things") and _RUNNING.search(after)
            if is_about_this_call(before) and not (is_running or _RUNNING.search(before[-20:])):
                yield match


def _length(things: str, evidence: Evidence) -> int:
    """The most things of that name that the result could hold, or 0 if it has no such list."""
    noun = things.split()[-1]
    paths = [field.path for field in evidence.result]
    if named := {path[: path.index(noun) + 2] for path in paths if noun in path[:-1]}:
        return len(named)
    if noun not in _ANY_THINGS and noun not in name_words(evidence.call.tool):
        return 0
    text = evidence.call.result.strip()
    if (data := parse(text)) is not None:
        return len(data) if _is_flat(evidence.result, isinstance(data, list)) else 0
    if text.startswith("- "):
        return text.count("\n- ") + 1
    return len(re.findall(r"[\n,;]", text)) + 1 if "\n" in text else 0


def _is_flat(fields: Sequence[Field], is_list: bool) -> bool:
    """Whether the data is one list of things, with no list inside it that could be meant."""
    if is_list:
        return not any(isinstance(at, int) for field in fields for at in field.path[1:])
    is_table = any(" " in str(field.path[0]) for field in fields)
    return is_table and all(len(field.path) == 1 for field in fields)
