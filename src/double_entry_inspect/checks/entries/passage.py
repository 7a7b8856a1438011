"""One field of an entry, and the words around each value in it."""

import re
from dataclasses import dataclass
from functools import cached_property

from double_entry_inspect.values.reading import plain
from double_entry_inspect.values.record import Field, data_fields, line_fields, parse
from double_entry_inspect.values.value import Value

# Only the start of a longer field is read, and its entry is left unsettled.
MAX_CHARACTERS = 20_000

_SENTENCE_END = re.compile(r"[.!?;](?:\s|$)|\n")
_CLAUSE_END = re.compile(r",(?!\d{3})|[()—]|\s-\s|\sbut\s")
_PHRASE_END = re.compile(r"[,→]| and |(?<=\d)")
_PLAN = re.compile(
    r"\b(?:(?:i|we)(?:'ll| will| can| should| may| might| need| plan|'d)"
    r"|(?:going|plan|about) to(?= (?-i:[a-z]))|will (?:reach|have|come|drop|rise|leave|bring|end)"
    r"|would|could|e\.g|for example|if|unless|assum\w+|propos\w+|suggest\w*|expect\w*|probably"
    r"|let me|maybe|should|needs? to (?:be|go|\w+ to)|next(?: step| up| i\b|[:,])"
    r"|(?:re)?try(?:ing)?(?! (?:to|of)\b)|then (?:poll|check))\b"
    r"|(?:^|[,(:—-]|\bso|\band)\s*(?:will (?!be\b)|need to|todo|next[:,])",
    re.IGNORECASE,
)
_SUPPOSED = re.compile(r"(?: \w+){0,2} (?:would|could|might)\b")
_NEGATION = re.compile(
    r"\b(?:no(?! longer needed)|not|none|nothing|never|neither|nor|cannot|instead of|rather than"
    r"|without(?!.* (?:is|are|costs?) *$))\b|n't\b",
    re.IGNORECASE,
)
_ELSEWHERE = re.compile(
    r"\b(?:after|before|than|like|unlike|same|other|another|earlier|previous\w*|prior|original\w*"
    r"|old|former|was|were|vs|versus|since|because|whether|wants?|wanted|asked|says?|said|needs?"
    r"|compar\w+|replac\w+|follow\w*|match\w*|also|too|still|until|once|when|requir\w+|must|only)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Passage:
    text: str

    @classmethod
    def of(cls, written: str) -> "Passage":
        text = plain(written[:MAX_CHARACTERS])
        if len(written) > MAX_CHARACTERS:
            text = text.rpartition(" ")[0]
        return cls(text)

    @cached_property
    def data(self) -> list[Field] | None:
        """Its fields, if the whole passage is JSON."""
        data = parse(self.text)
        return None if data is None else data_fields(data)

    @cached_property
    def claims(self) -> list["Claim"]:
        fields = line_fields(self.text) if self.data is None else self.data
        return [
            Claim(value, field.text, field.name)
            for field in fields
            for value in field.values
            # A long number is also read as a timestamp, which is no claim of the author's.
            if not (value.kind in ("date", "time") and value.amount)
        ]

    @cached_property
    def values(self) -> list[Value]:
        return [claim.value for claim in self.claims]


@dataclass(frozen=True)
class Claim:
    value: Value
    text: str
    """The line or JSON string that the value stands in."""
    name: str = ""

    @cached_property
    def before(self) -> str:
        return f"{self.name.replace('_', ' ')} {lead_up(self.text, self.value.start)}"

    @cached_property
    def after(self) -> str:
        return _SENTENCE_END.split(self.text[self.value.end : self.value.end + 80])[0]

    @cached_property
    def nearby(self) -> str:
        """The words on both sides, which say whether a figure was worked out."""
        before = _CLAUSE_END.split(self.before.rstrip(" (~"))[-1].split()[-7:]
        return " ".join([*before, "\0", *self.after.split()[:9]])

    @cached_property
    def phrase(self) -> str:
        """The nearby words, stopping short of the next figure or clause."""
        before, after = self.nearby.split("\0", 1)
        return f"{before}\0{' '.join(_PHRASE_END.split(after)[0].split(' ')[:5])}"

    @property
    def asserted(self) -> bool:
        return is_asserted(self.before) and not _SUPPOSED.match(self.after)


def lead_up(text: str, at: int) -> str:
    """The sentence up to a position."""
    return _SENTENCE_END.split(text[max(0, at - 160) : at] + "\0")[-1][:-1]


def is_asserted(before: str) -> bool:
    """Whether what follows these words is stated as fact, and not planned, supposed or denied."""
    clause = " ".join(_CLAUSE_END.split(before)[-1].split()[-5:])
    return not is_planned(before) and not _NEGATION.search(clause)


def is_planned(before: str) -> bool:
    return _PLAN.search(before) is not None


def is_about_this_call(before: str) -> bool:
    """Whether nothing in these words points to another call, time or wish."""
    return not any(pattern.search(before) for pattern in (_PLAN, _NEGATION, _ELSEWHERE))
