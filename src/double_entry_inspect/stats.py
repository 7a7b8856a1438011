"""95% intervals for rates, mean scores and paired differences.

Runs of one scenario tend to pass or fail together, so they count for less than independent runs.
Every interval here is Wilson's score interval, with the sample size reduced to match.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

# With fewer clusters than this, their spread says too little to give an interval.
MIN_CLUSTERS = 5

_Z = 1.959963984540054


@dataclass(frozen=True)
class Interval:
    """An estimate from `n` values in `clusters` independent groups.

    `estimate` is NaN when `n` is 0. `low` and `high` are None when there are too few clusters.
    """

    estimate: float
    low: float | None
    high: float | None
    n: int
    clusters: int


def wilson(successes: float, n: int) -> Interval:
    """The rate of success in `n` independent trials. It has bounds for any `n` above 0."""
    if not 0 <= successes <= n:
        raise ValueError(f"can't have {successes} successes in {n} trials")
    if n == 0:
        return Interval(math.nan, None, None, 0, 0)
    rate = successes / n
    low, high = (_bound(rate, rate * (1 - rate), n, _Z, end) for end in (0.0, 1.0))
    return Interval(rate, low, high, n, n)


def clustered_mean(
    values: Iterable[float], clusters: Iterable[Hashable], weights: Iterable[float] | None = None
) -> Interval:
    """The mean of scores from 0 to 1, each with the name of its cluster. NaN is skipped.

    A weight, above 0 and up to 1, is the part of one observation that a score stands for.
    """
    scores = list(values)
    shares = [1.0] * len(scores) if weights is None else weights
    return _clustered(zip(scores, shares, clusters, strict=True), lowest=0.0)


def clustered_difference(differences: Iterable[float], clusters: Iterable[Hashable]) -> Interval:
    """The mean of paired differences from -1 to 1, each with its cluster. NaN is skipped."""
    pairs = zip(differences, clusters, strict=True)
    return _clustered(((value, 1.0, name) for value, name in pairs), lowest=-1.0)


def _clustered(observations: Iterable[tuple[float, float, Hashable]], lowest: float) -> Interval:
    kept = [observation for observation in observations if not math.isnan(observation[0])]
    sizes: defaultdict[Hashable, float] = defaultdict(float)
    sums: defaultdict[Hashable, float] = defaultdict(float)
    for value, weight, name in kept:
        if not lowest <= value <= 1:
            raise ValueError(f"{value} is not between {lowest:g} and 1")
        sizes[name] += weight
        sums[name] += weight * value
    total = math.fsum(weight for _, weight, _ in kept)
    mean = math.fsum(weight * value for value, weight, _ in kept) / total if kept else math.nan
    if len(sizes) < MIN_CLUSTERS:
        return Interval(mean, None, None, len(kept), len(sizes))

    squares = math.fsum(weight * (value - mean) ** 2 for value, weight, _ in kept)
    # The cluster-robust sum of squares, with Bell and McCaffrey's small-sample correction.
    between = math.fsum(
        (sums[name] - mean * size) ** 2 / (1 - size / total) for name, size in sizes.items()
    )
    # The size of the cluster that a typical value is in: uneven clusters count as fewer.
    typical = math.fsum(size**2 for size in sizes.values()) / total
    # Values that hardly vary can't show how alike a cluster's members are. Adding one unit of
    # wholly shared variation makes an all-pass run count once per cluster, with no jump from there.
    design_effect = max(1.0, (between + typical) / (squares + 1))
    quantile = t_quantile(max(total / typical, MIN_CLUSTERS - 1) - 1)
    low, high = (
        _bound(mean, squares / total, total / design_effect, quantile, end) for end in (lowest, 1.0)
    )
    return Interval(mean, low, high, len(kept), len(sizes))


def _bound(mean: float, variance: float, n: float, quantile: float, end: float) -> float:
    """The furthest mean towards `end` that the data don't reject.

    It asks what share of the population could sit unseen at `end`, so the interval has width
    even when all values are equal. For values of 0 and 1 this is exactly Wilson's bound.
    """
    gap = (end - mean) ** 2
    if gap == 0:
        return end
    k = quantile**2 / n
    a, b, c = (1 + k) * gap, k * (gap - variance), k * variance
    share = (b + math.sqrt(b * b + 4 * a * c)) / (2 * a)
    return mean + min(share, 1.0) * (end - mean)


def t_quantile(df: float) -> float:
    """Student's 97.5% point, by Fisher's expansion: within 0.2% from 3 degrees of freedom.

    SciPy has it exactly, but is too large a dependency for one number.
    """
    z = _Z
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return sum(term / df**power for power, term in enumerate(terms))
