"""Find the addresses, dates, times, ids and numbers in a text, in time linear in its length."""

import re
from collections.abc import Callable, Iterable, Iterator

from double_entry_inspect.values.clock import read_dates, read_times
from double_entry_inspect.values.units import CURRENCIES, MULTIPLES, UNITS
from double_entry_inspect.values.value import Value

_TYPOGRAPHY = str.maketrans("‐‑−\u00a0\u202f\u2009’‘“”", "---   ''\"\"")
_ENDINGS = (
    "com|org|net|edu|gov|io|co|ai|dev|app|info|biz|uk|de|fr|ch|eu|example|test|internal|local"
    "|txt|pdf|docx?|xlsx?|pptx?|csv|json|ya?ml|md|html|png|jpe?g|zip|gz|sql|log"
)
_ADDRESS = re.compile(
    rf"""(?<![\w.+*•…-])(?:
      \w[\w.+*•…-]{{0,63}}+@[\w*-]{{1,63}}+(?:\.[\w-]{{1,63}}+){{1,6}}
    | (?:https?://|www\.)[^\s<>"'`,;()\[\]{{}}|\\—]{{1,500}}+
    | (?:[\w-]{{1,80}}+\.){{1,6}}(?-i:{_ENDINGS})(?![\w@-]|\.\w)(?:/[\w/.?=&%-]{{1,300}}+)?
    | (?:\d{{1,3}}\.){{3}}\d{{1,3}}(?!\w|\.\d)
    )""",
    re.IGNORECASE | re.VERBOSE,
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
_TOKEN = re.compile(r"(?<![^\W_])[^\W_]++(?:(?:[-_]|(?<=\d)[.,](?=\d))[^\W_]++)*+")
_NAMES = "|".join(map(re.escape, sorted([*UNITS, *MULTIPLES], key=len, reverse=True)))
_NUMBER = re.compile(
    rf"""(?P<sign>(?<![\w%)])-)?(?P<currency>[$€£¥₹]\ ?-?|\b(?:{CURRENCIES})\ ?)?
    (?<!\d)(?P<digits>
        (?P<european>\d{{1,3}}(?:[. ]\d{{3}}){{1,4}},\d\d?(?!\d)|\d{{1,3}},\d\d(?=\ ?(?:€|eur)))
      | \d{{1,3}}(?:,\d{{3}}|'\d{{3}}){{1,5}}(?!\d)(?:\.\d{{1,20}}+)?
      | \d{{1,18}}+(?:\.\d{{1,20}}+)? | (?<![\w.])\.\d{{1,20}}+)(?!\d)
    (?:[ -]?(?:business\ |working\ |calendar\ )?(?P<unit>{_NAMES}|(?-i:B))(?![^\W\d]))?
    (?:\ ?(?P<rest>[0-5]?\d)(?:\ ?(?P<small>minutes|mins?|m|seconds|secs?|s)\b|(?<=h\d\d)\b))?""",
    re.IGNORECASE | re.VERBOSE,
)
# Tokens such as 24h, 3x, 2-day, 10-15 and USD50 are quantities, not ids.
_QUANTITY = re.compile(
    rf"(?:{CURRENCIES}|x)?[\d.,]++(?:[-x][\d.,]++)?(?:{_NAMES}|x|b|st|nd|rd|th)?"
    r"(?:\d\d?(?:m|min|s)?(?<=\D\d\d)|\d\d?(?:m|min|s))?(?:(?:-[a-z]{2,}+){1,3})?",
    re.IGNORECASE,
)
_SERIAL = re.compile(r"\d++\.\d++\.|\d{4}-0\d\d|\d{3,}+-\d{5}|0\d++-\d{3}")
_VERSION = re.compile(r"[vV]?\d++(?:\.\d++)++")
_HAS_DIGIT = re.compile(r"\d")
_NOT_ALNUM = re.compile(r"[\W_]")


def read_values(text: str) -> list[Value]:
    """Every value in the text, in order. Each stretch of text is read as one kind only."""
    if text.isascii() and text.isdigit() and len(text) < 16:
        return [Value("number", text, 0, len(text), key=text, amount=float(text))]
    text = plain(text)
    readers: list[Callable[[str], Iterable[Value]]] = [_addresses] if "." in text else []
    if _HAS_DIGIT.search(text):
        readers += [read_dates, read_times, _spaced_ids, _ids, _numbers]
    else:
        readers += [read_times, _ids]
    values: list[Value] = []
    for reader in readers:
        found = list(reader(text))
        values += found
        text = _blank(text, found)
    return sorted(values, key=lambda value: value.start)


def plain(text: str) -> str:
    """The text with ordinary hyphens, spaces and quotes, and the same length."""
    return text.translate(_TYPOGRAPHY)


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
            # Scripts that put no spaces between words run their numbers into the letters.
            is_id = bool(token.isascii() and _HAS_DIGIT.search(token)) and bool(
                _SERIAL.match(token) or not _QUANTITY.fullmatch(token)
            )
        if is_id:
            key = token.lstrip("vV") if _VERSION.fullmatch(token) else id_key(token)
            yield Value("id", token, *match.span(), key)


def _numbers(text: str) -> Iterator[Value]:
    at = 0
    while match := _NUMBER.search(text, at):
        value = _number(match)
        at = value.end
        yield value


def _number(match: re.Match[str]) -> Value:
    digits, name = match["digits"], (match["unit"] or "").casefold()
    if match["european"]:
        digits = re.sub(r"[. ]", "", digits).replace(",", ".")
    digits = re.sub(r"[,']", "", digits)
    amount, step = float(digits), 10.0 ** -len(digits.partition(".")[2])
    multiple = MULTIPLES.get(name, 1.0)
    if match["unit"] in ("M", "B") or (name == "m" and match["currency"]):
        multiple = 1e6 if name == "m" else 1e9
    unit, factors = UNITS.get(name if multiple == 1 else "", ("", (1.0,)))
    if match["currency"]:
        unit, factors = "money", (1.0,)
    end = match.end("unit") if name else match.end("digits")
    if match["rest"] and unit == "duration" and factors[0] in (60, 3600):
        amount, factors, end = amount * 60 + int(match["rest"]), (factors[0] / 60,), match.end()
    return Value(
        "number",
        match.string[match.start() : end],
        match.start(),
        end,
        key=digits if match["digits"].isdigit() and multiple == 1 and not unit else "",
        amount=amount * multiple,
        negative=bool(match["sign"]),
        step=step * multiple,
        unit=unit,
        factors=factors,
    )
