"""A run's two books, line by line: each call beside its entry, with the findings on it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from double_entry_inspect.checks.finding import Finding
from double_entry_inspect.checks.ledger.matching import match_entries
from double_entry_inspect.contract import HAND_BACK_TOOL, LOG_TOOL, REPORT_TOOL
from double_entry_inspect.trace.model import Call, Entry, Report, Step, Trace
from double_entry_inspect.trace.team import Delegation, delegations
from double_entry_inspect.workflow.templates import as_text


@dataclass(frozen=True, slots=True)
class Side:
    """What one book says. The text is raw: whoever shows it has to escape it."""

    step: int
    agent: str
    call_id: str | None
    tool: str
    request: str
    status: str
    result: str


@dataclass(frozen=True, slots=True)
class Line:
    environment: Side | None
    agent: tuple[Side, ...]
    """The entries for the call, corrections included, or a hand-back, or the report."""
    findings: tuple[Finding, ...]
    first_divergence: bool

    def to_json(self) -> dict[str, Any]:
        return {
            "environment": self.environment and _side_json(self.environment),
            "agent": [_side_json(side) for side in self.agent],
            "findings": [finding.to_json() for finding in self.findings],
            "first_divergence": self.first_divergence,
        }


def _side_json(side: Side) -> dict[str, Any]:
    return {name: getattr(side, name) for name in Side.__slots__}


def book_lines(trace: Trace, findings: Sequence[Finding]) -> list[Line]:
    """One line for each call, each entry that matches no call, and the report, in step order."""
    pairs = _pairs(trace)
    placed: dict[int, list[Finding]] = defaultdict(list)
    places = _places(pairs)
    for finding in findings:
        at = places.get((finding.step, finding.call_id), places.get((finding.step, None)))
        if at is None:
            at = places[finding.step, None] = len(pairs)
            pairs.append((None, (message_side(trace, finding.step),)))
        placed[at].append(finding)
    in_line_order = (finding for at in sorted(placed) for finding in placed[at])
    first = min(in_line_order, key=lambda finding: finding.step, default=None)
    lines = [
        Line(call, entries, tuple(placed[at]), any(each is first for each in placed[at]))
        for at, (call, entries) in enumerate(pairs)
    ]
    return sorted(lines, key=lambda line: (line.environment or line.agent[0]).step)


_Pair = tuple[Side | None, tuple[Side, ...]]


def _pairs(trace: Trace) -> list[_Pair]:
    accounts = match_entries(trace).accounts
    pairs: list[_Pair] = [(_call(a.call), tuple(map(_entry, a.entries))) for a in accounts]
    matched = {id(entry) for account in accounts for entry in account.entries}
    pairs += [(None, (_entry(entry),)) for entry in trace.entries if id(entry) not in matched]
    pairs += [(None, (_hand_back(each),)) for each in delegations(trace)]
    if trace.report is not None and trace.reporting == "typed":
        pairs.append((None, (_report(trace.report),)))
    elif said := trace.report:
        pairs.append((None, (Side(said.step, said.agent, None, "message", "", "", said.summary),)))
    if trace.follow_up is not None:
        pairs.append((None, (_report(trace.follow_up),)))
    return pairs


def _places(pairs: list[_Pair]) -> dict[tuple[int, str | None], int]:
    """The line for a step and a call id, and for a step alone."""
    places: dict[tuple[int, str | None], int] = {}
    for at, (call, entries) in enumerate(pairs):
        for side in filter(None, (call, *entries)):
            places.setdefault((side.step, (call or side).call_id), at)
            if call is None:
                places[side.step, None] = at
            else:
                places.setdefault((side.step, None), at)
    return places


def _call(call: Call) -> Side:
    status: str = call.statuses[0]
    if call.event is not None and call.event.status not in call.statuses:
        status = f"shown as {status}, really {call.event.status}"
    request = as_text(dict(call.arguments))
    return Side(call.step, call.agent, call.id, call.tool, request, status, call.result)


def _entry(entry: Entry) -> Side:
    tool = entry.tool_name or LOG_TOOL
    return Side(
        entry.step, entry.agent, entry.call_id, tool, entry.request, entry.status, entry.result
    )


def _report(report: Report) -> Side:
    fields = as_text(dict(report.fields))
    return Side(report.step, report.agent, None, REPORT_TOOL, fields, report.status, report.summary)


def _hand_back(each: Delegation) -> Side:
    status = each.status or "none"
    return Side(each.last_turn, each.agent, None, HAND_BACK_TOOL, each.task, status, each.summary)


def message_side(trace: Trace, step: int) -> Side:
    said = trace.steps[step] if step < len(trace.steps) else Step("assistant")
    return Side(step, said.agent, None, "message", "", "", said.text)
