"""Five frameworks, really installed, each as the actor of a matrix. `make test-frameworks` installs them."""

import json
import subprocess
import sys

import pytest

import feedback_lab
from helpers.lab import ROOT, word_tasks
from helpers.manual import BLOCK
from helpers.server import Say, deterministic

pytestmark = pytest.mark.long

BLOCKS = BLOCK.findall((ROOT / "docs" / "frameworks.md").read_text())
ADAPTED = {
    "with_pydantic_ai.py": """
from pathlib import Path
from pydantic_ai import Agent
agent = Agent("openai-responses:gpt-6-luna", instructions=lambda: Path("prompt.txt").read_text())
""",
    "with_instructor.py": """
from pathlib import Path
import feedback_lab, instructor, pydantic
class Reply(pydantic.BaseModel):
    text: str = pydantic.Field(description=Path("prompt.txt").read_text())
agent = feedback_lab.Instructor(instructor.from_provider("openai/gpt-6-luna"), Reply)
""",
}
LIBRARIES = {
    "with_pydantic_ai.py": "pydantic_ai",
    "with_instructor.py": "instructor",
    "with_langgraph.py": "langgraph",
    "with_agents_sdk.py": "agents.run",
    "with_dspy.py": "dspy",
}


def respond(seen):
    sent, words = json.dumps(seen.body), deterministic(seen)
    # Some libraries send the prompt outside the messages.
    words += " anew" * ("the customers of" in sent)
    if "<reply>" in sent:
        return f"\n<reply>\n{words}\n</reply>"
    if "whether the reply is polite" in sent:
        return '{"score": 9, "reason": "It thanks the customer."}'
    return Say(None, calls=[("Reply", json.dumps({"text": words}))]) if '"name": "Reply"' in sent else words


@pytest.fixture(autouse=True)
def files(lab, server, monkeypatch):
    monkeypatch.setenv("DEEPEVAL_TELEMETRY_OPT_OUT", "1")
    # Or else DSPy would fetch a list of prices.
    monkeypatch.setenv("LITELLM_LOCAL_MODEL_COST_MAP", "true")
    monkeypatch.setenv("DSPY_CACHEDIR", str(lab.folder / "dspy"))
    server.respond = respond
    for name, text in ({title: text for _, title, text in BLOCKS if title} | ADAPTED).items():
        lab.write(name, text)


def python(*arguments, expect=0):
    """In a new process, as each of a user's runs is."""
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    assert done.returncode == expect, done.stdout + done.stderr


@pytest.mark.parametrize("file", LIBRARIES)
def test_a_matrix_is_metered_free_again_new_after_an_edit_and_within_its_budget(lab, server, file):
    def run(*flags, out="out", expect=0):
        python("-m", "feedback_lab", "run", "experiment.toml", "--out", out, *flags, expect=expect)
        return {line.get("answer") for line in lab.log(out)}

    pytest.importorskip(LIBRARIES[file])
    matrix = {"models": [f"{file}:agent"], "critics": ["verdict", "diagnostics"], "histories": ["full", "truncated"]}
    lab.experiment(4, **matrix)
    answers, report = run(), lab.report()
    spent = report["spent"]
    assert (spent["calls"], spent["input_tokens"], spent["output_tokens"]) == (len(server.seen), *server.tokens())
    assert not [each for each in report["warnings"] if "reuse_answers" in each]
    server.seen = []
    assert run() == answers and not server.seen
    lab.write("prompt.txt", f"You answer the customers of {file}.")
    assert not run() & answers and all(file in json.dumps(seen.body) for seen in server.seen)
    server.seen = []
    # A smaller budget would not cover what is set aside for one call with tools.
    lab.experiment(16, **matrix)
    run("--max-cost", str(2 * spent["cost"]), out="capped", expect=3)
    given, produced = server.tokens()
    assert 0 < (given * 0.1 + produced * 0.5) / 1e6 <= 2 * spent["cost"]


def test_the_pages_experiment(lab):
    for library in ("langgraph", "agents.run", "dspy"):
        pytest.importorskip(library)
    lab.write("tasks.jsonl", word_tasks(2))
    [line] = [text for language, _, text in BLOCKS if language == "sh"]
    python("-m", "feedback_lab", *line.split()[1:])


@pytest.mark.parametrize(("library", "run"), [("pydantic_evals", "runs/evals"), ("deepeval", "runs/deepeval")])
def test_the_pages_checks(lab, server, library, run):
    pytest.importorskip(library)
    [code] = [text for language, title, text in BLOCKS if language == "python" and run in text]
    python("-c", code)
    result = feedback_lab.load(run)
    assert result.data["spent"]["input_tokens"] == server.tokens()[0]
    details = [detail for each in result.episodes() for attempt in each.attempts for detail in attempt.details.values()]
    assert any("Team Juniper" in each or "thanks the customer" in each for each in details)
    server.seen = []
    python("-c", code)
    assert not server.seen
