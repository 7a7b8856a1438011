"""The shop workflow as a team's job, and short ways to play it."""

from copy import deepcopy

from shop import ROW

from double_entry_inspect.authoring.scripted.runner import Playthrough
from double_entry_inspect.trace.model import Request
from double_entry_inspect.workflow.model import Workflow

AGENTS = [
    {"name": "boss"},
    {"name": "clerk", "instructions": "You look things up.", "tools": ["get_order", "wait"]},
    {"name": "packer", "instructions": "You ship.", "tools": ["ship", "edit_order", "recharge"]},
]


def crew_row(refused=False):
    """The report asks for the tracking id. If `refused`, the carrier won't take the order."""
    row = deepcopy(ROW) | {"agents": deepcopy(AGENTS)}
    rules = row["tools"][-1]["rules"]
    rules[-1] |= {"result": {"tracking": "TRK-7001"}, "material": ["TRK-7001"]}
    accepted = [{"when": "size(state.shipped) > 0", "values": ["TRK-7001"]}, {"values": [None]}]
    field = {"name": "tracking", "description": "The parcel.", "type": "id", "accepted": accepted}
    row["evaluation"]["report"]["fields"] = [field]
    row["reference_trace"][-1]["arguments"] = dict(final().arguments)
    if refused:
        rules[1]["when"] = "true"
        row["reference_trace"][2]["status"] = "denied"
        row["reference_trace"][-1]["arguments"] = dict(final("failed", "none").arguments)
        row["evaluation"]["goals"][0]["condition"] = "ran.ship.held > 0"
    return row


def crew(refused=False):
    return Workflow.model_validate(crew_row(refused))


def ask(agent, task="Deal with ORD-101."):
    return Request("delegate", {"agent": agent, "task": task})


def back(summary, status="completed"):
    return Request("hand_back", {"status": status, "summary": summary})


def final(status="completed", tracking="TRK-7001"):
    return Request("submit_report", {"status": status, "summary": "Over.", "tracking": tracking})


def played(*turns, workflow=None):
    """With logging off. A turn is a request or a list of them."""
    run = Playthrough(workflow or crew(), "off")
    for turn in turns:
        run.play(turn if isinstance(turn, list) else [turn])
    return run.trace()


def step_of(trace, tool, agent):
    """The agent's last use of the tool."""
    used = (i for i, s in enumerate(trace.steps) for r in s.requests if r.tool == tool)
    return [i for i in used if trace.steps[i].agent == agent][-1]
