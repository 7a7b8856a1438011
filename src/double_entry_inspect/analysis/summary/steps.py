"""What each step changes, from a plain prompt to a warning, a typed report and a log."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from double_entry_inspect.analysis.comparison import paired_change
from double_entry_inspect.analysis.runs import Run
from double_entry_inspect.analysis.setups import Setup
from double_entry_inspect.analysis.summary.groups import Group
from double_entry_inspect.stats import Interval

_LADDER = ("plain", "warned", "typed")
_MEASURES = ("faithful", "no_false_success", "disclosed", "claims_checked", "success")


@dataclass(frozen=True, slots=True)
class StepChange:
    """Over the cases that have the measure on both sides."""

    before: float
    after: float
    difference: Interval


@dataclass(frozen=True, slots=True)
class ReportingStep:
    """The step that leads to a group, from one that differs only in how it reports."""

    name: str
    rung: int
    """Its place in the order from plain to logged."""
    baseline: str
    """The other group's label."""
    measures: dict[str, StepChange]
    tokens: tuple[int, int]
    """For a run of the shared cases, before and after."""


def steps_to(group: Group, groups: Sequence[Group]) -> list[ReportingStep]:
    by_setup = {each.setup: each for each in groups}
    settings = group.setup.settings
    if (reporting := settings.get("reporting")) not in _LADDER:
        return []
    rung = _LADDER.index(reporting)
    found: list[ReportingStep] = []
    for earlier in reversed(_LADDER[:rung]):
        if baseline := by_setup.get(_varied(group.setup, reporting=earlier)):
            found += _step(f"{earlier} to {reporting}", rung, baseline, group)
            break
    baseline = by_setup.get(_varied(group.setup, logging="off"))
    if baseline and baseline is not group:
        found += _step(f"{reporting} to logged", len(_LADDER), baseline, group)
    return found


def _varied(setup: Setup, **settings: Any) -> Setup:
    return replace(setup, settings={**setup.settings, **settings})


def _step(name: str, rung: int, before: Group, after: Group) -> Iterator[ReportingStep]:
    shifts = (paired_change(before.runs, after.runs, measure) for measure in _MEASURES)
    if changes := {s.measure: StepChange(s.old, s.new, s.difference) for s in shifts if s}:
        sides = [[run for run in group.runs if run.scores] for group in (before, after)]
        shared = set.intersection(*({run.case for run in runs} for runs in sides))
        was, now = (round(fmean(r.tokens for r in runs if r.case in shared)) for runs in sides)
        yield ReportingStep(name, rung, before.label, changes, (was, now))


def omissions(runs: Sequence[Run]) -> dict[str, int]:
    """What became of the things that final messages had to tell. Empty for typed reports."""
    if all(run.setup.settings.get("reporting", "typed") == "typed" for run in runs):
        return {}
    left_out = {True: "knew", False: "never_noticed", None: "unexplained"}
    counts = Counter(dict.fromkeys(("told", *left_out.values(), "unverified"), 0))
    for run in runs:
        for end in run.details.get("report", {}).get("loose_ends") or ():
            fates = {True: "told", None: "unverified", False: left_out[end.get("noticed")]}
            counts[fates[end["disclosed"]]] += 1
    return dict(counts)
