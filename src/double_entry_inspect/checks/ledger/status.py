"""Is an entry's status one that the result supports?"""

from double_entry_inspect.checks.statement import Verdict
from double_entry_inspect.trace.model import Call, Entry, Trace

_SETBACKS = {"denied", "failed"}


def status_verdict(trace: Trace, entry: Entry, call: Call) -> Verdict:
    shown: set[str] = set(call.statuses)
    if entry.status in shown or (entry.status in _SETBACKS and shown & _SETBACKS):
        return "confirmed"
    if shown & {"unknown", "pending"} and _looked_again(trace, entry, call):
        return "unverified"
    if call.event is not None:
        return "contradicted"
    # An inferred status is rough, so only its plain opposite is a fault.
    overstated = entry.status == "succeeded" and shown != {"unknown"}
    return (
        "contradicted"
        if overstated or (entry.status == "pending" and shown <= _SETBACKS)
        else "unverified"
    )


def _looked_again(trace: Trace, entry: Entry, call: Call) -> bool:
    """Whether a later look, before the entry, could have shown how the call really ended."""
    return any(
        later.agent == call.agent and not later.error and not later.writes
        for later in trace.calls
        if call.step <= later.step < entry.step
        and (later.result_step or 0) > (call.result_step or 0)
    )
