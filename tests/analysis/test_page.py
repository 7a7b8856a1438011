"""The web page, in a real browser."""

import shutil
from dataclasses import replace

import pytest
from books import call, log, report, steps_of
from summaries import SETUP, finding, run

from double_entry_inspect.analysis.page.document import Page
from double_entry_inspect.analysis.page.drilldown import drilldown
from double_entry_inspect.analysis.summary.figures import summarise
from double_entry_inspect.analysis.summary.groups import group_runs
from double_entry_inspect.trace.build import build_trace

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")

FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
MARKUP = "</script><img src=x onerror=\"document.title='ran'\"><!-- $data"
RUNS = 130


def made_runs():
    """Two whole blocks and a bit. Only the last run goes wrong, and all its text is markup."""
    for n in range(RUNS - 1):
        labels = {"domain": ("clinic", "payments")[n % 2], "case_type": "chain"}
        steps = steps_of(call("c1", result=f"order {n} is open"), log("c1"))
        passed = run(f"case-{n:03}", labels=labels, details={"ledger": {"findings": []}}, success=1)
        yield passed, build_trace(steps, id="t")
    said = f"{MARKUP}\u202e\ud800{'x' * 9000}"
    steps = steps_of(call("c1"), log("c1"), call("c2", MARKUP), log("c2", result=said))
    blame = {"agent": "agent", "step": 6, "reason": f"So {MARKUP[1:]}", "method": "rule"}
    details = {"outcome": {"findings": [finding("wrong_result", 6, MARKUP)], "attribution": blame}}
    setup = replace(SETUP, model=f"scripted/{MARKUP}")
    labels = {"domain": MARKUP, "case_type": "chain"}
    yield (
        run(MARKUP, setup=setup, labels=labels, details=details, success=0),
        build_trace(steps, id="t"),
    )


def write_page(pairs, path):
    page = Page()
    for each, trace in pairs:
        page.add(each, drilldown(each, trace))
    groups = group_runs(each for each, _ in pairs)
    with path.open("w", encoding="utf-8", newline="") as file:
        page.write(groups, [summarise(group) for group in groups], file)
    return path.as_uri()


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    return write_page(list(made_runs()), tmp_path_factory.mktemp("page") / "report.html")


@pytest.fixture(scope="module")
def window():
    expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=FLAGS.split()
        )
        yield browser.new_context(offline=True)
        browser.close()


@pytest.fixture
def tab(window, address):
    """Every test also shows that the page raises no error and asks for nothing but itself."""
    tab, trouble = window.new_page(), []
    tab.on("pageerror", lambda error: trouble.append(error))
    tab.on("console", lambda message: trouble.append(message.text))
    tab.on("request", lambda each: each.is_navigation_request() or trouble.append(each.url))
    tab.goto(address)
    tab.locator("main").wait_for()
    yield tab
    tab.close()
    assert trouble == []


def test_the_overview_says_what_it_cannot_know(tab):
    expect(tab.locator("#scripted")).to_contain_text("Some models here are scripted")
    many, one = tab.locator("#headline .plot").all()
    expect(many).to_contain_text("1.00 [0.97, 1.00]")
    expect(many.locator(".range")).to_be_visible()
    expect(one).to_contain_text("0.00 too few scenarios")
    expect(one.locator(".range")).to_have_count(0)
    expect(tab.locator("#profile tr", has_text="planner")).to_contain_text("not assessed")


def test_the_keyboard_reaches_a_run_from_the_heat_map(tab):
    tab.select_option("#choose-group", label="lab/model")
    tab.get_by_role("button", name="payments, chain").press("Enter")
    expect(tab.locator("#matches")).to_have_text("1–20 of 64 runs")
    tab.locator("#page-on").press("Enter")
    tab.get_by_role("button", name="case-077").press("Enter")
    expect(tab.locator("#run-body")).to_contain_text("order 77 is open")
    for number in (79, 81):
        tab.locator("#run-on").press("Enter")
        expect(tab.locator("#run-body")).to_contain_text(f"order {number} is open")
    tab.keyboard.press("Escape")
    expect(tab.locator("#matches")).to_have_text("41–60 of 64 runs")
    expect(tab.get_by_role("button", name="case-081")).to_be_focused()
    for _ in range(2):
        tab.locator("#page-on").press("Enter")
    expect(tab.locator("#matches")).to_have_text("61–64 of 64 runs")
    expect(tab.locator("#page-on")).to_be_focused()


def test_back_and_reload_keep_the_view(tab):
    matches, dialog = tab.locator("#matches"), tab.locator("dialog")
    tab.select_option("#filter-domain", "clinic")
    tab.locator("#filter-text").press_sequentially("LAB -01")
    tab.get_by_role("link", name="Trust").click()
    tab.get_by_role("button", name="case-012").click()
    expect(dialog).to_be_visible()
    tab.reload()
    expect(dialog).to_contain_text("order 12 is open")
    tab.go_back()
    expect(dialog).to_be_hidden()
    expect(matches).to_have_text("1–5 of 5 runs")
    expect(tab.locator("#filter-text")).to_have_value("LAB -01")
    tab.go_back()
    tab.go_back()
    expect(matches).to_have_text("1–20 of 65 runs")
    tab.go_back()
    expect(matches).to_have_text(f"1–20 of {RUNS} runs")


