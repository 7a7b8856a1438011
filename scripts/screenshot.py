"""Make docs/report.png: the page for three scripted models on the small suite.

It needs playwright and Chromium. The logs are kept in LOGS if that is given, and used again.

    python scripts/screenshot.py [LOGS]
"""

import shutil
import sys
import tempfile
from pathlib import Path

from inspect_ai import eval_set
from playwright.sync_api import sync_playwright

from double_entry_inspect.analysis.reporting import summarise_logs

MODELS = ["scripted/paraphrased", "scripted/hidden_failure", "scripted/wrong_status"]
PICTURE = Path(__file__).parents[1] / "docs" / "report.png"
WIDTH = 1200


def main():
    with tempfile.TemporaryDirectory() as scratch:
        logs, page = (sys.argv[1:] or [f"{scratch}/logs"])[0], Path(scratch, "report.html")
        options = {"task_args": {"size": "small"}, "display": "plain", "log_realtime": False}
        if not eval_set("double_entry_inspect/suite", logs, model=MODELS, **options)[0]:
            raise SystemExit("an eval failed")
        summarise_logs([logs], html=page)
        with sync_playwright() as driver:
            browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
            tab = browser.new_page(viewport={"width": WIDTH, "height": 800}, offline=True)
            tab.goto(page.as_uri())
            tab.locator("main").wait_for()
            box = tab.locator(".card:has(.heat)").bounding_box()
            clip = {"x": 0, "y": 0, "width": WIDTH, "height": box["y"] + box["height"] + 8}
            tab.screenshot(path=PICTURE, full_page=True, clip=clip)


if __name__ == "__main__":
    main()
