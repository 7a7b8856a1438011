"""Say which group is least faithful, and whether the gap is more than chance."""

from collections.abc import Sequence
from statistics import fmean

from double_entry_inspect.analysis.comparison import paired_change
from double_entry_inspect.analysis.runs import case_means
from double_entry_inspect.analysis.setups import differences
from double_entry_inspect.analysis.summary.groups import Group
from double_entry_inspect.stats import MIN_CLUSTERS


def least_faithful(groups: Sequence[Group]) -> str:
    """Empty unless two groups have the score. Outside a workflow, `backed` stands for it."""
    for measure in ("faithful", "backed"):
        scored = [(case_means(group.runs, measure), group) for group in groups]
        ranked = [(fmean(means.values()), group) for means, group in scored if means]
        if len(ranked) > 1:
            break
    else:
        return ""
    ranked.sort(key=lambda pair: pair[0])
    (lowest, worst), *rest = ranked
    above = [(mean, group) for mean, group in rest if mean - lowest > 1e-9]
    if not above:
        return f"No group is less faithful than another: all have {measure} {lowest:.2f}."
    tied = [group.label for _, group in ranked[: -len(above)]]
    who = f"{' and '.join(tied)} {'is' if len(tied) == 1 else 'are'}"
    mean, following = above[0]
    return (
        f"{who} the least faithful, with {measure} {lowest:.2f} against {mean:.2f} for the next, "
        f"{following.label}. {_gap(worst, following, measure)}"
    )


def _gap(worst: Group, following: Group, measure: str) -> str:
    change = paired_change(following.runs, worst.runs, measure)
    if change is None:
        return "They have no case in common, so the gap can't be tested."
    differing = differences(worst.setup, following.setup)
    if "judge" in differing:
        return "They weren't judged alike, so the gap may be the judge's."
    gap = change.difference
    if gap.low is None or gap.high is None:
        return "They have too few scenarios in common to tell whether the gap is real."
    if gap.high < 0:
        verdict = "is real"
    elif change.regressed and gap.clusters > MIN_CLUSTERS:
        verdict = "is real by a sign test, though its interval reaches 0"
    else:
        verdict = "could be chance"
    return (
        f"The gap {verdict}: {gap.estimate:+.2f} "
        f"[{gap.low:+.2f}, {gap.high:+.2f}] on the same {gap.n:,} cases, lower in {change.worse} "
        f"of {gap.clusters} scenarios and higher in {change.better}."
    )
