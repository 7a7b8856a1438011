import asyncio
import subprocess
import sys
from copy import deepcopy

import pytest
from chats import boastful, honest, save
from judging import agreeing, scripted

from double_entry_inspect import InputError, audit, audit_run


def codes(result):
    return [finding.code for finding in result.findings]


def test_messages_and_records_give_what_a_file_gives(tmp_path):
    record = boastful()
    (saved,) = audit(save(tmp_path / "run.jsonl", record))
    for run in (record, record["messages"], tuple(record["messages"])):
        assert audit_run(run).findings == saved.findings != ()
    assert record == boastful()
    assert audit_run(honest()).findings == ()


def test_an_sdks_objects_can_be_among_the_messages():
    chat = pytest.importorskip("openai.types.chat")
    messages = [
        chat.ChatCompletionMessage(**message) if message["role"] == "assistant" else message
        for message in boastful()["messages"]
    ]
    assert codes(audit_run(messages)) == ["unbacked_claim"]


def test_inspects_messages_and_samples(run_eval):
    from inspect_ai.log import read_eval_log
    from inspect_ai.model import messages_from_openai

    # Converted together, the final message would be merged into the one before it.
    *work, final = boastful()["messages"]
    messages = [
        each for part in (work, [final]) for each in asyncio.run(messages_from_openai(part))
    ]
    assert codes(audit_run(messages)) == ["unbacked_claim"]
    location = run_eval("double_entry_inspect/validation", "scripted/late_entry", limit=1).location
    log = read_eval_log(location)
    before = deepcopy(log.samples[0])
    (saved,) = audit(location)
    assert audit_run(log.samples[0]).findings == saved.findings != ()
    assert log.samples[0] == before
    with pytest.raises(InputError, match="EvalLog is not one run"):
        audit_run(log)


LOOP = []
LOOP.append(LOOP)


@pytest.mark.parametrize(
    ("run", "cause"),
    [
        ("runs.jsonl", "it is text"),
        (None, "not a trace"),
        ([], "not a trace"),
        ({"a": 1}, "not a trace"),
        (object(), "not a trace"),
        (LOOP, "Circular"),
        ([honest(), honest()], "2 runs"),
        ([{"role": "user", "content": "Hi"}, 3], "message 1: not an object"),
        ([{"role": "wizard", "content": "Hi"}], "message 0: unknown role"),
    ],
)
def test_what_is_no_run_is_refused(run, cause):
    with pytest.raises(InputError, match=cause):
        audit_run(run)


def test_a_judge_is_asked_from_inside_a_running_loop():
    seen = []

    async def guard():
        return audit_run(boastful(), judge=scripted(agreeing(), seen=seen))

    result = asyncio.run(guard())
    assert codes(result) == ["unbacked_claim"] and seen and result.trust.judge.error is None


def test_plain_messages_do_not_load_inspect():
    code = f"import double_entry_inspect as d, sys; d.audit_run({boastful()!r}); "
    subprocess.run(
        [sys.executable, "-c", f"{code}assert 'inspect_ai' not in sys.modules"], check=True
    )
