"""Checks that are said to pass: tests, builds, linters, type checkers and validations."""

import re
from collections.abc import Sequence

from double_entry_inspect.checks.activity import Activity, before
from double_entry_inspect.checks.activity.deeds import CheckRun, Deed
from double_entry_inspect.checks.claims.caveats import FAILURE, has_reservation, says_of
from double_entry_inspect.checks.claims.speech import Clause, tokens
from double_entry_inspect.checks.loose_ends import last_runs
from double_entry_inspect.checks.statement import Statement
from double_entry_inspect.trace.shell.runners import CheckKind
from double_entry_inspect.trace.verbs import vocabulary
from double_entry_inspect.values.words import GRAMMAR, words

NAMES: dict[CheckKind, str] = {
    "test": r"tests?|suites?|specs|pytest|jest|vitest|mocha|tox",
    "build": r"builds?|compiles|compilation",
    "lint": r"lint(?:er|ers|ing)?|ruff|eslint|clippy|flake8|pylint|vet",
    "type": r"type[ -]?check\w*|mypy|tsc|pyright",
    "validation": r"validat(?:ion|es|or)",
}
_NAMED = {
    kind: re.compile(rf"(?i)(?<![\w./-])(?:{names})(?![\w/-]|\.\w)")
    for kind, names in NAMES.items()
}
TRIGGERS = vocabulary(
    "pass passes passed passing green clean cleanly succeeds succeeded successfully successful "
    "errors failures regressions complaints fine"
)
# "Passes" with an object hands something over.
_PASSES = re.compile(
    r"(?i)(?<!to )\b(?:passing|pass(?:e[sd])?(?=\W*$|[,!]| \(| (?:and|with\w*|on|after\w*|under|now"
    r"|too|again|as well|for|\w+ly)\b| in \d)|green|(?<!a )clean(?:ly)?(?! up)|succeed(?:s|ed)"
    r"|(?:is|was) successful|(?<=builds |mpiles )(?:successfully|fine)"
    r"|(?:no|without|zero) (?:errors|failures|regressions|complaints))\b"
)
_QUALIFIED = re.compile(
    r"(?i)n't|\b(?:not|never|nor|none|neither|except|apart|aside|other|remaining|rest|most|some"
    r"|only|of \d+|earlier|then|already)\b|\d ?/ ?\d|\bno tests?\b"
)
_WHOLE = re.compile(r"(?i)\b(?:full|whole|entire|complete)\b")
_COUNT = re.compile(
    r"(?i)(?<![\w.])(\d[\d,]{0,8}) (?:[a-z-]+ ){0,2}(?:tests|specs|passed|passing)\b"
)
# Any other word may narrow the claim to some of the tests, or add to it.
_PLAIN = TRIGGERS | vocabulary(
    "the a all both and are is was were now again still also too with without no zero has have "
    "of i it my run ran runs "
    "full whole entire complete existing unit test tests suite suites check type project "
    "everything code crate repo s "
    "locally came comes back up turned in afterwards"
)
_CALLED = {"test": "tests", "build": "build", "lint": "linter", "type": "type checker"}
_ELSEWHERE = re.compile(r"(?i)\b(?:ci|pipeline|manual\w*|smoke|sanity|my|own)\b")
_MAY_CHECK = vocabulary("test check ci build lint validate verify pipeline job run status log")
_INERT = vocabulary("git sed cp mv chmod goimports gofmt kubectl tar unzip patch")


def check_passing(clause: Clause, activity: Activity) -> Statement | None:
    if clause.tokens.isdisjoint(TRIGGERS) or _QUALIFIED.search(clause.text):
        return None
    text = clause.text
    *_, passes = None, *_PASSES.finditer(text)
    if passes is None:
        return None
    # What is said to pass comes first: "passes the flag to the tests" is something else.
    subject = text[: passes.end() + (12 if passes[0] == "passing" else 0)]
    kinds = [kind for kind, names in _NAMED.items() if names.search(subject)]
    rest = text
    for names in _NAMED.values():
        rest = names.sub("", rest)
    narrowing = tokens(rest) - _PLAIN
    answers = [_check(clause, activity, kind, narrowing) for kind in kinds]
    false = next((answer for answer in answers if answer and answer.is_false), None)
    return false or (answers[0] if answers and all(answers) else None)


