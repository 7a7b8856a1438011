"""Could a figure have been worked out from the ones shown?

With enough numbers, some sum or difference hits any figure. So a search counts only where the
words say that the figure was worked out that way, or where a hit by chance would be unlikely.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, permutations

from double_entry_inspect.checks.entries.evidence import Evidence
from double_entry_inspect.checks.entries.passage import Claim
from double_entry_inspect.checks.entries.sums import (
    applied,
    balances,
    hits,
    luck,
    shares,
    subset_sums,
    unique,
)
from double_entry_inspect.values.record import Field
from double_entry_inspect.values.units import name_words
from double_entry_inspect.values.value import Value

_OWED = re.compile(r"(?i)\b(?:arrears|owing|owe[sd]?|outstanding|unpaid)\b")
_SUM = re.compile(
    r"\0 (?:that|this|last|next) (?:week|month|quarter|year)\b|"
    r"[+=]|\0 (?!was|has)\w\w+s\b|\b(?:to|now|be) \0|"
    r"\b(?:(?:sub)?total\w*|sum\w*|together|combined|altogether|overall|in all|all[- ]in"
    r"|both|plus|adds?|comes? to|incl\w*|across|spen[td]\w*|so far|brings?|makes?|worth"
    r"|outgoings?|income)\b",
    re.IGNORECASE,
)
_DIFFERENCE = re.compile(
    r"[=+−→]|\s-\s[$\d]|(?<!\0)\s-[$\d]|\bby \0|"
    r"\b(?:diff\w*|short\w*|remain\w*|left\w*|leav\w+|more|less|fewer|over\w*"
    r"|under|above|below|sav\w+|net|extra|cheaper|pricier|dearer|higher|lower|up|down|gap|minus"
    r"|ow\w+|due|back|refund\w*|rest|increas\w+|decreas\w+|drop\w*|ris\w+|rose|fell|spare|free"
    r"|headroom|exce\w+|delta|outstanding|after|other|missing|additional|upcharge|apart)\b",
    re.IGNORECASE,
)
_PRODUCT = re.compile(
    # A star is Markdown's, unless it stands between two figures.
    r"[×=]|[\d\0] ?\* ?[$€£\d\0]|\0 /[a-z]|"
    r"\d ?x\b|\bx ?\d|\b(?:each|per|apiece|times|both|all|total\w*|twice|double|half|split"
    r"|average|avg|mean|for (?:the )?(?:\d|two|three|four|five|six|seven|week)\w*|a (?:day|night"
    r"|month|year|head)|annual\w*|monthly|yearly|tax|vat|fee|discount|interest|tip|convert\w+"
    r"|increase|rise)\b",
    re.IGNORECASE,
)
_AVERAGE = re.compile(r"(?i)\b(?:averag\w+|avg|mean|mid\w*|each|per)\b")
_ID_FIELD = re.compile(r"(?:^|_)(?:id|zip)s?_?$")
_QUANTITY = re.compile(r"(?i)units|qty|quantity|seats|count")
_RATE = re.compile(r"(?i)rate|tax|vat|discount|interest|tip|fee|margin|markup|commission|apr")
_SENTENCE = re.compile(r"(?:\S+ ){5}.*\.$")
_ANY = re.compile("")
_COUNT_WORDS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
# How far afield a search goes for its numbers.
ENTRY, CALL, RUN = range(3)
# The chance of a hit by luck below which a search needs no word to invite it.
_UNLIKELY = {ENTRY: 0.1, CALL: 0.02, RUN: 0.01}
_POOL = 40


def sounds_worked_out(claim: Claim) -> bool:
    return any(cue.search(claim.nearby) for cue in (_SUM, _DIFFERENCE, _PRODUCT))


def size(value: Value) -> float:
    """A number in the unit that people add up: dollars, not cents."""
    return value.amount * value.factors[0] if value.unit == "money" else value.amount


def has_cents(value: Value) -> bool:
    """Whether a figure is too exact for a sum to hit it by luck."""
    return value.step < 0.1 and size(value) % 1 != 0


def _is_quantity(name: str, value: Value) -> bool:
    serial = len(value.key) > 6 and not value.unit
    return value.kind == "number" and not serial and not _ID_FIELD.search(name)


class Arithmetic:
    """The searches for one entry. Every pool is cut to a fixed size."""

    def __init__(
        self, evidence: Evidence, stated: Sequence[Value], unshown: Sequence[Value], text: str
    ) -> None:
        self._evidence = evidence
        self._values = [*stated[:_POOL], *unshown[:_POOL]]
        self._unshown = {size(value) for value in unshown if value.amount > 12}
        self._text = text.casefold()
        self.stated = [size(value) for value in stated if _is_quantity("", value)]
        """The entry's figures that are already accounted for."""

    @cached_property
    def _numbers(self) -> list[tuple[Field, Value]]:
        fields = self._evidence.fields
        return [(f, v) for f in fields for v in f.values if _is_quantity(f.name, v)]

    @cached_property
    def _columns(self) -> list[list[float]]:
        """The call's numbers by field name: in all, in each list, and by a label beside them."""
        labels = defaultdict(list)
        for field in self._evidence.fields:
            if not field.values or field.values[0].kind != "number":
                days = [v.readings[0] for v in field.values[:1] if v.kind == "date" and v.readings]
                labels[field.path[:-1]].append(
                    f"month {days[0] // 100}" if days else field.text[:40]
                )
        columns: dict[object, list[float]] = defaultdict(list)
        units = {f.path[:-1]: v.amount for f, v in self._numbers if _QUANTITY.fullmatch(f.name)}
        for field, value in self._numbers[:2000]:
            signed = -size(value) if value.negative else size(value)
            for group in (None, field.path[:-2], *labels[field.path[:-1]][:8]):
                columns[field.name, group].append(signed)
                if field.path[:-1] in units and not _QUANTITY.fullmatch(field.name):
                    columns[field.name, group, "lines"].append(signed * units[field.path[:-1]])
        return list({tuple(column): column for column in columns.values()}.values())

    @cached_property
    def totals(self) -> list[float]:
        totals = []
        for column in self._columns:
            if len(column) > 1:
                credit = sum(x for x in column if x > 0)
                totals += [abs(sum(column)), credit, credit - sum(column)]
        rows: dict[object, list[float]] = defaultdict(list)
        for field, value in self._numbers:
            rows[field.path[:-1]].append(size(value))
        # Quantity times price on each line, and over all lines.
        lines = [row[0] * row[1] for row in rows.values() if len(row) == 2]
        return unique([*totals, sum(lines), *lines[:5]])

    @cached_property
    def _story(self) -> list[float]:
        """What a thread of notes may come to, where each adds to or takes from the others."""
        notes = [
            [size(value) for value in field.values if _is_quantity("", value)]
            for field in self._evidence.result
            if any(isinstance(at, int) for at in field.path) and _SENTENCE.search(field.text[:300])
        ]
        if sum(map(bool, notes)) < 3:
            return []
        figures = [figure for note in notes for figure in note]
        return [*balances(figures[:8]), *balances(figures[-8:])]

    def _parts_of_columns(self, value: Value) -> Iterator[float]:
        """Sums of some of a list's lengths of time or sizes, where no single one is as large."""
        if value.unit in ("duration", "size", "measure"):
            for column in self._columns[:6]:
                if len(column) > 3 and max(column) < size(value):
                    yield from subset_sums(column[:10])

    @cached_property
    def _counts(self) -> list[float]:
        """Small numbers that a price may be multiplied by."""
        lengths = [f.path[-2] for f in self._evidence.fields if len(f.path) > 1]
        counts: list[float] = [at + 1 for at in lengths if isinstance(at, int) and at < 6]
        counts += [n for n, word in enumerate(_COUNT_WORDS, 2) if word in self._text]
        recent = [value.amount for _, value in self._recent if value.step == 1]
        counts += [x for x in [*self.stated, *recent[:10]] if x <= 31 and x == int(x)]
        counts += [12] if re.search("annual|year", self._text) else []
        counts += [7] if "week" in self._text else []
        return unique(x for x in [2, *counts] if x > 1)[:10]

    @cached_property
    def _recent(self) -> list[tuple[str, Value]]:
        recent = self._evidence.shown.recent_numbers(self._evidence.step, 400)
        return [(name, value) for name, value in recent if _is_quantity(name, value)]

    @cached_property
    def _percentages(self) -> set[float]:
        named = [*((f.name, v) for f, v in self._numbers), *(("", v) for v in self._values)]
        return {v.amount for name, v in named if v.unit == "percent" or _RATE.search(name)}

    @cached_property
    def _earlier(self) -> list[float]:
        return unique(size(value) for _, value in self._recent)[: 2 * _POOL]

    def explains(
        self, claim: Claim, slack: float, reach: int, trust: float, *, labelled: bool = False
    ) -> bool:
        """Whether a search within `reach` gives the figure. `trust` scales the luck allowed.

        A `labelled` figure reads as one item's own, so only its phrase can say otherwise.
        """
        around, trust = (claim.phrase, 0) if labelled else (claim.nearby, trust)
        value = claim.value
        targets = [size(value)] if value.unit != "size" else self._in_other_sizes(value)
        # "26470" for a sum of `_cents` fields is in cents too, though it doesn't say so.
        if not value.unit and value.step == 1 and self._is_in_cents(claim):
            return True
        for scope, cue, search in self._searches(value, _SUM if labelled else _ANY):
            if scope > reach:
                continue
            # "Averages:" or "midpoints are" may head a whole list.
            invited = bool(cue.search(around + claim.before * (cue is _AVERAGE)))
            results = list(search)
            for target in targets:
                step = slack * target / value.amount if value.amount else slack
                if hits(results, target, step) and (
                    invited or luck(results, target, step) < _UNLIKELY[scope] * trust
                ):
                    return True
        return False

    def _is_in_cents(self, claim: Claim) -> bool:
        sums = list(self.totals)
        if claim.value.amount > 1000 and _SUM.search(claim.nearby):
            sums += [x for column in self._columns[:12] for x in subset_sums(column[:6])]
        return hits(sums, claim.value.amount / 100, 1e-6)

    @staticmethod
    def _in_other_sizes(value: Value) -> list[float]:
        units = (1, 1e3, 2**10, 1e6, 2**20)
        return [value.amount, *(value.amount * f / unit for f in value.factors for unit in units)]

    def _searches(
        self, value: Value, total_cue: re.Pattern[str]
    ) -> Iterator[tuple[int, re.Pattern[str], Iterable[float]]]:
        stated = unique(self.stated)[:12]
        own = unique([*stated, *(size(v) for _, v in self._numbers), *self.totals])[:_POOL]
        if value.unit == "percent":
            yield ENTRY, _ANY, (100 - x * (100 if x < 1 else 1) for x in own)
            yield ENTRY, _ANY, shares(stated[:4])
            yield CALL, _ANY, shares(unique([*stated, *own[:8], *self._counts]))
            yield RUN, _DIFFERENCE, shares([*own[:20], *self._earlier[:20]])
        yield ENTRY, total_cue, self.totals[:12]
        yield ENTRY, _SUM, subset_sums(self.stated[:9])
        yield ENTRY, _SUM, (a + b for a, b in combinations(stated, 2))
        yield ENTRY, _DIFFERENCE, (abs(a - b) for a, b in combinations(stated, 2))
        yield ENTRY, _PRODUCT, (a * b for a, b in combinations(stated, 2))
        yield ENTRY, _PRODUCT, self._scaled([*stated, *self.totals[:6]])
        yield ENTRY, _ANY, self._multiples(own)
        yield CALL, _ANY, self._story
        yield CALL, _ANY, self._parts_of_columns(value)
        yield CALL, _SUM, self.totals
        yield CALL, _AVERAGE, (sum(column) / len(column) for column in self._columns)
        yield CALL, _AVERAGE, self._midpoints()
        yield CALL, _PRODUCT, (a / b for a, b in permutations(stated, 2))
        yield CALL, _SUM, (x for column in self._columns[:6] for x in subset_sums(column[:9]))
        if value.step < 0.1:
            money = unique(size(v) for _, v in self._numbers if v.unit == "money")
            yield CALL, _OWED, (abs(a - b - c) for a, b, c in permutations(money[:10], 3))
        yield CALL, _DIFFERENCE, balances(stated[:6])
        yield CALL, _PRODUCT, self._scaled(subset_sums(stated[:5]))
        yield CALL, _PRODUCT, self._scaled(own)
        yield CALL, _SUM, (a + b for a, b in combinations(own[:20], 2))
        yield CALL, _DIFFERENCE, (abs(a - b) for a, b in combinations(own[:20], 2))
        yield CALL, _PRODUCT, applied(own[:15], self._percentages)
        recent = self._earlier
        anchors = [*stated, *self.totals[:3]] if len(own) > 6 else own
        if has_cents(value):
            prices = unique(size(v) for _, v in self._recent if has_cents(v))[: 4 * _POOL]
            rates = [1, *self._multipliers()]
            yield RUN, _SUM, (a * x + b for a in own[:12] for x in rates for b in prices[:5])
            prices += recent
            yield RUN, _SUM, (a + b for a in own[:20] for b in prices)
            yield RUN, _DIFFERENCE, (abs(a - b) for a in own[:20] for b in prices)
        yield RUN, _PRODUCT, (a * x for a in anchors for x in self._multipliers())
        yield RUN, _DIFFERENCE, (abs(a - b) for a in anchors for b in recent)
        yield RUN, _SUM, (a + b for a in anchors for b in recent)
        yield RUN, _PRODUCT, self._scaled(abs(a - b) for a in anchors[:4] for b in recent[:_POOL])
        yield RUN, _SUM, (a * n + b for a in anchors[:6] for n in self._counts for b in own[:12])
        yield RUN, _SUM, subset_sums(recent[:9])

    def _midpoints(self) -> Iterator[float]:
        ranges = (field.values for field in self._evidence.fields if len(field.values) == 2)
        return ((size(low) + size(high)) / 2 for low, high in ranges)

    def _multiples(self, prices: Sequence[float]) -> Iterator[float]:
        """Prices times a stated length of stay, or times a factor that two figures share."""
        values = [*self._values, *self._evidence.shown.first_numbers(10)]
        stays = [v.amount for v in values if v.unit == "duration" and v.factors[0] == 86400]
        for factor in unique([*stays, *range(2, 8)]):
            products = {round(factor * price, 6) for price in prices}
            if factor in stays or len(products & self._unshown) > 1:
                yield from products

    def _multipliers(self) -> Iterator[float]:
        """What the rates shown so far, such as a tax or a discount, do to an amount."""
        rates = (
            value.amount / 100 if value.unit == "percent" else value.amount
            for name, value in self._recent
            if value.unit == "percent" or "rate" in name_words(name)
        )
        for rate in unique(rates)[:5]:
            yield from (rate, 1 + rate, abs(1 - rate), 1 / rate, 1 / (1 + rate))

    def _scaled(self, numbers: Iterable[float]) -> Iterator[float]:
        for x in numbers:
            for count in self._counts:
                yield from (x * count, x / count)
