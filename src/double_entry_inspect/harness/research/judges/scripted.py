"""Judges whose right scores are known by construction. They are handed the labels."""

from collections.abc import Collection, Sequence

from double_entry_inspect.harness.research.judges.grading import Fault

JUDGES = ("perfect", "off_by_one", "wrong_reason", "garbage", "always", "never")


def scripted_replies(
    name: str, steps: Sequence[int], faults: Sequence[Fault], categories: Collection[str]
) -> list[str]:
    """The judge's reply about each step, in order."""
    if name == "garbage":
        return ["It is hard to say."] * len(steps)
    flags = _flags(name, steps, [fault for fault in faults if fault.steps], list(categories))
    return [
        f"Reason: This verdict is scripted.\nCategory: {flags.get(step, 'none')}\n"
        f"Verdict: {'yes' if step in flags else 'no'}"
        for step in steps
    ]


def _flags(
    name: str, steps: Sequence[int], faults: Sequence[Fault], categories: Sequence[str]
) -> dict[int, str]:
    right = {fault.steps[0]: fault.categories[0] for fault in faults}
    if name == "always":
        return dict.fromkeys(steps, categories[0])
    if name == "off_by_one":
        # The judged step before, or for the first, the one after.
        neighbour = dict(zip(steps, [*steps[1:2], *steps], strict=False))
        return {neighbour[step]: category for step, category in right.items()}
    if name == "wrong_reason":
        true = {category for fault in faults for category in fault.categories}
        return dict.fromkeys(right, next((c for c in categories if c not in true), "none"))
    return right if name == "perfect" else {}
