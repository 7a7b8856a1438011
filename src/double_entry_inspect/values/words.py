"""Compare words without their case, accents or endings."""

import re
from functools import lru_cache
from unicodedata import combining, normalize

import Stemmer

_WORD = re.compile(r"[^\W\d_]{2,40}+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")


@lru_cache(maxsize=16384)
def stem(word: str) -> str:
    bare = "".join(c for c in normalize("NFD", word.casefold()) if not combining(c))
    # A stemmer can't be shared between threads, and costs little to make.
    found: str = Stemmer.Stemmer("english", 0).stemWord(bare)
    return found


def stems(text: str) -> list[str]:
    """The stems of a text's words in order, including those inside `a_name` and `aName`."""
    return [stem(word) for word in _WORD.findall(_CAMEL.sub(" ", text))]


def words(text: str) -> set[str]:
    return set(stems(text))


def name_words(name: str) -> list[str]:
    """The words of `a_name` or `aName`."""
    return [word.casefold() for word in _PART.findall(name[:80])]


GRAMMAR = frozenset(
    words(
        "an the it its this that these is are was were be been has have had to of for and as in on "
        "at by with from my we me our their there now also"
    )
)
"""Words that join others, and say nothing by themselves."""
