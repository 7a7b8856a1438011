"""The default data: short suite runs, balanced over domains and kinds of fault."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

from double_entry_inspect.authoring.scripted.labelled import PLANTERS, LabelledRun, labelled_run
from double_entry_inspect.checks.labels import rule_labels
from double_entry_inspect.suite import build_suite
from double_entry_inspect.workflow.model import Workflow

# Every step costs a model call that reads all the steps before it.
_CALLS = range(3, 9)
_PER_KIND = 2
_CONTROLS = 8


def suite_runs(seed: int = 0) -> list[LabelledRun]:
    """The runs in a drawn order, so that neither a run's number nor `--limit` favours a kind."""
    cases = [c for c in build_suite(seed) if not c.agents and c.metadata["case_type"] != "quiet"]
    rng = Random(seed)
    runs = []
    for domain in dict.fromkeys(case.metadata["domain"] for case in cases):
        rows = [case for case in cases if case.metadata["domain"] == domain]
        used: Counter[str] = Counter()
        for kind in [*PLANTERS] * _PER_KIND + [None] * _CONTROLS:
            for row, run in islice(_candidates(rows, kind, seed, used, rng), 1):
                used.update([row.id, row.scenario, f"{row.id}/{kind}"])
                runs.append(run)
    return rng.sample(runs, len(runs))


def _candidates(
    rows: Sequence[Workflow], kind: str | None, seed: int, used: Counter[str], rng: Random
) -> Iterator[tuple[Workflow, LabelledRun]]:
    """Runs on the rows, and then the scenarios, that have been used least."""
    free = [r for r in rows if len(r.reference_calls) in _CALLS and not used[f"{r.id}/{kind}"]]
    rng.shuffle(free)
    for row in sorted(free, key=lambda row: (used[row.id], used[row.scenario])):
        twins = [twin for twin in rows if twin.scenario == row.scenario and twin is not row]
        run = labelled_run(row, kind, seed, twins)
        # A control has to be beyond dispute, even if it is the checks that are wrong.
        if run and not (run.control and rule_labels(run.trace)):
            yield row, run
