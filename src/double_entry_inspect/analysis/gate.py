"""Decide whether new runs pass against old ones, and say how much a pass is worth."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from double_entry_inspect.analysis.comparison import (
    Shift,
    detectable_drop,
    paired_change,
    require_comparable,
)
from double_entry_inspect.analysis.runs import Run, case_means
from double_entry_inspect.analysis.summary.estimates import CHECKED, in_order
from double_entry_inspect.checks.reconcile import HEADLINE
from double_entry_inspect.errors import InputError
from double_entry_inspect.stats import MIN_CLUSTERS


@dataclass(frozen=True, slots=True)
class Comparison:
    changes: tuple[Shift, ...]
    gated: tuple[str, ...]
    failures: tuple[str, ...]
    """Why the gate fails. Empty if it passes."""
    cases: int
    lost: int
    """The cases that had full marks on a gated measure, and now have less or only errors."""
    left_out: int
    """The cases with no finished run on one side or the other."""
    detectable: Mapping[str, Shift | None]
    """For each gated measure that held, the least drop that would have failed it."""


def compare(
    old: Sequence[Run],
    new: Sequence[Run],
    fail_on: Sequence[str] = (),
    allow: Collection[str] = (),
    max_flips: int | None = None,
    floors: Sequence[tuple[str, float]] = (),
) -> Comparison:
    """`fail_on` defaults to the headline measures. `allow` names settings that may differ."""
    require_comparable(old, new, allow)
    measures = in_order(key for run in [*old, *new] for key in run.scores)
    changes = {m: change for m in measures if (change := paired_change(old, new, m))}
    # A side that lost a scorer must not pass on the measures that are left.
    expected = changes if "logging" in allow else measures
    named = list(dict.fromkeys(fail_on)) or [m for m in HEADLINE if m in expected]
    gated = named or [m for m in changes if m not in CHECKED.values()]
    before, after = case_means(old, _finished), case_means(new, _finished)
    paired = {case for case in before if before[case] and after.get(case)}
    errored = {case for case in after if not after[case]}
    lost = {case for m in gated for case in _lost(old, new, m, errored)}

    failures = _error_failures(old, new)
    if not failures:
        absent = [measure for measure in gated if measure not in changes]
        if absent or not gated:
            raise InputError(
                f"no case has {f'the score {absent[0]}' if gated else 'any score'} on both sides; "
                f"--fail-on can take: {', '.join(changes) or 'none'}"
            )
        for measure in gated:
            _require_most(measure, [old, new], paired, is_named=measure in named)
        for measure, floor in floors:
            if not any(measure in run.scores for run in new):
                offered = ", ".join(in_order(key for run in new for key in run.scores))
                raise InputError(f"no new run has the score {measure}; --min can take: {offered}")
            _require_most(measure, [new], paired, is_named=True, earlier=old)
            # The rounding forgives only the error of adding floats.
            if round(mean := fmean(case_means(new, measure).values()), 9) < floor:
                failures.append(f"{measure} is {mean:.4g}, below the minimum of {floor:g}")
    tested = [changes[m] for m in gated if m in changes]
    failures += [f"{change.measure} regressed" for change in tested if change.regressed]
    if max_flips is not None and len(lost) > max_flips:
        failures.append(f"{len(lost)} cases lost full marks, and --max-flips is {max_flips}")
    cases = len(before.keys() | after.keys())
    return Comparison(
        tuple(changes.values()),
        tuple(gated),
        tuple(failures),
        cases=cases,
        lost=len(lost),
        left_out=cases - len(paired),
        detectable={
            c.measure: detectable_drop(old, new, c.measure) for c in tested if not c.regressed
        },
    )


def _finished(run: Run) -> float:
    return float(not run.errored)


def _lost(
    old: Sequence[Run], new: Sequence[Run], measure: str, errored: Collection[tuple[str, str]]
) -> list[tuple[str, str]]:
    after = case_means(new, measure)
    full = (case for case, mean in case_means(old, measure).items() if mean == 1)
    return [case for case in full if case in errored or after.get(case, 1) < 1]


def _error_failures(old: Sequence[Run], new: Sequence[Run]) -> list[str]:
    was, now = (sum(run.errored for run in runs) for runs in (old, new))
    failures = [
        f"{errored} of the {len(runs)} {side} runs errored or never finished"
        for side, runs, errored in (("old", old, was), ("new", new, now))
        if errored * 2 >= len(runs)
    ]
    # An eval that was stopped leaves out whichever cases came last, which is no fair sample.
    if not failures and (missing := sum(run.end_reason == "missing" for run in new)):
        return [f"{missing} new runs never finished; complete the eval with `inspect eval-retry`"]
    change = paired_change(old, new, _finished)
    if not failures and change and change.regressed:
        return [f"errors rose, from {was} of {len(old)} runs to {now} of {len(new)}"]
    return failures


def _require_most(
    measure: str,
    sides: Sequence[Sequence[Run]],
    paired: set[tuple[str, str]],
    is_named: bool,
    earlier: Sequence[Run] = (),
) -> None:
    """Refuse to pass on a remnant. Some measures apply to few cases, but then on every side."""
    having = [paired.intersection(case_means(runs, measure)) for runs in sides]
    usable = set.intersection(*having)
    most = max(map(len, [*having, paired.intersection(case_means(earlier, measure))]))
    if len(usable) * 2 < most:
        raise InputError(
            f"{measure} has mostly vanished: {most} cases have it on one side, and only "
            f"{len(usable)} of them on the other. Look for a scorer that failed or gave no score"
        )
    scenarios = {run.scenario for run in sides[0] if (run.setup.task, run.case) in usable}
    if is_named and len(usable) * 2 < len(paired) and len(scenarios) < MIN_CLUSTERS:
        raise InputError(
            f"only {len(usable)} of {len(paired)} cases have the score {measure}, which is too few "
            "to gate on"
        )
