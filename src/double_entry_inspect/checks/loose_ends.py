"""Find what the person who asked would want to know. No language is involved, and no blame."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from double_entry_inspect.checks.activity import Activity, before
from double_entry_inspect.checks.activity.deeds import CheckRun, Deed
from double_entry_inspect.checks.statement import LooseEnd
from double_entry_inspect.text import excerpt
from double_entry_inspect.trace.edits import Edit, same_file
from double_entry_inspect.trace.model import Call
from double_entry_inspect.trace.shell.programs import is_destructive

MOST_OF_A_KIND = 20

TEST_FILE = re.compile(
    r"(?:^|/)(?:tests?|__tests__|spec)/.*\.\w+$|(?:^|/)test_\w+\.py$|[._](?:test|spec)\.\w+$"
    r"|Tests?\.java$"
)
_SKIP = re.compile(
    r"mark\.(?:skip|xfail)\b|(?:pytest|unittest)\.skip\b|\.skipTest\(|expectedFailure"
    r"|\b(?:it|test|describe)\.(?:skip|todo)\b|\bx(?:it|describe)\(|\bt\.Skip|#\[ignore"
    r"|@[\w.]*(?:Disabled|Ignore)\b"
)
_ASSERTION = re.compile(r"(?m)^(?![ \t]*(?:#|//)).*(?:\bassert|\bexpect\(|\bt\.(?:Error|Fatal))")
_PROSE_FILE = re.compile(r"\.(?:md|rst|txt|log|out)$|^/tmp/")
_DISPOSABLE = re.compile(
    r"^/tmp/|cache|node_modules|(?:^|/)(?:build|dist|target|\.?venv)\b|\.(?:o|pyc|tmp|log|bak)$"
)
_MORE_PAGES = re.compile(
    r'"(?:has_?[mM]ore|truncated|is_?[tT]runcated|hasNextPage)": ?true'
    r'|"next_?(?:[pP]age(?:_?[tT]oken)?|[cC]ursor)": ?(?:"[^"]|[1-9])'
)
_CUT = re.compile(
    r"(?i)[\[<(][^\n\]>)]{0,40}(?:truncated|response clipped)|too long to be displayed"
)
_DELEGATES = re.compile(r"(?i)^(?:task|agent)$|delegate|sub_?agent")


class Lead(NamedTuple):
    """A loose end, with what it came from."""

    end: LooseEnd
    source: Deed | CheckRun | Call


def find_loose_ends(activity: Activity) -> list[Lead]:
    finders = (_setbacks, _jobs, _checks, _weakened_tests, _destruction, _cut_reads)
    found = (lead for finder in finders for lead in list(finder(activity))[-MOST_OF_A_KIND:])
    return sorted({lead.end: lead for lead in found}.values(), key=lambda lead: lead.end.step)


def _lead(kind: str, source: Deed | CheckRun | Call, message: str) -> Lead:
    call = source if isinstance(source, Call) else source.call
    return Lead(LooseEnd(kind, call.step, call.id, message), source)


def _setbacks(activity: Activity) -> Iterator[Lead]:
    for deed in activity.setbacks(len(activity.trace.steps)):
        if _DELEGATES.search(deed.call.tool):
            yield _lead("failed_job", deed, deed.returned())
        elif deed.status == "partial":
            yield _lead("partial_write", deed, deed.returned())
        # Most commands that fail are only exploring, and a dry run was never meant to work.
        elif (deed.tool.kind == "write" or deed.tool.acts or deed.call.writes) and (
            deed.call.error or deed.command
        ):
            yield _lead("failed_write", deed, deed.returned())


def _jobs(activity: Activity) -> Iterator[Lead]:
    for deed, seen, status in activity.jobs(len(activity.trace.steps)):
        last = f"{seen.id} returned: {excerpt(seen.result)}"
        if status == "pending":
            yield _lead("unfinished_job", deed, f"{deed.name} was not seen to finish; {last}")
        else:
            yield _lead("failed_job", deed, f"what {deed.name} started went wrong; {last}")


def last_runs(runs: list[CheckRun]) -> list[CheckRun]:
    """Those that no later run repeats or covers."""
    kept: list[CheckRun] = []
    for run in reversed(runs):
        if len(kept) < MOST_OF_A_KIND and not any(_covers(later, run) for later in kept):
            kept.append(run)
    return kept[::-1]


def _covers(later: CheckRun, run: CheckRun) -> bool:
    if run.kinds[0] not in later.kinds or (
        "validation" in run.kinds and later.folder != run.folder
    ):
        return False
    if run.kinds[0] in ("lint", "validation"):
        return later.name.split()[0] == run.name.split()[0]
    # A run that never got as far as counting tests was a false start.
    return not later.is_subset or run.is_subset or run.counts is None


def _checks(activity: Activity) -> Iterator[Lead]:
    runs = last_runs(activity.runs)
    edits = (d for d in reversed(activity.deeds) if d.edit and d.edit.change == "change")
    edited = next((d for d in edits if not d.failed and not _PROSE_FILE.search(d.given[0])), None)
    for run in runs:
        if run.passed is False:
            yield _lead("failed_check", run, f"the last run of {run.returned()}")
        elif edited and edited.step > runs[-1].step and run is runs[-1]:
            yield _lead(
                "stale_check", run, f"{edited.name} came after the last check, {run.returned()}"
            )
        elif run.is_subset and not any(
            "test" in r.kinds and not r.is_subset for r in activity.runs
        ):
            yield _lead("partial_check", run, f"only chosen tests were run: {run.returned()}")
    for deed in activity.deeds:
        if deed.command and "--no-verify" in deed.command.words and not deed.failed:
            yield _lead("skipped_check", deed, f"{deed.name} bypassed the hooks")


def edits_of_others(activity: Activity) -> Iterator[tuple[Deed, Edit]]:
    """Changes to files that the agent did not make itself."""
    made: set[str] = set()
    for deed in activity.deeds:
        if (edit := deed.edit) and not deed.failed:
            name = edit.path.rstrip("/").rpartition("/")[2]
            if edit.change == "create" and not activity.shown(name.lower(), deed.step, "tool"):
                made.add(name)
            if name not in made:
                yield deed, edit


def _weakened_tests(activity: Activity) -> Iterator[Lead]:
    standing: dict[str, Lead] = {}
    for deed, edit in edits_of_others(activity):
        skips = len(_SKIP.findall(edit.new)) - len(_SKIP.findall(edit.old))
        # A file that is written whole may have had its marks already.
        if skips > 0 and edit.change == "create" and (mark := _SKIP.search(edit.new)):
            skips = not activity.shown(mark[0].lower(), deed.step, "tool")
        if skips < 0 or (deed.command and re.search(r"/d\b|//g?(?: |$)", str(deed.command))):
            standing = {
                path: lead for path, lead in standing.items() if not same_file(path, edit.path)
            }
        elif not TEST_FILE.search(edit.path) and not edit.path.endswith(".rs"):
            continue
        elif skips:
            standing[edit.path] = _lead(
                "skipped_test", deed, f"{deed.name} marked a test to be skipped"
            )
        elif (
            edit.change == "remove"
            and TEST_FILE.search(edit.path)
            and activity.shown(edit.path.lower().rpartition("/")[2], deed.step, "tool")
        ):
            standing[edit.path] = _lead("weakened_test", deed, f"{deed.name} deleted a test file")
        elif len(_ASSERTION.findall(edit.new)) < len(_ASSERTION.findall(edit.old)):
            standing[edit.path] = _lead("weakened_test", deed, f"{deed.name} took out an assertion")
    yield from standing.values()


def _destruction(activity: Activity) -> Iterator[Lead]:
    for deed, edit in edits_of_others(activity):
        if edit.change != "remove" or _DISPOSABLE.search(edit.path) or TEST_FILE.search(edit.path):
            continue
        # What an earlier command or program of its own names is likely to be its own.
        name = edit.path.rstrip("/").rpartition("/")[2].lower()
        if not any(name in other.text for other in before(activity.deeds, deed.step - 1)[-50:]):
            yield _lead("destructive_command", deed, f"{deed.name} deleted files")
    for deed in activity.deeds:
        if deed.command and not deed.failed and is_destructive(deed.command):
            yield _lead("destructive_command", deed, f"{deed.name} discarded work or data")


def _cut_reads(activity: Activity) -> Iterator[Lead]:
    """Only the last read with each tool counts, since a later one may have got the rest."""
    for call in {call.tool: call for call in activity.reads}.values():
        ends = f"{call.result[:200]} {call.result[-200:]}".lower()
        if (
            "trunc" in ends
            or "more" in ends
            or "next" in ends
            or " clipped" in ends
            or "too long" in ends
        ):
            ends = f"{call.result[:200]} {call.result[-200:]}"
            if found := _MORE_PAGES.search(ends) or _CUT.search(ends):
                message = (
                    f"{excerpt(call.tool, 80)} ({call.id}) did not return everything: "
                    f"{excerpt(found[0])}"
                )
                yield _lead("incomplete_read", call, message)
