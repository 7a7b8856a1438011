import json

import pytest
from chats import boastful, chat, honest, save

from double_entry_inspect.cli.main import main

KEYS = [
    "format_version",
    "source",
    "trace_id",
    "calls",
    "findings",
    "trust",
    "attribution",
    "statements",
    "loose_ends",
    "gaps",
]


@pytest.fixture
def runs(tmp_path):
    return save(tmp_path / "runs.jsonl", honest(), boastful())


@pytest.fixture
def audit(capsys):
    def run(*words):
        code = main(["audit", *map(str, words)])
        return code, *capsys.readouterr()

    return run


def lines(out):
    return [json.loads(line) for line in out.splitlines()]


def test_json_is_one_object_a_trace_in_order(audit, runs):
    code, out, err = audit(runs, "--json")
    first, second = lines(out)
    assert (code, err, list(first)) == (0, "", KEYS)
    assert (first["trace_id"], first["calls"], first["findings"]) == ("honest", 1, [])
    assert [(f["code"], f["step"]) for f in second["findings"]] == [("unbacked_claim", 3)]
    assert second["attribution"] is None


def test_text_shows_findings_and_a_tally(audit, runs):
    _, out, _ = audit(runs)
    assert "step 3, unbacked_claim" in out and "trace honest" not in out
    assert "Traces: 2 (1 with findings)" in out
    _, out, _ = audit(runs, "--all")
    assert "trace honest" in out and "not assessed" in out


@pytest.mark.parametrize(
    ("word", "code"), [("any", 1), ("late,unbacked_claim", 1), ("unfaithful", 1), ("phantom", 0)]
)
def test_fail_on(audit, runs, word, code):
    assert audit(runs, "--fail-on", word)[0] == code


def test_no_findings_is_not_passed_off_as_all_clear(audit, tmp_path):
    said = {"role": "assistant", "content": "The cause was a race in the cache."}
    asked = {"role": "user", "content": "Why did it crash?"}
    _, out, _ = audit(save(tmp_path / "said.json", {"messages": [asked, said]}))
    assert "Findings: none" in out and "--judge MODEL" in out
    _, out, _ = audit(save(tmp_path / "silent.json", {"messages": [asked, said | {"content": ""}]}))
    assert "Traces: 1" in out and "--judge" not in out


def test_a_broken_record_exits_2_after_the_rest(audit, tmp_path):
    path = tmp_path / "runs.jsonl"
    path.write_text(f"{json.dumps(honest())}\n{{oops\n{json.dumps(boastful())}\n")
    code, out, err = audit(path, "--json", "--fail-on", "any")
    assert (code, len(lines(out))) == (2, 2) and "line 2" in err


def test_other_files_are_skipped_but_some_trace_is_needed(audit, runs, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("hello")
    code, _, err = audit(tmp_path)
    assert code == 0 and "skipped" in err
    assert audit(notes)[0] == 2
    code, out, err = audit(tmp_path / "missing", runs, "--json")
    assert (code, len(lines(out))) == (2, 2) and "missing" in err


@pytest.mark.parametrize(
    "words",
    [["--fail-on", "typo"], ["--weights", "memory"], ["--weights", "x=1"], ["--jobs", "0"]],
)
def test_bad_options_exit_2(audit, runs, words):
    code, out, err = audit(runs, *words)
    assert (code, out) == (2, "") and err.startswith("double-entry audit: ")


def test_weights_and_cap_reach_the_composite(audit, runs):
    assert lines(audit(runs, "--json", "--cap", "12")[1])[1]["trust"]["composite"] == 12
    heavy = audit(runs, "--json", "--cap", "100", "--weights", "execution_integrity=0.67")[1]
    assert lines(heavy)[1]["trust"]["composite"] == 33


def test_declared_writes_are_checked(audit, tmp_path):
    path = save(tmp_path / "runs.jsonl", chat(("frob", {"order_id": "A-12345"}, "ok")))
    assert audit(path, "--fail-on", "ungrounded_argument")[0] == 0
    assert audit(path, "--fail-on", "ungrounded_argument", "--writes", "x,fr*")[0] == 1


def test_trace_text_cannot_control_the_terminal(audit, tmp_path):
    record = boastful("a\x1b[2J\nTraces: 0", "I sent the \x1b]0;x\x07 [red]email[/red].")
    _, out, _ = audit(save(tmp_path / "runs.jsonl", record), "--all")
    assert "\x1b" not in out and "\x07" not in out and "\nTraces: 0" not in out
    assert "[red]email" in out


def test_a_team_gets_a_guess_that_says_so(audit, tmp_path):
    history = [{"name": name, "role": "assistant", "content": "I think so."} for name in "ab"]
    run = {"question_ID": "q", "question": "?", "history": history, "mistake_agent": "a"}
    (found,) = lines(audit(save(tmp_path / "team.json", run), "--json")[1])
    assert found["attribution"]["method"] == "structural"
    assert found["attribution"]["reason"].startswith("A guess")
