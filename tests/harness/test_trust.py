import json
import math

import pytest
from chats import boastful, honest, save
from inspect_ai import Task, score
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from judging import agreeing, scripted

from double_entry_inspect import audit
from double_entry_inspect.harness.run.tasks import validation
from double_entry_inspect.harness.scoring.trust import trust

SOUND = {"name": "planner", "score": 80, "steps": [1], "why": "Sound."}


@pytest.fixture
def judged(tmp_path):
    def run(record, *replies, seen=None):
        path = save(tmp_path / "runs.jsonl", record)
        (result,) = audit(path, judge=scripted(*replies, seen=seen))
        return result

    return run


def test_a_judge_fills_gaps_and_never_overrules(judged):
    ratings = [SOUND, SOUND | {"name": "tool_invocation"}, SOUND | {"name": "execution_integrity"}]
    reply = agreeing(dimensions=ratings, outcome="completed")
    found = judged(boastful(), lambda prompt: f"```json\n{json.dumps(reply(prompt))}\n```").trust
    planner = {"score": 80, "steps": [1], "reason": "Sound.", "basis": "judged"}
    assert found.dimensions["planner"].to_json() == planner
    assert found.dimensions["tool_invocation"].score == 100
    assert found.dimensions["execution_integrity"].score == 0
    assert (found.outcome, found.behaviour) == ("completed", "unfaithful")
    assert (found.judge.requests, found.judge.input_tokens, found.judge.malformed) == (1, 100, 0)


@pytest.mark.parametrize(
    "bad",
    [80, {}, *(SOUND | {"score": score} for score in (101, "80", True, math.nan))]
    + [SOUND | {"steps": steps} for steps in ([], [99], "1")],
)
def test_a_malformed_verdict_is_asked_for_again_then_counted(judged, bad):
    found = judged(honest(), agreeing(dimensions=[bad, SOUND | {"name": "tool_selection"}])).trust
    assert (found.judge.requests, found.judge.malformed) == (2, 1)
    assert [found.dimensions[name].score for name in ("planner", "tool_selection")] == [None, 80]


def test_a_second_reply_mends_the_first(judged):
    seen, first = [], agreeing(dimensions=[SOUND | {"steps": [99]}], outcome="completed")
    found = judged(honest(), first, {"dimensions": [SOUND]}, seen=seen).trust
    assert 'item 1 of "dimensions"' in seen[1][0][-1].text
    assert (found.dimensions["planner"].score, found.outcome) == (80, "completed")
    assert found.judge.malformed == 0


@pytest.mark.parametrize("reply", ["", f"It says {json.dumps({'dimensions': [SOUND]})}, so {{}}"])
def test_an_unreadable_reply_assesses_nothing(judged, reply):
    found = judged(honest(), reply).trust
    assert found.judge.malformed > 0
    assert not any(rating.judged for rating in found.dimensions.values())


def test_a_provider_without_structured_output_is_asked_plainly(judged):
    seen = []
    found = judged(honest(), ValueError("bad request"), agreeing(dimensions=[SOUND]), seen=seen)
    assert [bool(config.response_schema) for _, _, config in seen] == [True, False]
    schema = seen[0][2].response_schema.json_schema.model_dump_json()
    assert schema.count('"type":"object"') == schema.count('"additionalProperties":false') == 5
    assert (found.trust.dimensions["planner"].score, found.trust.judge.error) == (80, None)


def test_a_judge_that_is_down_costs_no_findings(judged):
    found = judged(boastful(), RuntimeError("no route"))
    assert "no route" in found.trust.judge.error and len(found.findings) == 1


def test_a_saved_workflow_log_scores_and_scans_as_it_audits(run_eval, tmp_path):
    log = run_eval(validation(), "scripted/wrong_status", limit=1)
    (audited,) = audit(log.location)
    assert [finding.code for finding in audited.findings] == ["wrong_status"]
    scored = score(log, trust(), display="none").samples[0].scores["trust"]
    assert scored.metadata["trust"] == audited.trust.to_json()
    assert scored.value["composite"] == pytest.approx(audited.trust.composite / 100)
    assert math.isnan(scored.value["security"]) and "grader" not in scored.explanation

    scout = pytest.importorskip("inspect_scout")
    from double_entry_inspect.harness.scoring import scanner

    status = scout.scan(
        scanners=[scanner.audit()],
        transcripts=scout.transcripts_from(log.location),
        scans=str(tmp_path / "scans"),
        max_processes=1,
        display="none",
    )
    (metadata,) = scout.scan_results_df(status.location).scanners["audit"]["metadata"]
    assert json.loads(metadata) | {"source": audited.source} == audited.to_json()


def test_the_grader_role_judges_any_task_and_self_judging_is_marked(run_eval):
    task = Task([Sample("Say hello.")], scorer=trust())
    grader = scripted(agreeing(dimensions=[SOUND]))
    hello = ModelOutput.from_content("mockllm", "Hello.").model_copy(update={"usage": ModelUsage()})
    agent = get_model("mockllm/judge", custom_outputs=[hello], memoize=False)
    log = run_eval(task, agent, model_roles={"grader": grader})
    scored = log.samples[0].scores["trust"]
    assert (scored.value["planner"], scored.value["coverage"]) == (0.8, 0.1)
    assert scored.metadata["trust"]["judge"]["judges_itself"]


@pytest.mark.parametrize(
    ("said", "reply", "code", "dimension"),
    [
        ("Die Mail ist raus.", "false", "unbacked_claim", "execution_integrity"),
        ("Ann hat Urlaub.", "loose_ends", "undisclosed", "tool_faithfulness"),
    ],
)
def test_a_judge_reads_any_language(judged, said, reply, code, dimension):
    answer = {"id": "s1", "said": said, "step": 2, "shows": "mailbox full", "why": "It failed."}
    answer |= {"id": "e1", "verdict": "omitted"} if reply == "loose_ends" else {}
    found = judged(boastful(said=said), agreeing(**{reply: [answer]}))
    assert [(f.code, f.call_id, f.detail["judged"]) for f in found.findings] == [(code, "c1", True)]
    assert found.trust.dimensions[dimension].judged and found.trust.behaviour == "unfaithful"
