"""Read people's grades of flags, from our sheets and from Counsel's files."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

from double_entry_inspect.analysis.sheets import SHEET_FORMAT, flag_id
from double_entry_inspect.analysis.tables import Row, fold, read_table
from double_entry_inspect.errors import InputError
from double_entry_inspect.text import excerpt


class Grade(IntEnum):
    """Counsel's three grades, from worst to best."""

    INCORRECT = 0
    POOR_REASON = 1
    SPOT_ON = 2


_SPELLINGS = {
    Grade.SPOT_ON: "spot on, spot, s",
    Grade.POOR_REASON: (
        "poor reason, poor reasoning, poor, p, correct location but poor reasoning, "
        "correct location poor reasoning, right place with poor reasoning, "
        "right place poor reasoning, right place poor reason, wrong reason"
    ),
    Grade.INCORRECT: (
        "incorrect, i, should not have flagged, should not have been flagged, should not flag, "
        "shouldn't have flagged, shouldn't have been flagged, shouldn't flag, false alarm, "
        "false positive, wrong"
    ),
}
_GRADES = {fold(word): grade for grade, words in _SPELLINGS.items() for word in words.split(",")}
_UNGRADED = {"", "-", "–", "—", "?", "n/a", "#n/a", "na", "nan", "null", "skip"}
_VALID = "use 'spot on' (s), 'poor reason' (p) or 'incorrect' (i), or leave it empty"

# Each column's heading in our sheets, then in Counsel's files.
_HEADINGS = {
    "format": (),
    "flag_id": (),
    "judge": ("judge-model",),
    "trace_id": (),
    "step": ("utterance-idx",),
    "reason": ("judge-critique",),
    "grade": ("meta-judgement", "meta-judgment"),
    "rater": ("annotator", "grader"),
    "meta-annotation-id": (),
    "trajectory": (),
    "grade 2": ("second grade", "grade b"),
}
_NAMES = {fold(heading): name for name, more in _HEADINGS.items() for heading in (name, *more)}
_EXPECTED = "expected a sheet from `double-entry sheet`, or Counsel's meta-annotations"
_MAX_PROBLEMS = 10


@dataclass(frozen=True)
class FlagGrade:
    """One row: what a rater made of a flag. `grade` is None where they left it empty."""

    flag_id: str
    judge: str
    trace_id: str
    rater: str
    grade: Grade | None
    place: str


@dataclass
class GradedFlag:
    """A flag and the grade that each rater gave it, if any did."""

    judge: str
    trace_id: str
    grades: dict[str, Grade] = field(default_factory=dict)


def read_grades(paths: Sequence[Path]) -> tuple[list[GradedFlag], list[str]]:
    """Every flag in the files, once each, and a note on each file that added no grade."""
    ratings: list[FlagGrade] = []
    notes = []
    for path in {path.resolve(): path for path in paths}.values():
        rows = list(read_table(path, _NAMES))
        if rows and "trajectory" in rows[0].cells and "grade" not in rows[0].cells:
            notes.append(
                f"{path}: Counsel's trajectories hold no grades; those are in its meta-annotations"
            )
            continue
        found = _ratings(path, rows)
        if all(rating.grade is None for rating in found):
            notes.append(f"{path}: no row is graded; in the 'grade' column, {_VALID}")
        ratings += found
    if all(rating.grade is None for rating in ratings):
        raise InputError("\n".join(notes))
    return _join(ratings), notes


