"""Run each page's commands and Python in an empty folder, and follow its links."""

import ast
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from shell import run_bash, run_python

import double_entry_inspect

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(<!-- not run: .+ -->\n)?```(bash|python)\n((?s:.*?))```")


def blocks(page):
    return [(kind, code) for skip, kind, code in BLOCK.findall(page.read_text("utf-8")) if not skip]


@pytest.mark.skipif(os.name != "posix", reason="the commands are for bash")
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.name)
def test_the_examples_work(page, tmp_path):
    from inspect_ai.log import read_eval_log

    shutil.copytree(ROOT / "data", tmp_path / "data")
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "INSPECT_DISPLAY": "none",
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": str(tmp_path / "hf"),
    }
    for kind, code in blocks(page):
        status, output = (run_bash if kind == "bash" else run_python)(code, tmp_path, environment)
        assert status == 0, f"{code}\n{output[-4000:]}"
    # `inspect eval` exits 0 even when the eval failed.
    for log in tmp_path.rglob("*.eval"):
        assert read_eval_log(log, header_only=True).status == "success", log


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_python_escapes_being_run(page):
    text = page.read_text("utf-8")
    for _, kind, code in BLOCK.findall(text):
        if kind == "python":
            ast.parse(code)
    names = "|".join(double_entry_inspect.__all__)
    calls = re.findall(rf"\b(?:{names})\([^)].*", BLOCK.sub("", text))
    assert calls == [], "show a call with arguments in a `python` block, where it is run"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
