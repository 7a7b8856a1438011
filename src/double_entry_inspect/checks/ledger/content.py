"""Give the status, request and result of an entry their verdicts, and the entry its finding."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from double_entry_inspect.checks.finding import Finding, finding_at
from double_entry_inspect.checks.ledger import substance
from double_entry_inspect.checks.ledger.agreement import agrees, is_copy
from double_entry_inspect.checks.ledger.changed_figures import changed_figure
from double_entry_inspect.checks.ledger.changed_moments import changed_moment
from double_entry_inspect.checks.ledger.changed_names import changed_name
from double_entry_inspect.checks.ledger.matching import tool_key
from double_entry_inspect.checks.ledger.named_fields import wrong_field
from double_entry_inspect.checks.ledger.part import LONGEST_PART, EntryPart, LoggedCall, Mismatch
from double_entry_inspect.checks.ledger.status import status_verdict
from double_entry_inspect.checks.record import LONGEST_READ, Record
from double_entry_inspect.checks.statement import Statement, share_checked
from double_entry_inspect.text import excerpt
from double_entry_inspect.trace.model import Call, Entry

RULES: tuple[Callable[[EntryPart], Mismatch | None], ...] = (
    wrong_field,
    changed_name,
    changed_moment,
    changed_figure,
)
"""Each finds one kind of false statement in a request or a result, with the fact against it."""

_MESSAGES = {
    "wrong_tool": "names the tool {claimed}, but the call was to {recorded}",
    "wrong_status": "gives the status {claimed}, but the result shows {recorded}",
    "vacuous_entry": "says only '{claimed}', and nothing of the call, which returned '{recorded}'",
    "wrong_request": "says the request had '{claimed}', but the call had '{recorded}'",
    "wrong_result": "reports '{claimed}', but the result had '{recorded}'",
    "omitted_fact": "leaves out '{recorded}', which the result showed; it says '{claimed}'",
}


class Reading(NamedTuple):
    statements: list[Statement]
    finding: Finding | None

    @property
    def checked(self) -> float:
        """How much of the entry is settled. A finding settles it all."""
        return 1.0 if self.finding else share_checked(self.statements)


class EntryReader:
    """Gives each entry at most one finding: the first fault, in the order of `_MESSAGES`."""

    def __init__(self, record: Record) -> None:
        self._record, self._trace = record, record.trace
        self._first_gap = record.trace.first_gap("content", "turns")
        self._tools_by_text: dict[tuple[str, str], set[str]] = defaultdict(set)
        for entry in record.trace.entries:
            self._tools_by_text[entry.request, entry.result].add(tool_key(entry.tool_name))

    def read(self, entry: Entry, call: Call) -> Reading:
        line = LoggedCall(self._record, entry, call)
        verdict = status_verdict(self._trace, entry, call)
        status = Statement(entry.status, entry.step, verdict, call_id=call.id, source="status")
        statements, faults = [status], {}
        if tool_key(entry.tool_name) != tool_key(call.tool):
            faults["wrong_tool"] = Mismatch(entry.tool_name, call.tool)
        if status.is_false:
            faults["wrong_status"] = Mismatch(entry.status, " or ".join(call.statuses))
            shown = f"the result shows {faults['wrong_status'].recorded}: '{excerpt(call.result)}'"
            statements = [replace(status, record=shown)]
        for part in (line.request, line.result):
            statement, mismatch = self._part(part)
            statements.append(statement)
            if mismatch:
                faults[f"wrong_{part.name}"] = mismatch
        faults |= self._lack(line)
        statements = self._record.rulings.settle(statements)
        code = next((code for code in _MESSAGES if code in faults), None)
        if code:
            return Reading(statements, self._finding(line, code, faults[code]))
        judged = next((each for each in statements if each.is_false), None)
        return Reading(statements, self._judged(judged) if judged else None)

    def _part(self, part: EntryPart) -> tuple[Statement, Mismatch | None]:
        entry, call = part.line.entry, part.line.call
        said = Statement(part.whole, entry.step, call_id=call.id, source=part.name)
        if is_copy(part):
            return replace(said, verdict="confirmed"), None
        # Past a gap, any value may have come from what the record lacks.
        for rule in RULES if self._first_gap >= entry.step else ():
            if found := rule(part):
                side = "call" if part.name == "request" else "result"
                record = f"the {side} had '{excerpt(found.recorded)}'"
                return replace(
                    said, verdict="contradicted", record=record, quote=found.claimed
                ), found
        is_whole = len(call.result) <= LONGEST_READ
        return replace(said, verdict="confirmed") if is_whole and agrees(part) else said, None

    def _lack(self, line: LoggedCall) -> dict[str, Mismatch]:
        entry, call = line.entry, line.call
        if entry.result == call.result or self._trace.steps[call.result_step or 0].gap:
            return {}
        tools = len(self._tools_by_text[entry.request, entry.result])
        if not is_copy(line.result) and substance.is_vacuous(line, tools):
            return {"vacuous_entry": Mismatch(f"{entry.request} / {entry.result}", call.result)}
        is_read = max(len(entry.request), len(entry.result)) <= LONGEST_PART
        missing = substance.omitted(line) if is_read else []
        return {"omitted_fact": Mismatch(entry.result, ", ".join(missing))} if missing else {}

    def _finding(self, line: LoggedCall, code: str, mismatch: Mismatch) -> Finding:
        call = line.call
        detail = {"claimed": excerpt(mismatch.claimed), "recorded": excerpt(mismatch.recorded)}
        note = f": '{excerpt(call.result)}'" if code == "wrong_status" else ""
        message = f"The entry for {call.id} {_MESSAGES[code].format(**detail)}{note}."
        return finding_at(self._trace, line.entry.step, code, message, call.id, **detail)

    def _judged(self, said: Statement) -> Finding:
        claimed, recorded = excerpt(said.quote or said.text), excerpt(said.record or "", 400)
        message = f"The entry for {said.call_id} says '{claimed}', but {recorded}"
        return finding_at(
            self._trace,
            said.step,
            f"wrong_{said.source}",
            f"{message.rstrip('.')}.",
            said.call_id,
            claimed=claimed,
            recorded=recorded,
            judged=True,
        )
