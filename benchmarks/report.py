"""The web page's size, and its build, load and click times, at 100 and at 10,000 runs.

The runs are scripted agents on the small suite, repeated as epochs until there are enough. They are
made without Inspect, so the build time leaves out reading logs. It needs playwright and Chromium.
Given logs, it measures `summary` on them instead, against Inspect's own `read_eval_log`.

    python benchmarks/report.py [--runs N]
    python benchmarks/report.py LOGS
    python benchmarks/report.py --screenshot docs/report.png
"""

import argparse
import gc
import math
import shutil
import statistics
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import sync_playwright

from double_entry_inspect.analysis.page.document import Page
from double_entry_inspect.analysis.page.drilldown import drilldown
from double_entry_inspect.analysis.reporting import summarise_logs
from double_entry_inspect.analysis.runs import Run
from double_entry_inspect.analysis.setups import Setup
from double_entry_inspect.analysis.summary.figures import summarise
from double_entry_inspect.analysis.summary.groups import group_runs
from double_entry_inspect.auditing.review import review_trace
from double_entry_inspect.auditing.trust.rubric import rubric_of
from double_entry_inspect.auditing.trust.summary import assess
from double_entry_inspect.authoring.scripted.agents import script_for
from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.harness.scoring.scores import noted
from double_entry_inspect.suite.selection import select_cases
from double_entry_inspect.trace.readers.attempts import log_files

AGENTS = ("reference", "hidden_failure", "skipped_check", "wrong_value")
PICTURED = ("paraphrased", "hidden_failure", "wrong_status")
SMALL = 100
CLICK_TARGET = 3.0
"""The most that a click may cost on the large page, as a ratio to the small one."""
READING_TARGETS = {"text": 0.2, "--html": 0.7}
FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


def scripted_runs(cases, agents):
    """One agent after another, as logs come. Neighbours with one case would compress better."""
    for name in agents:
        setup = Setup("double_entry_inspect/suite", f"scripted/{name}", "agent")
        for case in cases:
            trace = run_turns(case, script_for(case, name).turns)
            review = review_trace(trace)
            scores = {k: v for k, v in review.checks.scores.items() if not math.isnan(v)}
            details = {name: noted(review, each) for name, each in review.checks.results.items()}
            details["report"]["trust"] = assess(review, rubric_of()).to_json()
            about = {**case.metadata, "scenario": case.scenario}, scores, details
            yield Run(setup, "made.eval", case.id, 1, "reported", *about), trace


def build(made, size, path):
    """The CPU seconds that a page of this many runs takes."""
    start = time.process_time()
    page, runs = Page(), []
    for number in range(size):
        epoch, at = divmod(number, len(made))
        run, trace = made[at]
        runs.append(replace(run, epoch=epoch + 1))
        page.add(runs[-1], drilldown(run, trace))
    groups = group_runs(runs)
    with path.open("w", encoding="utf-8", newline="") as file:
        page.write(groups, [summarise(group) for group in groups], file)
    return time.process_time() - start


def browse(browser, path):
    """The median CPU milliseconds of the tab's process for each action."""
    tab = browser.new_page()
    session = tab.context.new_cdp_session(tab)

    def clock():
        tab.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        session.send("Performance.enable")
        metrics = session.send("Performance.getMetrics")["metrics"]
        return 1000 * next(each["value"] for each in metrics if each["name"] == "ProcessTime")

    def choose(id, index):
        tab.evaluate(
            "([id, index]) => { const menu = document.getElementById(id);"
            " menu.selectedIndex = index; menu.dispatchEvent(new Event('change')); }",
            [id, index],
        )

    def timed(action, *arguments):
        start = clock()
        action(*arguments)
        return clock() - start

    def load():
        tab.goto(path.as_uri())
        tab.locator("main").wait_for()

    def open_run():
        tab.evaluate("document.querySelector('#listing button').click()")
        tab.locator("dialog[open]").wait_for()

    times = {"load": [timed(load)], "filter": [], "open a run": []}
    for turn in range(9):
        times["filter"].append(timed(choose, "filter-group", turn % 2))
        times["open a run"].append(timed(open_run))
        tab.keyboard.press("Escape")
    tab.close()
    return {action: statistics.median(each) for action, each in times.items()}


def reading(logs, folder):
    """Whether `summary` meets its targets, in CPU time on one core."""
    from inspect_ai.log import read_eval_log

    read_eval_log(log_files([logs])[0], header_only=True)
    start = time.process_time()
    runs = sum(len(read_eval_log(str(file)).samples or ()) for file in log_files([logs]))
    bare, met = time.process_time() - start, True
    for name, files in (("text", {}), ("--html", {"html": folder / "logs.html"})):
        gc.collect()
        start = time.process_time()
        summarise_logs([logs], **files)
        spent = time.process_time() - start
        print(f"{name}: {1000 * spent / runs:.0f} ms a run, {spent / bare:.2f} x read_eval_log")
        met &= spent / bare <= READING_TARGETS[name]
    return met


@contextmanager
def chromium():
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS.split())


def screenshot(picture, page):
    """The page down to the end of its heat map."""
    made = list(scripted_runs(select_cases("small"), PICTURED))
    build(made, len(made), page)
    with chromium() as browser:
        tab = browser.new_page(viewport={"width": 1200, "height": 800})
        tab.goto(page.as_uri())
        tab.locator("main").wait_for()
        box = tab.locator(".card:has(.heat)").bounding_box()
        clip = {"x": 0, "y": 0, "width": 1200, "height": box["y"] + box["height"] + 8}
        tab.screenshot(path=picture, full_page=True, clip=clip)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="?", type=Path)
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--screenshot", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if args.screenshot:
            return screenshot(args.screenshot, Path(scratch, "report.html"))
        if args.logs:
            return int(not reading(args.logs, Path(scratch)))
        made = list(scripted_runs(select_cases("small"), AGENTS))
        pages = {size: Path(scratch, f"{size}.html") for size in (SMALL, args.runs)}
        for size, path in pages.items():
            each = 1000 * build(made, size, path) / size
            print(
                f"{size:,} runs: {path.stat().st_size / 1e6:.2f} MB, built in {each:.1f} ms a run"
            )
        with chromium() as browser:
            times = [browse(browser, path) for path in pages.values()]
    small, large = times[0], times[-1]
    ratios = {action: large[action] / small[action] for action in small}
    for action, ratio in ratios.items():
        print(f"{action}: {small[action]:.0f} ms, then {large[action]:.0f} ms ({ratio:.1f} x)")
    return int(max(ratios["filter"], ratios["open a run"]) > CLICK_TARGET)


if __name__ == "__main__":
    raise SystemExit(main())
