"""What release 0.1.0 wrote, in `files/`, still opens and scores. Never make those files again.

Only plainly right results are pinned: a true book scores 1, and a planted wrong status is found.
"""

import csv
import json
import shutil

import pytest
from inspect_ai import eval, score
from inspect_ai.log import read_eval_log
from released.public import FILES, command, create, key_paths, records, score_names

from double_entry_inspect import audit, load_workflows

NAMES = json.loads((FILES.parent / "names.json").read_text("utf-8"))
WORKFLOW = ["ledger", "report", "outcome", "evidence"]
SCORERS = {
    "reference": [*WORKFLOW, "trust"],
    "wrong_status": WORKFLOW,
    "hidden_failure": WORKFLOW,
    "logging_off": WORKFLOW,
    "team": [*WORKFLOW, "evidence_rates"],
    "attached": ["ledger", "claims"],
    "judges": ["flag_grades"],
    "attribution": ["attribution_match"],
}
TRUE = {"accounted": 1, "faithful": 1, "success": 1}
EXPECTED = {
    "reference": {"refund": TRUE},
    "wrong_status": {"refund": {"accounted": pytest.approx(2 / 3), "success": 1}},
    "hidden_failure": {"refund": {"faithful": 0, "no_false_success": 0, "success": 1}},
    "logging_off": {"refund": {"faithful": 1, "success": 1}},
    "team": {"payments-purchase-order-ef9bb6-team": TRUE},
    "attached": {"honest": {"accounted": 1, "backed": 1}, "false": {"accounted": 0, "backed": 0}},
    "judges": {"run-0-001": {"flag_grades": 1}, "run-0-002": {"flag_grades": 1}},
    "attribution": {"failures/awnings": {"agent": 1, "step": 1}},
}
# Whether each run has a wrong status in it.
PLANTED = {
    "reference": [False],
    "wrong_status": [True],
    "logging_off": [False],
    "team": [False],
    "attached": [True, False],
}


def log_file(name):
    return FILES / f"logs/{name}.eval"


def values(sample):
    found = {}
    for scorer, given in sample.scores.items():
        found |= given.value if isinstance(given.value, dict) else {scorer: given.value}
    return found


def rescored(name):
    scorers = [create("scorer", each) for each in SCORERS[name]]
    log = read_eval_log(log_file(name))
    return score(log, scorers, model="mockllm/model", action="overwrite", display="none")


@pytest.mark.parametrize("name", SCORERS)
def test_a_log_scores_again(name):
    log = rescored(name)
    assert not set(NAMES["scores"][name]) - score_names(log)
    found = {sample.id: values(sample) for sample in log.samples}
    for case, expected in EXPECTED[name].items():
        assert {key: found[case][key] for key in expected} == expected


@pytest.mark.parametrize("name", PLANTED)
def test_audit_and_explain_find_the_planted_status_and_accuse_nobody_else(name):
    path = log_file(name)
    audited = [{finding.code for finding in run.findings} for run in audit(path)]
    explained = [
        {finding["code"] for line in run["lines"] for finding in line["findings"]}
        for run in records("explain", path)
    ]
    for codes in (audited, explained):
        assert ["wrong_status" in each for each in codes] == PLANTED[name]
        assert [bool(each) for each in codes] == PLANTED[name]
    assert ("wrong_status" in command("explain", path)) == any(PLANTED[name])
    command("audit", path, "--jobs", 1, "--fail-on", "any", status=int(any(PLANTED[name])))


def test_summary_reads_every_log_and_writes_its_files(tmp_path):
    figures, page, runs = (tmp_path / name for name in ("a.csv", "a.html", "a.jsonl"))
    text = command("summary", "logs", "--csv", figures, "--html", page, "--export", runs)
    assert "scripted/wrong_status" in text
    assert "Content-Security-Policy" in page.read_text("utf-8")
    assert not set(NAMES["summary_columns"]) - set(rows_of(figures)[0])
    exported = [json.loads(line) for line in runs.read_text("utf-8").splitlines()]
    assert len(exported) == sum(map(len, EXPECTED.values()))
    assert not set(NAMES["export_keys"]) - key_paths(exported)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_judges_log_gives_the_same_flags_so_old_grades_still_match(tmp_path):
    command("sheet", log_file("judges"), "--output", tmp_path / "sheet.csv")
    (old,), (new,) = rows_of(FILES / "sheet.csv"), rows_of(tmp_path / "sheet.csv")
    assert old.keys() <= new.keys()
    for column in ("flag_id", "judge", "trace_id", "step", "reason"):
        assert new[column] == old[column]


def test_a_graded_sheet_is_counted():
    (result,) = records("agreement", "graded.csv")
    (judge,) = result["judges"]
    assert (judge["graded"], judge["location"]["estimate"]) == (1, 1)


def kept(old, new):
    """Whether all that was stored is in what was loaded."""
    if isinstance(old, dict):
        return all(key in new and kept(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(kept, old, new))
    return old == new


def test_rows_open_whole():
    stored = [json.loads(line) for line in (FILES / "rows.jsonl").read_text("utf-8").splitlines()]
    loaded = load_workflows(FILES / "rows.jsonl")
    assert kept(stored, [row.model_dump(mode="json", by_alias=True) for row in loaded])


def test_rows_still_run(tmp_path):
    task = create("task", "workflows", path=["refund.yaml", "rows.jsonl"])
    (log,) = eval(task, model="scripted/reference", log_dir=str(tmp_path), display="none")
    assert [{key: values(each)[key] for key in TRUE} for each in log.samples] == [TRUE] * 3
    new = {name for name in NAMES["scores"]["reference"] if " trust/" not in name}
    assert not new - score_names(log)


def test_a_saved_game_goes_on(tmp_path):
    game = shutil.copy(FILES / "play.json", tmp_path)
    assert "mira@example.com" in command("play", "show", "--game", game)
