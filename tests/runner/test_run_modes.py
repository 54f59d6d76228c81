"""Early stopping, batches and a cluster all go through the same loop."""

import asyncio
import json
import os
import random
import socket
import subprocess
import sys
import threading

import pytest

import feedback_lab
from helpers.lab import CLAUDE, GPT, untimed, wait_until, word_tasks
from helpers.server import deterministic, error

pytestmark = pytest.mark.slow

GOOD = "alpha bravo charlie"
MATRIX = {"models": [GPT, CLAUDE], "critics": ["verdict", "llm-rubric"], "histories": ["full", "summarized"]}


def repairing(rates):
    """First answers fail. Feedback that holds a key of `rates` repairs them that often."""

    def respond(seen):
        rate = next((rate for text, rate in rates.items() if text in seen.messages[-1]["content"]), 0)
        return GOOD if random.Random(seen.text).random() < rate else "no"

    return respond


def test_until_decided_stops_early_and_reports_the_sequential_interval(lab, server):
    server.respond = repairing({"Contains": 0.8, "did not pass": 0.3})
    lab.experiment(400, critics=["verdict", "diagnostics"], k=2)
    assert "sequential 95% interval" in lab.run("--until-decided", "diagnostics", "verdict").words
    found = lab.cli("compare", "out", "diagnostics", "verdict", "--format", "json").json
    assert (found["verdict"], found["sequential"], lab.report()["complete"]) == ("better", True, True)
    assert found["tasks"] < 80 and len(server.seen) < 3 * (found["tasks"] + 40)
    assert [line["task"] for line in lab.log()[:6:2]] != ["t1", "t2", "t3"]
    log = lab.log()
    assert lab.cli("compare", lab.imported(log, 2), "diagnostics", "verdict", "--format", "json").json == found
    fixed = lab.imported([{**line, "stopping": None} for line in log], 2, "fixed")
    assert lab.cli("compare", fixed, "diagnostics", "verdict", "--format", "json").json["low"] > found["low"]


def test_the_decision_does_not_depend_on_which_episodes_finish_first(tmp_path):
    def run(concurrency, turns_for_a_failure):
        finished = []

        async def agent(messages):
            rate = 0 if len(messages) == 1 else 0.8 if "Contains" in messages[-1]["content"] else 0.3
            right = random.Random(str(messages)).random() < rate
            for _ in range(turns_for_a_failure if rate and not right else 0):
                await asyncio.sleep(0)
            finished.extend([right] if rate else [])
            return GOOD if right else "no"

        experiment = feedback_lab.Experiment(word_tasks(200), [agent], critics=["verdict", "diagnostics"], k=2)
        out = tmp_path / str(concurrency)
        result = feedback_lab.run(experiment, out, until_decided=["diagnostics", "verdict"], concurrency=concurrency)
        return untimed(result.rows("attempts")), finished

    (in_turn, as_they_come), (racing, passes_first) = run(1, 0), run(32, 2000)
    assert all(passes_first[:10]) and not all(as_they_come[:10])
    assert in_turn == racing


def test_equal_designs_stop_as_equivalent(lab, server):
    server.respond = lambda seen: GOOD
    lab.experiment(400, critics=["verdict", "diagnostics"], k=2)
    lab.run("--until-decided", "diagnostics", "verdict")
    found = feedback_lab.load("out").compare("diagnostics", "verdict")
    assert found.verdict == "equivalent" and found.tasks < 150


def test_a_race_drops_beaten_arms_first(lab, server):
    server.respond = repairing({"Contains": 0.95, "did not pass": 0.6})
    lab.experiment(400, critics=["verdict", "diagnostics"], k=2)
    lab.run("--until-decided")
    report = lab.report()
    verdict, diagnostics, independent = (arm["tasks"] for arm in report["arms"])
    assert independent < verdict == diagnostics < 400
    assert report["best"]["winner"] == f"diagnostics/full@{GPT}"


def test_batches_give_the_live_log_at_half_the_price(lab, server):
    lab.experiment(4, **MATRIX)
    lab.run(out="live")
    server.seen.clear()
    lab.run("--batch")
    assert lab.untimed_log() == lab.untimed_log("live")
    assert all(seen.batched for seen in server.seen)
    live, batched = (lab.report(out)["spent"] for out in ("live", "out"))
    assert batched == {**live, "calls": len(server.seen), "cost": pytest.approx(live["cost"] / 2)}


@pytest.mark.parametrize("model", [GPT, CLAUDE])
def test_failed_and_expired_requests_go_in_the_next_wave(lab, server, model):
    lab.experiment(4, models=[model], k=2)
    lab.run(out="live")
    once = {"Task number 1.": None, "Task number 2.": error(500, type="api_error")}
    lasting = error(400, "malformed", type="invalid_request_error")
    server.respond = lambda seen: (
        lasting if "4" in seen.messages[0]["content"] else once.pop(seen.text, deterministic(seen))
    )
    assert "malformed" in lab.run("--batch", expect=3).out
    server.respond = deterministic
    assert [arm["errors"] for arm in lab.report()["arms"]] == [1, 1]
    lab.run("--batch")
    assert not once and lab.untimed_log() == lab.untimed_log("live")


@pytest.mark.parametrize("model", [GPT, CLAUDE])
@pytest.mark.parametrize(("id_was_stored", "flags"), [(True, []), (False, ["--batch"])])
def test_a_batch_is_picked_up_after_a_kill_and_never_sent_twice(lab, server, model, id_was_stored, flags):
    killed = threading.Event()
    server.batches_done = False
    if not id_was_stored:
        server.after_batch_created = lambda: killed.wait(60) and None
    lab.experiment(3, models=[model], k=2)
    with lab.spawn("--batch") as process:
        wait_until(lambda: server.batches)
        if id_was_stored:
            assert "You can stop now" in process.stderr.readline()
        process.kill()
    killed.set()
    server.batches_done = True
    lab.run(*flags)
    assert len(server.seen) == lab.report()["spent"]["calls"]


