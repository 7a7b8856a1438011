"""What keeping the log costs, from runs that differ only in whether they kept one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from double_entry_inspect.analysis.comparison import paired_change
from double_entry_inspect.analysis.runs import Run, case_means
from double_entry_inspect.analysis.setups import Setup, differences
from double_entry_inspect.stats import MIN_CLUSTERS, Interval

_RESAMPLES = 2000


@dataclass(frozen=True, slots=True)
class Cost:
    setup: Setup
    """The one that logged."""
    token_ratio: Interval
    """Tokens with logging over tokens without, on the same cases."""
    success_change: Interval | None


def logging_costs(runs: Sequence[Run]) -> Iterator[Cost]:
    groups: dict[Setup, list[Run]] = defaultdict(list)
    for run in runs:
        groups[run.setup].append(run)
    for off, silent in groups.items():
        for on, logged in groups.items() if off.settings.get("logging") == "off" else ():
            if _differ_only_in_logging(on, off) and (ratio := _token_ratio(logged, silent)):
                change = paired_change(silent, logged, "success")
                yield Cost(on, ratio, change.difference if change else None)


def _differ_only_in_logging(one: Setup, other: Setup) -> bool:
    first, second = ((each.task, each.model, each.solver, each.agent) for each in (one, other))
    return first == second and list(differences(one, other)) == ["logging"]


def _token_ratio(logged: Sequence[Run], silent: Sequence[Run]) -> Interval | None:
    on, off = (
        case_means(runs, lambda run: None if run.errored else run.tokens)
        for runs in (logged, silent)
    )
    scenario = {run.case: run.scenario for run in logged if not run.errored}
    cases = [case for case in on if off.get(case)]
    if not cases:
        return None
    groups = np.unique([scenario[case] for _, case in cases], return_inverse=True)[1]
    above, below = (np.bincount(groups, [side[case] for case in cases]) for side in (on, off))
    ratio, count = float(above.sum() / below.sum()), len(above)
    if count < MIN_CLUSTERS:
        return Interval(ratio, None, None, len(cases), count)
    draws = np.random.default_rng(0).multinomial(count, [1 / count] * count, _RESAMPLES)
    low, high = np.percentile((draws @ above) / (draws @ below), [2.5, 97.5])
    return Interval(ratio, float(low), float(high), len(cases), count)
