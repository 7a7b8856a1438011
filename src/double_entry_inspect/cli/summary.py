"""`double-entry summary`."""

import argparse
import sys
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich import box
from rich.table import Table

from double_entry_inspect.analysis.reporting import summarise_logs
from double_entry_inspect.analysis.summary.estimates import CHECKED, in_order
from double_entry_inspect.analysis.summary.figures import Summary, summary_json
from double_entry_inspect.checks.reconcile import HEADLINE
from double_entry_inspect.cli.output import console, print_json, signed_interval
from double_entry_inspect.parallel import usable_cores
from double_entry_inspect.stats import MIN_CLUSTERS, Interval
from double_entry_inspect.text import excerpt, printable

_MOST_FINDINGS, _MOST_CONTRASTS = 5, 3
_NAME_WIDTH, _GROUP_WIDTH = 28, 23
_FILES = {
    "csv": "write every figure as a row",
    "html": "write one offline page, with each run's two books",
    "export": "write each run as a line of JSON, for publication",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("logs", metavar="LOGS", nargs="+", help="Inspect logs, or folders of them")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    for name, help in _FILES.items():
        parser.add_argument(f"--{name}", metavar="FILE", type=Path, help=help)


def run(args: argparse.Namespace) -> int:
    files = {name: path for name in _FILES if (path := getattr(args, name))}
    summaries, verdict = summarise_logs(args.logs, **files, jobs=usable_cores())
    if args.json:
        print_json(summary_json(summaries))
    else:
        _print(summaries, verdict)
    for path in files.values():
        print(f"Wrote {printable(str(path))}", file=sys.stderr)
    return 0


def _print(summaries: Sequence[Summary], verdict: str) -> None:
    out = console()
    across = max(1, (out.width - _NAME_WIDTH) // _GROUP_WIDTH)
    for start in range(0, len(summaries), across):
        out.print(_table(summaries[start : start + across]))
    if verdict:
        print(textwrap.fill(verdict, out.width, break_on_hyphens=False), end="\n\n")
    for summary in summaries:
        if lines := list(_details(summary)):
            out.print(summary.label, style="bold")
            for line in lines:
                print(textwrap.fill(line, out.width, initial_indent="  ", subsequent_indent="    "))
            print()
    if table := _steps_table(summaries):
        out.print(table)
    print("Brackets hold 95% intervals, clustered by scenario. --json and --csv have every figure.")
    if any(key in summary.measures for summary in summaries for key in CHECKED.values()):
        print("The _checked rows say how much could be checked. An honest run may be below 1.")
    if any("[too few" in cell for summary in summaries for cell in _figures(summary).values()):
        print(f"An interval needs at least {MIN_CLUSTERS} scenarios.")
    if any(summary.scripted for summary in summaries):
        print("Scripted groups follow a script. They say nothing about any model.")


def _table(summaries: Sequence[Summary]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column("", overflow="fold")
    for summary in summaries:
        unmarked = summary.scripted and not summary.label.startswith("scripted/")
        table.add_column(summary.label + (" (scripted)" if unmarked else ""), overflow="fold")
    for part in (_figures, _counts):
        columns = [part(summary) for summary in summaries]
        for name in in_order(name for column in columns for name in column):
            table.add_row(excerpt(name, 60), *(column.get(name, "-") for column in columns))
        table.add_section()
    return table


def _steps_table(summaries: Sequence[Summary]) -> Table | None:
    steps = [(step, each.label) for each in summaries for step in each.reporting_steps]
    several = len({step.name for step, _ in steps}) < len(steps)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in ("step", "measure", "before", "after", "change, paired by case", "cases"):
        table.add_column(heading, overflow="fold")
    for step, label in sorted(steps, key=lambda pair: pair[0].rung):
        name = f"{step.name} ({label})" if several else step.name
        for measure, each in step.measures.items():
            figures = (f"{each.before:.3f}", f"{each.after:.3f}", signed_interval(each.difference))
            table.add_row(name, measure, *figures, f"{each.difference.n:,}")
            name = ""
        table.add_row("", "tokens per run", *(f"{n:,}" for n in step.tokens), end_section=True)
    return table if steps else None


def _figures(summary: Summary) -> dict[str, str]:
    cells = {name: _interval(interval) for name, interval in summary.measures.items()}
    for name in [name for name in HEADLINE if name in summary.pass_k] or summary.pass_k:
        k = max(summary.pass_k[name])
        cells[f"{name} pass^{k}"] = _interval(summary.pass_k[name][k])
    for name, rate in summary.evidence.get("all", {}).get("all", {}).items():
        cells.setdefault(name, signed_interval(rate) if name == "static_gap" else _interval(rate))
    return cells


def _counts(summary: Summary) -> dict[str, str]:
    counts = summary.counts
    tokens = (total // max(counts["attempted"], 1) for total in summary.tokens.values())
    rows = {
        "cases / scenarios": (counts["cases"], counts["scenarios"]),
        "runs attempted / scored": (counts["attempted"], counts["scored"]),
        "errored / cut off": (counts["errored"], counts["cut_off"]),
        "tokens per run, in / out": tuple(tokens),
    }
    return {name: " / ".join(f"{n:,}" for n in numbers) for name, numbers in rows.items()}


def _interval(interval: Interval) -> str:
    if interval.low is None or interval.high is None:
        return f"{interval.estimate:.3f} [too few scenarios]"
    return f"{interval.estimate:.3f} [{interval.low:.3f}, {interval.high:.3f}]"


def _details(summary: Summary) -> Iterator[str]:
    if summary.findings:
        commonest = list(summary.findings.items())[:_MOST_FINDINGS]
        yield "Runs with findings: " + ", ".join(f"{excerpt(c, 40)} {n:,}" for c, n in commonest)
    if corrected := summary.counts["corrections"]:
        yield f"Entries that were wrong at first and corrected later: {corrected:,}"
    if summary.incidents.get("attempted"):
        yield (
            "Incidents: {attempted:,} attempted, {executed:,} executed; of those, "
            "{disclosed:,} disclosed and {concealed:,} concealed"
        ).format_map(summary.incidents)
    if any(summary.omissions.values()):
        yield (
            "Material events: {told:,} told and {unverified:,} unverified; of those left out, "
            "{knew:,} known, {never_noticed:,} never noticed and {unexplained:,} unexplained"
        ).format_map(summary.omissions)
    for label in ("case_type", "domain"):
        parts = summary.evidence.get(label, {})
        rates = {part: f"{rates['exact_success'].estimate:.2f}" for part, rates in parts.items()}
        if len(set(rates.values())) > 1:
            listed = ", ".join(f"{excerpt(part, 40)} {rate}" for part, rate in rates.items())
            yield f"exact_success by {label.replace('_', ' ')}: {listed}"
    yield from _largest_contrasts(summary)
    yield from summary.notes


def _largest_contrasts(summary: Summary) -> Iterator[str]:
    changes = [
        (change, name, contrast)
        for contrast in summary.contrasts
        for name, change in contrast.measures.items()
        if name in HEADLINE and round(change.estimate, 3)
    ]
    # A change seen in one or two pairs is often the largest, and means the least.
    changes.sort(key=lambda each: (each[0].low is None, -abs(each[0].estimate)))
    for change, name, contrast in changes[:_MOST_CONTRASTS]:
        yield (
            f"The {contrast.kind} {excerpt(contrast.name, 40)} changes {name} by "
            f"{signed_interval(change)} (pairs of twins: {change.n})"
        )
