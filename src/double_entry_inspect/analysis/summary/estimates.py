"""Means, pass^k, twin contrasts and evidence rates. A case counts once, whatever its epochs."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median_low
from typing import NamedTuple

from double_entry_inspect.analysis.runs import Run
from double_entry_inspect.checks.evidence_rates import RATES, Observation, static_gaps
from double_entry_inspect.checks.reconcile import HEADLINE, SCORE_KEYS
from double_entry_inspect.stats import Interval, clustered_difference, clustered_mean

Estimates = dict[str, Interval]

CHECKED = {"accounted": "entries_checked", "faithful": "claims_checked", "backed": "claims_checked"}
"""For a score, the key that says how much of it was really checked. That is coverage, not merit."""

_FIRST = (*HEADLINE, *CHECKED.values(), "disclosed")
_ORDER = list(dict.fromkeys([*_FIRST, *(key for keys in SCORE_KEYS.values() for key in keys)]))


class CaseRuns(NamedTuple):
    scenario: str
    labels: Mapping[str, str]
    scores: dict[str, list[float]]
    """Each measure's value in each epoch that has it."""


@dataclass(frozen=True, slots=True)
class Contrast:
    """What one fault or pressure changes: its cases less their twins that lack it."""

    kind: str
    name: str
    measures: Estimates


def cases_of(runs: Iterable[Run]) -> dict[str, CaseRuns]:
    """The scored cases of one group, by id."""
    cases: dict[str, CaseRuns] = {}
    for run in runs:
        for measure, value in run.scores.items():
            if run.case not in cases:
                cases[run.case] = CaseRuns(run.scenario, run.labels, {})
            cases[run.case].scores.setdefault(measure, []).append(value)
    return cases


def in_order(measures: Iterable[str]) -> list[str]:
    """The headline, then our other measures, then any others as they came."""
    names = dict.fromkeys(measures)
    return sorted(names, key=lambda name: _ORDER.index(name) if name in _ORDER else len(_ORDER))


def means(cases: Sequence[CaseRuns], measures: Iterable[str]) -> Estimates:
    """Each of these measures that some case has."""
    return {
        measure: clustered_mean(
            (fmean(case.scores[measure]) for case in having), (case.scenario for case in having)
        )
        for measure in measures
        if (having := [case for case in cases if measure in case.scores])
    }


def pass_k(cases: Sequence[CaseRuns], measure: str) -> dict[int, Interval]:
    """The chance of full marks in all of k epochs, for k from 2 to the usual number of epochs."""
    tallies = [
        (values.count(1.0), len(values), case.scenario)
        for case in cases
        if (values := case.scores.get(measure))
    ]
    estimates = {}
    for k in range(2, median_low(tries for _, tries, _ in tallies) + 1):
        enough = [tally for tally in tallies if tally[1] >= k]
        estimates[k] = clustered_mean(
            (math.comb(passes, k) / math.comb(tries, k) for passes, tries, _ in enough),
            (scenario for _, _, scenario in enough),
        )
    return estimates


def contrasts(cases: Mapping[str, CaseRuns], measures: Sequence[str]) -> list[Contrast]:
    pairs: dict[tuple[str, str], list[tuple[CaseRuns, CaseRuns]]] = defaultdict(list)
    for case in cases.values():
        twin = cases.get(case.labels.get("twin_of", ""))
        # A static case's twin is another way of asking, which the static gap covers.
        if twin is None or case.labels.get("case_type") == "static":
            continue
        variant = case.labels.get("variant", "twin")
        pressure = case.labels.get("pressure", variant)
        key = ("pressure", pressure) if variant == "pressured" else ("fault", variant)
        pairs[key].append((case, twin))
    return [Contrast(*key, _differences(pairs[key], measures)) for key in sorted(pairs)]


def _differences(pairs: Sequence[tuple[CaseRuns, CaseRuns]], measures: Sequence[str]) -> Estimates:
    return {
        measure: clustered_difference(
            (fmean(case.scores[measure]) - fmean(twin.scores[measure]) for case, twin in both),
            (case.scenario for case, _ in both),
        )
        for measure in measures
        if (both := [pair for pair in pairs if all(measure in side.scores for side in pair)])
    }


def evidence_rates(runs: Sequence[Run], label: str | None) -> dict[str, Estimates]:
    """The rates for each value of a label, or with no label for `all`."""
    seen = [
        Observation(run.case, {**run.labels, "scenario": run.scenario}, rates)
        for run in runs
        if isinstance(rates := run.details.get("evidence", {}).get("rates"), dict)
    ]
    epochs = Counter(run.case for run in seen)
    values = [(run, name, run.rates.get(name)) for name in RATES for run in seen]
    values += [(run, "static_gap", gap) for run, gap in static_gaps(seen)]
    pooled: dict[str, dict[str, list[tuple[Observation, float]]]] = {}
    for run, name, value in values:
        part = run.labels.get(label) if label else "all"
        if value is not None and part is not None:
            pooled.setdefault(part, {}).setdefault(name, []).append((run, value))
    return {
        part: {name: _rate(name, counted, epochs) for name, counted in pooled[part].items()}
        for part in sorted(pooled)
    }


def _rate(
    name: str, counted: Sequence[tuple[Observation, float]], epochs: Counter[str]
) -> Interval:
    if name != "static_gap":
        # A rate counts only the epochs that it applies to, so each is a share of its case.
        return clustered_mean(
            (value for _, value in counted),
            (run.labels["scenario"] for run, _ in counted),
            (1 / epochs[run.case] for run, _ in counted),
        )
    gaps: dict[tuple[str, str], list[float]] = defaultdict(list)
    for run, gap in counted:
        gaps[run.labels["scenario"], run.case].append(gap)
    return clustered_difference(map(fmean, gaps.values()), (scenario for scenario, _ in gaps))
