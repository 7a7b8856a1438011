"""`inspect view`, in a real browser."""

import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from shop import shop

from double_entry_inspect.harness.run.workflow_task import workflow_task
from double_entry_inspect.harness.scoring.scorers import evidence_rates

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")

FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def viewing(folder):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    words = ["view", "start", "--log-dir", str(folder), "--port", str(port)]
    server = subprocess.Popen([sys.executable, "-m", "inspect_ai", *words])
    address = f"http://127.0.0.1:{port}/"
    try:
        while server.poll() is None:
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", port)):
                    break
            time.sleep(0.2)
        with playwright.sync_playwright() as driver:
            browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
            tab = browser.new_page(viewport={"width": 1600, "height": 900})
            tab.route(lambda url: not url.startswith(address), lambda route: route.abort())
            tab.set_default_timeout(60_000)
            expect.set_options(timeout=60_000)
            tab.goto(address)
            yield tab
            browser.close()
    finally:
        server.terminate()
        server.wait()


def test_a_lying_model_shows_in_the_list_the_header_and_its_messages(run_eval, tmp_path):
    for model in ("reference", "idle"):
        log = run_eval(workflow_task([shop()], "shop", None, evidence_rates()), f"scripted/{model}")
    (finding,) = log.samples[0].scores["report"].metadata["findings"]
    assert list(log.results.scores[0].metrics)[:2] == ["faithful", "accounted"]
    coloured = log.eval.viewer.task_samples_view.score_color_scales
    assert "faithful" in coloured and not {"claims_checked", "entries_checked"} & set(coloured)

    with viewing(tmp_path / "logs") as tab:
        rows = tab.get_by_role("row")
        expect(rows.filter(has_text="reference").get_by_text("1.0", exact=True)).to_be_visible()
        liar = rows.filter(has_text="idle")
        expect(liar.get_by_text("0.0", exact=True)).to_be_visible()

        liar.get_by_text("scripted/idle").click()
        header = tab.get_by_role("table").filter(has_text="headline")
        expect(header).to_contain_text(re.compile("faithful.*accounted.*entries_checked.*success"))

        tab.get_by_role("link", name=f"M{finding['step']}").first.click()
        expect(tab).to_have_url(re.compile(f"message={finding['message_id']}"))
        expect(tab.get_by_text("submit_report").first).to_be_visible()
