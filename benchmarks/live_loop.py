"""What `Loop` adds to a hand-written loop on the SDK, and how long it takes to import.

Run from the repository's root: python -m benchmarks.live_loop
"""

import argparse
import asyncio
import os
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable
from statistics import median

from openai import AsyncOpenAI, OpenAI
from openai.types.chat import ChatCompletionMessageParam

from benchmarks.loopback import TOPICS, Server, serving
from benchmarks.measuring import conclude
from feedback_lab import Loop
from feedback_lab.protocols import REVISE_NOTE

Messages = list[ChatCompletionMessageParam]

MODEL, K, ROUNDS = "gpt-6-luna", 5, 7
MOST_ADDED_MS, MOST_IMPORT_SECONDS = 1.0, 0.5
TIME_THE_IMPORT = """
import sys, time
started = time.perf_counter()
from feedback_lab import Loop
print(time.perf_counter() - started)
Loop("openai/gpt-6-luna")
print(time.perf_counter() - started)
assert not {"anthropic", "numpy"} & sys.modules.keys()
"""


def first_messages(number: int) -> Messages:
    return [{"role": "user", "content": f"Reply to customer {number}. " + "They ask about an order. " * 30}]


def task(number: int) -> dict[str, object]:
    return {"prompt": first_messages(number)[0]["content"], "contains": list(TOPICS)}


def revised(messages: Messages, answer: str) -> Messages:
    """The next prompt, worded as `diagnostics` words it so that both sides get the same replies. Empty at a pass."""
    missing = [topic for topic in TOPICS if topic not in answer]
    lines = "".join(f'\n- Contains "{topic}"\n  does not contain "{topic}"' for topic in missing)
    feedback = f"Your answer did not pass. It failed these requirements:{lines}\n\n{REVISE_NOTE}"
    turn: Messages = [{"role": "assistant", "content": answer}, {"role": "user", "content": feedback}]
    return [*messages, *turn] if missing else []


def bare(client: OpenAI, number: int) -> None:
    messages = first_messages(number)
    for _ in range(K):
        reply = client.chat.completions.create(model=MODEL, messages=messages)
        if not (messages := revised(messages, reply.choices[0].message.content or "")):
            return


async def bare_async(client: AsyncOpenAI, number: int) -> None:
    messages = first_messages(number)
    for _ in range(K):
        reply = await client.chat.completions.create(model=MODEL, messages=messages)
        if not (messages := revised(messages, reply.choices[0].message.content or "")):
            return


def milliseconds_per_attempt(server: Server, tasks: int) -> tuple[dict[str, float], dict[str, int]]:
    loop, client, async_client = Loop(f"openai/{MODEL}", k=K), OpenAI(), AsyncOpenAI()

    def each_in_turn(one: Callable[[int], object]) -> None:
        for number in range(tasks):
            one(number)

    async def in_turn(one: Callable[[int], Awaitable[object]]) -> None:
        for number in range(tasks):
            await one(number)

    with asyncio.Runner() as runner:
        sides: dict[str, Callable[[], None]] = {
            "OpenAI": lambda: each_in_turn(lambda number: bare(client, number)),
            "Loop.run": lambda: each_in_turn(lambda number: loop.run(task(number))),
            "AsyncOpenAI": lambda: runner.run(in_turn(lambda number: bare_async(async_client, number))),
            "Loop.arun": lambda: runner.run(in_turn(lambda number: loop.arun(task(number)))),
        }
        times, calls = {name: list[float]() for name in sides}, {}
        for _ in range(ROUNDS + 1):
            for name, side in sides.items():
                started = time.process_time()
                side()
                spent, calls[name] = time.process_time() - started, server.take_traffic().calls
                times[name].append(spent * 1000 / calls[name])
        runner.run(async_client.close())
    # The first round opens connections and loads modules.
    return {name: median(each[1:]) for name, each in times.items()}, calls


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=200)
    tasks = parser.parse_args().tasks
    with serving() as server:
        os.environ.update(server.environment)
        times, calls = milliseconds_per_attempt(server, tasks)
    for name, milliseconds in times.items():
        print(f"{name:12} {milliseconds:5.2f} ms of CPU for each of {calls[name]} attempts")
    starts = [subprocess.check_output([sys.executable, "-c", TIME_THE_IMPORT]).split() for _ in range(ROUNDS)]
    imports, made = (median(map(float, column)) for column in zip(*starts, strict=True))
    print(f"Importing Loop and making one takes {made:.2f} s")
    added = {ours: times[ours] - times[sdk] for ours, sdk in (("Loop.run", "OpenAI"), ("Loop.arun", "AsyncOpenAI"))}
    return conclude(
        {
            "both sides make the same number of calls": len(set(calls.values())) == 1,
            **{f"{name} adds {ms:.2f} ms (under {MOST_ADDED_MS:g})": ms < MOST_ADDED_MS for name, ms in added.items()},
            f"the import takes {imports:.2f} s (under {MOST_IMPORT_SECONDS})": imports < MOST_IMPORT_SECONDS,
        }
    )


if __name__ == "__main__":
    sys.exit(main())
