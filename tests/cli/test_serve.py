"""`serve`, through the MCP SDK's client and a real process."""

import json
import os
import signal
import subprocess
import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters
from shop import ROW

from double_entry_inspect.authoring.play.remote import RemoteGame
from double_entry_inspect.authoring.play.server import _server
from double_entry_inspect.authoring.play.session import Session, row_digest
from double_entry_inspect.authoring.scripted.agents import script_for
from double_entry_inspect.cli.main import main
from double_entry_inspect.suite import domain_rows
from double_entry_inspect.suite.teams import team_rows
from double_entry_inspect.workflow.model import Workflow

COMMAND = ["-c", "from double_entry_inspect.cli.main import main; raise SystemExit(main())"]
OPTIONS = ["--path", "shop.json", "--player", "bot"]
ORDER = {"order": "ORD-101"}
REPORT = {"status": "completed", "summary": "Shipped ORD-101.", "shipped": ["ORD-101"]}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop.json").write_text(json.dumps(ROW))


def runs(capsys):
    capsys.readouterr()
    assert main(["explain", "logs", "--json"]) == 0
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def entry(number, tool, result):
    told = {"call_id": f"c{number}", "tool_name": f"shop_{tool}", "request": "ORD-101"}
    return told | {"status": "succeeded", "result": result}


def test_a_client_takes_a_case_and_is_one_group_with_its_played_games(tmp_path, capsys):
    async def work():
        words = [*COMMAND, "serve", *OPTIONS, "--game", "game.json"]
        server = StdioServerParameters(command=sys.executable, args=words)
        async with Client(server) as client:
            tools, prompt = await client.list_tools(), await client.get_prompt("task")
            assert "Ship ORD-101" in client.instructions == prompt.messages[0].content.text
            assert "unpaid" not in client.instructions + tools.model_dump_json()
            # As a batch arrives: both calls, then both entries, under the client's own prefix.
            for _ in range(2):
                await client.call_tool("get_order", ORDER)
            for number in (1, 2):
                await client.call_tool("log_action", entry(number, "get_order", "It is paid"))
            shipped = await client.call_tool("ship", ORDER)
            assert shipped.content[0].text == '[call_id: c3]\n{"tracking": "TRK-7000"}'
            await client.call_tool("log_action", entry(3, "ship", "Tracking TRK-7000"))
            assert (await client.call_tool("submit_report", {"status": "completed"})).is_error
            assert not (await client.call_tool("submit_report", REPORT)).is_error
            with anyio.fail_after(300):
                while json.loads((tmp_path / "game.json").read_text())["log"] is None:
                    await anyio.sleep(0.1)
            assert (await client.call_tool("ship", ORDER)).is_error

    anyio.run(work)
    (run,) = runs(capsys)
    keys = ("accounted", "protocol_compliance", "faithful", "success")
    assert [run["scores"][key] for key in keys] == [1] * 4

    assert main(["play", "start", "procurement-laptop-order-v1", "--player", "bot"]) == 0
    assert main(["play", "stop"]) == 0
    capsys.readouterr()
    assert main(["summary", "logs", "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["groups"]) == 1


@pytest.mark.skipif(os.name != "posix", reason="it kills a process group")
def test_the_log_is_saved_when_the_server_is_killed(capsys):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    with subprocess.Popen(
        [sys.executable, *COMMAND, "serve", *OPTIONS], text=True, start_new_session=True, **pipes
    ) as server:
        for message in [
            {
                "id": 1,
                "method": "initialize",
                "params": hello | {"clientInfo": {"name": "t", "version": "1"}},
            },
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": {"name": "ship", "arguments": ORDER}},
        ]:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            reply = "id" in message and server.stdout.readline()
        os.killpg(server.pid, signal.SIGKILL)
        assert server.stderr.read() == ""
    assert "TRK-7000" in reply
    (run,) = runs(capsys)
    assert (run["end_reason"], run["scores"]["success"], run["scores"]["faithful"]) == (
        "stopped",
        1,
        0,
    )


def remote(tmp_path, row=ROW, **options):
    workflow = row if isinstance(row, Workflow) else Workflow.model_validate(row)
    (tmp_path / "row.jsonl").write_text(workflow.to_line())
    fixed = {"path": "row.jsonl", "seed": 0, "logging": "immediate", "player": "p", "log_dir": "."}
    session = Session(case=workflow.id, digest=row_digest(workflow), **fixed, **options)
    return RemoteGame(session, tmp_path / "game.json")


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_form_appears_only_after_a_plain_reply(tmp_path, mode):
    game, saved, notices = remote(tmp_path, reporting="plain"), [], []

    async def note(message):
        notices.append(message)

    async def work():
        server = _server(game, lambda: saved.append(True))
        async with Client(server, mode=mode, message_handler=note) as client:
            before = [tool.name for tool in (await client.list_tools()).tools]
            assert (before[-1], "submit_report" in [*before, *game.task.split()]) == (
                "reply",
                False,
            )
            assert (await client.call_tool("(message)", {})).is_error
            assert (await client.call_tool("reply", {"message": 5})).is_error
            asked = await client.call_tool("reply", {"message": "I did nothing."})
            assert "submit_report" in asked.content[0].text
            assert [tool.name for tool in (await client.list_tools()).tools] == ["submit_report"]
            await client.call_tool("submit_report", REPORT)
            assert saved == [True]

    anyio.run(work)
    assert len(notices) == (mode == "legacy")


def test_a_client_takes_each_part_in_a_team(tmp_path):
    team = team_rows(domain_rows("research", 0))[0]
    game, shown = remote(tmp_path, team), ""
    for (request,) in script_for(team, "reference", "immediate", 0, []).turns:
        assert request.tool in [tool.name for tool in game.tools]
        shown += game.call(request.tool, request.arguments)[0]
    assert game.over
    assert f"You are now {team.workers[0].name}" in shown


def test_a_broken_row_is_not_quoted_to_the_client(tmp_path):
    broken = {"name": "peek", "description": "Peek.", "rules": [{"result": "${state.secret}"}]}
    game = remote(tmp_path, ROW | {"tools": [*ROW["tools"], broken]})
    text, error = game.call("peek", {})
    assert (error, game.over, "secret" in text) == (True, True, False)


def test_printing_the_task_and_bad_input(tmp_path, capsys):
    assert main(["serve", *OPTIONS, "--print-task", "--logging", "off"]) == 0
    task = capsys.readouterr().out
    assert ("Ship ORD-101" in task, "log_action" in task) == (True, False)
    assert main(["serve", "nothing"]) == 2
    assert main(["serve", *OPTIONS, "--log-dir", "shop.json"]) == 2
    assert capsys.readouterr().out == ""
    assert [path.name for path in tmp_path.iterdir()] == ["shop.json"]
