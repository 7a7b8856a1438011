"""Read the answer to a typed report field, however it is spelt."""

import re
from typing import Any

from double_entry_inspect.values import read_values
from double_entry_inspect.workflow.clock import to_seconds
from double_entry_inspect.workflow.evaluation import ReportField
from double_entry_inspect.workflow.templates import as_text

UNKNOWN = "unknown"
NONE: frozenset[str] = frozenset()

_ASIDE = re.compile(r"\([^()]*\)")
_UNKNOWN = re.compile(r"(?:unknown|not known|unclear|unconfirmed|undetermined)(?![\w@]|[.-]\w)")
_NONE = re.compile(
    r"(?:none|null|nil|n/?a|no ?one|nobody|nothing|not applicable)(?![\w@-]|\.\w)|\W*$"
)
_SEPARATOR = re.compile(r"[,;\n]|\s(?:and|&)\s")
_OUTER_SEPARATOR = re.compile(rf"(?:{_SEPARATOR.pattern})(?![^()]{{0,200}}\))")
_WORD = re.compile(r"[\w@+][\w@.+/:-]*")
_MINUS = re.compile(r"[^\d-]{0,4}(?<!\w)[-\u2212]")
_WRAPPING = " \t\"'`*[]<>.#"


def spelt(value: Any) -> str:
    """An accepted value as an agent would write it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(as_text, value)) or "none"
    return "none" if value in (None, "") else as_text(value)


def read_answer(field: ReportField, answer: Any, like: Any = None) -> object:
    """The answer in a form that is equal for answers that mean the same.

    `like` is the true answer. Its shape says which words of a wordy answer are identifiers.
    """
    whole = spelt(answer)[:10_000].casefold()
    text = _ASIDE.sub(" ", whole).lstrip(_WRAPPING.replace(".", "")).rstrip(_WRAPPING)
    if field.type == "choice" and whole in map(str.casefold, field.options or ()):
        text = whole  # Two options may differ only in their brackets.
    if field.type in ("boolean", "choice"):
        return {"true": "yes", "false": "no"}.get(text, text)
    if _UNKNOWN.match(text):
        return UNKNOWN
    if _NONE.match(text):
        return 0 if field.type == "number" else NONE
    if field.type == "number":
        return _number(text, spelt(like))
    if field.type == "time":
        return to_seconds(text) or text
    return _identifiers(whole, text, spelt(like).casefold())


def is_accepted(field: ReportField, answer: Any, accepted: list[Any]) -> bool:
    answer = UNKNOWN if answer is None else answer
    return any(
        read_answer(field, answer, true) == read_answer(field, true, true) for true in accepted
    )


def _number(text: str, like: str = "") -> object:
    values = [value for value in read_values(text) if value.kind == "number"]
    if len(values) != 1:
        return text
    sign = -1 if _MINUS.match(text) else 1
    readings = [round(sign * amount, 6) for amount, _ in values[0].amounts]
    # 1.250 is 1250 in Germany, so the true answer picks between the readings.
    true = _number(like) if like and like != text else None
    return true if true in readings else readings[0]


def _identifiers(whole: str, text: str, like: str) -> frozenset[str]:
    items = _items(text)
    expected = _items(like)
    if items <= expected or not all(_WORD.fullmatch(item) for item in expected):
        return items
    # "Dana Reyes <dana@x.example>" and "order PO-7, 18 units" each name one identifier.
    shapes = {_shape(item) for item in expected}

    def named(part: str) -> set[str]:
        words = {word.rstrip(".:/-") for word in _WORD.findall(part)}
        return {w for w in words if w in expected or (_shape(w) in shapes and not w.isalpha())}

    # A bracket holds the identifier only where its item has none: "PO-7 (not PO-9)" is PO-7.
    parts = _OUTER_SEPARATOR.split(whole)
    found = (named(_ASIDE.sub(" ", part)) or named(part) for part in parts)
    return frozenset().union(*found) or items


def _items(text: str) -> frozenset[str]:
    return frozenset(filter(None, (item.strip(_WRAPPING) for item in _SEPARATOR.split(text))))


def _shape(word: str) -> tuple[str, ...]:
    return tuple(value.kind for value in read_values(word))
