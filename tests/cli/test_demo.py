"""The demo's own tasks and settings, with a scripted model in place of the real one."""

import json
import re
from dataclasses import replace

import pytest

import feedback_lab
from helpers.lab import ROOT

DEMO = ROOT / "feedback_lab" / "cli" / "labs" / "demo"
TASKS = [json.loads(line) for line in (DEMO / "tasks.jsonl").read_text().splitlines()]


def does_as_told(seen):
    told = re.findall(r'Include the \w+ "(\w+)"', seen.text)
    return f"Come to {told[-1]}" if told else "Come to us"


@pytest.fixture
def output(lab, server, monkeypatch):
    demo = feedback_lab.Experiment.load(DEMO / "experiment.toml")
    monkeypatch.setattr("feedback_lab.cli.demo._DEMO", replace(demo, model={"smol": {"id": "openai/stand-in"}}))
    server.respond = does_as_told
    return lab.cli("demo")


def test_the_demo_tells_of_each_task_and_only_diagnostics_reveal_the_house_rules(lab, output):
    assert output.status == 0
    lines = output.err.splitlines()
    assert max(map(len, lines)) <= 100
    rows = [re.split(r" {2,}", line) for line in lines]
    assert rows.count(["task", "verdict", "diagnostics", "independent"]) == 1
    for task in TASKS:
        assert [task["id"], "1 1 1", "1 2 pass", "1 1 1"] in rows
    assert lab.report("runs/demo")["best"]["winner"]
    assert "hold_out" not in output.out


def test_no_prompt_gives_away_its_keyword():
    for task in TASKS:
        keyword = next(each for each in task["requirements"] if each["id"] == "keyword")
        assert not re.search(keyword["regex"], task["prompt"])
        assert re.search(keyword["regex"], keyword["description"])
