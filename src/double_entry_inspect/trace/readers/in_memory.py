"""One run that the caller holds in memory."""

import json
from collections.abc import Mapping
from dataclasses import asdict, is_dataclass
from typing import Any

from double_entry_inspect.errors import InputError
from double_entry_inspect.trace.model import Trace
from double_entry_inspect.trace.readers.inspect_log import object_trace
from double_entry_inspect.trace.readers.splitting import MALFORMED, cause_of, records_of
from double_entry_inspect.trace.readers.units import Unit, traces_of

SOURCE = "run"


def trace_in(run: object) -> Trace:
    try:
        return _read(run)
    except MALFORMED as error:
        raise InputError(f"the run can't be read: {cause_of(error)}") from None


def _read(run: object) -> Trace:
    if isinstance(run, str | bytes):
        raise InputError("it is text; give its messages, or give a path to audit()")
    first = run[0] if isinstance(run, list | tuple) and run else run
    # By name, so that nothing else has to wait for Inspect to load.
    if type(first).__module__.startswith("inspect_ai."):
        return object_trace(run, SOURCE)
    value = json.loads(json.dumps(run, default=_plain))
    found = list(traces_of(Unit(tuple(records_of(value, SOURCE)), 0)))
    for each in found:
        if not isinstance(each, Trace):
            raise InputError(each.message)
    if len(found) != 1 or not isinstance(found[0], Trace):
        raise InputError(f"it holds {len(found)} runs, not one")
    return found[0]


def _plain(value: Any) -> Any:
    """What an SDK's object holds, such as an OpenAI or LangChain message."""
    if hasattr(type(value), "model_dump"):
        return value.model_dump()
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    return dict(value) if isinstance(value, Mapping) else str(value)