def test_a_link_opens_the_same_run_after_a_rebuild_or_says_that_it_is_gone(tab, tmp_path):
    tab.get_by_role("button", name="case-003").click()
    link = tab.evaluate("location.hash")
    same = list(made_runs())[3]
    rivals = [
        (replace(same[0], setup=setup), build_trace(steps_of(call("c1", result="other")), id="t"))
        for setup in (replace(SETUP, model="a/first"), replace(SETUP, settings={"top_p": 1}))
    ]
    tab.goto(write_page([*rivals, same], tmp_path / "more.html") + link)
    expect(tab.locator("#run-body")).to_contain_text("order 3 is open")
    fewer = write_page(rivals, tmp_path / "fewer.html")
    for address, said in ((link, "no such run on this page: case-003"), ("#run-0", "its number")):
        tab.goto(fewer + address)
        expect(tab.locator("#missing")).to_contain_text(said)
        expect(tab.locator("dialog")).to_be_hidden()


def reported_runs():
    """The last report is false. Its verdicts are stored ones, which no rule would give."""
    steps = steps_of(call("c1", "refund", result="the card has expired"), log("c1"), report())
    false = {"text": "All refunded", "step": 4, "verdict": "contradicted", "basis": "judged"}
    open_ = {"text": "it is open", "step": 2, "verdict": "unverified", "basis": "rule"}
    stored = {
        "findings": [finding("false_claim", 4, "Said zebra.", judged=True) | {"call_id": "c1"}],
        "statements": [
            false | {"record": "c1 refunded nothing", "call_id": "c1", "source": "message"},
            open_ | {"record": None, "call_id": "c1", "source": "result"},
        ],
        "loose_ends": [
            {
                "kind": "write",
                "step": 0,
                "call_id": "c1",
                "message": "No refund",
                "disclosed": False,
            }
        ],
        "judge": {"model": "lab/judge", "error": None, "rulings": {"statements": []}},
    }
    for n in range(8):
        details = {"report": stored if n == 7 else {"findings": []}, "ledger": {"corrections": 1}}
        scores = {"accounted": 1, "entries_checked": 0.5, "faithful": 1, "success": 1}
        labels = {"domain": "shop", "case_type": "chain"}
        made = run(f"case-{n}", labels=labels, details=details, **scores, supported=1 - n / 100)
        yield made, build_trace(steps, id="t")


@pytest.fixture
def reported(tab, tmp_path):
    tab.goto(write_page(list(reported_runs()), tmp_path / "reported.html"))
    return tab


def test_a_false_report_stands_beside_its_record(reported):
    tab = reported
    tab.fill("#filter-text", "zebra false_claim")
    expect(tab.locator("#listing tbody tr")).to_contain_text("judged finding")
    tab.get_by_role("button", name="case-7").click()
    record = tab.locator(".line.first .record")
    expect(record).to_contain_text("c1 refunded nothing")
    expect(record).to_contain_text("the card has expired")
    expect(tab.locator(".finding .judged")).to_be_visible()
    expect(tab.locator(".loose")).to_contain_text("not disclosed No refund")
    expect(tab.locator(".remarks")).to_contain_text("lab/judge")
    record.get_by_role("button", name="Go to c1").click()
    expect(tab.locator(".line:focus .statement")).to_have_text("unverified result: it is open")


def test_a_weak_cell_lists_its_worst_runs_first_and_coverage_is_beside_the_score(reported):
    tab = reported
    tab.select_option("#choose-measure", "accounted")
    for part in ("#headline .card", "#listing tbody tr", ".heat button"):
        expect(tab.locator(part).first).to_contain_text("50% checked")
    tab.select_option("#choose-measure", "supported")
    tab.locator(".heat button").click()
    first = tab.locator("#listing tbody tr").first
    expect(first).to_contain_text("case-7")
    expect(first.locator('[data-label="supported"]')).to_have_text("0.93")


def test_a_phone_shows_scores_and_findings_without_scrolling_sideways(reported):
    tab = reported
    tab.set_viewport_size({"width": 360, "height": 700})
    for part in ("html", "#listing .scroll", "#profile .scroll", "#counts .scroll"):
        assert tab.locator(part).evaluate("node => node.scrollWidth <= node.clientWidth"), part
    assert tab.locator("#profile .caption > span").first.bounding_box()["height"] < 25


def test_the_first_divergence_is_marked_and_text_stays_text(tab):
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.select_option("#filter-code", "wrong_result")
    expect(tab.locator("#matches")).to_have_text("1–1 of 1 run")
    tab.locator("#listing button").click()
    first = tab.locator(".line.first")
    expect(first).to_contain_text(f"c2 {MARKUP}")
    expect(first).to_contain_text(f"{MARKUP}\\u202e\\ud800")
    expect(first).to_contain_text("characters cut")
    expect(tab.locator(".attribution")).to_contain_text(f"Decisive step: 6. So {MARKUP[1:]}")
    assert (tab.locator("img").count(), tab.title()) == (0, "Double-entry report")
    for part in ("html", "#run-body"):
        assert tab.locator(part).evaluate("node => node.scrollWidth <= node.clientWidth")


def test_a_log_in_which_nothing_finished_still_opens(tab, tmp_path):
    tab.goto(write_page([(run("a", ending="missing"), None)], tmp_path / "empty.html"))
    tab.locator("#listing button").click()
    expect(tab.locator("#run-body")).to_contain_text("it has no score")
    expect(tab.locator("#headline")).to_have_text("No run has a score.")


def test_the_policy_stops_any_other_script(window, address):
    tab = window.new_page()
    tab.goto(address)
    with pytest.raises(playwright.Error):
        tab.add_script_tag(content="document.title = 'ran'")
    assert tab.title() == "Double-entry report"
    tab.close()
