"""Runs jobs a few at a time, so that only those in flight take memory."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from typing import TypeVar

from feedback_lab.errors import RunStopped

T = TypeVar("T")


async def for_each(
    items: Iterable[T], work: Callable[[T], Coroutine[object, object, None]], has_room: Callable[[int], bool]
) -> None:
    """`has_room` is asked with the number in flight. After a stop, those in flight are still seen through."""
    running: set[asyncio.Task[None]] = set()
    done: asyncio.Queue[asyncio.Task[None]] = asyncio.Queue()
    stops: list[RunStopped] = []

    async def reap() -> None:
        job = await done.get()
        running.discard(job)
        try:
            job.result()
        except RunStopped as stop:
            stops.append(stop)

    try:
        for item in items:
            while running and not (done.empty() and has_room(len(running))):
                await reap()
            if stops:
                break
            job = asyncio.create_task(work(item))
            job.add_done_callback(done.put_nowait)
            running.add(job)
        while running:
            await reap()
    finally:
        for job in running:
            job.cancel()
        await asyncio.gather(*running, return_exceptions=True)
    if stops:
        raise stops[0]
