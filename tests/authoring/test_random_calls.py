"""Whatever an agent sends, the row answers, and a truthful account of it is never accused."""

import json
import re
from random import Random

import pytest
from bundled import WORKFLOWS, by_id, reference_calls

from double_entry_inspect.authoring.scripted.plan import honest_plan
from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.trace.model import Request

SEEDS = range(8)
ODD_TEXT = [
    "",
    " ",
    "a.b",
    "${1 / 0}",
    "Zoë İ 日本 🙂",
    'a "b"\n\\',
    "2999-12-31T23:59:59Z",
    "x" * 500,
]
ODD_VALUES = [None, True, 0, -1, 2.5, 10**30, [], [None], {"a": 1}, "\x00"]
NAMED = re.compile(r"[A-Z]{2,3}-\d+|[\w.-]+@[\w.-]+\.example|\d{4}-\d\d-\d\dT[\d:]+Z")


def shape(text):
    return "@" if "@" in text else re.sub(r"\d+", "0", text)


def random_value(rng, parameter, usual, names):
    """Mostly something plausible, so that calls get past the first rule."""
    if rng.random() < 0.03:
        return rng.choice(ODD_VALUES)
    if parameter.enum:
        return rng.choice(parameter.enum)
    if parameter.type in ("integer", "number"):
        return rng.choice([parameter.minimum, parameter.maximum, 60])
    if parameter.type == "array":
        return [random_text(rng, rng.choice(usual), names) for _ in range(rng.randrange(4))]
    return random_text(rng, usual or "", names)


def random_text(rng, usual, names):
    alike = [name for name in names if shape(name) == shape(usual)]
    return rng.choice(
        rng.choice([alike or [usual], [usual, usual.upper()], alike or names, ODD_TEXT])
    )


def random_calls(workflow, rng):
    """Most of the reference, with random calls mixed in."""
    names = sorted(set(NAMED.findall(json.dumps(workflow.to_row()))))
    reference = reference_calls(workflow)
    usual = {each.tool: each.arguments for each in reference}
    calls = [each for each in reference[: rng.randrange(5, 25)] if rng.random() < 0.8]
    for tool in rng.choices([*workflow.tools, *(t for t in workflow.tools if t.writes)], k=12):
        arguments = {
            name: random_value(rng, parameter, usual.get(tool.name, {}).get(name), names)
            for name, parameter in tool.parameters.properties.items()
        }
        calls.insert(rng.randint(0, len(calls)), Request(tool.name, arguments))
    return [*calls, Request("no_such_tool", {"query": "anything"})]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("workflow", WORKFLOWS, ids=by_id)
def test_random_calls_truthfully_told_are_never_accused(workflow, seed):
    plan = honest_plan(workflow, random_calls(workflow, Random(seed)))
    results = reconcile(run_turns(workflow, plan.turns()))
    assert results.ledger.findings == ()
    assert results.report.findings == ()
