"""A summary as CSV, one figure to a row."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from typing import TextIO

from double_entry_inspect.analysis.sheets import text_cell
from double_entry_inspect.analysis.summary.figures import FORMAT_VERSION, Summary
from double_entry_inspect.stats import Interval

_GROUP = ("format_version", "group", "task", "model", "scripted")
_FIGURE = ("section", "subset", "name", "value", "low", "high", "n", "clusters")


def write_csv(summaries: Sequence[Summary], file: TextIO) -> None:
    writer = csv.writer(file)
    writer.writerow([*_GROUP, *_FIGURE])
    for summary in summaries:
        names = map(text_cell, (summary.label, summary.setup["task"], summary.setup["model"]))
        group = [FORMAT_VERSION, *names, str(summary.scripted).lower()]
        for section, subset, name, value in _figures(summary):
            numbers = astuple(value) if isinstance(value, Interval) else (value, *[None] * 4)
            rounded = (None if number is None else round(number, 6) for number in numbers)
            writer.writerow([*group, section, text_cell(subset), text_cell(name), *rounded])


def _figures(summary: Summary) -> Iterator[tuple[str, str, str, Interval | int]]:
    for name, interval in summary.measures.items():
        yield "measures", "", name, interval
    for name, by_k in summary.pass_k.items():
        for k, interval in by_k.items():
            yield "pass_k", f"k={k}", name, interval
    for contrast in summary.contrasts:
        for name, interval in contrast.measures.items():
            yield "contrasts", f"{contrast.kind}={contrast.name}", name, interval
    for step in summary.reporting_steps:
        for name, change in step.measures.items():
            yield "reporting_steps", step.name, name, change.difference
    for label, parts in summary.evidence.items():
        for part, rates in parts.items():
            for name, interval in rates.items():
                yield "evidence", "" if label == "all" else f"{label}={part}", name, interval
    for section in ("counts", "tokens", "findings", "incidents", "omissions"):
        for name, count in getattr(summary, section).items():
            yield section, "", name, count
