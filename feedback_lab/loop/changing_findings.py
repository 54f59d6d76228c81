"""Gives a verdict to a finding that a check reported at an earlier attempt, and does not report now.

Without one, an answer that no longer parses would break nothing, and a fixed lint error would repair nothing.
"""

from collections.abc import Iterable
from dataclasses import replace

from feedback_lab.types import TEST_COMMAND, Attempt, Task

NOT_REPORTED = "no longer reported, and its check fails"


class ChangingFindings:
    """For one episode."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._commands = {each.id for each in task.requirements if each.check == TEST_COMMAND}
        self._last: dict[str, bool] = {}
        self._once_satisfied: set[str] = set()

    def completed(self, attempt: Attempt) -> Attempt:
        reported, added = attempt.requirements, {}
        for check, gone in self._by_check(name for name in self._last if name not in reported).items():
            passes = all(reported[name] for name in self._by_check(reported).get(check, ()))
            # The check gave up early, so its silence on the rest says nothing.
            gave_up = reported.get(check) is False or not self._once_satisfied.isdisjoint(set(gone) - {check})
            # While a test fails, a command's exit status cannot show whether its own fault is mended.
            gave_up |= check in self._commands
            for name in gone:
                still = self._last[name] if gave_up else True
                added[name] = passes or (still and name not in self._once_satisfied)
        self._once_satisfied.update(name for name, satisfied in reported.items() if satisfied)
        self._last = {**reported, **added}
        if not added:
            return attempt
        details = {name: NOT_REPORTED for name, satisfied in added.items() if not satisfied}
        return replace(attempt, requirements=self._last, details={**attempt.details, **details})

    def _by_check(self, names: Iterable[str]) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for name in names:
            groups.setdefault(self._task.requirement_of(name).id, []).append(name)
        return groups
