"""Each chance that a revision had to forget feedback, counted by episode and requirement."""

from array import array
from collections.abc import Iterator
from typing import Literal, NamedTuple

from feedback_lab.analysis.transitions import RequirementKey, requirement_key
from feedback_lab.loop.attempts import revisions, until_solved
from feedback_lab.types import Episode

Sign = Literal["relapse", "unrepaired"]
"""A revision broke a requirement that had been repaired, or left a failing one failing."""


class Count(NamedTuple):
    """Of one sign, for one requirement in one episode."""

    sign: Sign
    key: RequirementKey
    row: int
    """The episode's place among the arm's finished ones."""
    chances: int
    times: int
    first: int
    """The number of the first revision that showed the sign, or 0."""


class Chances:
    def __init__(self) -> None:
        # Flat arrays, since a large run has millions of these numbers.
        self._numbers: dict[tuple[Sign, RequirementKey], array[int]] = {}

    def add(self, episode: Episode, row: int) -> None:
        counts: dict[tuple[Sign, str], list[int]] = {}
        # By attempt, what had failed in the answers that it grew from. A discarded revision is not one of them.
        failed_earlier: dict[int, set[str]] = {1: set()}
        for number, before, after in revisions(until_solved(episode)):
            failed = {name for name, met in before.requirements.items() if not met}
            failed = failed_earlier[number] = failed | failed_earlier[after.revises or number - 1]
            for name in failed:
                if name in before.requirements and name in after.requirements:
                    sign: Sign = "relapse" if before.requirements[name] else "unrepaired"
                    chances, times, first = counts.get((sign, name), (0, 0, 0))
                    fails = not after.requirements[name]
                    counts[sign, name] = [chances + 1, times + fails, first or number * fails]
        for (sign, name), numbers in counts.items():
            self._numbers.setdefault((sign, requirement_key(episode, name)), array("I")).fromlist([row, *numbers])

    @property
    def keys(self) -> set[RequirementKey]:
        return {key for _, key in self._numbers}

    def __iter__(self) -> Iterator[Count]:
        for (sign, key), numbers in self._numbers.items():
            for start in range(0, len(numbers), 4):
                yield Count(sign, key, *numbers[start : start + 4])
