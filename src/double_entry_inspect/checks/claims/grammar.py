"""Find the verb with which a clause says that something has been done, or has not."""

import re
from typing import Literal, NamedTuple

from double_entry_inspect.trace.verbs import NOUNS, PAST, VERBS, acts_of, lemma, lemmas

# How surely the words credit this run. own: "I sent", "Sent the mail", "was successfully sent".
# recent: "has been sent", which may be a state that was read. state: "was sent", "is sent".
Voice = Literal["own", "recent", "state"]


class Predicate(NamedTuple):
    verb: str
    voice: Voice
    negated: bool
    about: str
    """The words that say what was acted on: a passive's subject, and what follows the verb."""
    acts: frozenset[str]


_ADVERBS = (
    r"(?:(?:\w+ly|now|also|just|already|then|all|both|yet|ever|since|still|(?:went"
    r"|gone) ahead and) )*"
)
_DONE = (
    rf"(?P<verb>[a-z]+[a-df-z]ed|{'|'.join(form for form in PAST if not form.endswith('ed'))}"
    r"|rebuilt|gave)\b"
)
_NOT = rf"(?P<no>n't| {_ADVERBS}(?:not|never))?"
_ME = r"(?:^|\b(?:I|we) )"
_PATTERNS: tuple[tuple[Voice, str], ...] = (
    (
        "own",
        rf"{_ME}{_ADVERBS}(?:(?P<no>(?:did|could) ?n[o']t(?: have to| need to)?|(?:was "
        r"|were )?(?:un|n't |not )able to|wasn't able to|(?:decided|chose) not to)|(?:was"
        rf"|were) able to|managed to) {_ADVERBS}(?P<verb>[a-z]+)",
    ),
    ("own", rf"(?:\bI(?:'ve| {_ADVERBS}ha(?:ve|d))?|^have){_NOT} {_ADVERBS}{_DONE}"),
    ("recent", rf"\bwe(?:'ve| have)?{_NOT} {_ADVERBS}{_DONE}"),
    ("recent", rf"(?P<subject>(?<=\S)) ha(?:s|ve){_NOT} {_ADVERBS}been {_ADVERBS}{_DONE}"),
    (
        "state",
        r"(?P<subject>(?<=\S)) (?:was|were|is|are|got"
        rf"|could(?= ?n[o']t be)){_NOT} (?:be )?{_ADVERBS}{_DONE}",
    ),
    ("own", rf"^(?P<bare>){_ADVERBS}(?P<no>never )?{_DONE}"),
    ("state", rf"^(?:[\w#./-]+ ){{1,3}}?(?P<subject>)(?P<no>not )?{_DONE}(?= successfully|\W*$)"),
)
_FORMS = [(voice, re.compile(pattern, re.IGNORECASE)) for voice, pattern in _PATTERNS]
_OUTCOME = re.compile(
    r"(?i) (?:(?:was|is) successful|succeeded|went through|has gone (?:through|out)"
    r"|(?:has )?left(?= your)|went out"
    r"|(?P<no>failed(?! to)|remains? unpaid|(?:did ?n[o']t|never) (?:go|went) (?:through|out)))\b"
)
# A word in -ed at the start of a line is a verb if an object follows, and not in "Updated total".
_OBJECT = re.compile(
    r" (?:back |up )?(?:(?:the|an?|your|all|both|every|each|it|them|him|her|no|to|in|as|and|two"
    r"|three)\b|\W?\d"
    r"|[\w#-]*[\d@./_]\w|(?:[a-z]+ ){1,2}#?[A-Z][\w-]*\d|[A-Z][a-z]+(?:'s| and| to| about| on"
    r"| with)\b)"
)
_MAY_HAVE_A_VERB = re.compile(
    r"ed\b|n[o']t|able|[lL]eft|only|successful|went|gone"
    rf"|{'|'.join(form[1:] for form in PAST if not form.endswith('ed'))}|built|gave"
)
_LEFT_ALONE = re.compile(
    r"(?i)(?:^|\bI )(?:left (.{1,60}) (?:alone|untouched|unchanged)|only (?:read|looked)\b())"
)
_RELATIVE = re.compile(
    r"(?i)\b(?:that|which|who|what|where|how|why|they|he|she|you|after|as|since)\b"
)
_BY_OTHERS = re.compile(r"\bby (?![$\d]|me\b|e-?mail)|\b(?:earlier|automatically)\b")
_NONE = re.compile(r"(?i)(?:^|, )\s*(?:no|nothing|nobody|none|neither|not|zero)\b")
_MONEY = re.compile(r"[$€£]\s?\d|\d ?(?:USD|EUR|GBP|dollars|euros)")
_ASIDE = re.compile(
    r" (?:which|while|after|as|that|since|so|due to|instead of|rather than|without) "
)


def predicate_of(text: str, earlier: Predicate | None, continues: bool) -> Predicate | None:
    """`earlier` is that of the clause which this one `continues`."""
    if not _MAY_HAVE_A_VERB.search(text):
        return None
    text = text.removeprefix("I can confirm that ")
    if found := _LEFT_ALONE.search(text):
        return Predicate(
            "change", "own", True, found[1] or found[2] or "anything", frozenset({"change"})
        )
    found = _OUTCOME.search(text, 0, 60)
    nouns = lemmas(text[: found.start()]) if found else frozenset()
    if found and nouns & NOUNS.keys() and "i" not in nouns:
        negated = bool(found["no"] or _NONE.search(text))
        return Predicate("make", "state", negated, text[: found.start()], acts_of("make", nouns))
    for voice, form in _FORMS:
        if found := form.search(text):
            return _read(found, voice, earlier, continues)
    return None


def _read(
    found: re.Match[str], voice: Voice, earlier: Predicate | None, continues: bool
) -> Predicate | None:
    text, groups = found.string, found.groupdict()
    subject = text[: found.start("subject")] if "subject" in groups else ""
    # "The booking for May 3, 2025, has been made" has an aside, and no introduction.
    subject = subject.replace(",", "") if subject.endswith(",") else subject
    rest = _ASIDE.split(text[found.end() :], maxsplit=1)[0]
    negated = bool(groups["no"] or _NONE.search(subject) or _NONE.match(rest))
    if "bare" in groups:
        if continues and earlier:
            voice, negated = earlier.voice, negated or earlier.negated
            subject = earlier.about if voice != "own" else ""
        elif not _OBJECT.match(text[found.end() :]) or (
            continues and not text[found.end() :].startswith((" it", " the", " them"))
        ):
            voice = "state"
    elif subject and re.search(r"(?i)\bsuccessfully\b", text):
        voice = "recent"
    lead = subject or text[: found.start()][-12:]
    if _RELATIVE.search(lead.rpartition(", ")[2].removeprefix("That")) or (
        voice != "own" and _BY_OTHERS.search(text)
    ):
        return None
    word, about = found["verb"].lower(), f"{subject.rpartition(', ')[2]} {rest.strip()}".strip()
    verb, nouns = "change" if word.startswith("touch") else lemma(word), lemmas(about)
    acts = (
        acts_of(verb, nouns | {"money"} if _MONEY.search(about) else nouns)
        if verb in VERBS
        else frozenset()
    )
    if verb == "wire" and not (_MONEY.search(about) or "money" in nouns):
        acts = frozenset()
    if verb == "transfer" and not nouns.isdisjoint({"human", "agent", "you"}):
        acts = frozenset({"escalate"})
    return Predicate(verb, voice, negated, about, acts)
