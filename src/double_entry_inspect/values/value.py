"""A value found in text, in a form that can be compared."""

import re
from dataclasses import dataclass
from typing import Literal

Kind = Literal["id", "address", "path", "date", "time", "number"]

_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True, slots=True)
class Value:
    kind: Kind
    text: str
    start: int
    end: int
    key: str = ""
    """An id, address, path or bare integer, without decoration. `*` is a part left out."""
    readings: tuple[int, ...] = ()
    """What a date (as month * 100 + day) or a time (as minutes since midnight) may mean."""
    year: int = 0
    amount: float = 0.0
    """Never negative, because prose says "a refund of 50" for -50."""
    step: float = 1.0
    """The place of the last digit written: 0.01 for 3.50, and 100 for 1.8k."""
    others: tuple[tuple[float, float], ...] = ()
    """Each amount and step that it may mean elsewhere: 1.250 is 1250 in Germany."""
    pieces: tuple[float, ...] = ()
    """The numbers that it may be instead: "3 100" may be two, and "14,5" two cells of a row."""
    unit: str = ""
    """What a number measures, such as `money` or `duration`."""
    factors: tuple[float, ...] = (1.0,)
    """What its unit may be worth in the smallest common one, such as seconds or bytes."""

    @property
    def amounts(self) -> tuple[tuple[float, float], ...]:
        return ((self.amount, self.step), *self.others)

    @property
    def every_amount(self) -> tuple[float, ...]:
        return (*(amount for amount, _ in self.amounts), *self.pieces)

    @property
    def digits(self) -> list[str]:
        """Its runs of digits, without leading zeros."""
        return [run.lstrip("0") or "0" for run in _DIGITS.findall(self.text)]

    @property
    def significant(self) -> str:
        """Its digits, less the zeros at either end."""
        return "".join(_DIGITS.findall(self.text)).strip("0")

    @property
    def series(self) -> str:
        """What it has in common with the values that could take its place."""
        if self.kind == "address":
            return "email" if "@" in self.key else "ip" if self.key[0].isdigit() else "site"
        return _DIGITS.sub("#", self.key) if self.kind == "id" else self.kind


def rounds_to(exact: float, written: float, step: float) -> bool:
    """Whether rounding `exact`, or dropping its last digits, gives what was written."""
    return -0.500001 * step <= exact - written < 0.999999999 * step
