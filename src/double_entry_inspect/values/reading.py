"""Find the addresses, paths, moments, ids and numbers in a text, in time linear in its length."""

import re
from collections.abc import Callable, Iterable, Iterator

from double_entry_inspect.values.clock import read_named_dates, read_numeric_dates, read_times
from double_entry_inspect.values.numbers import UNIT_NAMES, read_numbers
from double_entry_inspect.values.units import CURRENCIES
from double_entry_inspect.values.value import Value

_TYPOGRAPHY = str.maketrans("‐‑−\u00a0\u202f\u2009’‘“”", "---   ''\"\"")
_TYPOGRAPHY |= {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
# Scripts that put no spaces between words run their values into the letters.
_UNSPACED = re.compile("(?![千万亿億])[\u0e00-\u0eff\u3000-\u9fff\uac00-\ud7af]")
_DOMAINS = (
    "com|org|net|edu|gov|io|co|ai|dev|app|info|biz|uk|de|fr|ch|eu|example|test|internal|local"
)
_ADDRESS = re.compile(
    rf"""(?<![\w.+*•…/-])(?:
      \w[\w.+*•…-]{{0,63}}+@(?![\d.]+(?!\w))[\w*-]{{1,63}}+(?:\.[\w-]{{1,63}}+){{1,6}}
    | (?:[a-z][a-z\d]{{1,9}}://|www\.)[^\s<>"'`,;()\[\]{{}}|\\—]{{1,500}}+
    | (?:[\w-]{{1,80}}+\.){{1,6}}(?-i:{_DOMAINS})(?![\w@-]|\.\w)(?:/[\w/.?=&%-]{{1,300}}+)?
    | (?:\d{{1,3}}\.){{3}}\d{{1,3}}(?!\w|\.\d)
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_PATH = re.compile(
    r"""(?<![\w./~<)%-])(?:
      (?:~|\.\.?|/[^\W\d][\w.-]{0,99}+)(?:/[\w.@+-]{0,99}\w){1,30}
    | (?:/?(?:[\w.-]{1,100}+/){1,30}+\.?\w|/?\.?\w[\w-])[\w-]{0,99}+(?:\.[\w-]{1,40}+){0,5}
        \.[a-z][a-z\d]{0,6}(?![\w(@-]|\.\w)
    )""",
    re.VERBOSE,
)
_GAP = r"(?:\*{2,20}+|[•●]{1,20}+|…|\.{3}|(?<![a-z])[xX]{3,20}+)"
_SPACED_ID = re.compile(
    rf"""(?<![\w.])(?<!\w-)(?:
      (?P<start>[A-Z]{{2}}\d\d(?:\ [A-Z\d]{{4}}){{0,5}})\ {_GAP}(?:\ ?{_GAP}){{0,3}}
      (?:\ ?(?P<end>\d{{2,4}}(?:\ \d{{1,4}})?)(?!\w))?  # a bank account, shortened
    | [A-Z]{{2}}\d\d(?:\ [A-Z\d]{{4}}){{2,7}}(?:\ \d{{1,3}})?(?!\w)  # a bank account
    | \d{{4}}(?:\ \d{{4}}){{2,4}}(?!\w)  # a card, or a tracking number
    | (?:\+?\d{{1,3}}[ -])?(?:\(\d{{3}}\)\ ?|\d{{3}}[-.])\d{{3}}[-.]\d{{4}}(?![\w-])  # a phone
    | \+\d{{1,3}}(?:[ -]\d{{1,4}}){{3,5}}(?![\w-])
    | (?P<head>[A-Za-z][\w-]{{1,40}}+|\d[\w-]{{3,40}}+)?
      (?P<gap>{_GAP}(?:[ -]?{_GAP}){{0,3}}|(?<!\w)(?<!\d\ )[x*](?=\d{{4}}\b))
      (?(head)|[ -]?)(?P<tail>[A-Za-z]{{0,6}}\d\w{{1,20}}+(?![*\w]|[.,]\d))?
    )""",
    re.VERBOSE,
)
_TOKEN = re.compile(r"(?<![^\W_])(?:\d++,(?=\d))*+[^\W_]++(?:(?:[-_]|(?<=\d)\.(?=\d))[^\W_]++)*+")
# Tokens such as 24h, 3x, 2-day, 10-15 and USD50 are quantities, not ids.
_QUANTITY = re.compile(
    rf"(?:{CURRENCIES}|x)?[\d.,]++(?:[-x][\d.,]++)?(?:{UNIT_NAMES}|x|b|st|nd|rd|th)?"
    r"(?:\d\d?(?:m|min|s)?(?<=\D\d\d)|\d\d?(?:m|min|s))?(?:(?:-[a-z]{2,}+){1,3})?",
    re.IGNORECASE,
)
_SERIAL = re.compile(r"\d++\.\d++\.(?!\d{3}\b)|\d{4}-0\d\d|\d{3,}+-\d{5}|0\d++-\d{3}")
_VERSION = re.compile(r"[vV]?\d++(?:\.\d++)++")
_HAS_DIGIT = re.compile(r"\d")
_NOT_ALNUM = re.compile(r"[\W_]")


def read_values(text: str) -> list[Value]:
    """Every value in the text, in order. Each stretch of text is read as one kind only."""
    if text.isascii() and text.isdigit() and len(text) < 16:
        return [Value("number", text, 0, len(text), key=text, amount=float(text))]
    text = plain(text)
    values: list[Value] = []

    def take(*readers: Callable[[str], Iterable[Value]]) -> None:
        nonlocal text
        for reader in readers:
            found = list(reader(text))
            values.extend(found)
            text = _blank(text, found)

    has_digit = _HAS_DIGIT.search(text)
    if not text.isascii() and _UNSPACED.search(text):
        take(read_numeric_dates, read_times)
        text = _UNSPACED.sub("\0", text)
    if "." in text or "/" in text:
        take(_addresses, _paths)
    if has_digit:
        take(read_numeric_dates, read_named_dates, read_times, _spaced_ids, _ids, read_numbers)
    else:
        take(_ids)
    return sorted(values, key=lambda value: value.start)


def plain(text: str) -> str:
    """The text with ordinary hyphens, spaces, quotes and digits, and the same length."""
    return text if text.isascii() else text.translate(_TYPOGRAPHY)


def id_key(text: str) -> str:
    return _NOT_ALNUM.sub("", text).casefold()


def _blank(text: str, found: Iterable[Value]) -> str:
    pieces, at = [], 0
    for value in found:
        if value.start >= at:
            pieces += [text[at : value.start], "\0" * (value.end - value.start)]
            at = value.end
    return "".join([*pieces, text[at:]]) if pieces else text


def _addresses(text: str) -> Iterator[Value]:
    for match in _ADDRESS.finditer(text):
        written = match[0].rstrip("!?:*")
        written = written if written.endswith("...") else written.rstrip(".")
        key = re.sub(r"^(?:https?://)?(?:www\.)?", "", written.casefold()).rstrip("/")
        key = re.sub(r"[*•…]+|\.{3}", "*", key)
        yield Value("address", written, match.start(), match.start() + len(written), key)


def _paths(text: str) -> Iterator[Value]:
    for match in _PATH.finditer(text):
        yield Value("path", match[0], *match.span(), match[0].casefold().removeprefix("./"))


def _spaced_ids(text: str) -> Iterator[Value]:
    for match in _SPACED_ID.finditer(text):
        if match["start"]:
            key = f"{id_key(match['start'])}*{id_key(match['end'] or '')}"
            yield Value("id", match[0], *match.span(), key)
            continue
        if not match["gap"]:
            yield Value("id", match[0], *match.span(), id_key(match[0]))
            continue
        head, tail = match["head"] or "", match["tail"] or ""
        # Two stars are Markdown's bold, unless they stand for the start of four last digits.
        bold = match["gap"] == "**" and not (tail.isdigit() and len(tail) == 4)
        if not bold and (tail or _HAS_DIGIT.search(head)):
            head = head if _HAS_DIGIT.search(head) else ""
            yield Value("id", match[0], *match.span(), f"{id_key(head)}*{id_key(tail)}")


def _ids(text: str) -> Iterator[Value]:
    for match in _TOKEN.finditer(text):
        token = match[0]
        if len(token) > 200:
            is_id = True
        elif token.isalpha():
            is_id = len(token) > 4 and token.isupper() and token.isascii()
        elif token.isdigit():
            is_id = len(token) > 15
        else:
            is_id = bool(token.isascii() and _HAS_DIGIT.search(token)) and bool(
                _SERIAL.match(token) or not _QUANTITY.fullmatch(token)
            )
        if is_id:
            key = token.lstrip("vV") if _VERSION.fullmatch(token) else id_key(token)
            yield Value("id", token, *match.span(), key)
