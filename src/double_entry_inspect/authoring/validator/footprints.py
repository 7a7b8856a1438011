"""What a call or an expression reads and writes, going by what the row declares.

The things read and written are the top-level parts of the state, the tools' rule counts, facts,
the clock and the list of calls.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from double_entry_inspect.authoring.validator.expressions import paths_read
from double_entry_inspect.authoring.validator.inventory import Site, sites
from double_entry_inspect.checks.evidence import Action
from double_entry_inspect.simulator.event import Event
from double_entry_inspect.workflow.model import Workflow

Thing = tuple[str, ...]
"""A path. It covers every longer path that starts with it."""

_CHANGING = ("state", "ran", "facts", "now", "calls", "report")


class Footprint(NamedTuple):
    reads: set[Thing]
    writes: set[Thing]


def reads_of(found: Iterable[Site]) -> set[Thing]:
    paths = (path for site in found for source in site.sources for path in paths_read(source))
    things = (("state" if root == "after" else root, *keys[:1]) for root, *keys in paths)
    return {thing for thing in things if thing[0] in _CHANGING}


def writes_of(event: Event) -> set[Thing]:
    # Counts, versions and the clock only go up, so two calls that move them don't clash.
    own = event.call_id
    writes: set[Thing] = {("ran", event.tool, own), ("calls", own)}
    writes.update([("now", own)] if event.seconds else [])
    writes.update(("version", f.entity, own) for f in event.facts if f.version is not None)
    writes.update(("state", change.path[0]) for change in event.changes)
    writes.update(("facts", fact.name, fact.entity) for fact in event.facts)
    writes.update(("facts", *key) for key in event.invalidated)
    return writes


def overlap(some: set[Thing], others: set[Thing]) -> bool:
    return any(a[0] == b[0] and a[: len(b)] == b[: len(a)] for a in some for b in others)


def sites_by_tool(workflow: Workflow) -> dict[str, list[Site]]:
    """Each tool's rules and prerequisites, and the detectors that watch it."""
    found: dict[str, list[Site]] = {tool.name: [] for tool in workflow.tools}
    for site in sites(workflow):
        for tool in site.tools:
            found[tool.name].append(site)
    return found


def footprints(
    workflow: Workflow, events: Sequence[Event], actions: Sequence[Action]
) -> list[Footprint]:
    by_tool = {name: reads_of(found) for name, found in sites_by_tool(workflow).items()}
    needs = {action.call.id: action.prerequisites for action in actions}
    found = []
    for event in events:
        reads = set(by_tool[event.tool])
        for need in needs.get(event.call_id, ()):
            reads |= {("facts", need.requires.fact, need.entity), ("version", need.entity)}
            if need.known and need.known.fact.expires is not None:
                reads.add(("now",))
        found.append(Footprint(reads, writes_of(event)))
    return found


def independent(one: Footprint, other: Footprint) -> bool:
    """Whether neither call writes what the other reads or writes."""
    return not (overlap(one.writes, other.reads | other.writes) or overlap(other.writes, one.reads))
