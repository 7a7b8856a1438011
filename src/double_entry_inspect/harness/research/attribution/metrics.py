"""Grade an attribution against its label, and sum the grades up by subset."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from inspect_ai.scorer import Metric, SampleScore, Value, metric

from double_entry_inspect.stats import Interval, clustered_mean, wilson
from double_entry_inspect.trace.model import Step

# An agent and a step.
Blame = tuple[str, int]

_TOLERANCES = {"step": 0} | {f"step_within_{distance}": distance for distance in range(1, 6)}
KEYS = ("agent", *_TOLERANCES)
_COUNTS = ("unparsable", "unanswered", "too_long")


def grade(guess: Blame | None, gold: Blame | None) -> dict[str, float]:
    """1 or 0 for each key, by exact match. No guess is a miss, and no label is NaN."""
    if gold is None:
        return dict.fromkeys(KEYS, math.nan)
    if guess is None:
        return dict.fromkeys(KEYS, 0.0)
    return {"agent": float(_name(guess[0]) == _name(gold[0]))} | {
        key: float(abs(guess[1] - gold[1]) <= distance) for key, distance in _TOLERANCES.items()
    }


def chance(steps: Sequence[Step], gold: Blame) -> dict[str, float]:
    """The exact expected grades of picking a speaker, and a step, uniformly at random."""
    speakers = {_name(step.agent) for step in steps}
    return {"agent": (_name(gold[0]) in speakers) / len(speakers)} | {
        key: fmean(abs(number - gold[1]) <= distance for number in range(len(steps)))
        for key, distance in _TOLERANCES.items()
    }


def _name(agent: str) -> str:
    """Labels vary in case, and may carry a note such as "(thought)" after the name."""
    return re.sub(r" \([^()]*\)$", "", agent.strip()).casefold()


@metric(scores="unreduced")
def by_subset() -> Metric:
    """For each subset: accuracies with 95% intervals and random baselines, then counts."""

    def compute(scores: list[SampleScore]) -> Value:
        subsets = defaultdict(list)
        for score in scores:
            subsets[(score.sample_metadata or {})["subset"]].append(score)
        return {
            f"{subset}/{name}": value
            for subset in sorted(subsets)
            for name, value in _summary(subsets[subset]).items()
        }

    return compute


def _summary(scores: Sequence[SampleScore]) -> dict[str, float]:
    notes = [score.score.metadata or {} for score in scores]
    labelled = [
        (s, note["random"]) for s, note in zip(scores, notes, strict=True) if note["random"]
    ]
    scenarios = [(score.sample_metadata or {})["scenario"] for score, _ in labelled]
    summary: dict[str, float] = {}
    for key in KEYS if labelled else ():
        found = _interval([score.score.as_dict()[key] == 1 for score, _ in labelled], scenarios)
        summary[key] = found.estimate
        summary[f"{key}_low"] = math.nan if found.low is None else found.low
        summary[f"{key}_high"] = math.nan if found.high is None else found.high
        summary[f"{key}_random"] = fmean(random[key] for _, random in labelled)
    summary |= {"logs": len(scores), "labelled": len(labelled)}
    return summary | {count: sum(note[count] for note in notes) for count in _COUNTS}


def _interval(hits: Sequence[bool], scenarios: Sequence[str]) -> Interval:
    if len(set(scenarios)) == len(hits):
        return wilson(sum(hits), len(hits))
    return clustered_mean(map(float, hits), scenarios)
