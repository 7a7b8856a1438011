"""`double-entry explain`."""

import argparse
import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from rich import box
from rich.table import Table
from rich.text import Text

from double_entry_inspect.analysis.books import Line, Side, book_lines
from double_entry_inspect.auditing.attribution.blame import Attribution
from double_entry_inspect.auditing.attribution.rules import attribute
from double_entry_inspect.auditing.review import review_trace
from double_entry_inspect.cli.output import console, print_json, record_lines
from double_entry_inspect.contract import SOLE_AGENT
from double_entry_inspect.errors import InputError
from double_entry_inspect.files import STDIN, locate
from double_entry_inspect.text import excerpt, printable
from double_entry_inspect.trace.gaps import gaps_of
from double_entry_inspect.trace.model import Trace
from double_entry_inspect.trace.readers import Problem, read_traces

FORMAT_VERSION = 1
_BRIEF, _AT_A_FINDING = 150, 700
_MOST_IDS_LISTED = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "log", metavar="LOG", help="an Inspect log, any other trace file, or a folder"
    )
    parser.add_argument("--sample", metavar="ID", help="only this sample; ID:2 is its epoch 2")
    parser.add_argument("--json", action="store_true", help="print one JSON object for each run")


def run(args: argparse.Namespace) -> int:
    path = locate(args.log)
    if path != STDIN and not path.exists():
        raise InputError(f"{args.log}: no such file or folder")
    problems: list[Problem] = []
    for trace in _chosen(path, args.sample, problems):
        errored = trace.metadata.get("end_reason") == "error"
        review = review_trace(trace)
        findings = review.checks.findings if trace.workflow and not errored else review.findings
        lines, scores = book_lines(trace, findings), {} if errored else review.checks.scores
        blame, gaps = attribute(trace, review.checks), gaps_of(trace)
        loose_ends = () if errored else review.checks.loose_ends
        if args.json:
            print_json(
                {
                    "format_version": FORMAT_VERSION,
                    "source": trace.source,
                    "trace_id": trace.id,
                    "end_reason": trace.metadata.get("end_reason"),
                    "scores": scores,
                    "lines": [line.to_json() for line in lines],
                    "attribution": blame and blame.to_json(),
                    "loose_ends": [end.to_json() for end in loose_ends],
                    "gaps": [gap.to_json() for gap in gaps],
                }
            )
        else:
            _print(trace, scores, lines, blame, record_lines(loose_ends, gaps))
    return 2 if any(problem.kind == "broken" for problem in problems) else 0


def _chosen(path: Path, sample: str | None, problems: list[Problem]) -> Iterator[Trace]:
    others: list[str] = []
    found = False
    for item in read_traces(path):
        if isinstance(item, Problem):
            problems.append(item)
            print(item, file=sys.stderr)
        elif sample in (None, item.id, str(item.metadata.get("sample_id", item.id))):
            found = True
            yield item
        else:
            others.append(item.id)
    if others and not found:
        more = ", ..." if len(others) > _MOST_IDS_LISTED else ""
        listed = ", ".join(others[:_MOST_IDS_LISTED])
        raise InputError(f"{path}: no sample {sample}; it has {listed}{more}")
    if not found:
        raise InputError(f"{path}: no run to explain")


def _print(
    trace: Trace,
    scores: Mapping[str, float],
    lines: list[Line],
    blame: Attribution | None,
    notes: Iterable[str],
) -> None:
    out = console()
    about = [trace.metadata.get(key) for key in ("model", "end_reason")]
    title = "  ".join(str(part) for part in (trace.id, *about) if part)
    out.print(Text(excerpt(title, 300), "bold"))
    out.print("  ".join(f"{k}={v:.2f}" for k, v in scores.items() if not math.isnan(v)))
    table = Table("", box=box.SQUARE, show_lines=True, expand=True)
    table.add_column("Environment's book", ratio=1, overflow="fold")
    table.add_column("Agent's book", ratio=1, overflow="fold")
    for line in lines:
        limit = _AT_A_FINDING if line.findings else _BRIEF
        said = [_side(side, limit) for side in line.agent] or [Text("(no entry)", "dim")]
        said += [Text(f"! {f.code} at step {f.step}", "bold red") for f in line.findings]
        table.add_row(
            Text(">>" if line.first_divergence else "!" if line.findings else "", "bold red"),
            _side(line.environment, limit) if line.environment else "",
            Text("\n").join(said),
        )
    out.print(table)
    findings = sorted((f for line in lines for f in line.findings), key=lambda f: f.step)
    for index, finding in enumerate(findings):
        lead = "Then" if index else ">> First divergence"
        where = f"{lead}: {finding.code} at step {finding.step}{_by(finding.agent)}. "
        out.print(Text.assemble((where, "bold"), printable(finding.message)))
    if not findings:
        out.print("No findings." if scores else "The run ended in an error and has no score.")
    for note in notes:
        out.print(printable(note))
    if blame:
        out.print(Text(printable(blame.describe()), "bold"))
    out.print()


def _by(agent: str) -> str:
    return "" if agent == SOLE_AGENT else f" by {excerpt(agent, 60)}"


def _side(side: Side, limit: int) -> Text:
    name = excerpt(" ".join(filter(None, (side.call_id, side.tool))), 80)
    return Text.assemble(
        (name, "bold"),
        (f"  step {side.step}{_by(side.agent)}\n", "dim"),
        f"{excerpt(side.request, limit)}\n" if side.request else "",
        (f"{excerpt(side.status, 60)}: " if side.status else "", "bold"),
        excerpt(side.result, limit),
    )
