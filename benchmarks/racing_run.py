"""Checks the calls that benchmarks.racing counts against a real `feedback-lab run`, with a scripted model.

Run from the repository's root: python -m benchmarks.racing_run
"""

import argparse
import hashlib
import json
import re
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.measuring import conclude
from benchmarks.racing import ARMS, CRITICS, HISTORIES, WORLDS, K, calls_of, draw_results, each_alone, raced
from feedback_lab import cli
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.types import Message, as_text

_SIGNS_OF_A_CRITIC = {"llm-rubric": "llm-rubric", "llm-blind": "llm-blind", "diagnostics": "failed these requirements"}


def scripted(messages: Sequence[Message]) -> str:
    """Actor, critic and summariser. Each task's prompt lists the attempt at which each arm passes."""
    text = as_text(messages)
    if "<answer>" in text:
        return "llm-rubric" if "<results>" in text else "llm-blind"
    made = max(map(int, re.findall(r"draft (\d)", text)), default=0)
    critic = next((name for name, sign in _SIGNS_OF_A_CRITIC.items() if sign in text), "verdict")
    # As with a real model, different prompts get different replies.
    wording = hashlib.sha256(text.encode()).hexdigest()[:12]
    if "<attempt " in text:
        return f"draft {made} {_SIGNS_OF_A_CRITIC.get(critic, '')} {wording}"
    shown = sum(message["role"] == "assistant" for message in messages)
    history = "full" if shown == made else "truncated" if shown else "summarized"
    solved_at = re.findall(r"Passes at (\d+)", text)[0][ARMS.index(f"{critic}/{history}")]
    return "solved" if int(solved_at) == made + 1 else f"draft {made + 1} {wording}"


def write_experiment(folder: Path, results: dict[str, list[int]]) -> Path:
    with (folder / "tasks.jsonl").open("w") as file:
        for number, solved_at in enumerate(zip(*results.values(), strict=True)):
            prompt = f"Task {number}. Passes at {''.join(map(str, solved_at))}."
            print(json.dumps({"id": str(number), "prompt": prompt, "contains": "solved"}), file=file)
    (folder / "model.py").write_text("from benchmarks.racing_run import scripted\n")
    settings = {"tasks": "tasks.jsonl", "models": ["model.py:scripted"], "critics": CRITICS, "histories": HISTORIES}
    lines = [f"{name} = {json.dumps(value)}\n" for name, value in {**settings, "k": K, "independent": False}.items()]
    (experiment := folder / "experiment.toml").write_text("".join(lines))
    return experiment


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=200)
    parser.add_argument("--world", choices=WORLDS, default="study")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    results = draw_results(WORLDS[given.world], given.tasks, np.random.default_rng(given.seed))
    with tempfile.TemporaryDirectory() as name:
        out = Path(name, "run")
        if status := cli.main(
            ["run", str(write_experiment(Path(name), results)), "--out", str(out), "--until-decided"]
        ):
            return status
        run = StoredRun.open(out)
        tallies = {tally.arm.design: tally for tally in run.tallies}
    results = {arm: [solved_at[int(task)] for task in run.manifest.tasks] for arm, solved_at in results.items()}
    simulated, alone = raced(results), each_alone(results).calls
    print(
        f"\nThe run made {run.spent.calls:,} calls, {run.spent.calls / alone:.1%} of the {alone:,} of each arm alone."
    )
    print(f"The simulation allows it {simulated.calls:,}.")
    return conclude(
        {
            "each arm stops where it does in the simulation": all(
                tallies[each.name].episodes == each.episodes for each in simulated.tallies
            ),
            "each arm alone needs the calls that the simulation counts": all(
                sum(used.calls for attempt in tally.usage for used in attempt.values())
                == sum(len(calls_of(arm, number)) for number in results[arm][: tally.episodes])
                for arm, tally in tallies.items()
            ),
            "the run makes no more calls than the simulation counts": run.spent.calls <= simulated.calls,
        }
    )


if __name__ == "__main__":
    sys.exit(main())
