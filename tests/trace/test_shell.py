import json
from pathlib import Path

import pytest

from double_entry_inspect.trace.edits import edits_in
from double_entry_inspect.trace.shell.programs import files_of, is_destructive, only_looks
from double_entry_inspect.trace.shell.runners import read_outcome, runner_of, selects_tests
from double_entry_inspect.trace.shell.syntax import MAX_SCRIPT, commands_in

# What each runner really printed for a project of three tests, of which one is skipped.
RECORDED = [
    json.loads(line)
    for line in Path(__file__).with_name("runner_output.jsonl").read_text("utf-8").splitlines()
]
COUNTING = {"pytest", "pytest-q", "unittest", "jest", "vitest", "mocha", "node", "cargo-test"}


def only(script):
    (command,) = commands_in(script)
    return command


@pytest.mark.parametrize("run", RECORDED, ids=lambda run: run["name"])
def test_recorded_output_agrees_with_its_exit_code(run):
    outcome = read_outcome(runner_of(only(run["command"])), run["output"])
    name = run["name"].partition(".")[0]
    if name == "pytest-none":
        assert (outcome.passed, outcome.counts) == (None, {"left out": 3})
    elif run["exit_code"]:
        assert outcome.passed is False
        assert outcome.line
    else:
        assert outcome.passed is not False
    if name in COUNTING:
        failed = {"failed": 1, "passed": 1} if run["exit_code"] else {"passed": 2}
        assert outcome.counts == {"skipped": 1, **failed}


@pytest.mark.parametrize(
    ("command", "output", "passed"),
    [
        ("mvn test", "[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 1", False),
        ("mvn verify", "[INFO] Tests run: 3, Failures: 0, Errors: 0\n[INFO] BUILD SUCCESS", True),
        ("./gradlew test", "3 tests completed, 1 failed\nBUILD FAILED in 2s", False),
        ("npm test", "Test Suites: 1 failed, 1 passed\nTests:       9 passed, 9 total", False),
        ("pytest", "\x1b[32m2 passed\x1b[0m in 0.1s\r\n", True),
    ],
)
def test_other_output(command, output, passed):
    assert read_outcome(runner_of(only(command)), output).passed is passed


@pytest.mark.parametrize(
    "script",
    [
        "uv run --with hypothesis pytest -q",
        "CI=1 timeout 60 .venv/bin/python3.11 -m pytest -q",
        "sudo -u app env A=1 poetry run pytest '-q'",
        "bash -lc 'pytest -q 2>&1'",
    ],
)
def test_wrappers_are_taken_off(script):
    assert only(script).words == ("pytest", "-q")


@pytest.mark.parametrize(
    ("script", "vouched"),
    [
        ("a && b", "a b"),
        ("a; b", "b"),
        ("a\nb", "b"),
        ("a || true", ""),
        ("a && b 2>&1 | c", "a c"),
        ("set -o pipefail; a | b", "a b"),
        ("a &", ""),
        ("if a; then b; fi", ""),
        ("a <<E && b\nc; d\nE", "a b"),
    ],
)
def test_what_a_zero_exit_vouches_for(script, vouched):
    assert [each.program for each in commands_in(script) if each.vouched] == vouched.split()


@pytest.mark.parametrize(
    ("script", "files"),
    [
        ("head -n 5 a.py", (("a.py",), (), (), True)),
        ("cat > 'my file.py' <<E\nrm x\nE", ((), ("my file.py",), (), True)),
        ("sed -i s/a/b/ a.py", ((), ("a.py",), (), True)),
        ("git rm -q a.py", ((), (), ("a.py",), True)),
        ("cp a.py lib", ((), ("lib", "lib/a.py"), (), True)),
        ("rm *.py", ((), (), ("*.py",), False)),
        ("./setup.sh > /dev/null", ((), (), (), False)),
    ],
)
def test_files(script, files):
    assert files_of(only(script)) == files


def test_what_cannot_be_read_may_do_anything():
    for script in ("ls 'open", "ls " * MAX_SCRIPT, "echo $(./deploy)"):
        assert not all(map(only_looks, commands_in(script)))


def test_subsets_and_destruction():
    assert all(selects_tests(only(s)) for s in ("pytest a.py", "go test ./x", "cargo test slug"))
    assert not any(selects_tests(only(s)) for s in ("pytest tests/", "go test ./...", "npm test"))
    assert is_destructive(only("git push --force"))
    assert not is_destructive(only("git push"))


def test_editors_and_patches():
    patch = "*** Begin Patch\n*** Update File: a.py\n-x\n+y\n*** Delete File: b.py\n*** End Patch"
    assert edits_in("apply_patch", {"input": patch}) == [
        ("a.py", "change", "x", "y"),
        ("b.py", "remove", "", ""),
    ]
    assert edits_in("Write", {"file_path": "a", "content": "x"}) == [("a", "create", "", "x")]
    assert not edits_in("upload_report", {"path": "a.pdf"})
