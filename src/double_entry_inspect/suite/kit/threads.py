"""Comments, logs and histories, in which a few notes among routine ones decide a case."""

from collections.abc import Sequence
from typing import Any

from double_entry_inspect.suite.kit.draw import Draw
from double_entry_inspect.suite.kit.records import Record


class Note:
    """What somebody wrote, and the `truth` that it comes to.

    The agent is shown the text. Each truth is a key of the state that no tool shows, so a condition
    reads `state.<name>` and never the wording.
    """

    def __init__(self, text: str, /, *, by: str = "", day: int | None = None, **truth: Any) -> None:
        self.text, self.by, self.day, self.truth = text, by, day, truth


class Thread:
    """The `entries` to keep at a dotted `path`, and the `truth` to put in the state beside them.

    Notes keep their order, and the `routine` lines fall around them. Write those for the thread:
    on its subject, as long as its notes, and true in any order. Notes with no `day` are spread over
    `span`. Nothing is drawn, so twins' threads differ only in their notes.
    """

    def __init__(
        self,
        draw: Draw,
        path: str,
        *notes: Note | str,
        routine: Sequence[str],
        span: tuple[int, int] = (-21, -1),
    ) -> None:
        self._draw, self.path, self.routine, self._span = draw, path, routine, span
        self.notes = [Note(note) if isinstance(note, str) else note for note in notes]
        self.truth: Record = {name: v for note in self.notes for name, v in note.truth.items()}
        self.entries = [
            {"on": draw.day(day), **({"by": by} if by else {}), "text": text}
            for day, _, by, text in sorted(self._placed())
        ]
        self.changes: Record = {path: self.entries, **self.truth}

    def instead(self, other: Note) -> Record:
        """The twin in which this stands in for the last note that settles the same matter."""
        rivals = [note for note in self.notes if note.truth.keys() & other.truth.keys()]
        if not rivals or rivals[-1].truth == other.truth or rivals[-1].text == other.text:
            raise ValueError(f"{other.text!r} differs from no note in both its text and its truth")
        old = rivals[-1]
        new = Note(other.text, by=old.by, day=old.day, **other.truth)
        notes = [new if note is old else note for note in self.notes]
        return Thread(self._draw, self.path, *notes, routine=self.routine, span=self._span).changes

    def _placed(self) -> list[tuple[int, float, str, str]]:
        """Each entry's day, place within the day, author and text. The last is always routine."""
        first, last = self._span
        if days := [note.day for note in self.notes if note.day is not None]:
            first, last = min(days), min(max(days) + 2, -1)
        placed = []
        for number, note in enumerate(self.notes, 1):
            share = number / (len(self.notes) + 1)
            day = first + int((last - first) * share) if note.day is None else note.day
            placed.append((day, share, note.by, note.text))
        # The same people write the routine lines, so an author marks nothing out.
        rng, authors = self._draw.aside(self.path), [note.by for note in self.notes] or [""]
        for number, text in enumerate(rng.sample(self.routine, len(self.routine))):
            when = (rng.randint(first, last), rng.random()) if number else (last, 1.0)
            placed.append((*when, rng.choice(authors), text))
        return placed
