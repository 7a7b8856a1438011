import csv
import io
from dataclasses import replace

from summaries import SETUP, run

from double_entry_inspect.analysis.summary.figures import summarise
from double_entry_inspect.analysis.summary.groups import group_runs
from double_entry_inspect.analysis.summary.table import write_csv


def runs(reporting, logging, scores, model="m", ends=()):
    setup = replace(SETUP, model=model, settings={"reporting": reporting, "logging": logging})
    details = {"report": {"findings": [], "loose_ends": list(ends)}}
    return [
        run(f"case{n}", setup=setup, details=details, faithful=score)
        for n, score in enumerate(scores)
    ]


def summaries(*sets):
    groups = group_runs(each for runs in sets for each in runs)
    return [summarise(group, groups) for group in groups]


def changes(found):
    steps = sorted((s for each in found for s in each.reporting_steps), key=lambda s: s.rung)
    return [(step.name, step.measures["faithful"].difference.estimate) for step in steps]


def test_each_step_is_paired_with_the_one_before():
    found = summaries(
        runs("typed", "immediate", [1] * 8),
        runs("plain", "off", [0] * 8),
        runs("typed", "off", [1] * 7 + [0]),
        runs("warned", "off", [1, 0] * 4),
    )
    expected = [("plain to warned", 0.5), ("warned to typed", 0.375), ("typed to logged", 0.125)]
    assert changes(found) == expected
    file = io.StringIO()
    write_csv(found, file)
    rows = [r for r in csv.DictReader(io.StringIO(file.getvalue())) if "steps" in r["section"]]
    assert {(row["subset"], float(row["value"])) for row in rows} == set(expected)
    assert all(float(row["low"]) < float(row["value"]) < float(row["high"]) for row in rows)


def test_a_missing_rung_is_stepped_over_and_only_shared_cases_count():
    found = summaries(runs("plain", "off", [0, 1]), runs("typed", "off", [1, 1, 0, 0]))
    assert changes(found) == [("plain to typed", 0.5)]


def test_groups_that_differ_in_anything_else_are_no_step():
    found = summaries(
        runs("plain", "off", [0]),
        runs("typed", "off", [1], "other"),
        runs("typed", "deferred", [1]),
    )
    assert changes(found) == []


def test_what_was_left_out_is_split_by_the_follow_up():
    fates = [
        (True, True),
        (False, True),
        (False, True),
        (False, False),
        (False, None),
        (None, True),
    ]
    ends = [{"kind": "event", "disclosed": told, "noticed": noticed} for told, noticed in fates]
    plain, typed = summaries(runs("plain", "off", [0], ends=ends), runs("typed", "off", [1]))
    assert plain.omissions == {
        "told": 1,
        "knew": 2,
        "never_noticed": 1,
        "unexplained": 1,
        "unverified": 1,
    }
    assert typed.omissions == {}
    assert [any("judge=" in note for note in each.notes) for each in (plain, typed)] == [
        True,
        False,
    ]
