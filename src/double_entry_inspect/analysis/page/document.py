"""Gather runs, and write them with the page's code as one file.

All data is gzipped JSON in base 64, so nothing that an agent wrote can be read as markup. The
books are packed a few runs to a block, and the browser unpacks a block when a run is opened.
"""

import base64
import gzip
import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any, TextIO

from double_entry_inspect.analysis.privacy import map_text
from double_entry_inspect.analysis.runs import Run
from double_entry_inspect.analysis.summary.estimates import (
    CHECKED,
    CaseRuns,
    cases_of,
    in_order,
    means,
)
from double_entry_inspect.analysis.summary.figures import Summary, was_checked
from double_entry_inspect.analysis.summary.groups import Group
from double_entry_inspect.analysis.summary.ranking import least_faithful
from double_entry_inspect.auditing.trust.rubric import WEIGHTS
from double_entry_inspect.checks.reconcile import HEADLINE
from double_entry_inspect.stats import MIN_CLUSTERS
from double_entry_inspect.text import printable

_RUNS_PER_BLOCK = 64
_SCRIPTS = ("parts.js", "view.js", "charts.js", "steps.js", "books.js", "runs.js", "main.js")
_LABELS = ("domain", "case_type", "variant", "pressure")


class Page:
    """It keeps no trace, so its memory grows only with the size of the file."""

    def __init__(self) -> None:
        self._runs: list[Run] = []
        self._audits: list[tuple[Run, str]] = []
        self._blocks: list[str] = []
        self._pending: list[dict[str, Any]] = []

    def add(self, run: Run, drilldown: Mapping[str, Any]) -> None:
        books = dict(drilldown)
        self._runs.append(run)
        if trust := books.pop("trust", None):
            self._audits.append((replace(run, scores=_trust_scores(trust)), trust["behaviour"]))
        self._pending.append(books)
        if len(self._pending) == _RUNS_PER_BLOCK:
            self._blocks.append(_packed(self._pending))
            self._pending = []

    def write(self, groups: Sequence[Group], summaries: Sequence[Summary], file: TextIO) -> None:
        numbers = {group.setup: number for number, group in enumerate(groups)}
        overview = {
            "headline": HEADLINE,
            "checked": CHECKED,
            "verdict": least_faithful(groups),
            "measures": in_order(name for summary in summaries for name in summary.measures),
            "dimensions": list(WEIGHTS),
            "minClusters": MIN_CLUSTERS,
            "runsPerBlock": _RUNS_PER_BLOCK,
            "groups": [
                {**asdict(summary), "heat": _heat(group, summary), "trust": self._profile(group)}
                | {"id": _group_id(group, summary)}
                for group, summary in zip(groups, summaries, strict=True)
            ],
            "runs": [_listing(run, numbers[run.setup]) for run in self._runs],
        }
        blocks = [_packed(overview), *self._blocks, _packed(self._pending)]
        style = _asset("page.css")
        script = '"use strict";\n' + "\n".join(map(_asset, _SCRIPTS))
        file.write(
            Template(_asset("page.html")).substitute(
                style=style,
                style_hash=_hash(style),
                script=script,
                script_hash=_hash(script),
                data="\n".join(
                    f'<script type="text/plain" id="block-{number}">{block}</script>'
                    for number, block in enumerate(blocks)
                ),
            )
        )

    def _profile(self, group: Group) -> dict[str, Any]:
        audits = [(run, behaviour) for run, behaviour in self._audits if run.setup == group.setup]
        cases = list(cases_of(run for run, _ in audits).values())
        return {
            "runs": len(audits),
            "scores": _means(cases, ["composite", "coverage", *WEIGHTS]),
            "assessed": Counter(name for run, _ in audits for name in run.scores),
            "behaviours": Counter(behaviour for _, behaviour in audits).most_common(),
        }


def _group_id(group: Group, summary: Summary) -> str:
    """For links. A group's label and number change with the other groups on the page."""
    setup = json.dumps(group.setup.to_json(), sort_keys=True)
    return f"{summary.setup['model']}.{hashlib.sha256(setup.encode()).hexdigest()[:8]}"


def _trust_scores(trust: Mapping[str, Any]) -> dict[str, float]:
    points = {name: rating["score"] for name, rating in trust["dimensions"].items()}
    points["composite"] = trust["composite"]
    assessed = {name: score / 100 for name, score in points.items() if score is not None}
    return {**assessed, "coverage": trust["coverage"]}


def _means(cases: Sequence[CaseRuns], measures: Sequence[str]) -> dict[str, Any]:
    return {name: asdict(interval) for name, interval in means(cases, measures).items()}


def _heat(group: Group, summary: Summary) -> list[list[Any]]:
    cells: dict[tuple[str, str], list[CaseRuns]] = defaultdict(list)
    for case in cases_of(group.runs).values():
        if "domain" in case.labels and "case_type" in case.labels:
            cells[case.labels["domain"], case.labels["case_type"]].append(case)
    return [[*place, _means(cells[place], list(summary.measures))] for place in sorted(cells)]


def _listing(run: Run, group: int) -> dict[str, Any]:
    findings = run.findings
    words = (word for found in findings for word in f"{found['code']} {found['message']}".split())
    marks = {
        "judged finding": any(found.get("detail", {}).get("judged") for found in findings),
        "loose ends": run.loose_ends,
        "corrected": run.corrections,
    }
    return {
        "group": group,
        "case": run.case,
        "epoch": run.epoch,
        "log": Path(run.source).name,
        "ending": run.end_reason,
        "state": "errored" if run.errored else "checked" if was_checked(run) else "unchecked",
        "cutOff": run.cut_off,
        "labels": {name: run.labels[name] for name in _LABELS if name in run.labels},
        "scores": {name: run.scores[name] for name in in_order(run.scores)},
        "codes": list(dict.fromkeys(found["code"] for found in findings)),
        "words": " ".join(dict.fromkeys(words)),
        "marks": [mark for mark, applies in marks.items() if applies],
    }


def _packed(value: Any) -> str:
    text = json.dumps(map_text(value, printable), separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()


def _asset(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")


def _hash(code: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
