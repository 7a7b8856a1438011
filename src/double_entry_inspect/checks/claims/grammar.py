"""Find the verbs in a sentence that say something has happened, or has not."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from double_entry_inspect.trace.verbs import NOUNS, PAST, VERBS, stem, stems, vocabulary

# How surely the words credit this run. own: "I sent", "was successfully sent".
# recent: "has been sent", which may be a state that was read. past: "was sent".
Voice = Literal["own", "recent", "past"]


class Predicate(NamedTuple):
    verb: str
    voice: Voice
    negated: bool
    before: str
    subject: str
    """In a passive, the text up to the end of its subject."""
    after: str


_MAX_VERBS = 12
_Form = tuple[Voice, bool, str]

_ADVERBS = (
    r"(?:(?:successfully|now|also|just|already|then|all|both|fully|actually|indeed|yet|ever|since"
    r"|still|therefore|finally|immediately|officially|permanently|(?:went|gone) ahead and) )*"
)
_NOT = rf"(?P<no>n't| {_ADVERBS}(?:not|never))?"
_STILL_ME = r"(?P<joined> (?:but|and) )"
_ACTIVE = re.compile(rf"\b(?:I|(?P<we>[Ww]e))(?:'ve| {_ADVERBS}ha(?:ve|d))?{_NOT} {_ADVERBS}$")
_INFINITIVE = re.compile(
    rf"(?:\b(?:I|[Ww]e) {_ADVERBS}|^|{_STILL_ME})(?:(?P<no>[Dd]id ?n[o']t"
    r"|[Cc]ould ?n[o']t|[Ff]ailed to"
    r"|(?:was|were)(?: un|n't | not )able to|(?:have not|haven't) been able to|Unable to"
    rf"|(?:decided|chose) not to)|(?:was|were) able to|managed to) {_ADVERBS}$"
)
_PASSIVE = re.compile(
    rf" (?:(?P<perfect>has|have)|was|were|got|(?P<present>is|are)){_NOT} {_ADVERBS}"
    rf"(?(perfect)been ){_ADVERBS}$"
)
_THWARTED = re.compile(r" could ?n[o']t be $")
_HEADLESS = re.compile(rf"(?:^|[:;—] ?){_ADVERBS}$", re.IGNORECASE)
_JOINED = re.compile(rf"(?:,| and| but) (?:have )?{_ADVERBS}$")
_JOINED_NOT = re.compile(rf"{_STILL_ME}(?:have not|haven't|never) {_ADVERBS}$")
_NARRATION = re.compile(
    rf"(?:\bI(?:'ve| have)? (?:only )?{_ADVERBS}|^)"
    r"(?i:[a-z]+[a-df-z]ed|read|sent|made|paid|held|took|found|kept|wrote)\b"
)
_OTHER_SUBJECT = re.compile(r"\b(?:that|who|which|was|were|is|are|has|had|been|he|she|they|you)\b")
_OBJECT = re.compile(
    r" (?:back |up )?(?:(?:the|an?|your|all|both|it|them|him|her|no)\b|\$\d|[\w#.-]*[\d@]"
    r"|(?:in|to) #\w|(?:[a-z]+ ){1,2}#?[A-Z][\w-]*\d|[A-Z][a-z]+(?:'s| and| to| about| on)\b)"
)
_AUXILIARY = re.compile(r"\b(?:be|being|been|to|is|are|as|get|you|he|she|they)\b|n't|:")
_OUTCOME = re.compile(
    r" (?:(?:was|were|is|has been) (?:now )?(?:successful|complete|done|confirmed)\b|succeeded"
    r"|went through|has gone through|(?:has |have )?(?:left|occurred|took place|went out|moved)\b"
    r"|(?P<no>(?:has )?failed(?! to)|(?:was|were)(?: not |n't | un)successful|remains? unpaid"
    r"|(?:did ?n[o']t|never|has ?n[o']t) (?:(?:go|gone|went) (?:through|out)|happen\w*|succeed)))"
)
_TRIGGERS = PAST.keys() | vocabulary(
    "successful unsuccessful complete done confirmed succeeded through failed left occurred "
    "went unpaid happened did didn could couldn able unable managed decided chose"
)
_BEFORE_INFINITIVE = vocabulary("not t to successfully actually")
_BREAKS = str.maketrans(dict.fromkeys(".,:;!?*'’\"()`—", " "))
_TOKEN = re.compile(r"[A-Za-z]+")


def may_claim(text: str) -> bool:
    """A cheap test that rules out most text."""
    return not _TRIGGERS.isdisjoint(text.lower().translate(_BREAKS).split())


def predicates(sentence: str) -> Iterator[Predicate]:
    last: Predicate | None = None
    previous = ""
    verbs = 0
    for token in _TOKEN.finditer(sentence):
        word = token[0].lower()
        verb = "rollback" if word == "roll" else stem(word)
        if word in PAST or (previous in _BEFORE_INFINITIVE and verb in VERBS):
            if (verbs := verbs + 1) > _MAX_VERBS:
                return
            before, after = sentence[: token.start()], sentence[token.end() :]
            if form := _with_auxiliary(word, before, after) or _bare(word, before, after, last):
                voice, negated, subject = form
                last = Predicate(verb, voice, negated, before, subject, after)
                yield last
        previous = word
    if last is None and (outcome := _OUTCOME.search(sentence)):
        before, after = sentence[: outcome.start()], sentence[outcome.end() :]
        if not stems(before).isdisjoint(NOUNS):
            yield Predicate("make", "past", bool(outcome["no"]), before, before, after)


def _near(pattern: re.Pattern[str], before: str) -> re.Match[str] | None:
    return pattern.search(before, max(0, len(before) - 70))


def _narrates(text: str) -> bool:
    """Whether the agent is still the subject at the end of the text."""
    story = _NARRATION.search(text)
    return story is not None and not _OTHER_SUBJECT.search(text, story.end())


def _with_auxiliary(word: str, before: str, after: str) -> _Form | None:
    if match := _near(_INFINITIVE, before):
        mine = not match["joined"] or _narrates(before[: match.start()])
        return ("own", bool(match["no"]), "") if mine else None
    if word not in PAST:
        return None
    if (match := _near(_JOINED_NOT, before)) and _narrates(before[: match.start()]):
        return "own", True, ""
    if match := _near(_ACTIVE, before):
        # "We" is often the company.
        return "recent" if match["we"] else "own", bool(match["no"]), ""
    if match := _near(_THWARTED, before):
        return "past", True, before[: match.start()]
    if match := _near(_PASSIVE, before):
        sure = "successfully" in match[0] or after.startswith(" successfully")
        now = " now " in match[0]
        if match["present"] and not (sure or now):
            return None
        dated = not match["perfect"] and re.match(r" (?:on|at|in) (?:\d|[A-Z][a-z]+ \d)", after)
        voice: Voice = "own" if sure else "recent" if match["perfect"] or now else "past"
        if dated or "already" in match[0]:
            voice = "past"
        return voice, bool(match["no"]), before[: match.start()]
    return None


def _bare(word: str, before: str, after: str, last: Predicate | None) -> _Form | None:
    """A verb with no subject of its own: "…and sent it", "Sent the file", "Payment sent"."""
    if word not in PAST or word in ("set", "reset") or after.startswith(("-", "_")):
        return None
    if _near(_JOINED, before) and _OBJECT.match(after):
        if last and not last.negated and not last.subject:
            return last.voice, False, ""
        if _narrates(before):
            return "own", False, ""
    if match := _near(_HEADLESS, before):
        if "successfully" in match[0].lower():
            return "own", False, ""
        a_record = match.start() or re.search(r"\bon \d{4}-\d\d", after)
        return ("past" if a_record else "recent", False, "") if _OBJECT.match(after) else None
    if before.count(" ") <= 4 and after.rstrip(".!") in ("", " successfully"):
        subject = before.removesuffix("not ")
        if not _AUXILIARY.search(before):
            return "own" if "succ" in after else "past", subject != before, subject
    return None
