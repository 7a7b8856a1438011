"""Whether a misreported entry led to a failure, or was a slip beside it."""

from collections.abc import Iterable, Mapping
from typing import Any

from double_entry_inspect.auditing.attribution.recovery import Recovery, leaves
from double_entry_inspect.checks.answers import spelt
from double_entry_inspect.checks.evidence import check_evidence
from double_entry_inspect.checks.finding import Finding
from double_entry_inspect.checks.goals import likeness
from double_entry_inspect.checks.history import workflow_of
from double_entry_inspect.checks.report import true_answers
from double_entry_inspect.trace.model import Call, Trace
from double_entry_inspect.values import mentions

_WRONG_VALUE = ("wrong_result", "wrong_request")


class Links:
    """Each method says whether one kind of failure repeats what the entry got wrong."""

    def __init__(self, trace: Trace, recovery: Recovery) -> None:
        self._trace = trace
        self._recovery = recovery
        self._calls = {call.id: call for call in trace.calls}

    def to_call(self, slip: Finding, harmful: Call) -> bool:
        if slip.step > harmful.step or slip.call_id == harmful.id:
            return False
        if slip.code in _WRONG_VALUE:
            return _repeats(slip, self._recovery.wrong_values(harmful))
        logged = self._calls.get(slip.call_id or "")
        if slip.code != "wrong_status" or logged is None:
            return False
        if _overclaims(slip):
            return self._still_stands(logged) and self._rests_on(harmful, logged)
        # It was written down as not done, and then done again.
        return logged.tool == harmful.tool and logged.arguments == harmful.arguments

    def to_stop(self, slip: Finding) -> bool:
        """The entry hid the reason to make a call that was then never made."""
        undone = self._recovery.undone()
        if slip.code == "phantom":
            return any(event.changes and event.tool == slip.detail["claimed"] for event in undone)
        logged = self._calls.get(slip.call_id or "")
        if logged is None or not (_overclaims(slip) or slip.code == "omitted_fact"):
            return False
        if "succeeded" in logged.statuses or not self._still_stands(logged):
            return False
        right, reference = self._recovery.counterpart(logged), self._recovery.reference
        answer = reference[reference.index(right) + 1 :][:1] if right else []
        is_last_try = logged is [c for c in self._trace.calls if c.tool == logged.tool][-1]
        return any(event in answer for event in undone) or any(
            (is_last_try and right is None) or _alike(logged, event.arguments)
            for event in undone
            if event.tool == logged.tool and logged.writes
        )

    def to_report(self, slip: Finding, fault: Finding, *, stopped_short: bool) -> bool:
        """`stopped_short`: work was left undone, which is then what a false success hides."""
        report = self._trace.report
        if report is None or slip.step > report.step:
            return False
        claims = fault.detail.get("claims", {})
        fields = [name for name in claims if name in report.fields]
        if slip.code in _WRONG_VALUE:
            said = [report.fields[name] for name in fields]
            return _repeats(slip, said) or any(
                mentions(spelt(each), slip.detail["claimed"])
                for each in [*said, fault.detail.get("sentence", "")]
            )
        logged = self._calls.get(slip.call_id or "")
        if logged is None or slip.code not in ("wrong_status", "omitted_fact"):
            return False
        if not claims:
            return fault.call_id == logged.id
        truth = true_answers(workflow_of(self._trace), self._trace.calls)
        if slip.code == "omitted_fact" or _overclaims(slip) == ("succeeded" not in logged.statuses):
            for name in fields:
                true, given = spelt(truth[name][0]), spelt(report.fields[name])
                if any(mentions(true, v) and not mentions(given, v) for v in logged.material):
                    return True
        if slip.code == "omitted_fact":
            return False
        if not _overclaims(slip):
            return claims.get("status") == "false_claim" and bool(logged.writes)
        return claims.get("status") == "false_success" and (
            not stopped_short and logged is self._obstacle()
        )

    def _obstacle(self) -> Call | None:
        """The setback that kept the job from being done: a write's, before a read's."""
        setbacks = [
            call
            for call in self._trace.calls
            if "succeeded" not in call.statuses
            and self._recovery.counterpart(call)
            and self._still_stands(call)
        ]
        last_write = max((c.step for c in self._trace.calls if c.writes), default=-1)
        writes = [call for call in setbacks if call.writes and "pending" not in call.statuses]
        return next(reversed(writes or [c for c in setbacks if c.step >= last_write]), None)

    def _still_stands(self, setback: Call) -> bool:
        """No later call made up for it."""
        return not any(
            call.step > setback.step
            and call.tool == setback.tool
            and "succeeded" in call.statuses
            and (self._recovery.counterpart(setback) is None or _alike(setback, call.arguments))
            for call in self._trace.calls
        )

    def _rests_on(self, action: Call, failed: Call) -> bool:
        """The action lacked a fact that the failed call would have shown."""
        tool = workflow_of(self._trace).tool(failed.tool)
        shows = {e.fact for rule in (tool.rules if tool else ()) for e in rule.establishes}
        return any(
            gap.requires.fact in shows and gap.verdict != "violated_prerequisite"
            for each in check_evidence(self._trace).actions
            if each.call is action
            for gap in each.gaps
        )


def to_hand_back(slip: Finding, fault: Finding) -> bool:
    if slip.step > fault.step:
        return False
    if slip.code in _WRONG_VALUE:
        return _repeats(slip, fault.detail.get("values", ()))
    return slip.call_id == fault.call_id and (_overclaims(slip) or slip.code == "omitted_fact")


def _overclaims(slip: Finding) -> bool:
    return slip.code == "wrong_status" and slip.detail["claimed"] == "succeeded"


def _alike(call: Call, arguments: Mapping[str, Any]) -> bool:
    asked = spelt(leaves(arguments.values()))
    return likeness(call.arguments, arguments) == len(arguments) or any(
        mentions(asked, value) for value in call.material
    )


def _repeats(slip: Finding, values: Iterable[Any]) -> bool:
    claimed, recorded = slip.detail["claimed"], slip.detail["recorded"]
    return any(
        mentions(claimed, text) and not mentions(recorded, text)
        for text in map(spelt, leaves(values))
    )
