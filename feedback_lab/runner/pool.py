"""Runs jobs a few at a time, so that only those in flight take memory."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from typing import TypeVar

from feedback_lab.errors import RunStopped

T = TypeVar("T")
R = TypeVar("R")


async def for_each(
    items: Iterable[T], work: Callable[[T], Coroutine[object, object, R]], room: int | Callable[[int], bool]
) -> list[R]:
    """The results, in the order of the items. After a stop, the jobs in flight are still seen through.

    `room` is the most jobs in flight, or a function that takes their number and says whether another may start.
    """
    has_room = room if callable(room) else lambda in_flight: in_flight < room
    running: dict[asyncio.Task[R], int] = {}
    done: asyncio.Queue[asyncio.Task[R]] = asyncio.Queue()
    results: dict[int, R] = {}
    stops: list[RunStopped] = []

    async def reap() -> None:
        position = running.pop(job := await done.get())
        try:
            results[position] = job.result()
        except RunStopped as stop:
            stops.append(stop)

    try:
        for position, item in enumerate(items):
            while running and not (done.empty() and has_room(len(running))):
                await reap()
            if stops:
                break
            job = asyncio.create_task(work(item))
            job.add_done_callback(done.put_nowait)
            running[job] = position
        while running:
            await reap()
    finally:
        for job in running:
            job.cancel()
        await asyncio.gather(*running, return_exceptions=True)
    if stops:
        raise stops[0]
    return [results[position] for position in range(len(results))]
