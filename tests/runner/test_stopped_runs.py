"""Which trials count never depends on how they turned out, whatever ends a run."""

import asyncio
import contextvars
import random
import shutil
import signal
import threading
from dataclasses import dataclass

import pytest

import feedback_lab
from feedback_lab import Experiment, Model, Reply
from helpers.lab import GPT, wait_until
from helpers.server import deterministic

pytestmark = pytest.mark.slow

PRICED = {"models": ["m"], "model": {"m": {"id": GPT, "max_tokens": 20, "price": {"input": 1000, "output": 1000}}}}


def finished_then_extended(lab, server, tasks=60):
    """Half of the tasks pass at once, and need no new call for any critic."""
    server.respond = lambda seen: "alpha bravo charlie" if seen.text[-2] in "02468" else deterministic(seen)
    lab.experiment(tasks, **PRICED, critics=["verdict", "diagnostics"])
    lab.run()
    before = lab.report()
    lab.experiment(tasks, **PRICED, critics=["verdict", "diagnostics", "llm-blind"])
    return before


def figures(report):
    return {arm["name"]: (arm["seq"], arm["regression"]) for arm in report["arms"] if "llm-blind" not in arm["name"]}


@pytest.mark.parametrize("extra", [0, 3])
def test_a_new_arm_that_the_budget_cuts_short_takes_nothing_from_the_finished_ones(lab, server, extra):
    before = finished_then_extended(lab, server)
    lab.run("--max-cost", before["spent"]["cost"] + extra, expect=3)
    after = lab.report()
    assert figures(after) == figures(before)
    assert after["recommendation"]["text"].endswith("Next, finish the run.")
    found = lab.cli("compare", "out", "diagnostics", "verdict", "--format", "json").json
    assert (found["tasks"], found["complete"]) == (60, True)
    new = after["arms"][2]
    assert (0 < new["episodes"] < 30 and new["seq"][0]["value"] < 0.9) if extra else new["episodes"] == 0


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_rerun_leaves_the_finished_arms_readable(lab, server, stop):
    before, release = finished_then_extended(lab, server), threading.Event()
    server.seen.clear()
    server.respond = lambda seen: release.wait(60) and "late"
    with lab.fork() as process:
        wait_until(lambda: server.seen)
        process.send_signal(stop)
        process.wait(60)
    release.set()
    assert figures(lab.report()) == figures(before)


def test_a_larger_k_that_is_cut_short_keeps_the_earlier_attempts_figures(lab, server):
    lab.experiment(20, **PRICED, k=2)
    lab.run()
    before = lab.report()["arms"][0]["seq"][1]
    lab.experiment(20, **PRICED, k=4)
    lab.run("--max-cost", 0, expect=3)
    _, second, _, last = lab.report()["arms"][0]["seq"]
    assert second == {**before, "at_least": before["value"], "at_most": before["value"]}
    assert (last["at_least"], last["at_most"], last["high"]) == (before["value"], 1, 1)


def test_an_arm_with_an_error_keeps_its_other_results_too(lab, server):
    server.respond = lambda seen: None if "number 7." in seen.text else deterministic(seen)
    lab.experiment(20, models=["m"], model={"m": {**PRICED["model"]["m"], "retries": 0}})
    lab.run(expect=3)
    before = lab.log()
    lab.run("--max-cost", 0, expect=3)
    assert lab.log() == before


FIRST_PASSES = {"easy": 0.9, "hard": 0.1}
REVISION_PASSES = {"diagnostics": 0.5, "verdict": 0.15}
WORLD = contextvars.ContextVar("world")


def true_rate(design, k):
    rates = [1 - (1 - first) * (1 - REVISION_PASSES.get(design, first)) ** (k - 1) for first in FIRST_PASSES.values()]
    return sum(rates) / len(rates)


@dataclass
class World:
    chance: random.Random
    means: str = ""
    stop_at: int = 0
    calls: int = 0
    run: asyncio.Task | None = None
    at_the_kill: object = None