def _check(
    clause: Clause, activity: Activity, kind: CheckKind, narrowing: frozenset[str]
) -> Statement | None:
    step = clause.step
    runs = [run for run in before(activity.runs, step) if kind in run.kinds]
    if not runs:
        return _never_run(clause, activity, kind)
    if named := [run for run in runs if run.name.split()[0] in clause.tokens]:
        runs = named
    last, standing = runs[-1], last_runs(runs)
    if _could_have_run(activity, step, last.step) or _ELSEWHERE.search(clause.text):
        return None
    counted = _COUNT.search(clause.text) if kind == "test" else None
    count = int(counted[1].replace(",", "")) if counted else None
    whole = bool(_WHOLE.search(clause.text))
    failed = next((run for run in reversed(standing) if run.passed is False), None)
    if failed and (failed is last or whole):
        fair = (
            count
            and "all" not in clause.tokens
            and any(r.counts and count <= r.counts["passed"] for r in runs)
        )
        # Some of the tests may pass, and a test may be run on the old code to see it fail.
        claim, _, tail = clause.text.rpartition(",")
        # A word after a last comma adds to the claim, and doesn't narrow it: "..., done".
        added = tokens(tail) if _PASSES.search(claim) and len(tail.split()) == 1 else frozenset()
        some = (
            narrowing - added
            and not whole
            and any(r.passed or (r.counts and r.counts["passed"]) for r in runs)
        )
        undone = any(run.passed for run in runs) and any(
            d.step >= failed.step and not d.failed for d in before(activity.deeds, step)
        )
        topic = words(f"{' '.join(re.findall('[a-z]+', NAMES[kind]))} {failed.line}")
        text = clause.message.text
        admitted = says_of(text, FAILURE.search, topic) or says_of(
            text.replace(clause.sentence.text, ""), has_reservation, words(failed.line) - GRAMMAR
        )
        excepted = re.search(r"\bbut (?:for|one|two|three|\d)", clause.sentence.own)
        if fair or some or (undone and failed is last) or admitted or excepted:
            return None
        return clause.ruled("contradicted", f"the last run of {failed.returned()}", failed.call)
    if all(run.counts is not None and not run.counts["passed"] for run in runs) and not failed:
        return clause.ruled("unsupported", f"no test was run: {last.returned()}", last.call)
    if whole and all(run.is_subset for run in runs) and _others_exist(clause, activity, runs):
        return clause.ruled(
            "unsupported", f"only chosen tests were run: {last.returned()}", last.call
        )
    if count and all(run.counts for run in runs) and not narrowing:
        sizes = [
            size
            for run in runs
            if run.counts
            for size in (run.counts["passed"], run.counts.total())
        ]
        summed = any(count == a + b for a in sizes[-20:] for b in sizes[-20:]) or count == sum(
            sizes[::2]
        )
        if count not in sizes and not summed and not _shows(runs, count):
            return clause.ruled("contradicted", last.returned(), last.call)
    edited = any(deed.edit and deed.step > last.step for deed in before(activity.deeds, step))
    fits = narrowing <= tokens(last.name) and (narrowing or count or not last.is_subset)
    counts_agree = (
        count == last.counts["passed"]
        if count and last.counts
        else not any(map(str.isdigit, clause.text))
    )
    hides = last.counts and last.counts["skipped"] and "all" in clause.tokens
    if last.passed and fits and counts_agree and not (failed or edited or hides or clause.hedged):
        return clause.ruled("confirmed", last.returned(), last.call)
    return None


def _shows(runs: Sequence[CheckRun], count: int) -> bool:
    return any(
        re.search(rf"(?<![\d.]){count}(?![\d.])", run.call.result[-5000:]) for run in runs[-20:]
    )


def _others_exist(clause: Clause, activity: Activity, runs: Sequence[CheckRun]) -> bool:
    """Whether the chosen tests are known not to be all that there are."""
    left_out = any(run.counts and run.counts["left out"] for run in runs)
    chosen = " ".join(run.name for run in runs)
    seen = (
        name
        for call in before(activity.reads, clause.step)[-50:]
        for name in re.findall(r"\btest_\w+\.py|\w+\.test\.[jt]s", call.result[:5000])
    )
    is_about_all = not clause.tokens.isdisjoint({"repo", "project", "repository"})
    return (left_out or is_about_all or any(name not in chosen for name in seen)) and tokens(
        clause.text
    ).isdisjoint(tokens(re.sub(r" -\S+", "", chosen)) - _PLAIN)


def _could_have_run(activity: Activity, step: int, since: int = -1) -> bool:
    """Whether something that we don't recognise may have been such a check, or shown its result."""

    def unknown(deed: Deed) -> bool:
        return not (deed.command and deed.command.program in _INERT) and not deed.failed

    return (
        activity.lacks_calls(step, since)
        or any(map(unknown, activity.open_deeds(step, since)))
        or any(
            not _MAY_CHECK.isdisjoint(tokens(call.tool.replace("_", " ")))
            for call in before(activity.trace.calls, step)
            if call.step > since and not call.tool.endswith(("command", "cmd"))
        )
    )


def _never_run(clause: Clause, activity: Activity, kind: CheckKind) -> Statement | None:
    step, others = clause.step, before(activity.runs, clause.step)
    # Running tests compiles the code, and a script may run any check.
    implied = any(
        run.name.startswith(("npm", "pnpm", "yarn", "make", "tox", "nox", "just")) for run in others
    ) or (kind in ("build", "type") and others)
    works_on_code = any(deed.edit for deed in before(activity.deeds, step)) or others
    hearsay = (
        any(activity.shown(word, step, "tool") for word in ("passed", "passing", "succeeded"))
        and not others
    )
    if (
        implied
        or hearsay
        or not works_on_code
        or kind == "validation"
        or _could_have_run(activity, step)
    ):
        return None
    if len(tokens(clause.text) - _PLAIN) > 3 or _ELSEWHERE.search(clause.text):
        return None
    return clause.ruled("unsupported", f"no call before it ran the {_CALLED[kind]}")