@pytest.mark.parametrize("model", [GPT, CLAUDE])
def test_a_batch_made_behind_a_server_error_is_found_and_not_sent_again(lab, server, model):
    server.after_batch_created = lambda: error(500) if len(server.batches) == 1 else None
    lab.experiment(3, models=[model], k=1)
    lab.run("--batch")
    assert len(server.batches) == 1


def test_a_wave_is_split_to_fit_the_providers_limits(lab, server, monkeypatch):
    monkeypatch.setattr("feedback_lab.models.providers.openai_client.OpenAIClient.most_requests", 4)
    monkeypatch.setattr("feedback_lab.models.providers.anthropic_client.AnthropicClient.most_bytes", 600)
    lab.experiment(10, models=[GPT, CLAUDE], k=1)
    lab.run("--batch")
    assert [batch["size"] for batch in server.batches.values() if not batch["anthropic"]] == [4, 4, 2]
    sizes = [len(json.dumps(batch["requests"])) for batch in server.batches.values() if batch["anthropic"]]
    assert len(sizes) > 1 and max(sizes) <= 610


def test_a_wave_too_large_for_the_accounts_queue_is_halved(lab, server):
    def refuse_large():
        batch = list(server.batches.values())[-1]
        if batch["size"] > 3:
            batch["state"] = {
                "status": "failed",
                "errors": {"data": [{"code": "token_limit_exceeded", "message": "full"}]},
            }

    server.after_batch_created = refuse_large
    lab.experiment(6, k=1)
    lab.run("--batch")
    assert [batch["size"] for batch in server.batches.values()] == [6, 3, 3]


def test_the_budget_holds_in_batches_and_buys_whole_trials(lab, server):
    table = {"id": GPT, "max_tokens": 10, "price": {"input": 1000, "output": 1000}}
    lab.experiment(60, models=["m"], model={"m": table})
    lab.run("--batch", "--max-cost", 1.5, expect=3)
    report = lab.report()
    assert 1 < report["spent"]["cost"] <= 1.5
    assert len({seen.messages[0]["content"] for seen in server.seen}) <= report["arms"][0]["episodes"] + 1


def test_a_critic_that_never_repeats_itself_cannot_make_batches_go_on_for_ever(lab, server):
    server.respond = lambda seen: "no"
    lab.write("mine.py", "import uuid\ndef mine(context):\n    return str(uuid.uuid4())")
    lab.experiment(1, critics=["mine.py:mine"], k=2)
    assert "the same text for the same input" in lab.run("--batch", expect=3).words
    assert len(server.batches) == 2


@pytest.fixture
def cluster(tmp_path_factory):
    """A scheduler and two workers on loopback, which have neither the lab's files nor its keys."""
    folder = tmp_path_factory.mktemp("cluster")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("OPENAI", "ANTHROPIC"))}

    def start(*arguments):
        local_only = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *local_only]
        return subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)

    processes = [start("scheduler", "--port", str(port))]
    processes += [start("worker", address, "--no-nanny", "--nthreads", "2") for _ in range(2)]
    try:
        from distributed import Client

        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.long
def test_two_workers_give_the_live_log_also_when_one_is_killed(lab, server, cluster):
    address, workers = cluster
    lab.write("wording_for_workers.py", "PREFIX = 'Missing:'")
    lab.write(
        "mine.py",
        "import os, pathlib, wording_for_workers\n"
        "def mine(context):\n"
        f"    pathlib.Path({str(lab.folder)!r}, f'pid-{{os.getpid()}}').touch()\n"
        "    return f'{wording_for_workers.PREFIX} {context.failed[0].id}'\n",
    )
    lab.write("coach.j2", "Coach {{ answer }} on {{ failed[0].id }}")
    code = {"id": "code", "prompt": "Write f().", "tests": "assert f() == 1"}
    lab.experiment([*word_tasks(12), code], **{**MATRIX, "critics": ["mine.py:mine", "coach.j2"]})
    lab.run(out="live")
    needed = len(server.seen)

    server.peak = 0
    lab.run("--cluster", address, "--concurrency", 3)
    assert lab.untimed_log() == lab.untimed_log("live")
    assert server.peak <= 3
    assert all((lab.folder / f"pid-{worker.pid}").exists() for worker in workers)

    def kill_a_worker_part_way(seen):
        if len(server.seen) >= 2 * needed + needed // 3:
            workers[0].kill()
        return deterministic(seen)

    server.respond = kill_a_worker_part_way
    lab.run("--cluster", address, out="one-killed")
    assert workers[0].poll() is not None
    assert lab.untimed_log("one-killed") == lab.untimed_log("live")
    assert len(server.seen) == 3 * needed

    limit = lab.report()["spent"]["cost"] / 2
    lab.run("--cluster", address, "--max-cost", limit, out="capped", expect=3)
    assert 0 < lab.report("capped")["spent"]["cost"] <= limit


def test_a_killed_run_frees_the_workers_for_the_next_one(lab, server, cluster):
    from distributed import Client

    address, release = cluster[0], threading.Event()
    server.respond = lambda seen: release.wait(60) and "late"
    lab.experiment(8)
    with lab.spawn("--cluster", address) as process:
        wait_until(lambda: len(server.seen) >= 4)
        process.kill()
    release.set()
    with Client(address) as client:
        wait_until(lambda: not any(client.run(lambda dask_worker: len(dask_worker.state.executing)).values()), 30)
    lab.run("--cluster", address)
