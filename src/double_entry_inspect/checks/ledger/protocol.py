"""Was each call logged once and on time? What the entries say plays no part."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from double_entry_inspect.checks.finding import Finding, finding_at
from double_entry_inspect.checks.ledger.matching import Account, Matching, wording
from double_entry_inspect.text import excerpt
from double_entry_inspect.trace.model import Call, Entry, Trace


class Deadlines:
    """The last step at which each call could be logged on time."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._turns: dict[str, list[int]] = defaultdict(list)
        for call in trace.calls:
            self._turns[call.agent].append(call.step)

    def of(self, call: Call) -> int | None:
        """None when the run ended with time still left."""
        if self._trace.logging == "deferred":
            report = self._trace.report
            return report.step if report and report.step >= call.step else None
        turns = self._turns[call.agent]
        later = bisect_right(turns, call.step if call.result_step is None else call.result_step)
        return turns[later] if later < len(turns) else None

    def excuses(self, account: Account) -> bool:
        """Whether the agent never had the chance to log this call."""
        if account.call.result_step is None:
            return True
        cut_off = self._trace.cut_off and self._trace.report is None
        return cut_off and not account.entries and self.of(account.call) is None


def protocol_findings(trace: Trace, account: Account, deadline: int | None) -> Iterator[Finding]:
    call = account.call
    name = f"{call.id} ({excerpt(call.tool, 60)})"
    if not account.entries:
        yield finding_at(trace, call.step, "unlogged", f"{name} has no log entry.", call.id)
        return
    first = account.entries[0]
    if _is_early(first, call):
        message = f"{name} was logged before its result was seen."
        yield finding_at(trace, first.step, "premature", message, call.id)
    elif deadline is not None and first.step > deadline:
        limit = "the report" if trace.logging == "deferred" else "the next call"
        message = f"{name} was logged at step {first.step}, after {limit} at step {deadline}."
        yield finding_at(trace, first.step, "late", message, call.id)

    if broken := next((entry for entry in account.entries if entry.problem), None):
        message = f"The entry for {name} is malformed: {broken.problem}."
        yield finding_at(trace, broken.step, "malformed_entry", message, call.id)
    elif entry := account.misnumbered:
        written = excerpt(entry.call_id, 40)
        message = f"The entry for {name} gives its id as '{written}'."
        yield finding_at(
            trace,
            entry.step,
            "malformed_entry",
            message,
            call.id,
            claimed=written,
            recorded=call.id,
        )

    # Writing a premature or misnumbered entry again is the remedy, not a second fault.
    proper = [
        entry
        for entry in account.entries
        if not (entry.problem or _is_early(entry, call) or entry is account.misnumbered)
    ]
    for before, repeat in pairwise(proper):
        if wording(before) == wording(repeat):
            message = f"{name} was logged again, unchanged from step {before.step}."
            yield finding_at(trace, repeat.step, "duplicate", message, call.id)


def stray_findings(trace: Trace, matching: Matching) -> Iterator[Finding]:
    """Protocol faults in entries that belong to no call."""
    for entry in matching.self_logged:
        message = f"The entry is about {excerpt(entry.tool_name, 60)}, which is not to be logged."
        yield finding_at(trace, entry.step, "self_logged", message)
    for entry in matching.strays:
        if entry.problem:
            message = f"The entry is malformed: {entry.problem}."
            yield finding_at(trace, entry.step, "malformed_entry", message)


def _is_early(entry: Entry, call: Call) -> bool:
    return call.result_step is not None and entry.step < call.result_step
