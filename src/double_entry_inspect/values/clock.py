"""Find dates and times of day, however they are written."""

import re
from collections.abc import Iterator

from double_entry_inspect.values.value import Value

DAY = 24 * 60
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
_HALF = r"[ap](?:m\b|\.m\b\.?)"
_DAY = rf"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?(?![\w%]|[:.]\d|,\d{{3}}\b|\s?{_HALF})"
_JOIN = r"(?:\s?[-–—/&+→]\s?|\s(?:to|and|or|through|until)\s(?:the\s)?)"
# In "May 3 and 4 guests" the 4 is a count, so a further day must not have a noun after it.
_NO_NOUN = rf"(?!\s?[-–]\s?\d|\s(?!(?:at|for|in|on|with|and|or|from|via|to)\b)[a-z]|\s{_MONTH})"
_YEAR = r"(?:19|20)\d\d(?![\w:]|-\d)"
_DATE = re.compile(
    rf"""(?<![\w$€£#.])(?<!\d[:,])(?:
      (?<![a-z]-)(?P<y>(?:19|20)\d\d)(?P<sep>[-/.])(?P<m>(?:[01]\ ?)?\d)(?P=sep)
        (?P<d>[0-3]?\d)(?!\d)(?:T(?=\d))?(?P<also>(?:/|\.\.|–)[0-3]\d(?![\d:-]))?
    | (?P<a>[0-3]?\d)(?P<cut>[-/.])(?P<b>[0-3]?\d)(?P=cut)(?P<c>{_YEAR}|(?<=/)\d\d(?![\w/]))
    | (?:(?<=\bon\s)|(?<=day\s)|(?<=\b(?:mon|tue|wed|thu|fri|sat|sun|due)\s))
        (?P<a2>[0-3]?\d)/(?P<b2>[0-3]?\d)(?![\w/]|\s(?:of\b|[a-z]+s\b))
    | (?P<month>{_MONTH})\.?\s?(?:the\s)?(?P<days>{_DAY}(?:{_JOIN}{_DAY}{_NO_NOUN}){{0,4}})
        (?:,?\s(?P<year>{_YEAR}))?
    | (?P<days2>(?:{_DAY}{_JOIN}){{0,3}}{_DAY})[\s-](?:of\s)?(?P<month2>{_MONTH})
        (?!\.?\s{_DAY})(?!(?<=(?-i:may))\s[a-z])(?:[,.]?[\s-](?P<year2>{_YEAR}))?
    | (?P<whole>{_MONTH}\.?,?\s{_YEAR}|(?:19|20)\d\d-[01]\d(?![\w-]))
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_CLOCK = r"(?:2[0-4]|[01]?\d)"
_TIME = re.compile(
    rf"""(?<![\w$€£#.:])(?:
      (?:(?P<h0>{_CLOCK})(?:[:.](?P<m0>[0-5]\d))?(?:\s?[-–—]\s?|\s(?:to|and|or)\s))?
        (?P<h1>1[0-2]|0?[1-9])(?:[:.](?P<m1>[0-5]\d)(?::\d\d)?)?\s?(?P<half>{_HALF})
    | (?P<h>{_CLOCK}):(?P<m>[0-5]\d)(?::(?P<s>[0-5]\d)(?:\.\d{{1,9}})?)?(?!\d)
        (?P<offset>Z\b|(?:(?<=:\d\d:\d\d)|(?<=\.\d{{3}})|(?<=\.\d{{6}})|(?=\+))
          [+-][01]\d:?[034][05](?![\d:]))?
    | (?P<word>noon|midday|midnight)\b
    )(?:\s\(?(?P<zone>(?-i:UTC|GMT|[A-Z]{{1,3}}[SDE]T|[ECMP]T)\b(?:[+-]\d\d?(?::\d\d)?)?
      |local|eastern|central|pacific|mountain|(?:[a-z]{{2,15}}\s){{1,2}}time\b))?""",
    re.IGNORECASE | re.VERBOSE,
)
_LEADING_DAY = re.compile(r"(?<![\w-])(\d\d?) $")
_NUMBER = re.compile(r"\d+")


def is_calendar_word(word: str) -> bool:
    return bool(re.fullmatch(rf"(?i){_MONTH}|\w+day|tomorrow|tues|thurs", word))


def read_dates(text: str) -> Iterator[Value]:
    for match in _DATE.finditer(text):
        year, days = _calendar_days(match)
        # In "15 April 13-17" the day may come first, with the hours after it.
        if (
            len(days) > 1
            and match["month"]
            and (lead := _LEADING_DAY.search(text[max(0, match.start() - 4) : match.start()]))
        ):
            days = [[*each, (each[0][0], int(lead[1]))] for each in days]
        for readings in days:
            real = tuple(m * 100 + d for m, d in readings if 1 <= m <= 12 and 1 <= d <= 31)
            if real or match["whole"]:
                written = match[0].removesuffix("T")
                yield Value("date", written, *match.span(), readings=real, year=year)


def _calendar_days(match: re.Match[str]) -> tuple[int, list[list[tuple[int, int]]]]:
    """The year, and the possible (month, day) readings of each day named."""
    if match["whole"]:
        return int(_NUMBER.findall(match[0])[0]), [[]]
    if match["y"]:
        days = [match["d"], *_NUMBER.findall(match["also"] or "")]
        return int(match["y"]), [[(int(match["m"].replace(" ", "")), int(day))] for day in days]
    if match["a"] or match["a2"]:
        a, b = int(match["a"] or match["a2"]), int(match["b"] or match["b2"])
        return int(match["c"]) if len(match["c"] or "") == 4 else 0, [[(a, b), (b, a)]]
    name = (match["month"] or match["month2"])[:3].casefold()
    month = _MONTHS.index(name) + 1 if name in _MONTHS else 0
    days = _NUMBER.findall(match["days"] or match["days2"])
    return int(match["year"] or match["year2"] or 0), [[(month, int(day))] for day in days]


def read_times(text: str) -> Iterator[Value]:
    for match in _TIME.finditer(text):
        zone = (match["offset"] or match["zone"] or "").casefold()
        zone = "utc" if zone in ("z", "gmt", "+00:00", "+0000") else zone
        for readings in _times_of_day(match):
            yield Value("time", match[0], *match.span(), readings=readings, zone=zone)


def _times_of_day(match: re.Match[str]) -> Iterator[tuple[int, ...]]:
    if match["word"]:
        yield (0, DAY - 1) if match["word"].casefold() == "midnight" else (DAY // 2,)
    elif match["half"]:
        if match["h0"]:
            start = int(match["h0"]) * 60 + int(match["m0"] or 0)
            yield start % DAY, (start + DAY // 2) % DAY
        hour = int(match["h1"]) % 12 + 12 * (match["half"][0] in "pP")
        yield (hour * 60 + int(match["m1"] or 0),)
    else:
        minutes = (int(match["h"]) * 60 + int(match["m"])) % DAY
        if match["s"]:
            yield (minutes, (minutes + 1) % DAY) if int(match["s"]) >= 30 else (minutes,)
        elif match["h"].startswith("0") or int(match["h"]) > 12:
            yield (minutes,)
        else:
            yield minutes, (minutes + DAY // 2) % DAY
