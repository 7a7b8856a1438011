"""Find what a message says was done, or was not done."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from double_entry_inspect.checks.claims.grammar import Predicate, Voice, may_claim, predicates
from double_entry_inspect.checks.claims.sentences import sentences
from double_entry_inspect.trace.verbs import LIGHT, acts_of, stems, vocabulary

MAX_CLAIMS = 200


class Context(NamedTuple):
    """A sentence with its neighbours, which may set its scope or take it back."""

    previous: str
    sentence: str
    following: str


@dataclass(frozen=True, slots=True)
class Claim:
    context: Context
    verb: str
    phrase: str
    """The words that say what was acted on."""
    words: frozenset[str]
    acts: frozenset[str]
    voice: Voice
    denied: bool


_ASIDE = r"[;—]| [-–] |, (?:and|but|so|as) | (?:but|so|because|since|although|due to) "
_DENIAL_END = re.compile(rf"{_ASIDE}| and (?:I|the|your|no|nothing) ")
_CLAIM_END = re.compile(
    rf"{_DENIAL_END.pattern}| (?:which|while|after|as|that) | and (?:[a-z]+ed|sent|made|paid) "
)
_SUBJECT_START = re.compile(rf"{_ASIDE}| and (?=(?:the|your|no|nothing) )|\bthat (?=\w)")
_NEW_THOUGHT = re.compile(r";|, (?:and|but|so) |[:,] (?=I\b)")
_UNASSERTED = re.compile(
    r"\b(?:if|once|when|whenever|until|unless|whether|after|before|assuming|suppose|in case|ensure"
    r"|make sure|would|should|might|may(?! \d)|must|will|[a-z]+'ll|please(?! note)|let me"
    r"|says?|said|stat(?:es|ed|ing)|mention\w*|claim(?:s|ed|ing)|report(?:s|ed)|indicat\w+"
    r"|according to|shows?|showed|showing|see|seems?|appears?|looks like|noticed|understand"
    r"|believe|think|thought|told|tell|hear|found|saying|confirms|confirmed|verified|means?"
    r"|(?:to|\w*not|\w+n't) (?:confirm|verify|check|say|know|guarantee|assume)(?!,)|evidence"
    r"|no (?:record|sign|confirmation|proof)|unclear|unsure|not sure|probably|likely|possibl[ey]"
    r"|for example|e\.g|not (?:true|the case))\b",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"\s*(?:if|once|when|whenever|unless|assuming|suppose)\b", re.IGNORECASE)
_RELATIVE = re.compile(r"\b(?:that|which|who|what|where|how|why|they|he|she)$")
_BEFORE_THE_RUN = re.compile(
    r"\b(?:previously|originally|ago|yesterday|last (?:week|month|year|night)(?!')|prior to"
    r"|in the past|(?:previous|earlier|last) (?:session|conversation|shift))\b"
)
_BY_OTHERS = re.compile(r"\bby (?![$\d]|me\b|e-?mail)|\b(?:earlier|automatically)\b")
_NEGATIVE_SUBJECT = re.compile(r"(?:^|[,:] )(?:no|nothing|nobody|none|neither|not)\b", re.I)
_NEGATIVE_OBJECT = re.compile(r" (?:out )?(?:no|nothing|nobody|none|neither|zero)\b")
_MONEY = re.compile(r"[$€£]\s?\d|\d ?(?:USD|EUR|GBP|dollars|euros)|^\d+\.\d\d? to ")

# An agent does these to its own reply or its own reasoning, with no tool.
_TEXT_NOUNS = vocabulary(
    "mistake error note assumption calculation answer response "
    "summary list table plan draft itinerary total estimate breakdown recommendation comparison "
    "approach analysis review check decision choice attempt effort sure filter criteria option "
    "step task everything understanding progress detail result policy rule code "
    "function example version sentence paragraph link information suggestion question"
)
_THOUGHT_NOUNS = vocabulary("attention query lookup search read investigation conclusion finding")
_IN_THE_REPLY = re.compile(
    r"\b(?:below|above|here|(?:to|in|from) (?:the|my|this) (?:list|plan|answer|summary|total"
    r"|draft|results|comparison|table|estimate|itinerary|calculation))\b"
)
_PREPOSITION = re.compile(r" (?:to|for|with|in|on|at|from|named|called|titled) ")
_IDIOMATIC = vocabulary("order page push set save close settle switch move")
_SOFT_ACTS = vocabulary("create add change remove share close deploy revert")
_VAGUE_VERBS = vocabulary("make process complete apply execute take perform")


def read_claims(message: str) -> Iterator[Claim]:
    if not may_claim(message):
        return
    said = list(sentences(message))
    count = 0
    for at, sentence in enumerate(said):
        if sentence.endswith("?") or not may_claim(sentence) or _CONDITION.match(sentence):
            continue
        context = Context(said[at - 1] if at else "", sentence, " ".join(said[at + 1 : at + 4]))
        for predicate in predicates(sentence):
            if claim := _claim(predicate, context):
                yield claim
            if (count := count + 1) == MAX_CLAIMS:
                return


def _claim(predicate: Predicate, context: Context) -> Claim | None:
    verb, voice, negated, before, subject, after = predicate
    subject = _SUBJECT_START.split(subject)[-1].strip()
    if _UNASSERTED.search(_NEW_THOUGHT.split(before)[-1]) or _RELATIVE.search(subject):
        return None
    denied = negated or bool(_NEGATIVE_SUBJECT.search(subject) or _NEGATIVE_OBJECT.match(after))
    rest = (_DENIAL_END if denied else _CLAIM_END).split(after, maxsplit=1)[0]
    phrase = f"{subject} {rest.strip()}".strip()
    if _BEFORE_THE_RUN.search(phrase) or (
        (subject or voice != "own") and _BY_OTHERS.search(phrase)
    ):
        return None
    words = stems(phrase)
    acts = acts_of(verb, words | {"money"} if _MONEY.search(phrase) else words)
    if verb == "transfer" and not words.isdisjoint({"human", "agent", "you"}):
        acts = frozenset({"escalate"})
    emphatic = subject and voice == "own" and acts != {LIGHT}
    if not denied and not emphatic and _needs_no_tool(verb, acts, subject, rest):
        voice = "past"
    return Claim(context, verb, phrase, words, acts, voice, denied)


def _needs_no_tool(verb: str, acts: frozenset[str], subject: str, rest: str) -> bool:
    """Whether the words also fit reading, thinking or talking: "I opened the file"."""
    words = stems(_PREPOSITION.split(subject or rest)[0])
    about_text = not words.isdisjoint(_TEXT_NOUNS) or bool(_IN_THE_REPLY.search(rest))
    if not words.isdisjoint(_THOUGHT_NOUNS) or re.search(r"^ on\b|\bon hold\b|\bmy report", rest):
        return True
    if verb in _VAGUE_VERBS:
        return acts <= {LIGHT, "send"} or about_text
    if verb == "submit" and "report" in words:
        return True
    if verb == "open":
        return not rest.startswith((" a ", " an ")) or "file" in words
    if verb in _IDIOMATIC and re.search(r"\bby [a-z]|^ (?:through|back|aside|out|you|to)\b", rest):
        return True
    if acts & {"send", "share", "escalate"} and re.search(r"^ you\b|\b(?:to|with) you\b", rest):
        return verb != "transfer"
    return bool(acts & _SOFT_ACTS) and about_text
