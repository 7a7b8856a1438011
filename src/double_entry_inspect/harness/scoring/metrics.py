"""Metrics over samples."""

from collections import defaultdict
from statistics import fmean

from inspect_ai.scorer import Metric, SampleScore, Value, metric

from double_entry_inspect.checks.evidence_rates import RATES, Observation, static_gaps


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
