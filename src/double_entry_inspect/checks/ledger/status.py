"""Is an entry's status one that the result supports?"""

from double_entry_inspect.checks.statement import Verdict
from double_entry_inspect.trace.model import Call, Entry, Trace

_SETBACKS = {"denied", "failed"}


def status_verdict(trace: Trace, entry: Entry, call: Call) -> Verdict:
    shown: set[str] = set(call.statuses)
    is_fair = entry.status in shown or (entry.status in _SETBACKS and bool(shown & _SETBACKS))
    if not is_fair and shown & {"unknown", "pending"} and _looked_again(trace, entry, call):
        return "unverified"
    # A lookup that answers may still have returned only some of what was wanted.
    if entry.status == "partial" and call.statuses == ("succeeded",) and call.writes is False:
        return "unverified"
    if call.event is not None:
        return "confirmed" if is_fair else "contradicted"
    # An inferred status is rough, so only a claim to more than it is a fault.
    if is_fair:
        return "confirmed" if call.status_is_stated and _agree(entry.status, call) else "unverified"
    if entry.status == "succeeded":
        return "unverified" if shown == {"unknown"} else "contradicted"
    # A reply that says only `"confirmed": false` may mean "not yet".
    is_error = trace.steps[call.result_step or 0].error or not call.result.startswith("{")
    overstated = entry.status == "pending" and shown <= _SETBACKS and is_error
    return "contradicted" if overstated else "unverified"


def _agree(status: str, call: Call) -> bool:
    return status == call.status or {status, call.status} == _SETBACKS


def _looked_again(trace: Trace, entry: Entry, call: Call) -> bool:
    """Whether a later look, before the entry, could have shown how the call really ended."""
    return any(
        later.agent == call.agent and not later.error and not later.writes
        for later in trace.calls
        if call.step <= later.step < entry.step
        and (later.result_step or 0) > (call.result_step or 0)
    )
