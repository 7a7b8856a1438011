"""The flags in logs of the `judges` task, ready for people to grade."""

from collections.abc import Iterable, Iterator, Sequence

from double_entry_inspect.analysis.loading import read_runs
from double_entry_inspect.analysis.sheets import Flag
from double_entry_inspect.errors import InputError
from double_entry_inspect.files import Location
from double_entry_inspect.harness.research.judges.case import CASE_KEY, SCORER, RunToJudge
from double_entry_inspect.harness.research.judges.grading import JudgedRun
from double_entry_inspect.trace.model import Step
from double_entry_inspect.trace.quoting import quoted


def read_flags(paths: Iterable[Location]) -> tuple[list[Flag], int]:
    """Every flag, and the number of samples that have no verdicts."""
    flags: list[Flag] = []
    unscored = 0
    for run, _ in read_runs(paths):
        if run.setup.task.rpartition("/")[2] != "judges" and CASE_KEY not in run.labels:
            raise InputError(f"{run.source}: a log of {run.setup.task}, not of the judges task")
        if SCORER not in run.details:
            unscored += 1
            continue
        judge = f"{run.setup.model} ({run.labels['view']})"
        case = RunToJudge.from_text(run.labels[CASE_KEY])
        flags += _flags(judge, run.case, case, JudgedRun.from_json(run.details[SCORER]))
    return flags, unscored


def _flags(judge: str, trace_id: str, case: RunToJudge, run: JudgedRun) -> Iterator[Flag]:
    """Raters get the whole history, whatever the view, and never the rule's own grade."""
    for step in run.steps("flag"):
        verdict = run.verdicts[step]
        reason = f"[{verdict.category or 'no category'}] {verdict.reason}"
        said = _plain(step, case.steps[step])
        yield Flag(judge, trace_id, step, reason, said, _context(case.steps[:step]))


def _plain(number: int, step: Step) -> str:
    calls = (f"{request.tool} {quoted(dict(request.arguments))}" for request in step.requests)
    # One line a step, so that no message can pass for another.
    return " ".join(" ".join([f"[{number}] {step.role}:", step.text, *calls]).split())


def _context(steps: Sequence[Step]) -> str:
    return "\n".join(_plain(number, step) for number, step in enumerate(steps))
