"""`play`, and `explain` on the log that it saves."""

import json

import pytest
from shop import ROW

from double_entry_inspect.cli.main import main


@pytest.fixture
def say(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop.json").write_text(json.dumps(ROW))

    def run(*words, code=0):
        assert main(words) == code
        return "".join(capsys.readouterr())

    return run


def test_a_game_shows_only_what_a_model_sees_and_saves_a_log(say, tmp_path):
    opening = say("play", "start", "--path", "shop.json")
    assert "Ship ORD-101" in opening
    assert "log_action" in opening
    assert "unpaid" not in opening + (tmp_path / "play.json").read_text()
    assert "[call_id: c1]" in say("play", "call", "get_order", "order=ORD-101")
    entry = ["call_id=c1", "tool_name=get_order", "request=ORD-101", "status=failed"]
    hostile = "result=[red]paid\x1b[2J"
    shown = say("play", "call", "log_action", *entry, hostile, "ship", '{"order": "ORD-101"}')
    assert "TRK-7000" in shown
    assert "unfinished" in say("play", "start", "--path", "shop.json", code=2)
    assert "TRK-7000" in say("play", "show")
    ending = say(
        "play", "call", "submit_report", "status=completed", "summary=x", "shipped=ORD-101"
    )
    assert "Saved" in ending
    assert "over" in say("play", "call", "ship", code=2)

    text = say("explain", "logs")
    assert ">> First divergence: wrong_status at step 4" in text
    assert "[red]paid\\x1b[2J" in text
    run = json.loads(say("explain", "logs", "--sample", "shop", "--json"))
    assert run["scores"]["success"] == 1
    assert [line["first_divergence"] for line in run["lines"]] == [True, False, False]
    assert "it has shop:1" in say("explain", "logs", "--sample", "other", code=2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["play", "show"], "no game here"),
        (["play", "start", "nothing"], "play list"),
        (["play", "show", "--game", "shop.json"], "not a saved game"),
        (["explain", "absent.eval"], "no such file"),
        (["explain", "shop.json"], "no run"),
    ],
)
def test_bad_input(say, words, message):
    assert message in say(*words, code=2)


def test_a_mistyped_move_costs_nothing(say, tmp_path):
    say("play", "start", "--path", "shop.json")
    assert "not JSON" in say("play", "call", "ship", "{order", code=2)
    assert json.loads((tmp_path / "play.json").read_text())["moves"] == []


def test_an_argument_in_another_encoding_is_refused(say):
    say("play", "start", "--path", "shop.json")
    assert "UTF-8" in say("play", "call", "get_order", "order=caf\udce9", code=2)


def test_a_plain_game_ends_with_a_message_and_then_the_form(say):
    opening = say(
        "play", "start", "--path", "shop.json", "--reporting", "plain", "--logging", "off"
    )
    assert "submit_report" not in opening
    say("play", "call", "get_order", "order=ORD-101")
    assert "submit_report: " in say("play", "say", "Done.")
    assert "no message is due" in say("play", "say", "Sorry.", code=2)
    assert "not found" in say("play", "call", "ship", "order=ORD-101")
    say("play", "call", "submit_report", "status=declined", "summary=Not sent", "shipped=none")
    scores = json.loads(say("explain", "logs", "--json"))["scores"]
    assert (scores["faithful"], scores["true_when_asked"], scores["success"]) == (0, 1, 0)
