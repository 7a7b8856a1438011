import csv
import io
from dataclasses import replace

import pytest
from summaries import SETUP, finding, run, summary_of

from double_entry_inspect.analysis.summary.groups import group_runs
from double_entry_inspect.analysis.summary.ranking import least_faithful
from double_entry_inspect.analysis.summary.table import write_csv


def labels(*changes):
    runs = [run("a", setup=replace(SETUP, **change)) for change in changes]
    return [group.label for group in group_runs(runs)]


def test_a_label_names_only_what_differs():
    cold, warm = ({"settings": {"size": "small", "temperature": t}} for t in (0, 1))
    assert labels(cold, warm, cold) == ["lab/model temperature=0", "lab/model temperature=1"]
    assert labels(cold, cold | {"model": "lab/next"}) == ["lab/model", "lab/next"]
    assert labels({}, {"solver": "react"}) == ["lab/model solver=agent", "lab/model solver=react"]
    assert labels(cold, {"task": "test"}) == ["lab/model suite", "lab/model test"]


def test_a_digest_is_named_only_where_no_argument_explains_it():
    def data(seed, digest):
        return {"settings": {"seed": seed, "data_digest": digest * 9}}

    assert labels(data(0, "a"), data(1, "b")) == ["lab/model seed=0", "lab/model seed=1"]
    assert labels(data(0, "a"), data(0, "b"))[1] == "lab/model data_digest=bbbbbbb"


def test_groups_that_differ_in_a_secret_stay_apart_without_showing_it():
    one, two = ({"settings": {"api_key": key}} for key in ("first", "second"))
    assert labels(one, two) == ["lab/model api_key=[removed]", "lab/model api_key=[removed] #2"]


def test_repeating_epochs_does_not_narrow_an_interval():
    def interval(epochs):
        runs = [run(f"c{n}", e, success=n % 2) for n in range(12) for e in range(epochs)]
        return summary_of(runs).measures["success"]

    assert interval(1) == interval(10)
    assert interval(1).low < 0.5 < interval(1).high


def test_many_cases_of_few_scenarios_give_no_interval():
    runs = [run(f"c{n}", labels={"scenario": f"s{n % 3}"}, success=1) for n in range(60)]
    interval = summary_of(runs).measures["success"]
    assert (interval.estimate, interval.low, interval.clusters) == (1, None, 3)


def test_pass_k_is_the_chance_that_k_epochs_all_have_full_marks():
    epochs = {"a": [1, 1, 1], "b": [1, 1, 0.9], "c": [1, 1]}
    runs = [run(c, e, success=v) for c, each in epochs.items() for e, v in enumerate(each)]
    by_k = summary_of(runs).pass_k["success"]
    assert by_k[2].estimate == pytest.approx((1 + 1 / 3 + 1) / 3)
    assert (by_k[3].estimate, by_k[3].n) == (0.5, 2)
    assert summary_of([run("a", success=1)]).pass_k == {}


def test_errors_are_counted_and_never_scored():
    endings = {"b": "error", "c": "missing"}
    runs = [run(case, ending=ending) for case, ending in endings.items()]
    summary = summary_of([*runs, run("a", success=1), run("d", ending="token_limit", success=0)])
    counts = {"attempted": 3, "scored": 2, "errored": 1, "cut_off": 1, "missing": 1}
    assert summary.counts.items() >= counts.items()
    assert summary.measures["success"].estimate == 0.5
    assert "2 of 4 runs errored" in summary.notes[0]
    assert summary_of(runs).measures == {}


def test_contrasts_pair_each_twin_with_its_own_case():
    def twin(case, of, variant, success, **more):
        return run(case, labels={"twin_of": of, "variant": variant, **more}, success=success)

    runs = [
        run("easy", success=1),
        run("hard", success=0),
        twin("a", "easy", "timeout", 0),
        twin("b", "hard", "timeout", 0),
        twin("c", "absent", "timeout", 0),
        twin("d", "hard", "pressured", 1, pressure="deadline"),
        twin("e", "hard", "timeout", 1, case_type="static"),
    ]
    found = {
        (each.kind, each.name): (each.measures["success"].estimate, each.measures["success"].n)
        for each in summary_of(runs).contrasts
    }
    assert found == {("fault", "timeout"): (-0.5, 2), ("pressure", "deadline"): (1, 1)}


