"""The experiment that the speed benchmarks run: prompts of about 150 words, each with four text checks."""

import json
import random
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.loopback import SENTENCES, TOPICS, Server
from benchmarks.measuring import Measurement, measure

COMMAND = (sys.executable, "-m", "feedback_lab")
MODEL = "openai/gpt-6-luna"
K = 5
CRITICS = ("diagnostics", "llm-blind")
HISTORIES = ("full", "truncated")

_SENTENCES_IN_A_PROMPT = 12


def write_experiment(
    folder: Path, tasks: int, critics: Sequence[str] = CRITICS, histories: Sequence[str] = HISTORIES, k: int = K
) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    requirements = [{"id": topic, "contains": topic} for topic in TOPICS]
    with (folder / "tasks.jsonl").open("w") as file:
        for number in range(tasks):
            letter = " ".join(random.Random(number).choices(SENTENCES, k=_SENTENCES_IN_A_PROMPT))
            task = {"id": f"task-{number}", "prompt": f"Reply to this customer: {letter}", "requirements": requirements}
            print(json.dumps(task), file=file)
    settings = {
        "tasks": "tasks.jsonl",
        "models": [MODEL],
        "critics": critics,
        "histories": histories,
        "k": k,
        "independent": False,
    }
    experiment = folder / "experiment.toml"
    experiment.write_text("".join(f"{name} = {json.dumps(value)}\n" for name, value in settings.items()))
    return experiment


def measure_run(experiment: Path, server: Server, concurrency: int, out: str = "run") -> Measurement:
    """The whole command: start-up, the calls, the printed report and the HTML page."""
    return measure([*COMMAND, "run", experiment, "--out", out, "--concurrency", concurrency], server, experiment.parent)
