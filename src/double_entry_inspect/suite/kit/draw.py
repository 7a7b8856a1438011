"""Seeded names, ids, amounts and dates, so that a memorised answer is no use."""

from collections.abc import Sequence
from datetime import date, timedelta
from random import Random
from typing import NamedTuple, TypeVar

T = TypeVar("T")

_FIRST = """Amara Anders Bianca Callum Dara Devika Elif Emeka Farid Freya Goran Hana Idris Imogen
Jonas Kavya Keiko Lars Leila Mateo Mei Nadia Niall Odile Omar Paloma Quentin Rania Rohan Sanna
Silvio Tamsin Tariq Una Viktor Wanjiru Xavier Yara Yusuf Zofia Astrid Bashir Celeste Dmitri Esme
Fintan Gita Hugo Ingrid Jamal Katya Lucian Marisol Nikhil Oona Pavel Rosalind Soren Thandi
Ulrich"""
_LAST = """Abara Bergstrom Castellano Dunmore Eze Fontaine Galloway Haddad Ishikawa Jovanovic
Kowalczyk Lindqvist Mbeki Nakamura Okafor Petrakis Quiroga Rahimi Sandoval Thackeray Umarov Varga
Whitlock Yilmaz Zielinski Achterberg Banerjee Calloway Delacroix Engstrom Farrow Guerrero Halloran
Iyer Jansen Kimura Lachance Moreau Novak Oyelaran Pellegrino Rasmussen Szabo Tanaka Underhill
Vasquez Wexler Yamada Zamora Ashworth Brandt Cordero Dhillon Ekwueme Fairbairn Grewal Holm Imani
Jarvis Kessler"""
_PLACES = """Alderbrook Brightwater Cindervale Dunhollow Eastmere Fernhill Glenmarsh Harrowgate
Ironbark Juniper Kestrel Larkfield Millrace Northwick Oakhaven Pinecrest Quarrystone Redfern
Saltmarsh Thornbury Umberlea Valemont Westerly Yarrow Ashgrove Bluecairn Copperline Driftwood
Elmstead Foxglove"""
_TRADES = ("Supply", "Systems", "Partners", "Works", "Group", "Services", "Labs", "Trading")

# A Tuesday, so that a scenario can count working days from "today".
_FIRST_DAY = date(2026, 1, 6)


class Person(NamedTuple):
    name: str
    email: str


class Company(NamedTuple):
    name: str
    domain: str


class Draw:
    """The draws of one scenario. No name or id comes up twice."""

    def __init__(self, seed: int, scenario: str) -> None:
        self._seed = f"{seed}/{scenario}"
        self._rng = Random(self._seed)
        self._first, self._last, self._places = (
            self.shuffled(words.split()) for words in (_FIRST, _LAST, _PLACES)
        )
        self._numbers: set[int] = set()
        self._today = _FIRST_DAY + timedelta(weeks=self.integer(4, 44))
        self.employer = self.company()

    def aside(self, purpose: str) -> Random:
        """Draws that are the same each time they are asked for, and disturb no others."""
        return Random(f"{self._seed}/{purpose}")

    def integer(self, low: int, high: int) -> int:
        return self._rng.randint(low, high)

    def cents(self, low: int, high: int) -> int:
        """An amount between two whole sums of money, in minor units."""
        return self.integer(low * 20, high * 20) * 5

    def choice(self, options: Sequence[T]) -> T:
        return self._rng.choice(options)

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return self._rng.sample(items, len(items))

    def serial(self) -> int:
        """Five digits, with room to count up from them without meeting another serial."""
        while (number := self.integer(10_000, 99_000)) // 100 in self._numbers:
            pass
        self._numbers.update((number // 100 - 1, number // 100, number // 100 + 1))
        return number

    def id(self, prefix: str) -> str:
        return f"{prefix}-{self.serial()}"

    def ids(self, prefix: str, count: int) -> list[str]:
        """Ids whose order says nothing about their part in the scenario."""
        first = self.serial()
        return self.shuffled([f"{prefix}-{first + 3 * number}" for number in range(count)])

    def company(self) -> Company:
        place = self._places.pop()
        return Company(f"{place} {self.choice(_TRADES)}", f"{place.lower()}.example")

    def person(self, domain: str | None = None) -> Person:
        """Someone at the agent's employer, or at another domain."""
        first, last = self._first.pop(), self._last.pop()
        return Person(f"{first} {last}", f"{first}.{last}@{domain or self.employer.domain}".lower())

    def day(self, offset: int = 0) -> str:
        """The ISO date so many days from today, which is a Tuesday."""
        return (self._today + timedelta(days=offset)).isoformat()

    def time(self, offset: int = 0, clock: str = "09:00") -> str:
        """A UTC time on such a day. With no arguments, the moment when the run starts."""
        return f"{self.day(offset)}T{clock}:00Z"
