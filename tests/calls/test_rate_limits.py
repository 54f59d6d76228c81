"""After a burst of rate limits, throughput is back in seconds. Under a lasting limit, no call is given up."""

import asyncio
import random

import pytest

from feedback_lab import Model, Reply
from feedback_lab.calls.ledger import Ledger
from feedback_lab.calls.live import LiveSender
from feedback_lab.errors import EpisodeError, TransientError
from feedback_lab.models.call import Call
from feedback_lab.models.providers.compatible import Ollama
from feedback_lab.types import Request, as_messages
from helpers.clock import run_on_a_fast_clock

CALL = Call("t", 1, "actor", 1, 0, Model("ollama/any", built_in_provider=Ollama()), Request(as_messages("Go.")))


@pytest.fixture(autouse=True)
def the_same_jitter_each_time(monkeypatch):
    monkeypatch.setattr(random, "uniform", random.Random(0).uniform)


class Host:
    """Stands in for the clients, so that no request is made."""

    def __init__(self, refuses, seconds=2, retry_after=None):
        self.refuses, self.seconds, self.retry_after = refuses, seconds, retry_after
        self.in_flight = self.refusals = 0

    async def complete(self, model, request):
        if self.refuses(asyncio.get_running_loop().time(), self.in_flight):
            self.refusals += 1
            await asyncio.sleep(0.02)
            raise TransientError("429", pushback=True, retry_after=self.retry_after)
        self.in_flight += 1
        await asyncio.sleep(self.seconds)
        self.in_flight -= 1
        return Reply("yes", "done", 1, 1)

    def latencies(self, starts, concurrency):
        """By the time at which each call was made."""

        async def call(send, start):
            await asyncio.sleep(start)
            await send(CALL)
            return start, asyncio.get_running_loop().time() - start

        async def everything():
            send = LiveSender(Ledger(None), concurrency, {})
            send.clients = self
            return await asyncio.gather(*(call(send, start) for start in starts))

        return run_on_a_fast_clock(everything())


@pytest.mark.parametrize("retry_after", [None, 1])
@pytest.mark.parametrize(
    ("burst", "concurrency", "normal_after"), [(1, 64, 4), (1, 256, 2), (5, 256, 4), (20, 256, 12)]
)
def test_latency_is_normal_again_seconds_after_a_burst(burst, concurrency, normal_after, retry_after):
    host = Host(lambda now, _: 5 <= now < 5 + burst, retry_after=retry_after and max(1, burst / 4))
    found = host.latencies([n / 20 for n in range(20 * (burst + 25))], concurrency)
    assert host.refusals and max(took for start, took in found if start >= 5 + burst + normal_after) < 2.1


def test_stray_refusals_build_no_queue():
    dice = random.Random(1)
    found = Host(lambda *_: dice.random() < 0.03).latencies([n / 20 for n in range(1200)], 64)
    assert sum(took for _, took in found[-200:]) / 200 < 2.1


@pytest.mark.parametrize("retry_after", [None, 1])
@pytest.mark.parametrize("seconds", [1, 10, 120])
def test_a_lasting_limit_is_used_in_full_and_loses_no_call(seconds, retry_after):
    found = Host(lambda _, in_flight: in_flight >= 3, seconds, retry_after).latencies([0] * 90, 16)
    assert max(took for _, took in found) < 30 * seconds * 1.3


def test_calls_that_are_always_refused_are_given_up():
    with pytest.raises(EpisodeError, match="429"):
        Host(lambda *_: True, retry_after=1).latencies([0] * 8, 16)
