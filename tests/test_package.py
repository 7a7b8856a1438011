"""The names that users depend on, and what importing them costs."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from inspect_ai.util import registry_create, registry_info

import double_entry_inspect

NEEDED = {
    "attribute_failure": {"method": "structural"},
    "attach_setup": {"logging": "immediate", "writes": None},
}


def test_the_python_interface():
    names = "Audit Finding InputError Problem Workflow audit audit_run double_entry load_workflows"
    assert double_entry_inspect.__all__ == [*names.split(), "logged_tools", "workflow_tools"]
    for name in double_entry_inspect.__all__:
        assert getattr(double_entry_inspect, name).__name__ == name


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        *(("scorer", name) for name in ("ledger", "report", "outcome", "evidence", "claims")),
        *(("scorer", name) for name in ("evidence_rates", "trust", "flag_grades")),
        *(("solver", name) for name in ("workflow_setup", "workflow_agent", "judge_steps")),
        *(("solver", name) for name in NEEDED),
    ],
)
def test_inspect_finds_it_by_name(kind, name):
    made = registry_create(kind, f"double_entry_inspect/{name}", **NEEDED.get(name, {}))
    assert registry_info(made).name == f"double_entry_inspect/{name}"


def test_no_command_loads_inspect_before_it_needs_to():
    code = """
import importlib, sys
from double_entry_inspect.cli.main import COMMANDS
for name in COMMANDS:
    importlib.import_module(f"double_entry_inspect.cli.{name}")
    assert "inspect_ai" not in sys.modules, name
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_no_name_stands_for_two_classes():
    source = Path(double_entry_inspect.__file__).parent
    texts = (path.read_text("utf-8") for path in source.rglob("*.py"))
    found = Counter(name for text in texts for name in re.findall(r"(?m)^class ([A-Z]\w+)", text))
    assert [name for name, count in found.items() if count > 1] == []