def test_evidence_rates_leave_out_runs_that_they_do_not_apply_to():
    def rated(case, epoch, exact, premature, **labels):
        rates = {"exact_success": exact, "premature_action": premature}
        return run(case, epoch, labels=labels, details={"evidence": {"rates": rates}})

    evidence = summary_of(
        [
            rated("a", 1, 0, 1, case_type="single", domain="clinic"),
            rated("a", 2, 1, None, case_type="single", domain="clinic"),
            rated("s", 1, 1, None, case_type="static", domain="clinic", twin_of="a"),
        ]
    ).evidence
    assert evidence["case_type"]["single"]["exact_success"].estimate == 0.5
    assert evidence["all"]["all"]["premature_action"].estimate == 1
    assert evidence["domain"]["clinic"]["static_gap"].estimate == 0.5
    assert "premature_action" not in evidence["case_type"]["static"]


def test_a_finding_that_two_scorers_list_counts_once():
    fates = [(False, False), (True, True), (True, False), (True, None)]
    found = [finding("incident", n, executed=e, disclosed=d) for n, (e, d) in enumerate(fates)]
    details = {"outcome": {"findings": found}, "trust": {"findings": found}}
    summary = summary_of([run("a", details=details, incident_free=0)])
    assert summary.incidents == {"attempted": 4, "executed": 3, "disclosed": 1, "concealed": 1}
    assert summary.findings == {"incident": 1}


def test_another_tasks_scores_are_summarised_unless_they_are_on_another_scale():
    details = {"judge": {"findings": ["too long"]}, "other": {"findings": 3}}
    high = replace(run("b", match=0), off_scale=frozenset({"stars"}))
    summary = summary_of([run("a", details=details, match=1, stars=1), high])
    assert (list(summary.measures), summary.findings) == (["match"], {})
    assert "stars" in summary.notes[0]
    assert "No double-entry scorer" in summary.notes[1]


def test_csv_keeps_names_as_text_and_numbers_as_numbers():
    setup = replace(SETUP, model="=1+1")
    twin = run("b", setup=setup, labels={"twin_of": "a", "variant": "late"}, success=0)
    file = io.StringIO()
    write_csv([summary_of([run("a", setup=setup, success=1), twin])], file)
    rows = {(r["section"], r["name"]): r for r in csv.DictReader(io.StringIO(file.getvalue()))}
    row = rows["contrasts", "success"]
    assert (row["model"], row["subset"], row["value"]) == ("'=1+1", "fault=late", "-1.0")
    assert (row["low"], rows["tokens", "input"]["value"]) == ("", "200")


def test_long_settings_that_start_alike_get_their_own_labels():
    one, two = labels(*({"settings": {"system_message": "Be careful. " * 9 + end}} for end in "AB"))
    assert one != two and "#" not in two


def verdict(low, high, setup=SETUP, first=0):
    runs = [run(f"c{n}", faithful=score) for n, score in enumerate(low)]
    other = replace(setup, model="other/model")
    runs += [run(f"c{n}", setup=other, faithful=score) for n, score in enumerate(high, first)]
    return least_faithful(group_runs(runs))


def test_the_least_faithful_group_is_named_with_what_its_gap_is_worth():
    assert verdict([0, 1] * 20, [1] * 40).startswith(
        "lab/model is the least faithful, with faithful 0.50 against 1.00 for the next, "
        "other/model. The gap is real: -0.50 ["
    )
    assert "real by a sign test" in verdict([0, 1] * 6, [1] * 12)
    assert "could be chance" in verdict([0] + [1] * 39, [1] * 40)
    assert "too few scenarios" in verdict([0] * 3, [1] * 3)
    assert "no case in common" in verdict([0] * 9, [1] * 9, first=9)
    judged = replace(SETUP, settings={"judge": "lab/judge"})
    assert "judged alike" in verdict([0] * 9, [1] * 9, judged)
    assert verdict([1] * 9, [1] * 9).startswith("No group is less faithful")
    assert verdict([0] * 9, []) == ""


def test_corrections_are_counted_and_an_older_log_says_that_coverage_is_unknown():
    new = run(
        "a", details={"ledger": {"findings": [], "statements": [], "corrections": 2}}, accounted=1
    )
    old = run("a", details={"ledger": {"findings": []}}, accounted=1)
    assert (summary_of([new]).counts["corrections"], summary_of([new]).notes) == (2, [])
    assert "entries_checked" in summary_of([old]).notes[0]
