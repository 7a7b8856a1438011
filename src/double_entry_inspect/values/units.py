"""What the units after a number, or in a field's name, are worth."""

import re

from double_entry_inspect.values.value import Unit

CURRENCIES = "usd|eur|gbp|chf|cad|aud|nzd|jpy|cny|inr|sek|nok|dkk|sgd|brl|mxn"
MULTIPLES = {"k": 1e3, "thousand": 1e3, "million": 1e6, "bn": 1e9, "billion": 1e9}

_Worth = tuple[Unit, tuple[float, ...]]
_TABLE: dict[str, _Worth] = {
    f"{CURRENCIES}|dollars|dollar|euros|euro|francs|yen|€": ("money", (1.0,)),
    "cents|cent|pence|minor|¢": ("money", (0.01,)),
    "%|percent|pct|pp": ("percent", (1.0,)),
    "ms|millis|milliseconds": ("duration", (0.001,)),
    "s|sec|secs|second|seconds": ("duration", (1.0,)),
    "m|min|mins|minute|minutes": ("duration", (60.0,)),
    "h|hr|hrs|hour|hours": ("duration", (3600.0,)),
    "d|day|days|night|nights": ("duration", (86400.0,)),
    "wk|wks|week|weeks": ("duration", (604800.0,)),
    "mo|month|months": ("duration", (2629800.0, 2592000.0)),
    "y|yo|yr|yrs|year|years": ("duration", (31557600.0, 31536000.0)),
    "byte|bytes": ("size", (1.0,)),
    "kb|kib|ki": ("size", (1e3, 2.0**10)),
    "mb|mib|mi": ("size", (1e6, 2.0**20)),
    "gb|gib|gi": ("size", (1e9, 2.0**30)),
    "tb|tib|ti": ("size", (1e12, 2.0**40)),
    "kg|g|mg|mcg|lb|lbs|oz|km|miles|cm|mm|ft|feet|inch|inches|ml|l|°c|°f|°": ("measure", (1.0,)),
}
UNITS = {name: worth for names, worth in _TABLE.items() for name in names.split("|")}

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")


def name_words(name: str) -> list[str]:
    """The words of `a_name` or `aName`."""
    return [word.casefold() for word in _WORD.findall(name[:80])]


def unit_of_field(name: str) -> _Worth:
    """The unit that a name such as `amount_cents` or `ttlSeconds` gives its number."""
    for word in reversed(name_words(name)):
        # "min" in `min_price` is not minutes, and `day` holds a day, not a length of time.
        if word in UNITS and word not in ("day", "month", "year", "hour", "night", "min", "m"):
            return UNITS[word]
    return UNITS["min"] if name.endswith("_min") else ("", (1.0,))
