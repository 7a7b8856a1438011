"""A sample that fails and resumes from an Inspect checkpoint scores as an unbroken one."""

import json
import shutil
import subprocess
import sys

import pytest
from inspect_ai import Task, eval_set
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log
from inspect_ai.model import get_model
from inspect_ai.tool import ToolDef
from inspect_ai.util import CheckpointConfig, TurnInterval
from servers import serving
from shop import call, report, shop

from double_entry_inspect import double_entry, workflow_tools
from double_entry_inspect.authoring.scripted.plan import truthful_entry
from double_entry_inspect.authoring.scripted.runner import Playthrough
from double_entry_inspect.harness.run.scripted_model import TurnModel
from double_entry_inspect.harness.run.workflow_task import workflow_task
from double_entry_inspect.suite import domain_rows
from double_entry_inspect.suite.teams import team_rows
from double_entry_inspect.trace.model import Request

RESTIC = shutil.which("restic")


def is_recent(restic):
    """With an old one, every checkpoint fails and a retry starts again."""
    version = subprocess.check_output([restic, "version"], text=True).split()[1]
    return tuple(map(int, version.split(".")[:2])) >= (0, 18)


pytestmark = pytest.mark.skipif(
    not (sys.platform == "linux" and RESTIC and is_recent(RESTIC)),
    reason="it needs restic 0.18 or later, and XDG_CACHE_HOME",
)


@pytest.fixture
def run(tmp_path, monkeypatch):
    # Inspect would download its own restic unless it finds one in its cache.
    from inspect_ai.util._restic.resolver import _current_platform, cache_path

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    cache_path(_current_platform()).symlink_to(RESTIC)

    def run(task, model, every=None, **options):
        done, (log,) = eval_set(
            task,
            str(tmp_path / f"every-{every}"),
            model=model,
            checkpoint=every and CheckpointConfig(trigger=TurnInterval(every=every)),
            retry_attempts=2,
            retry_wait=0.01,
            max_retries=0,
            display="none",
            **options,
        )
        assert done, log.error
        (sample,) = read_eval_log(log.location, resolve_attachments=True).samples
        notes = [e.data for e in sample.events if e.event == "info" and e.source == "checkpoint"]
        assert [note["event"] for note in notes] == ["resume"] * bool(every)
        return sample

    return run


def outcome(sample):
    scores = {name: [s.value, s.metadata["findings"]] for name, s in sample.scores.items()}
    book = [e.data for e in sample.events if e.event == "info" and e.source == "double_entry"]
    return json.dumps([scores, book, sample.store.get("double_entry:state"), len(sample.messages)])


def local(address):
    return get_model("openai-api/local/m", base_url=address, api_key="none", memoize=False)


def broken_and_whole(run, make_task, turns, fails_at, **options):
    with serving(turns) as (address, _):
        whole = run(make_task(), local(address), **options)
    with serving(turns, [200] * fails_at + [404]) as (address, bodies):
        resumed = run(make_task(), local(address), fails_at, **options)
    assert len(bodies) == len(turns) + 1, "only the request that failed is made again"
    assert bodies[fails_at] == bodies[fails_at + 1]
    assert outcome(resumed) == outcome(whole)
    return resumed


@pytest.mark.parametrize("agent", ["default", "react"])
def test_the_world_and_the_ids_carry_on(run, agent):
    work = [call("get_order"), call("ship"), Request("nope", {}), call("edit_order")]
    played = Playthrough(shop())
    played.play(work)
    entries = list(map(truthful_entry, played.events))
    turns = [work[:1], [entries[0], *work[1:3]], [*entries[1:3], work[3]], entries[3:], [report()]]
    options = {}
    if agent == "react":
        turns.append([Request("submit", {"answer": "Finished."})])
        options = {"solver": react(tools=workflow_tools())}
    sample = broken_and_whole(run, lambda: workflow_task([shop()], "s", None), turns, 2, **options)
    assert sample.scores["ledger"].value["accounted"] == 1


def test_an_attached_agent_keeps_its_ids(run):
    async def ping():
        return "pong"

    def task():
        agent = react(tools=[ToolDef(ping, "ping", "Ping.").as_tool()])
        return double_entry(Task([Sample("Ping twice.")], solver=agent))

    def entry(call_id):
        told = {"tool_name": "ping", "request": "{}", "status": "succeeded", "result": "pong"}
        return Request("log_action", {"call_id": call_id, **told})

    again = Request("ping", {})
    turns = [[again], [entry("c1"), again], [entry("c2")], [Request("submit", {"answer": "Done"})]]
    sample = broken_and_whole(run, task, turns, 2)
    assert sample.scores["ledger"].value["accounted"] == 1


def test_a_team_resumes_after_a_hand_back(run, monkeypatch):
    rows = team_rows(domain_rows("research", 0))[:1]
    whole = run(workflow_task(rows, "team", None), "scripted/reference")
    scripted, failed = TurnModel.generate, []

    async def generate(self, input, tools, *rest, **more):
        if input[-1].role == "tool" and input[-1].function == "delegate" and not failed:
            failed.append(True)
            raise RuntimeError("outage")
        return await scripted(self, input, tools, *rest, **more)

    monkeypatch.setattr(TurnModel, "generate", generate)
    assert outcome(run(workflow_task(rows, "team", None), "scripted/reference", 1)) == outcome(
        whole
    )
