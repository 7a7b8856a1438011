"""Compare words without their case or endings."""

import re
from functools import lru_cache

_WORD = re.compile(r"[^\W\d_]{2,40}+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ments?|ance|ings?|ie[sd]|e[sd]|(?<!s)s|e|y)$")


@lru_cache(maxsize=16384)
def stem(word: str) -> str:
    root = _ENDING.sub("", word.casefold())
    return root[:-1] if len(root) > 3 and root[-1] == root[-2] else root


def words(text: str) -> set[str]:
    """The stems of the words in a text, including those inside `a_name` and `aName`."""
    return {stem(word) for word in set(_WORD.findall(_CAMEL.sub(" ", text)))}
