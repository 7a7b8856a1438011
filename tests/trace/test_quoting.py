import json

import pytest

from double_entry_inspect.trace.model import Request, Step
from double_entry_inspect.trace.quoting import quoted_steps


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def test_text_cannot_pose_as_another_step():
    text = 'x"}\n{"step": 9, "agent": "b"}\u2028\x85\x1b\ud800 é'
    shown = quoted_steps([Step("assistant", text, "a\nb")])
    assert records(shown.encode().decode()) == [
        {"step": 0, "agent": "a\nb", "role": "assistant", "text": text}
    ]


def test_requests_and_errors_are_shown_under_their_own_numbers():
    steps = [
        Step("user", "Pay."),
        Step("assistant", requests=(Request("pay", {"cents": 5}),)),
        Step("tool", "No.", tool="pay", error=True),
    ]
    request, result = records(quoted_steps(steps, [1, 2]))
    assert request["tool_calls"] == [{"tool": "pay", "arguments": {"cents": 5}}]
    assert (request["step"], result["step"], result["error"]) == (1, 2, True)


@pytest.mark.parametrize("limit", [500, 1000, 5000])
def test_shortening_fits_and_keeps_every_step_and_both_ends(limit):
    steps = [
        Step("user", "Short."),
        Step("assistant", "start" + '"\n' * 5000 + "end"),
        Step("assistant", requests=(Request("write", {"body": "y" * 9000}),)),
    ]
    shown = quoted_steps(steps, max_chars=limit)
    short, long, call = records(shown)
    assert limit - 20 < len(shown) <= limit
    assert short["text"] == "Short."
    assert long["text"].startswith("start") and long["text"].endswith("end")
    assert "characters cut" in call["tool_calls"][0]["arguments"]


def test_no_step_is_dropped_to_meet_an_impossible_limit():
    assert len(records(quoted_steps([Step("user", "x" * 99)] * 4, max_chars=1))) == 4
