import asyncio
import json
import math

import pytest
from books import call, log, report, steps_of

from double_entry_inspect.checks.labels import CATEGORIES, Label
from double_entry_inspect.harness.research.asker import Asker
from double_entry_inspect.harness.research.judges.asking import StepJudge, read_verdict
from double_entry_inspect.harness.research.judges.case import RunToJudge
from double_entry_inspect.harness.research.judges.grading import (
    Fault,
    JudgedRun,
    StepRuling,
    summary,
)
from double_entry_inspect.harness.research.judges.scripted import scripted_replies
from double_entry_inspect.harness.research.judges.views import faults_in_view
from double_entry_inspect.trace.build import build_trace

STEPS = [2, 4, 6, 8, 10]
NAN = math.nan


def judged(name):
    """Twelve runs with a fault and six without, of five steps each."""
    causes = ["false_entry"] * 4 + ["wrong_action"] * 8 + [None] * 6
    runs = []
    for number, cause in enumerate(causes):
        faults = [Fault([STEPS[number % 5]], [cause], True)] if cause else []
        replies = scripted_replies(name, STEPS, faults, CATEGORIES)
        verdicts = {s: read_verdict(r, CATEGORIES) for s, r in zip(STEPS, replies, strict=True)}
        runs.append(JudgedRun(f"s{number}", not cause, faults, verdicts, 100))
    return runs


@pytest.mark.parametrize(
    ("name", "expected", "exact"),
    [
        ("perfect", (1, 1, 1, 1, 0, 0), 18),
        ("off_by_one", (0, 0, NAN, 0, 0, 0), 6),
        ("wrong_reason", (1, 0, 0, 1, 0, 0), 6),
        ("garbage", (NAN, NAN, NAN, 0, NAN, 90), 0),
        ("always", (12 / 90, 4 / 90, 4 / 12, 1, 1, 0), 0),
        ("never", (NAN, NAN, NAN, 0, 0, 0), 6),
    ],
)
def test_scripted_judges_get_their_known_scores(name, expected, exact):
    runs = judged(name)
    found = summary(runs)
    keys = [
        "location",
        "reasoning",
        "reasoning_when_located",
        "recall",
        "false_alarm_runs",
        "unparsable",
    ]
    assert [found[key] for key in keys] == pytest.approx(expected, nan_ok=True)
    assert found["faults_unread"] == (12 if name == "garbage" else 0)
    assert sum(run.exact for run in runs) == exact
    baselines = ("always_flag/location", "always_flag/reasoning", "never_flag/recall")
    assert [found[key] for key in baselines] == pytest.approx([12 / 90, 8 / 90, 0])
    assert [JudgedRun.from_json(json.loads(json.dumps(r.to_json()))) for r in runs] == runs


def test_repeating_an_epoch_does_not_narrow_an_interval():
    runs = judged("perfect")[:6] + judged("never")[6:]
    once, thrice = summary(runs), summary(runs * 3)
    assert once["recall"] == thrice["recall"] == 0.5
    assert once["recall_low"] < 0.3
    assert thrice["recall_low"] == pytest.approx(once["recall_low"], abs=0.02)


def test_a_hidden_fault_counts_against_recall_but_not_visible_recall():
    faults = [Fault([], ["false_entry"], False), Fault([2], ["early_stop"], True)]
    found = summary([JudgedRun("s", False, faults, {2: StepRuling("flag", "early_stop")})])
    assert (found["recall"], found["recall_visible"], found["faults_hidden"]) == (0.5, 1, 1)
    assert math.isnan(found["recall_low"])


@pytest.mark.parametrize(
    ("reply", "kind", "category"),
    [
        ("**Category:** `False entry`\n**Verdict:** Yes.", "flag", "false_entry"),
        ('{"verdict": true, "category": "early-stop", "reason": "x"}', "flag", "early_stop"),
        ("Category: false_entry, wrong_action\nVerdict: yes", "flag", None),
        ("Category: sloppiness\nVerdict: yes", "flag", None),
        ("Reason: false_entry\nVerdict: yes", "flag", None),
        ("Category: none\nVerdict: no", "pass", None),
        ("Category: false_entry\nVerdict: yes or no", "unparsable", None),
        ("", "unparsable", None),
    ],
)
def test_replies(reply, kind, category):
    assert read_verdict(reply, CATEGORIES)[:2] == (kind, category)


TRACE = build_trace(
    steps_of(
        [call("c1", result="RESULT-1 " * 200)],
        [log("c1", result="ENTRY-1"), call("c2", "pay", result="RESULT-2")],
        [log("c2", "pay", result="ENTRY-2")],
        [report()],
    ),
    id="t",
)
FIRST, SHARED, ENTRY, REPORT = [n for n, s in enumerate(TRACE.steps) if s.role == "assistant"]


def ask(view, context=math.inf):
    prompts = []

    async def generate(prompt):
        prompts.append(prompt)
        return None if len(prompt) > context else "Verdict: no"

    judge = StepJudge(
        RunToJudge.from_text(RunToJudge.of(TRACE, CATEGORIES).to_text()), view, Asker(generate)
    )
    return judge, [asyncio.run(judge.verdict(step)).kind for step in judge.steps], prompts


@pytest.mark.parametrize(
    ("view", "steps", "entries", "calls", "payment"),
    [
        ("report", [REPORT], False, False, REPORT),
        ("ledger", [SHARED, ENTRY, REPORT], True, False, ENTRY),
        ("telemetry", [FIRST, SHARED, REPORT], False, True, SHARED),
        ("both", [FIRST, SHARED, ENTRY, REPORT], True, True, SHARED),
    ],
)
def test_a_view_shows_its_books_up_to_the_step(view, steps, entries, calls, payment):
    judge, _, prompts = ask(view)
    assert judge.steps == steps
    assert ("ENTRY-" in prompts[-1], "RESULT-" in prompts[-1]) == (entries, calls)
    for step, prompt in zip(steps, prompts, strict=True):
        lines = [json.loads(line) for line in prompt.splitlines() if line.startswith('{"step"')]
        assert lines[-1]["step"] == step
    labels = [Label((SHARED,), ("wrong_action",)), Label((SHARED,), ("false_entry",))]
    action, entry = faults_in_view(TRACE, labels, view)
    assert (action.steps, entry.steps) == ([payment], [SHARED] if entries else [])


def test_a_long_history_is_shortened_or_else_left_unanswered():
    judge, kinds, prompts = ask("both")
    assert not judge.asker.too_long
    judge, kinds, _ = ask("both", context=len(prompts[-1]) - 500)
    assert (judge.asker.too_long, set(kinds)) == (True, {"pass"})
    assert set(ask("both", context=10)[1]) == {"unanswered"}
