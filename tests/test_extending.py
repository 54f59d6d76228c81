"""A kind of check and a provider that come from outside the package."""

import re
import subprocess
import sys

import pytest

import feedback_lab
from feedback_lab.analysis.schema import ArmFigures
from feedback_lab.results.gates import ArmResult
from helpers.lab import GPT, ROOT

PLUG_INS = """
from dataclasses import dataclass
from feedback_lab import Check, InputError, ModelCheck, Outcome, Provider, Reply

@dataclass
class EndsWith(Check):
    strip: str = ""

    def read(self, value):
        if not isinstance(value, str):
            raise InputError("must be text.")
        return value

    def describe(self, value):
        return f"Ends with {value}"

    def check(self, value, answer, task):
        return Outcome(answer.rstrip(self.strip).endswith(value), f"ends with {answer[-3:]}")

@dataclass
class Agrees(ModelCheck):
    model: str | None = None

    def describe(self, value):
        return f"Agrees that {value}"

    def question(self, group, context):
        return f"Does '{context.answer}' say that {group[0].value}?"

    async def grade(self, requirements, context):
        replies = [await context.ask(self.question([each], context), model=self.model) for each in requirements]
        return [Outcome(reply.text == "yes") for reply in replies]

class Parrot(Provider):
    key_variable = "PARROT_KEY"
    refused_settings = ("top_p",)

    def connect(self, model):
        return ParrotClient()

    def price(self, model, reply):
        return reply.output_tokens * 0.001

class ParrotClient:
    async def complete(self, request):
        told = "Ends with bye" in request.messages[-1]["content"]
        return Reply("Good bye." if told else "Hello", input_tokens=5, output_tokens=2)

    async def close(self):
        pass
"""
TASKS = [{"id": name, "prompt": f"Greet {name}.", "ends_with": "bye"} for name in "ab"]
OWN = {
    "models": ["parrot/grey"],
    "checks": {"ends_with": {"type": "mine.py:EndsWith", "strip": "."}},
    "providers": {"parrot": "mine.py:Parrot"},
}


@pytest.fixture
def lab(lab, monkeypatch):
    lab.write("mine.py", PLUG_INS)
    monkeypatch.setenv("PARROT_KEY", "any")
    return lab


def test_an_outside_check_and_provider_run_the_loop_and_are_stored_and_priced(lab):
    lab.experiment(TASKS, **OWN, independent=False)
    lab.run("--max-cost", 1)
    report = lab.report()
    assert [point["value"] for point in report["arms"][0]["seq"]] == [0, 1, 1]
    assert (report["spent"]["calls"], report["spent"]["cost"]) == (4, pytest.approx(0.008))
    assert report["protocol"]["verifier"]["ends_with"]["strip"] == "."
    assert "ends with llo" in lab.log()[0]["feedback"]
    assert "0 new calls" in lab.run().err


def test_an_edit_to_a_provider_makes_new_calls(lab):
    lab.experiment(TASKS, **OWN, independent=False)
    lab.run()
    lab.write("mine.py", PLUG_INS.replace('"Hello"', '"Say bye"'))
    lab.run()
    assert lab.report()["arms"][0]["seq"][0]["value"] == 1


def test_an_outside_check_that_asks_a_model_is_forecast_and_billed(lab, server):
    server.respond = lambda seen: "yes" if seen.text.startswith("Does") else "The sky is blue."
    checks = {"agrees": {"type": "mine.py:Agrees", "model": GPT}}
    lab.experiment([{"id": "t", "prompt": "Sky?", "agrees": "it is blue"}], checks=checks, independent=False)
    assert "say that it is blue?" in lab.run("--dry-run").out
    lab.run()
    assert lab.report()["arms"][0]["cost"][-1]["roles"]["judge"]["calls"] == 1


@pytest.mark.parametrize(
    ("settings", "tasks", "message"),
    [
        ({"checks": {"contains": "mine.py:EndsWith"}}, 1, "'contains' is taken"),
        ({"checks": {"ends_with": "mine.py:Parrot"}}, 1, "must be a subclass of feedback_lab.Check"),
        ({"checks": {"agrees": "mine.py:Agrees"}}, 1, "needs a `model` setting"),
        ({"checks": {"ends_with": {"strip": "."}}}, 1, "needs a type"),
        ({"checks": ["mine.py:EndsWith"]}, 1, "checks is a table"),
        (
            {},
            [{"id": "t", "prompt": "p", "ends_with": 5}],
            "tasks.jsonl, line 1, check ends_with: ends_with must be text",
        ),
        ({"model": {"parrot/grey": {"top_p": 0.5}}}, TASKS, "top_p does not apply to parrot/grey"),
        ({"models": ["parot/grey"]}, TASKS, "Did you mean 'parrot'?"),
    ],
)
def test_mistakes_are_named_before_the_run(lab, settings, tasks, message):
    lab.experiment(tasks, **{**OWN, **settings})
    assert message in lab.run(expect=2).err


def test_an_outside_providers_key_is_checked(lab, monkeypatch):
    monkeypatch.delenv("PARROT_KEY")
    with pytest.raises(feedback_lab.InputError, match="export PARROT_KEY="):
        feedback_lab.run(lab.experiment(TASKS, **OWN))


def test_an_arms_attributes_are_the_keys_of_its_json():
    assert ArmResult.__annotations__.items() <= ArmFigures.__annotations__.items()
    assert ArmFigures.__annotations__.keys() - ArmResult.__annotations__.keys() == {"pass"}


@pytest.mark.slow
def test_mypy_catches_a_misspelt_figure(lab):
    lines = ["import feedback_lab", 'result = feedback_lab.load("out")', 'result.arm("a").seq[0]["value"]']
    lines += ['result.arm("a").sqe', 'result.data["armz"]']
    # With the same options as `make lint`, it can use that run's cache.
    command = [sys.executable, "-m", "mypy", lab.write("use.py", "\n".join(lines))]
    output = subprocess.run(command, capture_output=True, text=True, cwd=ROOT).stdout
    assert re.findall(r"use\.py:(\d+): error:", output) == ["4", "5"]
