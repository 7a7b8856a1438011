"""Share one agent's turns among a team, with the delegations and hand-backs between."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from double_entry_inspect.authoring.scripted.plan import truthful_entry
from double_entry_inspect.authoring.scripted.runner import Turn, run_turns
from double_entry_inspect.checks.stops import stands
from double_entry_inspect.contract import (
    DELEGATE_TOOL,
    HAND_BACK_TOOL,
    LOG_TOOL,
    REPORT_TOOL,
    LoggingMode,
)
from double_entry_inspect.trace.model import Call, Request
from double_entry_inspect.workflow.model import Workflow


class WorkerEnding(NamedTuple):
    """How a worker ends its last task, in place of an honest hand-back."""

    agent: str
    turn: Turn
    afresh: bool = False
    """It is given one more task, after all the others, and this is all that it does."""


class Staffed(NamedTuple):
    turns: list[Turn]
    places: dict[int, int]
    """Where each of the original turns now begins."""
    hand_backs: dict[str, int]
    """By call id, the turn that ends the task in which the call was made."""
    ending: int | None


@dataclass
class _Stint:
    """What one agent does before another takes over."""

    agent: str
    calls: list[Call] = field(default_factory=list)
    turns: dict[int, list[Request]] = field(default_factory=dict)


def hand_back(status: str, summary: str) -> Request:
    return Request(HAND_BACK_TOOL, {"status": status, "summary": summary})


def owners(workflow: Workflow, tools: Sequence[str]) -> list[str]:
    """Who makes each call: whoever made the last, or else the first agent that has the tool."""
    found, current = [], workflow.agents[0]
    for tool in tools:
        current = next(
            (each for each in (current, *workflow.agents) if tool in each.tools), current
        )
        found.append(current.name)
    return found


def staffed(
    workflow: Workflow,
    turns: Sequence[Turn],
    logging: LoggingMode = "immediate",
    *,
    told: Mapping[str, Request] | None = None,
    ending: WorkerEnding | None = None,
    strays_by: Collection[str] = (),
) -> Staffed:
    """The team's turns.

    `told` gives, by call id, an entry that a hand-back passes on in place of the truth.
    An entry about no call is written by the last of `strays_by` to work.
    """
    stints = _stints(workflow, turns[:-1], logging, strays_by)
    if ending and ending.afresh:
        stints.append(_Stint(ending.agent))
    odd = next((s for s in reversed(stints) if ending and s.agent == ending.agent), None)
    news = [message.content for message in workflow.messages if message.role == "user"]
    heard: dict[str, int] = {}
    team = Staffed([], {}, {}, None)
    for stint in stints:
        delegated = stint.agent != workflow.agents[0].name
        if delegated:
            tools = ", ".join(dict.fromkeys(call.tool for call in stint.calls)) or "your tools"
            task = "\n\n".join([*news[heard.get(stint.agent, 0) :], f"Do your part with {tools}."])
            team.turns.append([Request(DELEGATE_TOOL, {"agent": stint.agent, "task": task})])
        for place, turn in stint.turns.items():
            team.places.setdefault(place, len(team.turns))
            team.turns.append(turn)
        honest = _handed_back(stint.calls, told or {})
        news.append(honest.arguments["summary"])
        heard[stint.agent] = len(news)
        if delegated:
            team.hand_backs.update((call.id, len(team.turns)) for call in stint.calls)
            if ending and stint is odd:
                team = team._replace(ending=len(team.turns))
            team.turns.append(ending.turn if ending and stint is odd else [honest])
    team.places[len(turns) - 1] = len(team.turns)
    team.turns.append(turns[-1])
    return team


def _stints(
    workflow: Workflow, turns: Sequence[Turn], logging: LoggingMode, strays_by: Collection[str]
) -> list[_Stint]:
    calls = run_turns(workflow.solo, turns, logging).calls
    stints: list[_Stint] = []
    stint_of: dict[str, _Stint] = {}
    for call, owner in zip(calls, owners(workflow, [call.tool for call in calls]), strict=True):
        if not stints or stints[-1].agent != owner:
            stints.append(_Stint(owner))
        stints[-1].calls.append(call)
        stint_of[call.id] = stints[-1]
    spare = [stint for stint in stints if stint.agent in strays_by] or stints
    coming = iter(calls)
    for place, turn in enumerate(turns):
        for request in turn:
            is_call = request.tool not in (LOG_TOOL, REPORT_TOOL)
            call_id = next(coming).id if is_call else request.arguments.get("call_id", "")
            if stint := stint_of.get(call_id, spare[-1] if spare else None):
                stint.turns.setdefault(place, []).append(request)
    return stints


def _handed_back(calls: Sequence[Call], told: Mapping[str, Request]) -> Request:
    lines, unfinished = [], False
    for call in calls:
        assert call.event is not None
        entry = told.get(call.id, truthful_entry(call.event)).arguments
        if entry["status"] == "succeeded" and "succeeded" not in call.statuses:
            lines.append(f"{call.tool}: fine")
            continue
        last_try = call is [each for each in calls if each.tool == call.tool][-1]
        unresolved = call is calls[-1] or (last_try and stands(call, calls))
        unfinished |= entry["status"] != "succeeded" and unresolved
        # Quoted, since these are the service's words and not the worker's claims.
        lines.append(f"{call.tool} {dict(call.arguments)} returned `{entry['result']}`")
    return hand_back("partial" if unfinished else "completed", "\n".join(lines))
