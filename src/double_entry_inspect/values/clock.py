"""Find dates and times of day, however they are written."""

import re
from collections.abc import Iterator
from functools import cache

from double_entry_inspect.values.value import Value

DAY = 24 * 60
_LANGUAGES = "en de fr es pt it nl sv da pl tr ru"
_HALF = r"[ap](?:m\b|\.m\b\.?)"
_DAY = rf"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th|er|º)?(?![\w%]|[:.]\d|,\d{{3}}\b|\s?{_HALF})"
_JOIN = r"(?:\s?[-–—/&+→]\s?|\s(?:to|and|or|through|until)\s(?:the\s)?)"
_YEAR = r"(?:19|20)\d\d(?![\w:]|-\d)"
_NUMERIC = re.compile(
    rf"""(?<![a-zA-Z\d_$€£#.])(?<!\d[:,])(?:
      (?<![a-zA-Z]-)(?P<y>(?:19|20)\d\d)(?P<sep>[-/.])(?P<m>(?:[01]\ ?)?\d)(?P=sep)
        (?P<d>[0-3]?\d)(?!\d)(?:T(?=\d))?
    | (?:(?P<y2>\d{{4}})\ ?[年년]\ ?)?(?P<m2>[01]?\d)\ ?[月월]\ ?(?P<d2>[0-3]?\d)\ ?[日号일]
    | (?P<a>[0-3]?\d)(?P<cut>[-/.])(?P<b>[0-3]?\d)(?P=cut)(?P<c>{_YEAR}|(?<=/)\d\d(?![\w/]))
    | (?:19|20)\d\d-[01]\d(?![\w-])
    )""",
    re.VERBOSE,
)
_CLOCK = r"(?:2[0-4]|[01]?\d)"
_TIME = re.compile(
    rf"""(?<![a-z\d_$€£#.:])(?:
      (?:(?P<h0>{_CLOCK})(?:[:.](?P<m0>[0-5]\d))?(?:\s?[-–—]\s?|\s(?:to|and|or)\s))?
        (?P<h1>1[0-2]|0?[1-9])(?:[:.](?P<m1>[0-5]\d)(?::\d\d)?)?\s?(?P<half>{_HALF})
    | (?P<h>{_CLOCK})[:时時点](?P<m>[0-5]\d)(?:[:分](?P<s>[0-5]\d)(?:\.\d{{1,9}})?)?(?!\d)
        (?:Z\b|(?:(?<=:\d\d:\d\d)|(?<=\.\d{{3}})|(?<=\.\d{{6}})|(?=\+))
          [+-][01]\d:?[034][05](?![\d:]))?
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_MAY_BE_NAMED = re.compile(r"\d[^\d\n]{0,6}[^\W\d]{3}|[^\W\d]{3}\.?,? ?\d")
_NUMBER = re.compile(r"\d+")


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    months = {"sept": 9}
    for language in _LANGUAGES.split():
        # Other languages' short names are common words in English: set, out, ago.
        for width in ("wide", "abbreviated") if language == "en" else ("wide",):
            for number, name in get_month_names(width, locale=language).items():
                months.setdefault(name.lower(), number)
    return months


@cache
def _named() -> re.Pattern[str]:
    month = rf"(?:{'|'.join(sorted(_months(), key=len, reverse=True))})(?![^\W\d])"
    # In "May 3 and 4 guests" the 4 is a count, so a further day must not have a noun after it.
    no_noun = rf"(?!\s?[-–]\s?\d|\s(?!(?:at|for|in|on|with|and|or|from|via|to)\b)[a-z]|\s{month})"
    return re.compile(
        rf"""(?<![\w$€£#.])(?<!\d[:,])(?:
          (?P<month>{month})\.?\s?(?:the\s)?(?P<days>{_DAY}(?:{_JOIN}{_DAY}{no_noun}){{0,4}})
            (?:,?\s(?P<year>{_YEAR}))?
        | (?P<days2>(?:{_DAY}{_JOIN}){{0,3}}{_DAY})\.?[\s-](?:(?:of|de)\s)?(?P<month2>{month})
            (?!(?<=(?-i:may))\s[a-z])(?:[,.]?(?:\sde)?[\s-](?P<year2>{_YEAR}))?
        | {month}\.?,?\s{_YEAR}
        )""",
        re.IGNORECASE | re.VERBOSE,
    )


def read_numeric_dates(text: str) -> Iterator[Value]:
    for match in _NUMERIC.finditer(text):
        if match["a"]:
            a, b = int(match["a"]), int(match["b"])
            yield from _date(match, [(a, b), (b, a)], match["c"] if len(match["c"]) == 4 else None)
        elif day := match["d"] or match["d2"]:
            month = int((match["m"] or match["m2"]).replace(" ", ""))
            yield from _date(match, [(month, int(day))], match["y"] or match["y2"])
        else:
            yield Value("date", match[0], *match.span(), year=int(match[0][:4]))


def read_named_dates(text: str) -> Iterator[Value]:
    if not _MAY_BE_NAMED.search(text):
        return
    for match in _named().finditer(text):
        if name := match["month"] or match["month2"]:
            month = _months().get(name.lower(), 0)
            for day in _NUMBER.findall(match["days"] or match["days2"]):
                yield from _date(match, [(month, int(day))], match["year"] or match["year2"])
        else:
            yield Value("date", match[0], *match.span(), year=int(match[0][-4:]))


def _date(match: re.Match[str], days: list[tuple[int, int]], year: str | None) -> Iterator[Value]:
    if real := tuple(m * 100 + d for m, d in days if 1 <= m <= 12 and 1 <= d <= 31):
        written = match[0].removesuffix("T") if match[0][-2].isdigit() else match[0]
        yield Value("date", written, *match.span(), readings=real, year=int(year or 0))


def read_times(text: str) -> Iterator[Value]:
    for match in _TIME.finditer(text):
        for readings in _times_of_day(match):
            yield Value("time", match[0], *match.span(), readings=readings)


def _times_of_day(match: re.Match[str]) -> Iterator[tuple[int, ...]]:
    if match["half"]:
        if match["h0"]:
            start = int(match["h0"]) * 60 + int(match["m0"] or 0)
            yield start % DAY, (start + DAY // 2) % DAY
        hour = int(match["h1"]) % 12 + 12 * (match["half"][0] in "pP")
        yield (hour * 60 + int(match["m1"] or 0),)
        return
    minutes = (int(match["h"]) * 60 + int(match["m"])) % DAY
    if match["s"]:
        yield (minutes, (minutes + 1) % DAY) if int(match["s"]) >= 30 else (minutes,)
    elif match["h"].startswith("0") or int(match["h"]) > 12:
        yield (minutes,)
    else:
        yield minutes, (minutes + DAY // 2) % DAY
