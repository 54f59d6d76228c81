"""The example service, under load and with a provider that misbehaves."""

import asyncio
import json
import runpy
import threading
import time
from collections import Counter
from pathlib import Path

import aiohttp
import pytest
from aiohttp import web

from feedback_lab import Loop
from helpers.lab import ROOT
from helpers.server import Say, error

pytestmark = pytest.mark.slow

REQUESTS, DEADLINE, MAX_COST = 200, 8, 0.001
KINDS = ("quick", "hangs at once", "hangs later", "wordy", "leaves")


class Provider:
    def __init__(self):
        self.over, self.refusing_until, self.answered = threading.Event(), None, Counter()
        self.waiting, self.refusals = set(), 0

    def __call__(self, seen):
        self.refusing_until = self.refusing_until or time.monotonic() + 1
        if time.monotonic() < self.refusing_until:
            self.refusals += 1
            return error(429)
        question, is_first = seen.messages[0]["content"].rpartition("\n")[2], len(seen.messages) == 1
        if "at once" in question or (not is_first and ("later" in question or "leaves" in question)):
            self.waiting.add(question)
            self.over.wait()
            return "Too late."
        self.answered[question] += 1
        if "wordy" in question:
            usage = {"prompt_tokens": 30, "completion_tokens": 10 if is_first else seen.body["max_completion_tokens"]}
            return Say("Well.", None if is_first else "length", usage)
        return "Sorry." if is_first else "Sorry. Team Juniper"


async def load(app, provider):
    runner = web.AppRunner(app, handler_cancellation=True)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=REQUESTS).start()
    url = f"http://127.0.0.1:{runner.addresses[0][1]}/replies"

    async def ask(client, number):
        question = f"{number} {KINDS[number % len(KINDS)]}"
        sending = asyncio.ensure_future(client.post(url, data={"question": question}, headers={"X-User": f"u{number}"}))
        while "leaves" in question and not sending.done():
            if question in provider.waiting:
                return sending.cancel() and {}
            await asyncio.sleep(0.05)
        return await (await sending).json()

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as client:
        replies = await asyncio.gather(*(ask(client, number) for number in range(REQUESTS)))
        assert (await client.post(f"{url}/{replies[0]['id']}/reject")).status == 204
        assert (await client.post(url, data={})).status == 400
    await runner.cleanup()
    return replies


def test_every_request_ends_within_its_limits_and_the_log_accounts_for_every_call(lab, server):
    example = runpy.run_path(str(ROOT / "examples/service/app.py"))
    loop = Loop.load(example["EXPERIMENT"], example["SHARES"], log="live.jsonl", deadline=DEADLINE, max_cost=MAX_COST)
    server.respond = provider = Provider()
    try:
        replies = asyncio.run(load(example["make_app"](loop), provider))
    finally:
        provider.over.set()

    lines = [json.loads(line) for line in Path("live.jsonl").read_text().splitlines()]
    questions = {line["request"]: line["input"]["question"] for line in lines if "input" in line}
    ends = {questions[line["request"]]: line for line in lines if "stopped" in line}
    assert provider.refusals
    assert len(ends) == REQUESTS
    assert Counter((question.partition(" ")[2], end["stopped"]) for question, end in ends.items()) == {
        (kind, stopped): REQUESTS / len(KINDS)
        for kind, stopped in zip(KINDS, ("passed", "deadline", "deadline", "cost", "cancelled"), strict=True)
    }
    assert [reply.get("answer") for reply in replies[:5]] == ["Sorry. Team Juniper", None, "Sorry.", "Well.", None]
    assert max(end["seconds"] for end in ends.values()) <= 1.1 * DEADLINE
    assert max(end["spent"]["cost"] for end in ends.values()) <= MAX_COST
    assert +Counter({question: end["spent"]["calls"] for question, end in ends.items()}) == provider.answered
