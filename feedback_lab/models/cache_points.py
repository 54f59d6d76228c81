"""The places in a prompt up to which other calls may repeat it, in characters from its start."""

from itertools import takewhile

from feedback_lab.types import CACHE_FROM_CHARACTERS, Request


def prompt_length(request: Request) -> int:
    return sum(len(message["content"]) for message in request.messages)


def system_length(request: Request) -> int:
    return sum(len(each["content"]) for each in takewhile(lambda each: each["role"] == "system", request.messages))


def likely_points(request: Request) -> list[int]:
    """The ends of the system prompt and of the task, and the places that the caller named."""
    system = system_length(request)
    points, length = {system, _end_of_recurring(request), *request.cache_points}, prompt_length(request)
    return sorted(point for point in points if max(system, CACHE_FROM_CHARACTERS) <= point <= length)


def _end_of_recurring(request: Request) -> int:
    before = 0
    for message in request.messages if request.recurring else ():
        found = message["content"].rfind(request.recurring) if message["role"] == "user" else -1
        if found >= 0:
            return before + found + len(request.recurring)
        before += len(message["content"])
    return 0
