"""Every name in `names.json` and `cases.json` was released. More may be added, and none may go."""

import json
from pathlib import Path

import pytest
from inspect_ai.model import get_model
from released import public

import double_entry_inspect

NAMES = json.loads(Path(__file__).with_name("names.json").read_text("utf-8"))
CASES = json.loads(Path(__file__).with_name("cases.json").read_text("utf-8"))
POSITIONAL = ("POSITIONAL_OR_KEYWORD", "VAR_POSITIONAL")


def missing(released, present):
    return sorted(set(released) - set(present))


def test_root_names():
    assert not missing(NAMES["root"], double_entry_inspect.__all__)
    assert issubclass(double_entry_inspect.InputError, ValueError)


@pytest.mark.parametrize("name", NAMES["parameters"])
def test_a_released_call_still_fits(name):
    old, new = NAMES["parameters"][name], public.parameters(name)
    assert not missing(old, new)
    in_order = [each for each in old if old[each]["kind"] in POSITIONAL]
    assert [each for each in new if new[each]["kind"] in POSITIONAL][: len(in_order)] == in_order
    for each, now in new.items():
        if each not in old:
            assert now["default"] != "required" or now["kind"].startswith("VAR_"), each
        elif old[each]["default"] != "required":
            assert now["default"] == old[each]["default"], each


@pytest.mark.parametrize("name", NAMES["members"])
def test_fields_and_methods(name):
    assert not missing(NAMES["members"][name], public.members(name))


@pytest.mark.parametrize("line", NAMES["flags"])
def test_commands_and_flags(line):
    assert not missing(NAMES["flags"][line], public.flags(line))


@pytest.mark.parametrize("output", NAMES["json"], ids=lambda output: output["command"])
def test_json_keys(output):
    assert not missing(output["keys"], public.json_keys(output["command"], output["status"]))


@pytest.mark.parametrize("entry", NAMES["registry"])
def test_inspect_makes_it_with_each_released_argument(entry):
    kind, name = entry.split()
    if kind == "scanner":
        pytest.importorskip("inspect_scout")
    made = public.create(kind, name, **NAMES["registry"][entry])
    assert len(made.dataset) > 0 if kind == "task" else callable(made)


@pytest.mark.parametrize("name", NAMES["models"])
def test_models(name):
    assert str(get_model(name, memoize=False)) == name


@pytest.mark.parametrize("cases", CASES, ids=lambda cases: f"{cases['task']} {cases['arguments']}")
def test_case_ids(cases):
    assert not missing(cases["ids"], public.case_ids(cases["task"], **cases["arguments"]))
