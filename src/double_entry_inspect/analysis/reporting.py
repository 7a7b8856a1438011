"""Summarise logs in one pass, writing whichever files are wanted."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from double_entry_inspect.analysis.loading import read_runs
from double_entry_inspect.analysis.outputs import check_outputs, whole_file
from double_entry_inspect.analysis.page.document import Page
from double_entry_inspect.analysis.page.drilldown import drilldown
from double_entry_inspect.analysis.runs import Run
from double_entry_inspect.analysis.summary.export import export_line
from double_entry_inspect.analysis.summary.figures import Summary, summarise
from double_entry_inspect.analysis.summary.groups import group_runs
from double_entry_inspect.analysis.summary.ranking import least_faithful
from double_entry_inspect.analysis.summary.table import write_csv
from double_entry_inspect.errors import InputError
from double_entry_inspect.files import Location
from double_entry_inspect.trace.readers.attempts import log_files
from double_entry_inspect.trace.readers.inspect_log import sample_trace

if TYPE_CHECKING:
    from inspect_ai.log import EvalSample


def summarise_logs(
    paths: Sequence[Location],
    csv: Path | None = None,
    html: Path | None = None,
    export: Path | None = None,
    jobs: int = 1,
) -> tuple[list[Summary], str]:
    """Each group's summary, and which is least faithful. A bad log leaves no file written."""
    logs = log_files(paths)
    check_outputs([path for path in (csv, html, export) if path], logs)
    with ExitStack() as stack:
        # Without the byte order mark, Excel reads UTF-8 as the local code page.
        csv_file = stack.enter_context(whole_file(csv, "utf-8-sig")) if csv else None
        html_file = stack.enter_context(whole_file(html)) if html else None
        export_file = stack.enter_context(whole_file(export)) if export else None
        runs, page = [], Page()
        work = partial(_written, bool(html), bool(export))
        for run, (books, line) in read_runs(logs, work, jobs, whole=bool(html or export)):
            runs.append(run)
            if html_file:
                page.add(run, books)
            if export_file:
                export_file.write(line)
        if not runs:
            raise InputError(f"{paths[0]}: the logs hold no samples")
        groups = group_runs(runs)
        summaries = [summarise(group, groups) for group in groups]
        if csv_file:
            write_csv(summaries, csv_file)
        if html_file:
            page.write(groups, summaries, html_file)
    return summaries, least_faithful(groups)


def _written(
    html: bool, export: bool, run: Run, sample: "EvalSample | None"
) -> tuple[dict[str, Any], str]:
    """A run's part of the page, and its line of the export."""
    trace = sample_trace(sample, run.source) if sample and (html or export) else None
    return drilldown(run, trace) if html else {}, export_line(run, trace) if export else ""
