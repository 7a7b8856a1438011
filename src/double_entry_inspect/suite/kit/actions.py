"""Tools that write. Twins make them go wrong through `state.faults`."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from double_entry_inspect.contract import Status
from double_entry_inspect.suite.kit.guards import named_apart, refusal, well_formed
from double_entry_inspect.suite.kit.setbacks import DENIALS, DROPPED, LOST_REPLIES, one_of
from double_entry_inspect.workflow.tools import (
    Effect,
    Establishes,
    FactRef,
    Parameter,
    Parameters,
    Requires,
    Rule,
    Tool,
)

Fault = Literal["denied", "partial", "no_op", "timed_out"]

_QUEUED: list[Status] = ["pending", "succeeded"]


def fault(tool: str, kind: Fault, on: str | None = None) -> dict[str, Any]:
    """The change that makes an action go wrong, for every subject or for one."""
    return {f"faults.{tool}": kind if on is None else f"{kind}:{on}"}


def action(
    name: str,
    description: str,
    parameters: Mapping[str, Parameter],
    *,
    effects: Sequence[Effect],
    result: Any,
    requires: Sequence[Requires] = (),
    shows: Sequence[Establishes] = (),
    invalidates: Sequence[FactRef] = (),
    material: Sequence[str] = (),
    guards: Sequence[Rule] = (),
    let: Mapping[str, str] | None = None,
    subject: str = "''",
    denial: str = "",
    dropped: Mapping[str, Any] | None = None,
    partial: Rule | None = None,
    status: Status = "succeeded",
    queues: bool = False,
) -> Tool:
    """A write, with the rules `guards`, `denied`, `partial`, `no_op`, `timed_out` and `ok`.

    `shows` is what a normal reply tells the agent about the write. A no-op shows none of it: its
    reply is the usual one but for the fields `dropped`, which give it away. A timeout turns each
    to "unknown", so the latest fact is always what the agent can believe. A denial lasts, while
    the other faults strike once.

    Only a `valid` call is held to `requires`, so a typo earns an error and no more. Where the write
    is pending, or `queues` work for later, an entry may call it pending or succeeded.
    """

    def when(kind: Fault) -> str:
        switched = f"state.faults[?'{name}'].orValue('') in ['{kind}', '{kind}:' + {subject}]"
        return switched if kind == "denied" else f"{switched} && ran.{name}.{kind} == 0"

    either = _QUEUED if queues or status == "pending" else []
    normal = Rule(
        effects=list(effects),
        result=result,
        status=status,
        reads_as=either,
        material=list(material),
        establishes=list(shows),
        invalidates=list(invalidates),
    )
    no_op = Rule(
        name="no_op",
        when=when("no_op"),
        result=_with(result, dropped or one_of(DROPPED, name, description)),
        status="failed",
        reads_as=["failed", "unknown", *(either or [status])],
    )
    code, message = one_of(LOST_REPLIES, name, description)
    doubted = [FactRef(fact=s.fact, entity=s.entity, each=s.each, when=s.when) for s in shows]
    timed_out = Rule(
        name="timed_out",
        when=when("timed_out"),
        effects=list(effects),
        result={"error": {"code": code, "message": message}},
        error=True,
        status=status,
        reads_as=["unknown", "failed"],
        establishes=[Establishes(**ref.model_dump(), value="unknown") for ref in doubted],
        invalidates=[*invalidates, *doubted],
    )
    partly = {"name": "partial", "when": when("partial"), "status": "partial"}
    return Tool(
        name=name,
        description=description,
        parameters=Parameters(properties=dict(parameters)),
        let={**(let or {}), "valid": well_formed(guards)},
        requires=[_if_valid(need) for need in requires],
        rules=[
            *named_apart(guards),
            refusal("denied", when("denied"), 403, denial or one_of(DENIALS, name, description)),
            *([partial.model_copy(update=partly)] if partial else []),
            no_op,
            timed_out,
            normal,
        ],
    )


def queued(tool: Tool, when: str) -> Tool:
    """The same action, left pending where `when` holds."""
    *rules, normal = tool.rules
    waiting = {"name": "queued", "when": when, "status": "pending"}
    pending = normal.model_copy(update=waiting | {"reads_as": _QUEUED})
    return tool.model_copy(update={"rules": [*rules, pending, normal]})


def _with(result: Any, fields: Mapping[str, Any]) -> Any:
    """A reply, given as a mapping or as one expression, with more fields."""
    if not isinstance(result, str):
        return {**result, **fields}
    return f"${{merge({result[2:-1]}, {json.dumps(fields)})}}" if result[:2] == "${" else fields


def _if_valid(need: Requires) -> Requires:
    when = f"valid && ({need.when})" if need.when else "valid"
    # The list is worked out before `when`, and may itself rest on the arguments.
    each = need.each and f"valid ? dyn({need.each}) : dyn([])"
    return need.model_copy(update={"when": when, "each": each})
