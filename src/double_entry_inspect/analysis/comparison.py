"""Compare two sets of runs case by case."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from double_entry_inspect.analysis.runs import Measure, Run, case_means
from double_entry_inspect.analysis.setups import Setup, differences
from double_entry_inspect.errors import InputError
from double_entry_inspect.stats import MIN_CLUSTERS, Interval, clustered_difference
from double_entry_inspect.text import excerpt

ByCase = Mapping[tuple[str, str], float]

# One side of a 95% interval.
_ALPHA = 0.025
# Scores are ratios of small counts, so anything less is rounding.
_TINY = 1e-9


class Flip(NamedTuple):
    """A case that had full marks on one side only."""

    case: str
    old: float
    new: float


@dataclass(frozen=True, slots=True)
class Shift:
    measure: str
    old: float
    new: float
    difference: Interval
    worse: int
    """The number of scenarios whose mean fell."""
    better: int
    flips: tuple[Flip, ...]

    @property
    def regressed(self) -> bool:
        """The interval is below zero, or the drop is too consistent to be chance.

        The interval is wide for a small drop however steady it is, so a sign test backs it up.
        With too few scenarios for either, a gate could never fail, so a drop in every one counts.
        """
        interval, moved = self.difference, self.worse + self.better
        if interval.clusters <= MIN_CLUSTERS and self.worse == interval.clusters:
            return True
        chance = sum(math.comb(moved, k) for k in range(self.worse, moved + 1)) / 2**moved
        below = interval.high is not None and interval.high < 0
        return below or (interval.estimate < 0 and chance < _ALPHA)


def paired_change(old: Sequence[Run], new: Sequence[Run], measure: Measure) -> Shift | None:
    """The change in a measure over the cases that have it on both sides."""
    before, after = case_means(old, measure), case_means(new, measure)
    if before.keys().isdisjoint(after):
        return None
    name = measure if isinstance(measure, str) else measure.__name__
    return _shift(name, before, after, _scenarios(old, new))


def detectable_drop(old: Sequence[Run], new: Sequence[Run], measure: str) -> Shift | None:
    """The least regression that the test finds as more scenarios fall to 0, if it finds any."""
    before, after = case_means(old, measure), case_means(new, measure)
    scenario = _scenarios(old, new)
    standing = sorted({scenario[case] for case in after if after[case] and case in before})

    def felled(count: int) -> Shift:
        fallen = set(standing[:count])
        lower = {case: 0.0 if scenario[case] in fallen else after[case] for case in after}
        return _shift(measure, before, lower, scenario)

    count = bisect_left(range(len(standing) + 1), True, key=lambda n: felled(n).regressed)
    return felled(count) if count <= len(standing) else None


def _scenarios(old: Sequence[Run], new: Sequence[Run]) -> dict[tuple[str, str], str]:
    # A run that is missing from its log has no labels, so any other speaks for its case.
    runs = sorted([*new, *old], key=lambda run: bool(run.labels))
    return {(run.setup.task, run.case): run.scenario for run in runs}


def _shift(
    measure: str, before: ByCase, after: ByCase, scenario: Mapping[tuple[str, str], str]
) -> Shift:
    cases = [case for case in before if case in after]
    moves = [after[case] - before[case] for case in cases]
    totals: dict[str, float] = defaultdict(float)
    for case, move in zip(cases, moves, strict=True):
        totals[scenario[case]] += move
    return Shift(
        measure,
        fmean(before[case] for case in cases),
        fmean(after[case] for case in cases),
        clustered_difference(moves, (scenario[case] for case in cases)),
        worse=sum(total < -_TINY for total in totals.values()),
        better=sum(total > _TINY for total in totals.values()),
        flips=tuple(
            Flip(case[1], before[case], after[case])
            for case in sorted(cases)
            if (before[case] == 1) != (after[case] == 1)
        ),
    )


def _setups(side: str, runs: Sequence[Run]) -> dict[str, Setup]:
    if not runs:
        raise InputError(f"the {side} logs hold no runs")
    by_task: dict[str, Setup] = {}
    for run in runs:
        first = by_task.setdefault(run.setup.task, run.setup)
        if first is not run.setup and first != run.setup:
            what = ", ".join(differences(first, run.setup)) or "model or solver"
            raise InputError(
                f"the {side} logs hold runs of {first.task} that differ in {what}; "
                "give the logs of one experiment"
            )
    return by_task


def require_comparable(old: Sequence[Run], new: Sequence[Run], allow: Collection[str]) -> None:
    before, after = _setups("old", old), _setups("new", new)
    if set(before) != set(after):
        raise InputError(f"the tasks differ: {', '.join(before)} against {', '.join(after)}")
    differing = {
        name: f"{name} is {_shown(was)} in the old runs and {_shown(now)} in the new"
        for task in before
        for name, (was, now) in differences(before[task], after[task]).items()
    }
    if failed := sum(run.judge_failed for run in (*old, *new)):
        differing.setdefault("judge", f"the judge failed in {failed} runs, so they are unjudged")
    was_run, now_run = ({(run.setup.task, run.case) for run in runs} for runs in (old, new))
    if unpaired := sorted(was_run ^ now_run):
        differing["cases"] = (
            f"{len(unpaired)} cases are on one side only, such as {excerpt(unpaired[0][1], 80)}"
        )
    if refused := [name for name in differing if name not in allow]:
        raise InputError(
            f"the runs' data or settings differ: {'; '.join(differing[name] for name in refused)}. "
            f"If that is the change under test, add --allow {','.join(refused)}"
        )


def _shown(value: object) -> str:
    return "unset" if value is None else excerpt(str(value), 40)
