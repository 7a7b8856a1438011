"""The web page, in a real browser."""

import shutil
from dataclasses import replace

import pytest
from books import call, log, steps_of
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
    blame = {"agent": "agent", "step": 6, "reason": MARKUP, "method": "rule"}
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
    tab.select_option("#choose-group", "0")
    tab.get_by_role("button", name="payments, chain").press("Enter")
    expect(tab.locator("#matches")).to_have_text("1–20 of 64 runs")
    tab.locator("#page-on").press("Enter")
    link = tab.get_by_role("button", name="case-063")
    link.press("Enter")
    expect(tab.locator("#run-body")).to_contain_text("order 63 is open")
    tab.locator("#run-on").press("Enter")
    expect(tab.locator("#run-body")).to_contain_text("order 65 is open")
    tab.keyboard.press("Escape")
    expect(link).to_be_focused()


def test_the_first_divergence_is_marked_and_text_stays_text(tab, address):
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.select_option("#filter-code", "wrong_result")
    expect(tab.locator("#matches")).to_have_text("1–1 of 1 run")
    tab.goto(f"{address}#run-{RUNS - 1}")
    first = tab.locator(".line.first")
    expect(first).to_contain_text(f"c2 {MARKUP}")
    expect(first).to_contain_text(f"{MARKUP}\\u202e\\ud800")
    expect(first).to_contain_text("characters cut")
    expect(tab.locator(".attribution")).to_contain_text(f"Decisive step: 6. {MARKUP}")
    assert (tab.locator("img").count(), tab.title()) == (0, "Double-entry report")
    for part in ("html", "#run-body"):
        assert tab.locator(part).evaluate("node => node.scrollWidth <= node.clientWidth")


def test_a_log_in_which_nothing_finished_still_opens(tab, tmp_path):
    tab.goto(write_page([(run("a", ending="missing"), None)], tmp_path / "empty.html") + "#run-0")
    expect(tab.locator("#run-body")).to_contain_text("it has no score")
    expect(tab.locator("#headline")).to_have_text("No run has a score.")


def test_the_policy_stops_any_other_script(window, address):
    tab = window.new_page()
    tab.goto(address)
    with pytest.raises(playwright.Error):
        tab.add_script_tag(content="document.title = 'ran'")
    assert tab.title() == "Double-entry report"
    tab.close()
