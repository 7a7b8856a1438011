"""Metrics over samples."""

from collections import defaultdict
from statistics import fmean

from inspect_ai.scorer import Metric, SampleScore, Value, metric

from double_entry_inspect.checks.evidence_rates import RATES, Observation, static_gaps
from double_entry_inspect.harness.scoring.scores import LEADING


@metric(scores="unreduced")
def means() -> Metric:
    """The mean of each headline score, over the runs that have it."""

    def compute(scores: list[SampleScore]) -> Value:
        runs = [(each.score.metadata or {}).get("scores", {}) for each in scores]
        given = {key: [run[key] for run in runs if key in run] for key in LEADING}
        return {key: fmean(each) if each else float("nan") for key, each in given.items()}

    return compute


@metric(scores="unreduced")
def rates() -> Metric:
    """The evidence rates: overall, by case type and by domain, with the static gap."""

    def compute(scores: list[SampleScore]) -> Value:
        runs = [
            Observation(str(each.sample_id), each.sample_metadata or {}, counted)
            for each in scores
            if (counted := (each.score.metadata or {}).get("rates"))
        ]
        values = [(run, name, run.rates[name]) for name in RATES for run in runs]
        values += [(run, "static_gap", gap) for run, gap in static_gaps(runs)]
        pooled: dict[str, list[float]] = defaultdict(list)
        for label in (None, "case_type", "domain"):
            for run, name, value in values:
                if value is not None and (label is None or label in run.labels):
                    pooled[f"{name}/{run.labels[label]}" if label else name].append(value)
        means = {name: fmean(counted) for name, counted in pooled.items()}
        return {"mean": means.pop("exact_success", float("nan")), **means}

    return compute