async def scripted(messages):
    """Wrong answers take longer, cost more and meet more errors."""
    world = WORLD.get()
    world.calls += 1
    if world.calls == world.stop_at and world.means in ("ctrl-c", "kill"):
        world.at_the_kill()
        world.run.cancel()
    design = "diagnostics" if "Contains" in messages[-1]["content"] else "verdict"
    rate = REVISION_PASSES[design] if len(messages) > 1 else FIRST_PASSES[messages[0]["content"]]
    right = world.chance.random() < rate
    for _ in range(0 if right else 40):
        await asyncio.sleep(0)
    if world.means == "errors" and world.calls >= world.stop_at and not right and world.chance.random() < 0.5:
        raise ConnectionError("down")
    return Reply("right" if right else "wrong", input_tokens=1, output_tokens=1 if right else 5)


async def stopped_at_random(folder, tasks, critics, world):
    WORLD.set(world)
    model = Model("m", function=scripted, price={"input": 0, "output": 1000}, reuse_answers=True)
    spent = feedback_lab.load(folder).data["spent"]["cost"] if folder.exists() else 0
    limit = spent + world.stop_at * 0.004 if world.means == "budget" else None
    # A kill leaves the files as they are at that instant.
    killed = folder.with_name("killed")
    world.at_the_kill = lambda: world.means == "kill" and shutil.copytree(folder, killed)
    world.run = asyncio.create_task(
        feedback_lab.arun(Experiment(tasks, [model], critics=critics, k=3), folder, max_cost=limit)
    )
    await asyncio.wait([world.run])
    assert world.run.cancelled() or world.run.result()
    if killed.exists():
        shutil.rmtree(folder)
        killed.rename(folder)
    return feedback_lab.load(folder)


@pytest.mark.parametrize("means", ["budget", "ctrl-c", "kill", "errors"])
@pytest.mark.long
def test_intervals_cover_the_true_rates_however_a_run_is_stopped(lab, means):
    covered = []
    for seed in range(35):
        chance = random.Random(f"{means} {seed}")
        # Sorted, as a team's file may well be.
        kinds = ["easy"] * 30 + ["hard"] * 30
        tasks = [{"id": f"{seed}-{n}", "prompt": kind, "contains": "right"} for n, kind in enumerate(kinds)]
        first = World(chance, *(chance.choice([("", 0), (means, chance.randint(20, 200))])))
        for critics, world in (
            (["verdict"], first),
            (["verdict", "diagnostics"], World(chance, means, chance.randint(1, 50))),
        ):
            result = asyncio.run(stopped_at_random(lab.folder / str(seed), tasks, critics, world))
            for arm in result.data["arms"]:
                shown = [point for point in arm["seq"] if point["value"] is not None]
                covered += [point["low"] <= true_rate(arm["critic"], point["k"]) <= point["high"] for point in shown]
        if all(result.arm(name).episodes for name in critics):
            found, truth = (
                result.compare("diagnostics", "verdict"),
                true_rate("diagnostics", 3) - true_rate("verdict", 3),
            )
            covered += [found.low <= truth <= found.high] if found.tasks else []
    print(f"{means}: {sum(covered)} of {len(covered)} intervals cover the true rate")
    assert len(covered) > 250
    assert sum(covered) / len(covered) >= 0.93


@pytest.mark.parametrize("answers_before_the_stop", [0, 3])
def test_an_interrupted_rerun_of_an_agent_leaves_the_last_report(lab, answers_before_the_stop):
    answers, allowed = [], [100]

    async def agent(messages):
        if len(answers) >= allowed[0]:
            run.cancel()
            await asyncio.sleep(0)
        answers.append(messages)
        return "right"

    async def main():
        nonlocal run
        tasks = [{"id": f"t{n}", "prompt": f"Task {n}.", "contains": "right"} for n in range(20)]
        experiment = Experiment(tasks, [agent], critics=["verdict"], k=2, independent=False)
        run = asyncio.create_task(feedback_lab.arun(experiment, "out", concurrency=1))
        await asyncio.wait([run])
        report = feedback_lab.load("out").data
        return report["arms"], any("A later run has not finished" in each for each in report["warnings"])

    run = None
    before, warned = asyncio.run(main())
    assert before[0]["episodes"] == 20 and not warned
    allowed[0] = len(answers) + answers_before_the_stop
    assert asyncio.run(main()) == (before, True) and run.cancelled()
    allowed[0] = 100
    assert asyncio.run(main()) == (before, False)
