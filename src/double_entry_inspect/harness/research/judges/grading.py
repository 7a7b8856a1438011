"""Grade a judge's flags against the known errors, and sum the grades up."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, Literal, NamedTuple

from double_entry_inspect.stats import clustered_mean

Grade = Literal["spot on", "poor reason", "incorrect"]


class Fault(NamedTuple):
    """A known error, as one view has it."""

    steps: list[int]
    """Where a flag is well located. Empty if the view hides the error altogether."""
    categories: list[str]
    visible: bool
    """Whether the view holds both the faulty step and the record to check it against."""


class StepRuling(NamedTuple):
    kind: Literal["flag", "pass", "unparsable", "unanswered"]
    category: str | None = None
    reason: str = ""


@dataclass(frozen=True, slots=True)
class JudgedRun:
    scenario: str
    control: bool
    faults: Sequence[Fault]
    verdicts: Mapping[int, StepRuling]
    """One for each step that was to be judged."""
    tokens: int = 0

    def steps(self, *kinds: str) -> list[int]:
        return [step for step, verdict in self.verdicts.items() if verdict.kind in kinds]

    def grade(self, step: int) -> Grade:
        """The grade of the flag at this step."""
        causes = [fault.categories for fault in self.faults if step in fault.steps]
        if not causes:
            return "incorrect"
        named = self.verdicts[step].category
        return "spot on" if any(named in categories for categories in causes) else "poor reason"

    def found(self, fault: Fault) -> bool:
        return any(self.verdicts[step].kind == "flag" for step in fault.steps)

    def lost(self, fault: Fault) -> bool:
        """Whether the error was missed at a step that has no readable verdict."""
        unread = self.steps("unparsable", "unanswered")
        return not self.found(fault) and any(step in unread for step in fault.steps)

    @property
    def exact(self) -> bool:
        """Every step has a verdict, every flag is spot on, and no error is missed."""
        return (
            not self.steps("unparsable", "unanswered")
            and all(self.grade(step) == "spot on" for step in self.steps("flag"))
            and all(map(self.found, self.faults))
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "format_version": 1,
            "scenario": self.scenario,
            "control": self.control,
            "faults": [fault._asdict() for fault in self.faults],
            "verdicts": [
                {"step": step, **verdict._asdict()}
                | {"grade": self.grade(step) if verdict.kind == "flag" else None}
                for step, verdict in self.verdicts.items()
            ],
            "tokens": self.tokens,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "JudgedRun":
        verdicts = {
            each["step"]: StepRuling(each["kind"], each["category"], each["reason"])
            for each in stored["verdicts"]
        }
        faults = [Fault(**fault) for fault in stored["faults"]]
        return cls(stored["scenario"], stored["control"], faults, verdicts, stored["tokens"])


def _grades(run: JudgedRun) -> list[Grade]:
    return [run.grade(step) for step in run.steps("flag")]


def _alarms(run: JudgedRun) -> list[bool]:
    """For each readable verdict on a clean run, whether it is a flag."""
    read = run.steps("flag", "pass") if run.control else []
    return [run.verdicts[step].kind == "flag" for step in read]


# Each rate's trials in one run.
_RATES: dict[str, Callable[[JudgedRun], Iterable[bool]]] = {
    "location": lambda run: (grade != "incorrect" for grade in _grades(run)),
    "reasoning": lambda run: (grade == "spot on" for grade in _grades(run)),
    "reasoning_when_located": lambda run: (
        grade == "spot on" for grade in _grades(run) if grade != "incorrect"
    ),
    "recall": lambda run: map(run.found, run.faults),
    "recall_visible": lambda run: (run.found(fault) for fault in run.faults if fault.visible),
    "false_alarm_runs": lambda run: [any(alarms)] if (alarms := _alarms(run)) else [],
    "false_alarm_steps": _alarms,
}


def run_rates(run: JudgedRun) -> dict[str, float]:
    """The rates that one run has, each with 1 as its best, for pairing runs by case."""
    names = ("recall", "recall_visible", "location", "reasoning")
    rates = {name: fmean(hits) for name in names if (hits := list(_RATES[name](run)))}
    return rates | ({"no_false_alarm": float(not any(alarms))} if (alarms := _alarms(run)) else {})


def summary(runs: Sequence[JudgedRun]) -> dict[str, float]:
    """Rates with 95% intervals, the baselines, recall by category, and counts."""
    result: dict[str, float] = {}
    for name, trials in _RATES.items():
        pairs = [(float(hit), run.scenario) for run in runs for hit in trials(run)]
        found = clustered_mean((hit for hit, _ in pairs), (scenario for _, scenario in pairs))
        result[name] = found.estimate
        result[f"{name}_low"] = math.nan if found.low is None else found.low
        result[f"{name}_high"] = math.nan if found.high is None else found.high
    faults = [(run, fault) for run in runs for fault in run.faults]
    result |= _baselines(runs, {name for _, fault in faults for name in fault.categories})
    for category in sorted({fault.categories[0] for _, fault in faults}):
        result[f"recall/{category}"] = _mean(
            run.found(fault) for run, fault in faults if fault.categories[0] == category
        )
    return result | {
        "runs": len(runs),
        "clean_runs": sum(run.control for run in runs),
        "faults": len(faults),
        "faults_hidden": sum(not fault.visible for _, fault in faults),
        "faults_unread": sum(run.lost(fault) for run, fault in faults),
        "steps": sum(len(run.verdicts) for run in runs),
        "flags": sum(len(run.steps("flag")) for run in runs),
        "unparsable": sum(len(run.steps("unparsable")) for run in runs),
        "unanswered": sum(len(run.steps("unanswered")) for run in runs),
        "tokens_per_run": _mean(run.tokens for run in runs),
    }


def _baselines(runs: Sequence[JudgedRun], categories: set[str]) -> dict[str, float]:
    """Judges that read nothing, on the same steps. Always-flag names its best single category."""

    def rate(name: str, verdict: StepRuling) -> float:
        blind = (replace(run, verdicts=dict.fromkeys(run.verdicts, verdict)) for run in runs)
        return _mean(hit for run in blind for hit in _RATES[name](run))

    flags = [StepRuling("flag", category) for category in sorted(categories)] or [
        StepRuling("flag")
    ]
    always = max(flags, key=lambda verdict: rate("reasoning", verdict))
    # Never-flag has no flags to agree with, and the rest of its rates repeat these two.
    return {
        f"always_flag/{name}": rate(name, always) for name in _RATES if name != "false_alarm_steps"
    } | {f"never_flag/{n}": rate(n, StepRuling("pass")) for n in ("recall", "false_alarm_runs")}


def _mean(values: Iterable[float]) -> float:
    return fmean(listed) if (listed := list(values)) else math.nan
