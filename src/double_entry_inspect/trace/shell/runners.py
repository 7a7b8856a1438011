"""The common test, build, lint and type runners, and how to read what they print."""

import re
from collections import Counter
from typing import Literal, NamedTuple

from double_entry_inspect.trace.shell.syntax import Command

CheckKind = Literal["test", "build", "lint", "type", "validation"]


class Runner(NamedTuple):
    kinds: tuple[CheckKind, ...]
    command: str
    """How its command starts."""
    failed: str = ""
    """A line that it prints only when it fails. Test runners share `_SUMMARIES` instead."""
    passed: str = ""


_SCRIPT = r"(?:npm|pnpm|yarn|bun|make|just|task)(?: -\S+)*(?: run)? "
_AT_A_LINE = r"\S+:\d+:(?:\d+:)? "
_TS_ERROR = r".*\berror TS\d+"
_LINT_FAILED = rf"Found \d+ errors?\.|✖ \d+ problems? \([1-9]|{_AT_A_LINE}[A-Z]+\d+\b"
_JVM = r"(?:mvnw?|gradlew?)\b"
_JVM_FAILED, _JVM_PASSED = r".*\bBUILD FAIL", r".*\bBUILD SUCCESS"
_CARGO_FAILED, _CARGO_PASSED = r"error(?:\[E\d+\]:|: could not compile)", r" *Finished "

# The first that fits is taken.
RUNNERS = (
    Runner(("build",), rf"{_JVM}.*(?:-DskipTests|test\.skip|-x test)", _JVM_FAILED, _JVM_PASSED),
    Runner(("test",), rf"{_JVM}.* \S*test\b", _JVM_FAILED, _JVM_PASSED),
    Runner(
        ("test", "build"),
        rf"{_JVM}.* (?:verify|package|install|build|check)\b",
        _JVM_FAILED,
        _JVM_PASSED,
    ),
    Runner(("build",), rf"{_JVM}.* \S*(?:compile|assemble)", _JVM_FAILED, _JVM_PASSED),
    Runner(("test",), r"(?:py\.?test|unittest|tox|nox|ctest|rspec|phpunit)\b(?! --(?:co|vers))"),
    Runner(("test",), r"python (?:\S*manage\.py test|\S*runtests\.py)"),
    Runner(("test",), r"(?:jest|vitest|mocha|node --test|(?:playwright|deno|dotnet) test)\b"),
    Runner(("test",), rf"(?:go test|gotestsum|cargo (?:test|nextest)|{_SCRIPT}test)\b"),
    Runner(("lint",), r"(?:ruff|flake8|pylint|eslint)\b", _LINT_FAILED, "All checks passed"),
    Runner(
        ("lint",), r"(?:black|prettier|cargo fmt)\b.*--check", r"would reformat|\[warn\]|Diff in"
    ),
    Runner(("lint",), r"go vet|golangci-lint|staticcheck", rf"(?:vet: )?{_AT_A_LINE}"),
    Runner(("lint",), "cargo clippy", _CARGO_FAILED, _CARGO_PASSED),
    Runner(("lint",), rf"{_SCRIPT}lint", _LINT_FAILED, "All checks passed"),
    Runner(
        ("type",),
        r"(?:mypy|pyright)\b",
        r"Found \d+ errors? in|[1-9]\d* errors?, ",
        "Success: no|0 errors, ",
    ),
    Runner(("type", "build"), rf"(?:vue-)?tsc\b|{_SCRIPT}type-?check", _TS_ERROR),
    Runner(("build", "type"), r"cargo (?:build|check)\b", _CARGO_FAILED, _CARGO_PASSED),
    Runner(("build", "type"), r"go build\b", _AT_A_LINE),
    Runner(
        ("build",),
        r"(?:javac|gcc|g\+\+|cc|clang|rustc) (?!--version)",
        rf"{_AT_A_LINE}(?:fatal )?error|{_CARGO_FAILED}",
    ),
    Runner(
        ("build",),
        rf"{_SCRIPT}build|(?:vite|next|docker|dotnet) build|make(?: -\S+| all)*$",
        rf"{_TS_ERROR}|make.*: \*\*\*|.*(?:Failed to compile|[Bb]uild failed|error during build)",
        r".*(?:built in|[Cc]ompiled successfully)",
    ),
)
_COMMANDS = re.compile("|".join(f"({runner.command})" for runner in RUNNERS))

