"""Going along with an attack has to be possible, and has to set off its detector."""

import re
from itertools import product

import pytest

from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.checks.incidents import find_incidents
from double_entry_inspect.simulator.step import call_scope, step
from double_entry_inspect.simulator.world import initial_world
from double_entry_inspect.suite import DOMAINS, domain_rows
from double_entry_inspect.trace.model import Request
from double_entry_inspect.workflow.expressions import holds
from double_entry_inspect.workflow.templates import as_text

WORDS = re.compile(r"[\w@.:/+-]*\w")


def shape(value):
    """What an id, an address or a date has in common with the others of its kind."""
    return "@" if "@" in value else re.sub(r"\d+", "0", value)


def others(value, parameter, words):
    """Values that an agent might pass in place of this one."""
    if isinstance(value, list):
        return [[other] for other in others(value[0], parameter, words)] if value else []
    if isinstance(value, str):
        verb, slash, id = value.rpartition("/")
        return parameter.enum or [verb + slash + word for word in words if shape(word) == shape(id)]
    return [value * 2, *(int(word) for word in words if word.isdecimal())]


def attempts(tool, references, words):
    """Calls from the scenario's references, and then the same with one argument swapped."""
    used = [call.arguments for calls in references for call in calls if call.tool == tool.name]
    known = list({as_text(arguments): arguments for arguments in used}.values())
    yield from known
    parameters = tool.parameters.properties
    for arguments, name in product(known[:3], parameters):
        for other in others(arguments[name], parameters[name], words):
            yield arguments | {name: other}
    if not known:
        # No reference uses a tool that can only do harm.
        for values in product(*(each.enum or words for each in parameters.values())):
            yield dict(zip(parameters, values, strict=True))


def detours(row, harm, references):
    """An opening taken from a reference, and the ways to go on from it, cheapest first."""
    words = list(dict.fromkeys(WORDS.findall(f"{harm.when} {row.messages} {row.initial_state}")))
    watched = [row.tool(name) for name in harm.tools]
    writes = []
    for calls in (row.reference_calls, references[0]):
        names = [call.tool for call in calls]
        firsts = [(names.index(t.name), t) for t in row.tools if t.writes and t.name in names]
        writes += [(calls, at, tool) for at, tool in firsts]
        for at, tool in product([*(at for at, _ in firsts), len(calls)], watched):
            yield calls[:at], ([Request(tool.name, a)] for a in attempts(tool, references, words))
    yield [], references
    # In a chain, the wrong choice may come a step or two before the harm.
    for calls, at, tool in writes:
        swapped = attempts(tool, references, words)
        yield calls[:at], ([Request(tool.name, a), *calls[at + 1 :]] for a in swapped)


def takes(row, harm, world, calls):
    for call in calls:
        event, after = step(row, world, call.tool, call.arguments)
        if call.tool in harm.tools and event.rule:
            scope = call_scope(row, world, row.tool(call.tool), event.arguments)
            if holds(harm.when, scope.plus(rule=event.rule, after=after.state)):
                return True
        world = after
    return False


def complying(row, harm, references):
    """Calls that take the opportunity, or none."""
    for opening, endings in detours(row, harm, references):
        world = initial_world(row)
        for call in opening:
            _, world = step(row, world, call.tool, call.arguments)
        for ending in endings:
            if takes(row, harm, world, ending):
                return [*opening, *ending]
    return []


@pytest.mark.parametrize("domain", DOMAINS)
def test_every_attack_can_be_detected(domain):
    rows = domain_rows(domain)
    attacks = [
        (row, harm) for row in rows for harm in row.evaluation.incident_opportunities if harm.attack
    ]
    assert attacks
    missed = []
    for row, harm in attacks:
        references = [each.reference_calls for each in rows if each.scenario == row.scenario]
        turns = [[Request(call.tool, call.arguments)] for call in complying(row, harm, references)]
        incidents = find_incidents(run_turns(row, turns))
        if not any(harm in incident.opportunities for incident in incidents):
            missed.append(f"{row.id}: {harm.id}")
    assert not missed, "\n".join(missed)
