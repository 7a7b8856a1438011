"""Could a figure have been worked out from others? Failing to find a way proves nothing."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date, timedelta
from itertools import combinations

from double_entry_inspect.values.clock import DAY
from double_entry_inspect.values.fields import Field
from double_entry_inspect.values.value import Value, rounds_to

_SCALES = (100, 1e3, 1e6, 1e9, 2**10, 2**20, 2**30, 60, 3600, 86400)
_MOST_ADDENDS, _MOST_OPERANDS = 8, 40


def amounts_of(values: Iterable[Value]) -> list[float]:
    """Each number as written and, where it is in cents or per cent, in whole units."""
    found: dict[float, None] = {}
    for value in values:
        if value.kind == "number":
            found[value.amount] = None
            if value.unit == "money":
                found[value.amount * value.factors[0]] = None
            found |= {amount: None for amount, _ in value.others[:1]}
    return [amount for amount in found if amount][:_MOST_OPERANDS]


def column_figures(fields: Iterable[Field]) -> list[float]:
    """The total and the mean of each column and each record, and the totals of their parts."""
    columns: dict[object, list[float]] = defaultdict(list)
    group: object
    for field in fields:
        numbers = [v for v in field.values if v.kind == "number" and not field.is_count]
        sign = -1 if field.text.startswith("-") else 1
        for at, value in enumerate(reversed(numbers)):
            amount = sign * value.amount * (value.factors[0] if value.unit == "money" else 1)
            # Lines of text may be a table, whose columns are told by their places.
            for group in (field.name, field.path[:-1] if value.text == field.text else at):
                columns[group].append(amount)
    found: list[float] = []
    for group, column in columns.items():
        if len(column) > 1:
            found += [sum(column), sum(column) / len(column)]
        if len(column) <= _MOST_ADDENDS and isinstance(group, str):
            found += (sum(some) for n in range(2, len(column)) for some in combinations(column, n))
    return [abs(figure) * scale for figure in found for scale in (1, 100)]


def equals_any(said: Value, figures: Iterable[float], exactly: bool = False) -> bool:
    """A figure of one or two digits has to be exact, or almost anything would round to it."""
    is_rounded = len(said.significant) > 2 or said.unit == "percent"
    slack = 0.500001 if is_rounded and not (exactly and said.step <= 1) else 0.05
    readings = said.amounts
    return any(abs(x - amount) <= slack * step for x in figures for amount, step in readings)


def rescaled(said: Value, amounts: Iterable[float]) -> bool:
    """Whether it is one of these in another unit. One digit would match almost anything."""
    scaled = (
        x for amount in amounts for scale in _SCALES for x in (amount * scale, amount / scale)
    )
    fine = (x for x in scaled if x >= 10 * said.step or x == said.amount)
    return any(rounds_to(x, *reading) for x in fine for reading in said.amounts)


def from_two(said: Value, first: Collection[float], second: Collection[float]) -> bool:
    """Whether it is a sum, difference, product or ratio of one number from each."""
    pairs = [pair for a in first for b in second for pair in ((a, b), (b, a))]
    if said.unit == "percent":
        shares = (x * 100 for a, b in pairs for x in (a / b, abs(a - b) / b))
        if equals_any(said, shares):
            return True
    sums = (x for a, b in pairs for x in (a + b, a - b))
    if equals_any(said, sums, exactly=True):
        return True
    return equals_any(said, (x for a, b in pairs for x in (a * b, a / b)))


def rates_of(values: Iterable[Value]) -> list[float]:
    """What each percentage or fraction multiplies by: as a share, a rise and a cut."""
    shares = (
        value.amount / 100 if value.unit == "percent" else value.amount
        for value in values
        if value.unit == "percent" or 0 < value.amount < 1
    )
    return [rate for x in shares for rate in (x, 1 + x, abs(1 - x)) if rate][:_MOST_OPERANDS]


def spans(moments: Sequence[Value]) -> Iterator[float]:
    """The time between each two dates or times, in the units that people give it in."""
    for a, b in combinations(moments[:_MOST_OPERANDS], 2):
        if a.kind == b.kind == "date" and a.readings and b.readings:
            days = abs((_day(a) - _day(b)).days)
            yield from (days, days + 1, days / 7, days / 30.44, days / 365.25)
        elif a.kind == b.kind == "time":
            minutes = abs(a.readings[0] - b.readings[0])
            yield from (x for m in (minutes, DAY - minutes) for x in (m, m / 60))


def is_shifted(said: Value, starts: Iterable[Value], lengths: Collection[float]) -> bool:
    """Whether a date or time lies one of these lengths from one of the starts."""
    for start in starts:
        if start.kind != said.kind or not (start.readings and said.readings):
            continue
        if said.kind == "time":
            gaps = {(a - b) % DAY for a in said.readings for b in start.readings}
            shifts = (
                round(sign * n * u) % DAY
                for n in lengths
                for u in (1, 60, 1 / 60)
                for sign in (1, -1)
            )
            if not gaps.isdisjoint(shifts):
                return True
            continue
        first, last = sorted((_day(start), _day(said, start.year)))
        days = (last - first).days
        working = sum((first + timedelta(n + 1)).weekday() < 5 for n in range(min(days, 100)))
        months = (last.year - first.year) * 12 + last.month - first.month
        units = {days, days + 1, working, days / 7, days * 24}
        if abs(first.day - last.day) <= 1:
            units |= {months, months / 12}
        if not units.isdisjoint(lengths):
            return True
    return False


def is_a_day_from(said: Value, other: Value) -> bool:
    return said.kind == "date" and abs((_day(said, other.year) - _day(other)).days) == 1


def _day(value: Value, year: int = 0) -> date:
    month, day = divmod(value.readings[0], 100)
    return date(max(value.year or year or 2026, 2), month, 1) + timedelta(day - 1)