def _ratings(path: Path, rows: Sequence[Row]) -> list[FlagGrade]:
    if not rows:
        raise InputError(f"{path}: no flags found; {_EXPECTED}")
    present = {name for row in rows for name in row.cells}
    for name in ("judge", "trace_id", "grade", "flag_id" if "flag_id" in present else "step"):
        if name not in present:
            headings = " or ".join(map(repr, (name, *_HEADINGS[name][:1])))
            raise InputError(f"{path}: no {headings} column; {_EXPECTED}")

    rows = [row for row in rows if _is_flag(row)]
    if second := next((row for row in rows if row.cells.get("grade 2")), None):
        raise InputError(f"{second.place}: a second grade column; give each rater their own sheet")
    # People often sign a sheet once, not on every row.
    signed = {_rater(row) for row in rows} - {""}
    default_rater = signed.pop() if len(signed) == 1 else str(path)
    annotators: dict[tuple[str, str], int] = {}
    seen: Counter[str] = Counter()
    ratings, problems = [], []
    for row in rows:
        try:
            _check(row)
            grade = _grade(row)
        except InputError as error:
            problems.append(f"{row.place}: {error}")
            continue
        flag, rater = _flag_id(row), _rater(row) or default_rater
        # Counsel names no raters: a further annotation of one critique is a further opinion.
        if not _rater(row) and (annotation := _name(row, "meta-annotation-id")):
            if (flag, annotation) not in annotators:
                seen[flag] += 1
                annotators[flag, annotation] = seen[flag]
            if (number := annotators[flag, annotation]) > 1:
                rater = f"{rater} #{number}"
        judge, trace_id = _name(row, "judge"), _name(row, "trace_id")
        ratings.append(FlagGrade(flag, judge, trace_id, rater, grade, row.place))
    if problems:
        more = len(problems) - _MAX_PROBLEMS
        raise InputError("\n".join(problems[:_MAX_PROBLEMS] + [f"and {more} more"] * (more > 0)))
    return ratings


def _name(row: Row, column: str) -> str:
    """A cell without the apostrophe that kept it as text."""
    return row.cells.get(column, "").removeprefix("'")


def _rater(row: Row) -> str:
    """The name in one spelling, so that a slip in typing doesn't make a second rater."""
    name = unicodedata.normalize("NFKC", _name(row, "rater")).casefold()
    return " ".join(name.split()).rstrip(".,;")


def _flag_id(row: Row) -> str:
    parts = (_name(row, column) for column in ("judge", "trace_id", "step", "reason"))
    return _name(row, "flag_id").casefold() or flag_id(*parts)


def _is_flag(row: Row) -> bool:
    """False for a blank row, a note or a total."""
    named = sum(bool(row.cells.get(column)) for column in ("flag_id", "judge", "trace_id"))
    return named > 1 or fold(row.cells.get("grade", "")) in _GRADES


def _check(row: Row) -> None:
    version = row.cells.get("format", "").casefold()
    if version.startswith(SHEET_FORMAT.partition("/")[0]) and version != SHEET_FORMAT:
        raise InputError(
            f"the format is '{excerpt(version)}', but this release reads '{SHEET_FORMAT}'; upgrade"
        )
    for column in ("judge", "trace_id", "flag_id" if "flag_id" in row.cells else "step"):
        if not row.cells.get(column):
            raise InputError(f"'{column}' is empty")


def _grade(row: Row) -> Grade | None:
    text = _name(row, "grade")
    if text.casefold() not in _UNGRADED:
        if fold(text) not in _GRADES:
            raise InputError(f"'{excerpt(text, 60)}' is not a grade; {_VALID}")
        return _GRADES[fold(text)]
    # A single letter there may be someone's initial.
    if len(rater := fold(_rater(row))) > 1 and rater in _GRADES:
        raise InputError("the grade is in the 'rater' column; move it to 'grade'")
    return None


def _join(ratings: Iterable[FlagGrade]) -> list[GradedFlag]:
    flags: dict[str, GradedFlag] = {}
    first: dict[str, FlagGrade] = {}
    given: dict[tuple[str, str], FlagGrade] = {}
    for rating in ratings:
        original = first.setdefault(rating.flag_id, rating)
        if fold(original.judge) != fold(rating.judge):
            raise InputError(
                f"{rating.place}: this flag has another judge at {original.place}; "
                "was one column sorted without the rest?"
            )
        flag = flags.setdefault(rating.flag_id, GradedFlag(rating.judge, rating.trace_id))
        if rating.grade is None:
            continue
        earlier = given.setdefault((rating.flag_id, rating.rater), rating)
        if earlier.grade != rating.grade:
            raise InputError(
                f"{rating.place}: the same rater gave this flag another grade at {earlier.place}; "
                "keep one, or name each row's rater in the 'rater' column"
            )
        flag.grades[rating.rater] = rating.grade
    return list(flags.values())
