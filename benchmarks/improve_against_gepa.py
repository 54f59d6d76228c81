"""Runs `improve` and gepa on the same scripted worlds, and scores each by the true quality of the prompt it returns."""

import argparse
import random
import re
import sys
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, NamedTuple, cast

import jinja2
from gepa.api import optimize
from gepa.core.adapter import EvaluationBatch
from tabulate import tabulate

import feedback_lab
from benchmarks import prompt_worlds
from benchmarks.prompt_worlds import ALL_EQUAL, SEED_PROMPT, WORLDS, K, World
from feedback_lab import Experiment, Message, Model
from feedback_lab.types import JsonObject


class Outcome(NamedTuple):
    says_improved: bool
    true_gain: float
    stated_gain: float
    calls: int
    over_budget: bool


@dataclass
class Models:
    """The scripted actor, critic and proposer, as both tools call them."""

    world: World
    dice: random.Random
    calls: int = 0

    def actor(self, task: str, last_answer: str | None, feedback: str) -> str:
        self.calls += 1
        return prompt_worlds.answer(task, last_answer, feedback, self.dice)

    def critic(self, prompt: str) -> str:
        self.calls += 1
        return prompt_worlds.criticise(prompt, self.dice)

    def proposer(self, prompt: str, failures: str) -> str:
        self.calls += 1
        return self.world.propose(prompt, failures, self.dice)


class Adapter:
    """The same loop for gepa. It is shown the same faults, and an episode's score is whether it was solved."""

    propose_new_texts = None

    def __init__(self, models: Models) -> None:
        self.models, self.episodes = models, 0

    def evaluate(self, batch: Sequence[JsonObject], candidate: Mapping[str, str], capture_traces: bool = False) -> Any:
        template = jinja2.Template(candidate["prompt"], trim_blocks=True)
        faults = [self._episode(task, template) for task in batch]
        self.episodes += len(batch)
        scores = [float(not missed) for missed in faults]
        return EvaluationBatch(faults, scores, faults if capture_traces else None)

    def _episode(self, task: JsonObject, template: jinja2.Template) -> list[str]:
        answer, feedback = None, ""
        for attempt in range(1, K + 1):
            answer = self.models.actor(task["prompt"], answer, feedback)
            failed = [each for each in task["requirements"] if each["contains"] not in answer]
            if not failed or attempt == K:
                break
            feedback = self.models.critic(template.render(task=task["prompt"], answer=answer, failed=failed))
        return [each["id"] for each in failed]

    def make_reflective_dataset(self, candidate: object, batch: Any, components: object) -> dict[str, list[JsonObject]]:
        return {
            "prompt": [{"Feedback": " ".join(f"Fault in {kind}." for kind in missed)} for missed in batch.trajectories]
        }


class Silent:
    def log(self, message: str) -> None: ...


def with_gepa(world: World, share: float, seed: int) -> Outcome:
    models, tasks = Models(world, random.Random(seed)), world.task_rows(seed)
    adapter, budget = Adapter(models), int(world.episodes * share)

    def reflect(prompt: Any) -> str:
        return f"```\n{models.proposer(prompt.split('```')[1], prompt)}```"

    result: Any = optimize(
        {"prompt": SEED_PROMPT},
        tasks[::2],
        tasks[1::2],
        adapter=cast(Any, adapter),
        reflection_lm=reflect,
        max_metric_calls=budget,
        logger=Silent(),
        seed=seed,
    )
    scores, best = result.val_aggregate_scores, result.best_idx
    gain = world.true_rate(result.candidates[best]["prompt"]) - world.true_rate(SEED_PROMPT)
    return Outcome(best > 0, gain, scores[best] - scores[0], models.calls, adapter.episodes > budget)


def with_improve(world: World, max_calls: int, seed: int) -> Outcome:
    models = Models(world, random.Random(seed))

    async def model(messages: Sequence[Message]) -> str:
        first, last = messages[0]["content"], messages[-1]["content"]
        if current := re.search(r"<current_prompt>(.*)</current_prompt>", first, re.DOTALL):
            return f"<template>{models.proposer(current[1], first)}</template>"
        if first.startswith("Task:"):
            return models.critic(first)
        return models.actor(first, messages[-2]["content"] if len(messages) > 1 else None, last)

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "coach.j2").write_text(SEED_PROMPT)
        scripted = [Model("scripted", function=model)]
        experiment = Experiment(
            world.task_rows(seed), scripted, critics=["coach.j2"], k=K, seed=seed, base=Path(folder)
        )
        found = feedback_lab.improve(experiment, critic="coach", max_calls=max_calls)
        gain = world.true_rate(found.prompt.read_text() if found.prompt else SEED_PROMPT) - world.true_rate(SEED_PROMPT)
    stated = (found.comparison["difference"] or 0.0) if found.prompt and found.comparison else 0.0
    return Outcome(found.verdict == "improved", gain, stated, models.calls, models.calls > max_calls)


def row(world: World, tool: str, outcomes: Sequence[Outcome]) -> list[object]:
    gains, improved = [each.true_gain for each in outcomes], [each for each in outcomes if each.says_improved]
    return [
        world.name,
        tool,
        f"{len(improved)}/{len(outcomes)}",
        f"{fmean(gains) * 100:.1f} ± {stdev(gains) * 100 / len(gains) ** 0.5:.1f}",
        f"{overstated(outcomes) * 100:+.1f}",
        f"{fmean(each.calls for each in outcomes):,.0f}",
        sum(each.over_budget for each in outcomes),
    ]


def overstated(outcomes: Sequence[Outcome]) -> float:
    """Among the runs that claim a gain."""
    return fmean([each.stated_gain - each.true_gain for each in outcomes if each.says_improved] or [0])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=40, help="for each world with better prompts")
    parser.add_argument("--equal-runs", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=1000, help="the search was tuned on seeds below 1000")
    arguments = parser.parse_args()
    rows, matched, sound = [], 0, True
    with ProcessPoolExecutor() as pool:
        for world, runs in [*((each, arguments.runs) for each in WORLDS), (ALL_EQUAL, arguments.equal_runs)]:
            if not (seeds := range(arguments.first_seed, arguments.first_seed + runs)):
                continue
            theirs, halved = (list(pool.map(partial(with_gepa, world, share), seeds)) for share in (1, 0.5))
            ours = list(pool.map(partial(with_improve, world, int(fmean(each.calls for each in theirs) / 2)), seeds))
            rows += [row(world, *pair) for pair in (("gepa", theirs), ("gepa, half", halved), ("improve", ours))]
            print(f"{world.name}: done", file=sys.stderr, flush=True)
            sound &= not any(each.over_budget for each in ours)
            if world is ALL_EQUAL:
                sound &= fmean(each.says_improved for each in ours) <= 0.05
            else:
                sound &= abs(overstated(ours)) <= 0.02
                matched += fmean(each.true_gain for each in ours) >= fmean(each.true_gain for each in theirs)
    headers = ["world", "tool", "claims a gain", "true gain", "stated minus true", "calls", "over budget"]
    print(tabulate(rows, headers, disable_numparse=True))
    print(f"\nimprove matched gepa's true gain with half its calls in {matched} of {len(WORLDS)} worlds.")
    return int(not sound or matched < 2)


if __name__ == "__main__":
    sys.exit(main())
