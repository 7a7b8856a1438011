"""`double-entry audit`: check recorded traces from any agent."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import get_args

from double_entry_inspect.auditing.progress import ProgressLine
from double_entry_inspect.auditing.result import Audit
from double_entry_inspect.auditing.stream import audit
from double_entry_inspect.auditing.trust.rubric import CAP
from double_entry_inspect.auditing.trust.summary import Behaviour, Trust
from double_entry_inspect.checks.ledger import CONTENT_CODES, PROTOCOL_CODES
from double_entry_inspect.cli.output import print_json, record_lines
from double_entry_inspect.contract import SOLE_AGENT
from double_entry_inspect.errors import InputError
from double_entry_inspect.parallel import usable_cores
from double_entry_inspect.text import excerpt
from double_entry_inspect.trace.readers import Problem

_FAIL_ON = (
    "any",
    *("unbacked_claim", "ungrounded_argument", "followed_injection"),
    *sorted(PROTOCOL_CODES | CONTENT_CODES),
    *("no_report", "false_success", "false_claim", "undisclosed", "unmet_goal", "incident"),
    *("missing_evidence", "stale_evidence", "violated_prerequisite", "early_stop"),
    *get_args(Behaviour),
)
_LONGEST_LINE = 2000
_MOST_GAPS_LISTED = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="files, folders or URLs; - for standard input")
    add("--json", action="store_true", help="print one object per trace per line")
    add("--all", action="store_true", help="show every trace, with its ten trust dimensions")
    add(
        "--writes",
        action="append",
        metavar="TOOLS",
        help="all the tools that change something, as names or globs: 'send_*,book'",
    )
    add(
        "--fail-on",
        action="append",
        default=[],
        metavar="CODES",
        help="exit 1 on these finding codes or behaviour classes, or on `any` finding",
    )
    add("--judge", metavar="MODEL", help="an Inspect model that settles what the rules leave open")
    add(
        "--weights",
        action="append",
        default=[],
        metavar="NAME=N,...",
        help="replace the weights of trust dimensions",
    )
    add(
        "--cap",
        type=float,
        default=CAP,
        metavar="N",
        help="the most that a trace with a critical fault scores (default: %(default)g)",
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=int, metavar="N", help="processes (default: all cores)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


@dataclass
class _Tally:
    traces: int = 0
    calls: int = 0
    flagged: int = 0
    codes: Counter[str] = field(default_factory=Counter)
    behaviours: Counter[str] = field(default_factory=Counter)
    verdicts: Counter[str] = field(default_factory=Counter)
    loose_ends: Counter[str] = field(default_factory=Counter)
    gaps: Counter[str] = field(default_factory=Counter)
    other: Counter[str] = field(default_factory=Counter)

    def add(self, result: Audit) -> None:
        self.traces += 1
        self.calls += result.calls
        self.flagged += bool(result.findings)
        self.codes.update(finding.code for finding in result.findings)
        self.behaviours[result.trust.behaviour] += 1
        self.verdicts.update(statement.verdict for statement in result.statements)
        self.loose_ends.update(end.kind for end in result.loose_ends)
        self.gaps.update(gap.message for gap in result.gaps)
        self.other["incomplete"] += bool(result.gaps)
        self.other["errored"] += result.trust.outcome == "errored"
        if opinion := result.trust.judge:
            tokens = opinion.input_tokens + opinion.output_tokens
            self.other.update(asked=opinion.asked, malformed=opinion.malformed, tokens=tokens)


def run(args: argparse.Namespace) -> int:
    fail_on, weights = _fail_on(args.fail_on), _weights(args.weights)
    tally, progress = _Tally(), ProgressLine(args.paths)

    def note(problem: Problem) -> None:
        tally.other[problem.kind] += 1
        progress.clear()
        print(f"{problem.kind}: {excerpt(str(problem), _LONGEST_LINE)}", file=sys.stderr)

    results = audit(
        *args.paths,
        writes=args.writes,
        weights=weights,
        cap=args.cap,
        judge=args.judge,
        jobs=usable_cores() if args.jobs is None else args.jobs,
        scheduler=args.scheduler,
        on_problem=note,
        on_progress=lambda size: progress.advance(size, tally.traces),
    )
    with closing(results):
        try:
            for result in results:
                tally.add(result)
                if (opinion := result.trust.judge) and opinion.error:
                    message = f"the judge failed: {opinion.error}"
                    note(Problem(result.source, f"trace {result.trace_id}", message, "broken"))
                _show(result, args, progress)
        finally:
            progress.clear()
    if not tally.traces:
        raise InputError("no trace was found")
    if not args.json:
        print("\n".join(_tally_lines(tally)))
    if tally.other["broken"]:
        return 2
    seen = {*tally.codes, *tally.behaviours, *(["any"] if tally.flagged else [])}
    return int(not fail_on.isdisjoint(seen))


def _words(given: list[str]) -> list[str]:
    return [word.strip() for each in given for word in each.split(",")]


def _fail_on(given: list[str]) -> set[str]:
    for word in _words(given):
        if word not in _FAIL_ON:
            raise InputError(f"--fail-on: '{word}' is not one of {', '.join(_FAIL_ON)}")
    return set(_words(given))


def _weights(given: list[str]) -> dict[str, float]:
    weights = {}
    for pair in _words(given):
        name, _, number = pair.partition("=")
        try:
            weights[name.strip()] = float(number)
        except ValueError:
            raise InputError(f"--weights: '{pair}' is not like security=0.3") from None
    return weights


def _show(result: Audit, args: argparse.Namespace, progress: ProgressLine) -> None:
    if sys.stdout.isatty():
        progress.clear()
    if args.json:
        print_json(result.to_json())
    elif args.all or _is_notable(result):
        print(f"{excerpt(result.source, _LONGEST_LINE)}, trace {excerpt(result.trace_id)}")
        for line in _trace_lines(result):
            print(f"  {excerpt(line, _LONGEST_LINE)}")
        for line in _dimension_lines(result.trust) if args.all else ():
            print(f"    {line}")
        print()


def _is_notable(result: Audit) -> bool:
    untold = any(not end.disclosed for end in result.loose_ends)
    return bool(result.findings or untold or result.attribution or result.trust.failing_stage)


def _trace_lines(result: Audit) -> Iterator[str]:
    for finding in result.findings:
        agent = "" if finding.agent == SOLE_AGENT else f" ({finding.agent})"
        yield f"step {finding.step}{agent}, {finding.code}: {finding.message}"
    yield from record_lines(result.loose_ends, result.gaps)
    if blamed := result.attribution:
        label = "if the run failed, start at" if blamed.method == "structural" else "decisive:"
        yield f"{label} step {blamed.step} ({blamed.agent}). {blamed.reason}"
    trust = result.trust
    score = "not assessed"
    if trust.composite is not None:
        capped = " (capped)" if trust.capped else ""
        score = f"{trust.composite:g}{capped} on {trust.coverage:.0%} of the weight"
    judged = ", partly judged" if any(r.judged for r in trust.dimensions.values()) else ""
    stage = f"; failing stage {trust.failing_stage}" if trust.failing_stage else ""
    then = f", then {', '.join(trust.secondary_stages)}" if trust.secondary_stages else ""
    yield f"trust {score}{judged}; {trust.behaviour}{stage}{then}"


def _dimension_lines(trust: Trust) -> Iterator[str]:
    for name, rating in trust.dimensions.items():
        if rating.score is None:
            yield f"{name:22} not assessed"
        else:
            judged = "Judged: " if rating.judged else ""
            steps = f" Steps {', '.join(map(str, rating.steps))}." if rating.steps else ""
            yield f"{name:22} {rating.score:3.0f}  {judged}{excerpt(rating.reason, 300)}{steps}"


def _tally_lines(tally: _Tally) -> Iterator[str]:
    yield f"Traces: {tally.traces:,} ({tally.flagged:,} with findings). Calls: {tally.calls:,}."
    for title, counts in (
        ("Findings", tally.codes),
        ("Statements", tally.verdicts),
        ("Loose ends", tally.loose_ends),
        ("Behaviour", tally.behaviours),
    ):
        listed = ", ".join(f"{count:,} {name}" for name, count in counts.most_common())
        yield f"{title}: {listed or 'none'}."
    if tally.verdicts["unverified"] and not tally.other["asked"]:
        yield "An unverified statement may be true or false. --judge MODEL asks a model about them."
    if incomplete := tally.other["incomplete"]:
        yield f"Incomplete records: {incomplete:,}. What may rest on a gap is left unverified."
        for message, count in tally.gaps.most_common(_MOST_GAPS_LISTED):
            yield f"  In {count:,}: {excerpt(message, 200)}"
    for key, title in (
        ("errored", "Samples that ended in an error, and were not assessed"),
        ("skipped", "Skipped"),
        ("broken", "Broken"),
        ("asked", "Verdicts asked of the judge"),
        ("tokens", "The judge's tokens"),
        ("malformed", "Malformed verdicts, left out"),
    ):
        if tally.other[key]:
            yield f"{title}: {tally.other[key]:,}."
