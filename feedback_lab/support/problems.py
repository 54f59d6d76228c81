"""Collects the problems in a user's input, each with its place, so that one run reports them all."""

from dataclasses import dataclass

from feedback_lab.errors import InputError
from feedback_lab.support.secrets import redact

MAX_PROBLEMS = 200


class TooManyProblems(InputError):
    """Ends the reading: no enclosing `Problems.at` collects it."""


class Problems:
    """A place is text, or any object that prints as one."""

    def __init__(self) -> None:
        self.found: list[str] = []

    def add(self, place: object, problem: str) -> None:
        self.found.append(redact(f"{place}: {problem}" if place else problem))
        if len(self.found) >= MAX_PROBLEMS:
            raise TooManyProblems(*self.found)

    def at(self, place: object) -> "_Collector":
        """A block whose InputError is noted with `place`, instead of raised."""
        return _Collector(self, place)

    def raise_any(self) -> None:
        if self.found:
            raise InputError(*dict.fromkeys(self.found))


@dataclass(slots=True)
class _Collector:
    problems: Problems
    place: object

    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if not isinstance(error, InputError) or isinstance(error, TooManyProblems):
            return False
        for problem in error.problems:
            self.problems.add(self.place, problem)
        return True
