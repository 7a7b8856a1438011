"""Answer the question for each target, or say why these runs can't."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from double_entry_inspect.analysis.lift.estimate import Lift, estimate_lift, shortfall
from double_entry_inspect.analysis.lift.features import Example

Conclusion = Literal["adds_signal", "none_shown", "too_little_data", "scripted"]


@dataclass(frozen=True, slots=True)
class Answer:
    target: str
    runs: int
    positives: int
    conclusion: Conclusion
    reason: str
    lift: Lift | None = None
    only_the_ledger: tuple[Example, ...] = ()
    repeated: Lift | None = None
    """The gain from what the log only repeats, which has no part in the conclusion."""


def answer(examples: Sequence[Example], target: str) -> Answer:
    known = [each for each in examples if each.label(target) is not None]
    labels = [bool(each.label(target)) for each in known]
    scenarios = [each.run.scenario for each in known]
    counts = (target, len(known), sum(labels))
    if why := shortfall(labels, scenarios):
        return Answer(*counts, "too_little_data", f"Too little data: {why}.")
    telemetry = [each.telemetry for each in known]
    lift = estimate_lift(telemetry, [each.ledger for each in known], labels, scenarios)
    repeated = estimate_lift(telemetry, [each.repeated for each in known], labels, scenarios)
    found = lift, tuple(known[index] for index in lift.newly_caught), repeated
    if any(each.run.setup.scripted for each in known):
        reason = "Scripted runs can't answer the question: their faults are planted."
        return Answer(*counts, "scripted", reason, *found)
    if (lift.difference.low or 0) > 0:
        return Answer(*counts, "adds_signal", "The ledger adds signal.", *found)
    return Answer(*counts, "none_shown", "These runs show no added signal.", *found)