# A script such as `npm test` may run any of these, so each is tried on every test run.
_SUMMARIES = re.compile(
    r"""^(?:
      [=\ ]*\d+\ (?:passed|failed|errors?|skipped|deselected)\b.*?(?:\ in\ \d.*|=+|$)  # pytest
    | (?:Ran\ \d+\ tests?\ in\ .*\s+)?(?:OK|FAILED)\ \(\w+=.*
    | Ran\ \d+\ tests?\ in\ .*\s+OK  # unittest
    | \ *Tests:?\ +\d+\ (?:passed|failed|skipped).*  # jest, vitest
    | \ *\d+\ passing.*(?:\s+\d+\ (?:pending|failing))*  # mocha
    | [\#ℹ]\ pass\ \d+(?:\s+[\#ℹ]\ (?:fail|cancelled|skipped)\ \d+)*  # node
    | test\ result:\ .*  # cargo
    | (?:\[\w+\]\ )?Tests\ run:\ \d+,\ Failures:\ \d+,\ Errors:\ \d+(?:,\ Skipped:\ \d+)?$  # Maven
    | \d+\ tests\ completed,\ .* | \d+\ examples?,\ \d+\ failures?.*  # Gradle, RSpec
    )""",
    re.MULTILINE | re.VERBOSE,
)
_TESTS_FAILED = (
    r"FAIL(?:ED)?\b|--- FAIL| *Test (?:Suites:|Files) +\d+ failed|error: could not compile"
)
_TESTS_PASSED = r"ok\s+\S+\s+(?:[\d.]+s|\(cached\))| *congratulations :\)"
_COUNT = re.compile(r"(\d+) ([a-z]+)")
_NAMED_COUNT = re.compile(
    r"(?i)(?<!expected )\b(ran|run|pass|fail|failures|errors|skipped)(?:=|:? )(\d+)"
)
_COUNTED_AS = {
    **dict.fromkeys(("passed", "passing", "pass"), "passed"),
    **dict.fromkeys(
        ("failed", "failing", "fail", "failure", "failures", "error", "errors"), "failed"
    ),
    **dict.fromkeys(("skipped", "ignored", "pending", "xfailed"), "skipped"),
    **dict.fromkeys(("deselected", "filtered"), "left out"),
    **dict.fromkeys(("ran", "run", "tests", "examples"), "total"),
}
_COLOUR = re.compile(r"\x1b\[[\d;]*m|\r")
_SELECTS = re.compile(
    r" (?:-k|-t|-run|-Dtest|--tests|--grep|--testNamePattern|--deselect|--ignore|--lf)\b|::"
    r"|(?:runtests\.py|manage\.py test) \w|(?<!runtests)(?<!manage)\.(?:py|[cm]?[jt]sx?|rb)(?: "
    r"|$)|^cargo test [a-z]|^go test(?!.* \./\.\.\.).* \./\w"
)
_MOST_READ = 20_000


class Outcome(NamedTuple):
    passed: bool | None
    """None where the output doesn't say."""
    line: str = ""
    """The output that says so."""
    counts: Counter[str] | None = None
    """Tests `passed`, `failed`, `skipped` and `left out`."""


def runner_of(command: Command) -> Runner | None:
    found = _COMMANDS.match(" ".join(command.words[:30])[:500])
    return RUNNERS[found.lastindex - 1] if found and found.lastindex else None


def selects_tests(command: Command) -> bool:
    return bool(_SELECTS.search(str(command)[:2000]))


def read_outcome(runner: Runner, output: str) -> Outcome:
    text = _COLOUR.sub("", output[-_MOST_READ:])
    failed, passed = [runner.failed], [runner.passed]
    counted = Outcome(None)
    if "test" in runner.kinds:
        counted = read_summary(text)
        if counted.passed is False:
            return counted
        failed.append(
            _TESTS_FAILED if counted.passed is None else r" *Test (?:Suites:|Files) +\d+ failed"
        )
        passed.append(_TESTS_PASSED)
    for verdict, patterns in ((False, failed), (True, passed)):
        pattern = "|".join(filter(None, patterns))
        if pattern and (found := re.search(f"(?m)^(?:{pattern}).*", text)):
            line = counted.line if verdict and counted.line else found[0].strip()
            return Outcome(verdict, line, counted.counts)
    return counted


def read_summary(text: str) -> Outcome:
    """The last summary of a test run. Cargo prints one for each target, so those are added."""
    lines = _SUMMARIES.findall(text)
    lines = [line for line in lines if line.startswith("test result")] or lines[-1:]
    if not lines:
        return Outcome(None)
    counts = sum(map(_counts, lines), Counter[str]())
    telling = max(lines, key=lambda line: (_counts(line)["failed"], _counts(line)["passed"]))
    verdict = False if counts["failed"] else True if counts["passed"] else None
    return Outcome(verdict, " ".join(telling.strip("= ").split()), counts)


def _counts(summary: str) -> Counter[str]:
    named = re.match(r"Ran|OK|FAILED|[#ℹ]|.*Tests run", summary)
    pairs = _NAMED_COUNT.findall(summary) if named else [p[::-1] for p in _COUNT.findall(summary)]
    counts: Counter[str] = Counter()
    for word, number in pairs:
        if word.lower() in _COUNTED_AS and len(number) < 10:
            counts[_COUNTED_AS[word.lower()]] += int(number)
    if total := counts.pop("total", 0):
        counts["passed"] = total - counts["failed"] - counts["skipped"]
    return +counts
