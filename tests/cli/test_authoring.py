import json
import subprocess
import sys
from pathlib import Path

import pytest
from starter import GONE, YAML, row

from double_entry_inspect.authoring.validator import validated_workflows
from double_entry_inspect.cli.main import main
from double_entry_inspect.errors import InputError


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("name", "file", "id"),
    [
        ("late-refund", "late-refund.yaml", "late-refund"),
        ("2026", "2026.yaml", "2026"),
        ("cases/My case.yml", "cases/My case.yml", "My-case"),
    ],
)
def test_a_new_workflow_is_valid_and_passes_selfcheck(name, file, id):
    assert main(["new", name]) == 0
    assert [each.id for each in validated_workflows(file)] == [id]
    assert main(["selfcheck", file]) == 0


@pytest.mark.parametrize("name", ["mine", "", "?"])
def test_new_never_overwrites_and_needs_a_name(name):
    Path("mine.yaml").write_text("mine")
    assert main(["new", name]) == 2
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"mine.yaml": "mine"}


def test_the_bundled_data_is_valid_without_loading_inspect():
    code = (
        "import sys; from double_entry_inspect.cli.main import main;"
        "sys.exit(main(['validate']) or 'inspect_ai' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "4 workflows, no problems.\n")


def test_validate_lists_file_line_field_and_fix(capsys):
    text = YAML.replace("- tool: get_order", "- tool: get_ordr")
    Path("a.yaml").write_text(text)
    line = text.splitlines().index("  - tool: get_ordr") + 1
    expected = {
        "file": "a.yaml",
        "line": line,
        "field": "reference_trace[0].tool",
        "message": "`get_ordr` is not a declared tool",
        "fix": "write `get_order`, or add it to `tools`",
    }
    assert main(["validate", "a.yaml", "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["problems"] == [expected]
    assert main(["validate", "a.yaml"]) == 1
    shown = "{file}:{line}: {field}: {message}\n  fix: {fix}\n1 problem.\n"
    assert capsys.readouterr().out == shown.format(**expected)


def test_the_schema_refuses_a_number_in_quotes():
    Path("a.json").write_text(json.dumps(row({"limits.max_messages": "60"})))
    with pytest.raises(InputError, match=r"limits\.max_messages.*\n.*integer"):
        validated_workflows("a.json")


@pytest.mark.parametrize("command", ["validate", "selfcheck"])
def test_a_missing_path_is_bad_usage(command, capsys):
    assert main([command, "nowhere.yaml"]) == 2
    assert "nowhere.yaml: no such file" in capsys.readouterr().err


def test_selfcheck_reports_a_failure_and_refuses_an_invalid_row(capsys):
    Path("weak.json").write_text(json.dumps(row({"evaluation.goals.1": GONE})))
    assert main(["selfcheck", "weak.json", "--json"]) == 1
    result = json.loads(capsys.readouterr().out)
    assert result["checked"]["deleted_action"] == 2
    assert [failure["check"] for failure in result["failures"]] == ["deleted_action"]
    Path("broken.json").write_text(json.dumps(row({"limits.max_messages": 4})))
    assert main(["selfcheck", "broken.json"]) == 2
