"""The demo's own tasks and settings, with a scripted model in place of the real one."""

import json
import re
import shutil

import pytest

from helpers.lab import ROOT

DEMO = ROOT / "feedback_lab" / "cli" / "labs" / "demo"
TASKS = [json.loads(line) for line in (DEMO / "demo-tasks.jsonl").read_text().splitlines()]


def does_as_told(seen):
    told = re.findall(r'Include the \w+ "(\w+)"', seen.text)
    return f"Come to {told[-1]}" if told else "Come to us"


@pytest.fixture
def output(lab, server, monkeypatch, tmp_path_factory):
    copy = shutil.copytree(DEMO, tmp_path_factory.mktemp("demo"), dirs_exist_ok=True)
    text = re.sub(r'(?s)id = "local/.*', 'id = "openai/stand-in"\n', (DEMO / "demo.toml").read_text())
    (copy / "demo.toml").write_text(text)
    monkeypatch.setattr("feedback_lab.cli.demo._LAB", copy)
    server.respond = does_as_told
    return lab.cli("demo")


def test_the_demo_runs_a_matrix_and_tells_of_each_task(lab, output):
    assert output.status == 0
    lines = output.err.splitlines()
    assert max(map(len, lines)) <= 100 and f"writes {len(TASKS)} slogans" in output.err
    rows = [re.split(r" {2,}", line.strip()) for line in lines]
    assert rows.count(["verdict", "verdict", "diagnostics", "diagnostics", "independent"]) == 1
    assert rows.count(["task", "full", "feedback-only", "full", "feedback-only"]) == 1
    for task in TASKS:
        assert [task["id"], "-", "-", "2", "2", "-"] in rows
    assert lab.report("runs/demo")["recommendation"]["arm"].startswith("diagnostics/")


def test_the_demo_leaves_a_lab_to_edit_and_never_runs_or_replaces_an_edited_one(lab, server, output):
    assert 'Loop.load("demo.toml", ' in lab.report("runs/demo")["ship"]["code"]
    calls = len(server.seen)
    assert lab.cli("demo").status == 0 and len(server.seen) == calls

    text = (lab.folder / "demo.toml").read_text().replace('"diagnostics"]', '"diagnostics", "mine"]')
    edited = re.sub(r"(?m)^# (?=\[critic|type|text)", "", text)
    lab.write("demo.toml", edited)
    refusal = lab.cli("demo")
    assert refusal.status == 2 and "feedback-lab run demo.toml" in refusal.words
    assert (lab.folder / "demo.toml").read_text() == edited and len(server.seen) == calls
    assert "mine/full" in lab.cli("run", "demo.toml").out


def test_no_prompt_gives_away_its_keyword():
    for task in TASKS:
        keyword = next(each for each in task["requirements"] if each["id"] == "keyword")
        assert not re.search(keyword["regex"], task["prompt"])
        assert re.search(keyword["regex"], keyword["description"])
