"""A real model, which these tests download."""

import json
import shutil
import subprocess
import sys

import pytest

import feedback_lab
from feedback_lab import Model
from feedback_lab.models.providers.local import _weights
from helpers.lab import ROOT

pytestmark = [pytest.mark.long, pytest.mark.timeout(900)]

SERVER = """
import sys, xllamacpp
settings = xllamacpp.CommonParams()
settings.model.path, settings.n_ctx, settings.verbosity = sys.argv[1], 4096, -1
settings.cpuparams.poll = settings.cpuparams_batch.poll = 0
server = xllamacpp.Server(settings)
print(server.listening_address, flush=True)
sys.stdin.read()
"""
AGENT = """
from openai import OpenAI
client = OpenAI()
def agent(messages):
    chunks = client.chat.completions.create(model="small", messages=messages, max_tokens=20, stream=True)
    return "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
"""


def test_the_example_with_structured_output(lab):
    shutil.copytree(ROOT / "examples/structured", lab.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("runs"))
    lab.run()
    whole = [json.loads(line["answer"]) for line in lab.log() if "truncated" not in line.get("incidents", ())]
    assert whole and all(each.keys() == {"number", "currency", "total"} for each in whole)


def test_an_agent_on_the_openai_sdk_through_llama_cpps_server(lab, monkeypatch):
    command = [sys.executable, "-c", SERVER, _weights(Model("local/HuggingFaceTB/SmolLM2-360M-Instruct"))]
    lab.write("app.py", AGENT)
    tasks = [{"id": "sea", "prompt": "Write a slogan for a hotel.", "contains": "lighthouse"}]
    lab.experiment(tasks, models=["app.py:agent"], k=2, independent=False)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.stdout.readline().strip()}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        lab.run()
    answers, spent = [line["answer"] for line in lab.log()], lab.report()["spent"]
    attempts = next(feedback_lab.load("out").episodes()).attempts
    assert all(answers) and spent["calls"] == len(answers) and spent["input_tokens"] > 30
    assert not any("usage estimated" in each.incidents for each in attempts)
    # The server has gone, and the agent runs all the same.
    lab.run()
    assert [line["answer"] for line in lab.log()] == answers
