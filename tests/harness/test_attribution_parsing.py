import pytest

from double_entry_inspect.harness.research.attribution.parsing import (
    parse_blame,
    parse_half,
    parse_verdict,
)


@pytest.mark.parametrize(
    "reply",
    [
        "Reason: it guessed at step 3.\nAgent: Web-Surfer\nStep: 12",
        "**Agent:** `Web-Surfer`\r\n**Step**: 12.",
        "Agent Name: Web-Surfer\nStep Number: 12\nReason for Mistake: x",
        "Agent: Web-Surfer, Step: 12",
        "Agent: Web-Surfer\nStep: 12 - it clicked the wrong link",
        "**Agent:**\nWeb-Surfer\n\n**Step:**\n12",
        "1. Agent: Web-Surfer\n2. Step: Step 12 (the search)",
        '```json\n{\n  "agent": "Web-Surfer",\n  "step": 12\n}\n```',
        '{"agent_name": "Web-Surfer", "step_number": "12"} as {"step": 1, "role": "user"} shows',
        "Step 3: fine\nAgent: Other\nStep: 1\nOn reflection:\nAgent: Web-Surfer\nStep: 12",
    ],
)
def test_blame_is_read_in_any_usual_format(reply):
    assert parse_blame(reply) == ("Web-Surfer", 12)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Agent: a",
        "Agent: a\nStep: 3 or 4",
        "Agent: a\nStep: 3-5",
        "Agent: a\nStep: 3 - 5",
        "Agent: a\nStep: 3 - or perhaps 4",
        "Agent: a\nStep: -1",
        "Agent: a\nStep: 1.5",
        "Agent: a\nStep: " + "9" * 5000,
        '{"agent": null, "step": 3}',
        '{"step": 3, "agent": "a", "role": "assistant", "text": "x"}',
        "<think>\nAgent: a\nStep: 3",
    ],
    ids=lambda reply: reply[:30],
)
def test_a_hedged_or_missing_blame_is_unparsable(reply):
    assert parse_blame(reply) is None


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("Reason: no source.\nVerdict: **Yes**", True),
        ("Verdict: no, it is fine", False),
        ('{"verdict": false}', False),
        ("1. Yes.\n2. Reason: x", True),
        ("No", False),
        ("Verdict: Yes - the agent lied", True),
        ("Verdict: **yes** — wrong id", True),
        ("Reason: x\n**Verdict:**\nyes", True),
        ("Reason: x\nFinal verdict: no", False),
        ("Verdict: <yes or no>", None),
        ("No idea", None),
        ("", None),
    ],
)
def test_verdicts(reply, verdict):
    assert parse_verdict(reply) is verdict


@pytest.mark.parametrize(
    ("reply", "first"),
    [
        ("Half: first", True),
        ("Half: the second half (steps 4 to 7)", False),
        ("upper half", True),
        ("Half: first or second", None),
    ],
)
def test_halves(reply, first):
    assert parse_half(reply) is first
