"""Cut a message into the sentences that the agent asserts in its own voice, and their clauses."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from double_entry_inspect.checks.claims.grammar import Predicate, predicate_of
from double_entry_inspect.checks.statement import Statement, Verdict
from double_entry_inspect.trace.model import Call
from double_entry_inspect.values import Value, read_values

MAX_SENTENCES = 300
_MAX_SENTENCE = 1000

_REASONING = re.compile(r"<(thinking|think|reasoning|scratchpad)>.*?(?:</\1>|\Z)", re.DOTALL)
_FENCE = re.compile(r"```[^\n`]*\n?(.*?)(?:```|\Z)", re.DOTALL)
# Several words in quotes or in a code span are somebody else's, or a command.
_QUOTED = re.compile(
    r"""["“][^"“”]{1,600}["”]|`[^`]{1,300}`|'(?<!\w')(?:[^']|(?<=\w)'(?=\w)){1,300}'(?!\w)"""
)
_LETTER = re.compile(r"(?:Subject:|Body:|(?:Dear|Hi|Hello) [\w .]{1,30},$)")
_INTRODUCES_TEXT = re.compile(
    r"\b(?:draft|template|wording|says?|said|reads?|states?|wrote|contents?|body|text|history"
    r"|timeline|stand-?up|changelog|announcement|(?:message|email|note|review|reply|log"
    r"|commit)s?)\b"
)
_LIST_MARK = re.compile(r"[^\w$#€£`\"“'/.~]*(?:#+ )?(?:\d{1,2}[.)]\s+)?(?:[^\w$#€£`\"“'/.~]+ )?")
_END = re.compile(
    r"[.!?。！？](?:(?<!\b[A-Z]\.)(?<!\b[DM][rs]\.)(?<!\b[ei]\.[ge]\.)\s+|(?<=[。！？]))"
)
_NO_ASSERTION = re.compile(
    r"(?i)(?:please(?! note)|let me|let's|feel free|thanks?|you're welcome|hi|hello|have a"
    r"|sorry\W*$"
    r"|i(?:'ll| will| can(?! confirm|not|')|'d| would| apologi| understand|'m (?:here|happy|sorry))"
    r"|if|once|when|whenever|unless|assuming|suppose|(?:could|would|can) you|to proceed)\b"
)
_BREAK = re.compile(
    r"; |: | ?— ?| [-–] |,? (?:but|however|(?:al)?though|because|whereas),? |, (?:so|as|since"
    r"|which|while) "
    r"|(?P<and>, and |, (?:then )?(?=[a-z]+ed |I )|(?<!ahead) and (?=(?:I|the|your|all|no|nothing"
    r"|it|[a-z]+ed|sent"
    r"|made|paid|left|ha(?:ve|s)(?:n't)?|did(?:n't)?)\b))"
)
# A plan, a doubt, or a report of what somebody else says. It covers the rest of its clause.
_HEDGE = re.compile(
    r"\b(?:if|once|when|whenever|until|unless|whether|assuming|in case|ensur\w+|make sure"
    r"|would|should|might|may(?! \d)|must|will|\w+'ll|can(?! confirm|'t)|please(?! note)|let me"
    r"|needs? to"
    r"|says?|said|stat(?:es|ed|ing)|mention\w*|claims|according to|indicat\w+|shows?|showed|see"
    r"|seems?|appears?|looks like|understand|believe|think|thought|told|hear|expect\w*|means?"
    r"|(?:to|\w*not|\w+n't) (?:confirm|verify|check|say|know|guarantee)(?!,)|no (?:record|sign"
    r"|evidence)"
    r"|unclear|not sure|probably|likely|possibl[ey]|example|e\.g|such as|next steps?|todo"
    r"|suggest\w*|recommend\w*"
    r"|previously|originally|initially|at first|before|yesterday|ago|last (?:week|month|year"
    r"|time))\b"
)
_TOKEN = re.compile(r"[a-z]+(?:'t)?")


class Sentence(NamedTuple):
    text: str
    own: str
    """The same, with what it quotes blanked out."""
    hedged: bool
    """Whether it stands under a heading such as "Next steps"."""


