"""The CPU that it takes to see, price and store a call that an agent makes with its own client.

Run from the repository's root: python -m benchmarks.own_calls
"""

import asyncio
import os
import sys
import tempfile
import time
from collections.abc import Callable
from statistics import median

from openai import AsyncOpenAI, OpenAI
from openai.types.chat import ChatCompletionMessageParam

import feedback_lab
from benchmarks.loopback import Server, serving
from benchmarks.measuring import conclude

MODEL, CALLS, ROUNDS, MOST_ADDED_MS = "gpt-6-luna", 300, 7, 2.0


def messages(number: int) -> list[ChatCompletionMessageParam]:
    return [{"role": "user", "content": f"Reply to customer {number}. " + "They ask about an order. " * 30}]


def agents(server: Server) -> dict[str, Callable[[object], object]]:
    """Each times its own calls, so that the start of a run and its report are left out."""
    client = OpenAI()

    def since(started: float) -> str:
        spent = time.process_time() - started
        assert server.take_traffic().calls == CALLS
        return str(spent * 1000 / CALLS)

    def plain(_: object) -> str:
        started = time.process_time()
        for number in range(CALLS):
            client.chat.completions.create(model=MODEL, messages=messages(number))
        return since(started)

    async def awaited(_: object) -> str:
        async with AsyncOpenAI() as its_client:
            started = time.process_time()
            for number in range(CALLS):
                await its_client.chat.completions.create(model=MODEL, messages=messages(number))
            return since(started)

    return {"OpenAI": plain, "AsyncOpenAI": awaited}


def alone(agent: Callable[[object], object]) -> float:
    result = agent(None)
    return float(str(asyncio.run(result) if asyncio.iscoroutine(result) else result))


def in_a_run(agent: Callable[[object], object]) -> float:
    experiment = feedback_lab.Experiment(
        [{"id": "t", "prompt": "Go.", "contains": "."}], [agent], k=1, independent=False
    )
    with tempfile.TemporaryDirectory() as folder:
        result = feedback_lab.run(experiment, folder)
        assert result.data["spent"]["calls"] == CALLS
        return float(next(result.episodes()).attempts[0].answer or "")


def main() -> int:
    targets = {}
    with serving() as server:
        os.environ.update(server.environment)
        for name, agent in agents(server).items():
            # The first round opens connections and loads modules.
            rounds = [(alone(agent), in_a_run(agent)) for _ in range(ROUNDS + 1)][1:]
            bare, seen = (median(column) for column in zip(*rounds, strict=True))
            print(f"{name:12} {bare:5.2f} ms of CPU for a call alone, and {seen:5.2f} ms in a run")
            targets[f"with {name}, a call costs {seen - bare:.2f} ms more (under {MOST_ADDED_MS:g})"] = (
                seen - bare < MOST_ADDED_MS
            )
    return conclude(targets)


if __name__ == "__main__":
    sys.exit(main())
