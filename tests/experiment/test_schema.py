"""The JSON Schema of the experiment file."""

import json
import re
import tomllib

import pytest
from jsonschema import Draft7Validator

from helpers.lab import ROOT

SCHEMA = json.loads((ROOT / "docs" / "experiment.schema.json").read_text())
REQUIRED = {"tasks": "tasks.jsonl", "models": ["m"]}
FOLDERS = ("examples", "experiments", "feedback_lab", "tests/stored")


def faults(table):
    return [f"{error.json_path}: {error.message}" for error in Draft7Validator(SCHEMA).iter_errors(REQUIRED | table)]


def test_the_published_schema_is_current(lab):
    Draft7Validator.check_schema(SCHEMA)
    assert json.loads(lab.cli("schema").out) == SCHEMA, "Run: feedback-lab schema > docs/experiment.schema.json"


def test_every_setting_is_described():
    # The names of a price's parts say it all.
    tables = {"Experiment": SCHEMA, **SCHEMA["$defs"], "Price": {}}
    settings = {f"{name}.{key}": each for name in tables for key, each in tables[name].get("properties", {}).items()}
    assert [name for name, each in settings.items() if not each.get("description")] == []


def test_every_experiment_in_the_repository_and_the_docs_fits():
    texts = [path.read_text() for folder in FOLDERS for path in (ROOT / folder).rglob("*.toml")]
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        texts += re.findall(r"(?ms)^```toml[^\n]*\n(.*?)^```$", page.read_text())
    assert len(texts) > 40
    assert [(found, text) for text in texts if (found := faults(tomllib.loads(text)))] == []


@pytest.mark.parametrize(
    "text",
    [
        "repeat = 2",
        "k = 0",
        'layout = "flat"',
        'tasks = { benchmark = "helthbench" }',
        'tasks = { path = "a.csv", sampel = 5 }',
        "judge.sees_task = 1",
        'sandbox.allow_missing = ["netwrk"]',
        "model.m.max_token = 5",
        "model.m.price = { input = 1 }",
        "history.truncated.last = 0",
        "critic.diagnostics.prompt = 'a.j2'",
        "critic.mine.prompt = 'a.j2'",
        "critic.mine = { type = 'llm-blind', sees_reference = true }",
        "design.mine.critics = 'raw'",
    ],
)
def test_a_mistake_does_not_fit(text):
    assert faults(tomllib.loads(text))


def test_your_own_parts_take_any_settings():
    own = {"type": "mine.py:Mine", "anything": 1}
    assert not faults({"critic": {"mine": own, "diagnostics": own}, "history": {"mine": own}, "checks": {"mine": own}})


@pytest.mark.parametrize("keys", [(), ("ANTHROPIC_API_KEY", "OPENAI_API_KEY")], ids=["with a key", "local"])
def test_init_names_the_schema_on_the_first_line(lab, server, monkeypatch, keys):
    for key in keys:
        monkeypatch.delenv(key)
    assert lab.cli("init").status == 0
    text = (lab.folder / "experiment.toml").read_text()
    assert json.loads((lab.folder / re.match(r"#:schema (.+)", text)[1]).read_text()) == SCHEMA
    assert not faults(tomllib.loads(text))
