"""Runs each page's examples against the loopback server: the tutorial's in an empty folder, the rest after `init`.

A block with a title is a file. The examples of tasks.md and datasets.md are loaded by the readers' own tests,
and those of frameworks.md are run by agents/test_frameworks.py.
"""

import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from feedback_lab.coding.sandbox import Sandbox
from helpers.forked import run_pytest, run_python
from helpers.lab import ROOT
from helpers.manual import BLOCK
from helpers.suites import FEWER_TRIALS, git

pytestmark = pytest.mark.slow

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SETTINGS_ONLY = ("tasks", "datasets", "sandbox", "frameworks")
RUNNABLE = [page for page in PAGES if "```" in page.read_text() and page.stem not in SETTINGS_ONLY]


def mends_when_told_how(seen):
    if "<criterion" in seen.text:
        return '{"met": true}'
    if "Customer:" not in seen.messages[0]["content"] or "Team Juniper" in seen.messages[0]["content"]:
        return "Say sorry, give the facts, and end with Team Juniper."
    facts = re.search(r"Facts: (.*)", seen.text)[1]
    return f"Sorry. {facts} Team Juniper" if "Juniper" in seen.text else "Thanks for writing."


def run_line(lab, line):
    program, *arguments = shlex.split(line, comments=True)
    if program == "feedback-lab":
        output = lab.cli(*arguments)
        assert output.status == 0, f"{line}\n{output.words}"
    elif program == "git":
        git(*arguments)
    elif program == "echo":
        subprocess.run(line, shell=True, check=True)
    elif program == "make":
        # The demo downloads a model, and the tests are this suite, so only their recipes are checked here.
        subprocess.run(["make", "--dry-run", *arguments], cwd=ROOT, check=True, capture_output=True)
    elif program == "pip":
        extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
        assert arguments[-1] in (".", *(f".[{extra}]" for extra in extras))
    else:
        assert program == "pytest", f"no test runs this: {line}"
        lab.write("conftest.py", FEWER_TRIALS)
        assert run_pytest(*arguments).ret == 0, line


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.stem)
def test_examples_run(lab, server, monkeypatch, page):
    server.respond = mends_when_told_how
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert page.stem in ("README", "tutorial") or lab.cli("init").status == 0
    monkeypatch.setenv("ANTHROPIC_API_KEY", "test")
    for language, title, text in BLOCK.findall(page.read_text()):
        if title:
            lab.write(title, text)
        elif language == "python":
            run_python("-c", text)
        elif language != "text":
            assert language == "sh", f"no test runs this block: {text}"
            for line in text.splitlines():
                run_line(lab, line)
    assert server.seen or page.stem in ("README", "study")


def test_the_sandbox_pages_settings_are_valid():
    blocks = BLOCK.findall((ROOT / "docs" / "sandbox.md").read_text())
    assert [Sandbox(**tomllib.loads(text)["sandbox"]) for _, _, text in blocks]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
