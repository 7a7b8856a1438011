"""What the units after a number, or in a field's name, are worth."""

from double_entry_inspect.values.words import name_words

CURRENCIES = "usd|eur|gbp|chf|cad|aud|nzd|jpy|cny|inr|sek|nok|dkk|sgd|brl|mxn"
MULTIPLES = {"k": 1e3, "thousand": 1e3, "千": 1e3, "万": 1e4, "lakh": 1e5, "crore": 1e7}
MULTIPLES |= {"million": 1e6, "mio": 1e6, "亿": 1e8, "億": 1e8, "bn": 1e9, "billion": 1e9}

_Worth = tuple[str, tuple[float, ...]]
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
}
# These aren't converted: a figure in one of them is compared only with figures in the same.
_MEASURES = "kg g mg mcg lb lbs oz km miles mph knots cm mm ft feet inch inches ml l gal °c °f"
UNITS = {name: worth for names, worth in _TABLE.items() for name in names.split("|")}
UNITS |= {name: (name, (1.0,)) for name in _MEASURES.split()}


def unit_of_field(name: str) -> _Worth:
    """The unit that a name such as `amount_cents` or `ttlSeconds` gives its number."""
    for word in reversed(name_words(name)):
        # "min" in `min_price` is not minutes, and `day` holds a day, not a length of time.
        if word in UNITS and word not in ("day", "month", "year", "hour", "night", "min", "m"):
            return UNITS[word]
    return UNITS["min"] if name.endswith("_min") else ("", (1.0,))