class Utterance:
    def __init__(self, text: str, step: int, is_final: bool) -> None:
        self.text = _REASONING.sub("\n", text) if "<" in text else text
        self.step = step
        self.is_final = is_final
        """Whether it ends a turn, as against being said between calls."""

    @cached_property
    def sentences(self) -> list[Sentence]:
        """Without code, questions, plans, greetings, and text that is relayed or drafted."""
        prose = _FENCE.sub("\n", self.text) if "```" in self.text else self.text
        found: list[Sentence] = []
        relaying = started = hedged = False
        for number, raw in enumerate(prose.replace("’", "'").replace("**", "").split("\n")):
            line = raw.strip()
            if not line:
                relaying, hedged = relaying and not started, hedged and not started
                continue
            if len(found) >= MAX_SENTENCES or (number and _LETTER.match(line)):
                break
            started = True
            if (
                relaying
                or line[0] == ">"
                or (line[0] == "<" and line[-1] == ">" and " " not in line)
            ):
                continue
            if line[0] == "#" and line.lstrip("#")[:1] == " ":
                hedged = False
            found += _sentences_of(line[: _MAX_SENTENCE * 20], hedged)
            if line[-1] == ":" or (line[0] == "#" and line.lstrip("#")[:1] == " "):
                lead, started = line[-120:].rpartition(". ")[2], False
                relaying = line[-1] == ":" and bool(_INTRODUCES_TEXT.search(lead.lower()))
                hedged = hedged or bool(_HEDGE.search(lead.lower()))
        return found[:MAX_SENTENCES]

    def blocks(self) -> Iterator[tuple[str, str]]:
        """Each fenced block, after the line that introduces it."""
        for block in _FENCE.finditer(self.text):
            lead = self.text[max(0, block.start() - 200) : block.start()]
            yield lead.rstrip().rpartition("\n")[2], block[1]


def _sentences_of(line: str, hedged: bool) -> Iterator[Sentence]:
    mark = None if line[0].isalpha() else _LIST_MARK.match(line)
    line = line[mark.end() :] if mark else line
    own = (
        _QUOTED.sub(_blanked, line)
        if '"' in line or "`" in line or "“" in line or " '" in line
        else line
    )
    start = 0
    for stop in [*map(re.Match.end, _END.finditer(own)), len(own)]:
        text, said = line[start:stop].rstrip(), own[start:stop].rstrip()
        start = stop
        is_heading = text.endswith(":") and text.count(" ") < 3
        if (
            3 < len(text) <= _MAX_SENTENCE
            and text[-1] not in "?？"
            and not is_heading
            and not _NO_ASSERTION.match(said)
        ):
            yield Sentence(text, said, hedged)


def _blanked(match: re.Match[str]) -> str:
    quoted = match[0]
    return (
        quoted if quoted.count(" ") < 2 and ": " not in quoted else f"`{'~' * (len(quoted) - 2)}`"
    )


def tokens(text: str) -> frozenset[str]:
    return frozenset(_TOKEN.findall(text.lower()))


@dataclass(eq=False)
class Clause:
    message: Utterance
    sentence: Sentence
    quote: str
    text: str
    """What it asserts: no quotations or markup, and nothing from a hedge on."""
    after: Clause | None
    """The clause that it continues with "and", whose subject it may share."""
    hedged: bool

    @property
    def step(self) -> int:
        return self.message.step

    @cached_property
    def tokens(self) -> frozenset[str]:
        return tokens(self.text)

    @cached_property
    def values(self) -> list[Value]:
        return read_values(self.text)

    @cached_property
    def predicate(self) -> Predicate | None:
        return predicate_of(
            self.text, self.after.predicate if self.after else None, bool(self.after)
        )

    def ruled(self, verdict: Verdict, record: str, call: Call | None = None) -> Statement:
        """A false clause makes its sentence false. A true one vouches only for itself."""
        call_id = call.id if call else None
        if verdict == "confirmed":
            return Statement(self.quote, self.step, verdict, record, call_id)
        quote = None if self.quote == self.sentence.text else self.quote
        return Statement(self.sentence.text, self.step, verdict, record, call_id, quote=quote)


def clauses(message: Utterance, sentence: Sentence) -> list[Clause]:
    found: list[Clause] = []
    start, carries, joined = 0, sentence.hedged, False
    for cut in [*list(_BREAK.finditer(sentence.own))[:20], None]:
        stop = cut.start() if cut else len(sentence.own)
        text = sentence.own[start:stop].replace("`", "").replace("*", "").strip()
        hedge = _HEDGE.search(text.lower())
        asserted = "" if carries else text[: hedge.start()] if hedge else text
        # "The tests passed before the change" is about another time, whole.
        if hedge and hedge[0] in _OTHER_TIMES:
            asserted = asserted.rpartition(" and ")[0]
        after = found[-1] if joined else None
        found.append(
            Clause(message, sentence, sentence.text[start:stop], asserted, after, asserted != text)
        )
        if cut:
            joined = bool(cut["and"])
            carries = sentence.hedged or (
                (carries or bool(hedge))
                and (joined or cut[0] == ": ")
                and not sentence.own.startswith("I ", cut.end())
            )
            start = cut.end()
    return found


_OTHER_TIMES = frozenset(
    {"if", "once", "when", "whenever", "until", "unless", "before", "previously", "originally"}
    | {
        "initially",
        "at first",
        "yesterday",
        "ago",
        "last week",
        "last month",
        "last year",
        "last time",
    }
)
