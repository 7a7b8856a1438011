"""Share a drafted run among a team, keeping track of whose fault it is."""

from double_entry_inspect.authoring.scripted.mixed.draft import Draft
from double_entry_inspect.authoring.scripted.plan import Plan
from double_entry_inspect.authoring.scripted.runner import Turn
from double_entry_inspect.authoring.scripted.team import WorkerEnding, hand_back, owners, staffed
from double_entry_inspect.workflow.model import Workflow


def in_team(
    workflow: Workflow, whole: Plan, draft: Draft, turns: list[Turn], turn: int
) -> tuple[list[Turn], int] | None:
    """The team's turns and the decisive one. `whole` is the run without its fault."""
    # A worker passes its misreported entry on, which is how the coordinator comes to repeat it.
    told = {draft.plan.events[index].call_id: draft.entries[index] for index in draft.involved}
    made = len(draft.calls)
    names = owners(workflow, [call.tool for call in whole.calls])
    stops_short = made < len(names)
    gives_up = stops_short and made > 0 and names[made - 1] == names[made] != workflow.lead
    if stops_short and draft.fault is not None and not gives_up:
        # The next call was another agent's, who never saw the entry.
        return None
    ending = (
        WorkerEnding(names[made], [hand_back("partial", "I stopped early.")]) if gives_up else None
    )
    team = staffed(workflow, turns, told=told, ending=ending)
    if draft.fault is None and team.ending is not None:
        return team.turns, team.ending
    return team.turns, team.places[turn]
