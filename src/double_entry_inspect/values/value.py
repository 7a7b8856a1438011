"""A value found in text, in a form that can be compared."""

import re
from dataclasses import dataclass
from typing import Literal

Kind = Literal["id", "address", "date", "time", "number"]
Unit = Literal["", "money", "percent", "duration", "size", "measure"]

_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True, slots=True)
class Value:
    kind: Kind
    text: str
    start: int
    end: int
    key: str = ""
    """An id or address without case or decoration. `*` stands for a part that was left out."""
    readings: tuple[int, ...] = ()
    """What a date (as month * 100 + day) or a time (as minutes since midnight) may mean."""
    year: int = 0
    zone: str = ""
    amount: float = 0.0
    """Never negative, because prose says "a refund of 50" for -50."""
    negative: bool = False
    step: float = 1.0
    """The place of the last digit written: 0.01 for 3.50, and 100 for 1.8k."""
    unit: Unit = ""
    factors: tuple[float, ...] = (1.0,)
    """What the unit may be worth in seconds or bytes."""

    @property
    def shape(self) -> str:
        """What the ids of one series have in common."""
        if self.kind == "address":
            return "email" if "@" in self.key else "site"
        if self.kind == "number":
            return f"{len(self.key)} digits" if len(self.key) > 4 else self.unit or "number"
        if self.kind != "id":
            return self.kind
        code = self.text.replace(" ", "")
        if len(code) > 4 and code.isalnum() and code.isupper():
            return f"code of {len(code)}"
        return self.stem

    @property
    def stem(self) -> str:
        return _DIGITS.sub("#", self.key)


def rounds_to(exact: float, written: float, step: float) -> bool:
    """Whether rounding `exact`, or dropping its last digits, gives what was written."""
    return -0.500001 * step <= exact - written < 0.999999 * step
