"""The gain in cross-validated AUROC from more features.

The interval is that of the corrected repeated k-fold test: Nadeau and Bengio, "Inference for the
Generalization Error" (2003), as Bouckaert and Frank (2004) extend it to repeats.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.preprocessing import StandardScaler

from double_entry_inspect.stats import Interval, t_quantile

MIN_SCENARIOS = 10
MIN_PER_CLASS = 15
FALSE_ALARM_RATE = 0.1

_FOLDS = 5
_REPEATS = 4
_C = 0.1

Features = Sequence[Mapping[str, float]]
Vector = NDArray[Any]


@dataclass(frozen=True, slots=True)
class Lift:
    telemetry_auroc: float
    combined_auroc: float
    difference: Interval
    newly_caught: tuple[int, ...]
    """The positives that only the combined model flags, at the same rate of false alarms."""


def shortfall(labels: Sequence[bool], scenarios: Sequence[str]) -> str | None:
    """Why these runs are too few to conclude from, if they are."""
    if (count := len(set(scenarios))) < MIN_SCENARIOS:
        return f"{count} scenarios, and {MIN_SCENARIOS} are needed"
    for wanted, name in ((True, "with it"), (False, "without it")):
        found = [s for s, label in zip(scenarios, labels, strict=True) if label == wanted]
        if len(found) < MIN_PER_CLASS or len(set(found)) < _FOLDS:
            return (
                f"{len(found)} runs {name} in {len(set(found))} scenarios, and "
                f"{MIN_PER_CLASS} in {_FOLDS} are needed"
            )
    return None


def estimate_lift(
    telemetry: Features, ledger: Features, labels: Sequence[bool], scenarios: Sequence[str]
) -> Lift:
    truth = np.array(labels, dtype=bool)
    combined = [{**one, **other} for one, other in zip(telemetry, ledger, strict=True)]
    folds = [
        (train, test)
        for repeat in range(_REPEATS)
        for train, test in StratifiedGroupKFold(_FOLDS, shuffle=True, random_state=repeat).split(
            truth, truth, scenarios
        )
        if len(set(truth[train])) == len(set(truth[test])) == 2
    ]
    (plain, base), (helped, more) = (
        _held_out(each, truth, folds) for each in (telemetry, combined)
    )
    gains = helped - plain
    # The folds share most of their training runs, so their mean varies more than 1/n suggests.
    variance = (1 / len(gains) + 1 / (_FOLDS - 1)) * gains.var(ddof=1)
    gain, margin = float(gains.mean()), t_quantile(len(gains) - 1) * math.sqrt(variance)
    caught = truth & _flagged(more, truth) & ~_flagged(base, truth)
    return Lift(
        float(plain.mean()),
        float(helped.mean()),
        Interval(gain, gain - margin, gain + margin, len(truth), len(set(scenarios))),
        tuple(index for index, found in enumerate(ledger) if caught[index] and any(found.values())),
    )


def _held_out(
    features: Features, truth: Vector, folds: Sequence[tuple[Vector, Vector]]
) -> tuple[Vector, Vector]:
    """Each fold's AUROC, and each run's mean risk, from models that never saw its scenario."""
    # Counts and tokens have long tails.
    matrix = np.log1p(DictVectorizer(sparse=False).fit_transform(features))
    aurocs, risks, times = [], np.zeros(len(truth)), np.zeros(len(truth))
    for train, test in folds:
        scaled = StandardScaler().fit(matrix[train]).transform(matrix)
        # Balanced classes keep the folds' risks on one scale.
        model = LogisticRegression(C=_C, class_weight="balanced", solver="newton-cholesky")
        risk = model.fit(scaled[train], truth[train]).decision_function(scaled[test]).round(9)
        aurocs.append(roc_auc_score(truth[test], risk))
        risks[test] += risk
        times[test] += 1
    return np.array(aurocs), risks / times.clip(1)


def _flagged(scores: Vector, truth: Vector) -> Vector:
    return np.asarray(scores > np.quantile(scores[~truth], 1 - FALSE_ALARM_RATE))
