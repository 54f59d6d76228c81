"""Makes calls with a default AsyncOpenAI client, and does nothing with the replies."""

import argparse
import asyncio

from openai import AsyncOpenAI
from openai.types.chat import ChatCompletionMessageParam


async def call_all(model: str, calls: int, concurrency: int, messages: int, characters: int) -> None:
    numbers = iter(range(calls))

    async def work(client: AsyncOpenAI) -> None:
        for number in numbers:
            text = f"Call {number} ".ljust(characters // messages, ".")
            prompt: list[ChatCompletionMessageParam] = [{"role": "user", "content": text} for _ in range(messages)]
            await client.chat.completions.create(model=model, messages=prompt)

    async with AsyncOpenAI() as client:
        await asyncio.gather(*(work(client) for _ in range(concurrency)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True)
    for name in ("--calls", "--concurrency", "--messages", "--characters"):
        parser.add_argument(name, type=int, required=True)
    asyncio.run(call_all(**vars(parser.parse_args())))
