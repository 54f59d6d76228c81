"""Adds up the seconds that calls took when they were first made, so that calls made side by side overlap."""

import asyncio
import math
import weakref
from contextvars import ContextVar
from dataclasses import dataclass

from feedback_lab.types import Reply

UNKNOWN = math.inf
"""Any sum or maximum that holds it stays unknown."""

# A stored reply comes at once. A sibling may be a few tasks deep, and needs a turn of the event loop for each.
_TURNS_FOR_SIBLINGS = 3


@dataclass(slots=True)
class Lane:
    """One asyncio task's calls, which follow each other. Its time also moves with the tasks that it started."""

    time: float = 0.0
    task: object = None
    above: tuple["Lane", ...] = ()


_lane: ContextVar[Lane | None] = ContextVar("lane", default=None)


class Timeline:
    def __init__(self) -> None:
        self._whole = Lane()
        self._counted: set[str] = set()

    def start(self) -> tuple[Lane, float]:
        """Where and when a call begins, if it is asked for now."""
        # Weakly, since the task holds the lane.
        lane, task = _lane.get(), weakref.ref(asyncio.current_task())
        if not (lane and lane.above[0] is self._whole):
            lane = self._whole
        if lane.task != task:
            _lane.set(lane := Lane(lane.time, task, (*lane.above, lane)))
        return lane, lane.time

    def end(self, start: tuple[Lane, float], key: str, seconds: float) -> None:
        """What is asked for a second time is reused, and so takes no time."""
        if key not in self._counted:
            self._counted.add(key)
            lane, began = start
            for each in (lane, *lane.above):
                each.time = max(each.time, began + seconds)

    def lose_track(self) -> None:
        self._whole.time = UNKNOWN

    @property
    def seconds(self) -> float:
        return self._whole.time

    def take(self) -> float:
        """The seconds since they were last taken."""
        whole, self._whole = self._whole, Lane()
        return whole.time


async def let_siblings_start() -> None:
    for _ in range(_TURNS_FOR_SIBLINGS):
        await asyncio.sleep(0)


def seconds_of(reply: Reply) -> float:
    # A prompt that was turned down is sent again in every run, so it has no first time.
    if reply.stop == "out_of_context" and not reply.own_calls:
        return 0.0
    return or_unknown(reply.seconds)


def or_unknown(seconds: float | None) -> float:
    return UNKNOWN if seconds is None else seconds


def if_known(seconds: float) -> float | None:
    return None if seconds == UNKNOWN else round(seconds, 3)
