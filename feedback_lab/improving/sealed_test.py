"""The sealed test: one finalist against the user's prompt, on tasks that had no part in choosing it.

Its size is fixed before it starts, so that the gain it reports is not flattered by stopping at a lucky moment. Its
verdict is always for new tasks: repeats could also show a gain that only these very tasks have, and that is no proof.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypedDict

from feedback_lab.analysis.comparison import Difference
from feedback_lab.analysis.metrics import Metric, solved_metric
from feedback_lab.analysis.tally import Tally
from feedback_lab.errors import InputError
from feedback_lab.improving.bench import Bench
from feedback_lab.improving.false_wins import LEAKS, LOSES_HELD_OUT
from feedback_lab.store import ArmEntry, Store
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.text import plural
from feedback_lab.tasks.copies import copies_among
from feedback_lab.types import Episode, Task

_FEWEST_TO_SEARCH_ON = 2

# How many a true gain must span to be found 9 times in 10.
_STANDARD_ERRORS = 3.24
# Of a trial's difference, when its first answer failed.
_VARIANCE = 0.4
_SMALLEST_GAIN_SOUGHT = 0.1
_MOST_TRIALS = {"critic": 600, "history": 1500}
_TRIALS_AT_ONCE = 32
_SHARE_OF_THE_REST = 0.9
_REPEATS_TO_TELL = 20
_FEWEST_TRIALS = 2


class _Note(TypedDict):
    sealed: dict[str, bool]
    """By a task's id, and by a digest of its wording. It keeps its side for good, since a proposer may have read it."""
    uses: list[str]
    looks: list[str]


class Seal:
    """Which tasks are sealed from the search, and how often they have been used."""

    def __init__(self, store: Store, tasks: Sequence[Task], share: float, seed: int, fewest: int) -> None:
        """It takes `fewest` sealed tasks, not counting copies, to show anything."""
        self._store = store
        self._note: _Note = store.note("seal") or _Note(sealed={}, uses=[], looks=[])
        sides = self._note["sealed"]
        # Tasks that read alike stay together, or the search would see a sealed one under another id.
        self.copies = copies = copies_among(tasks)[0]
        wording, twins = {task.id: _wording_of(task) for task in tasks}, dict[str, list[str]]()
        for task in tasks:
            twins.setdefault(wording[copies.get(task.id, task.id)], []).append(task.id)
        known = {key: next((sides[name] for name in (key, *ids) if name in sides), None) for key, ids in twins.items()}
        wanted = round(share * len(tasks)) - sum(len(twins[key]) for key, side in known.items() if side)
        for key in sorted(twins, key=lambda key: digest([seed, key])):
            if (side := known[key]) is None:
                side = wanted > 0
                wanted -= side * len(twins[key])
            sides |= dict.fromkeys([key, *twins[key]], side)
        self.sealed, self.open = ([task for task in tasks if sides[task.id] == side] for side in (True, False))
        distinct = len({copies.get(task.id, task.id) for task in self.sealed})
        if distinct < fewest or len(self.open) < _FEWEST_TO_SEARCH_ON:
            needed = max(math.ceil(fewest / share), math.ceil(_FEWEST_TO_SEARCH_ON / (1 - share)), len(twins) + 1)
            raise InputError(
                f"improve needs at least {needed:,} different tasks, and has {len(twins):,}. Add tasks. It hides "
                f"{share:.0%} of them from the search, and needs {fewest} such sealed tasks to test the new prompt on. "
                "Nothing was spent."
            )
        store.save_note("seal", self._note)

    def use(self, test: str) -> int:
        """The number of this use. To run the same test again is no new one."""
        return self._number(self._note["uses"], test)

    def look(self, name: str) -> int:
        """The number of this look at the sealed tasks. A use may take two."""
        return self._number(self._note["looks"], name)

    def _number(self, names: list[str], name: str) -> int:
        if name not in names:
            names.append(name)
            self._store.save_note("seal", self._note)
        return names.index(name) + 1


def _wording_of(task: Task) -> str:
    return digest([task.messages, [each.description for each in task.requirements], task.tests, task.reference])[:16]


@dataclass
class SealedTest:
    bench: Bench
    prompt: str
    seal: Seal
    name: str
    """The same test has the same name."""
    margin: float
    price: float
    """Of a trial, as a share of the budget."""
    trials: list[list[Episode]] = field(default_factory=list)
    use: int = 0
    _look: int = 0
    _leaked: bool = False
    _tallies: dict[tuple[int, int], list[Tally]] = field(default_factory=dict)
    """By the number of trials and the look."""

    @property
    def tasks(self) -> Sequence[Task]:
        return self.seal.sealed

    async def run(self, expected_gain: float, failing_share: float) -> None:
        part = self.bench.target.part
        sought = max(expected_gain, _SMALLEST_GAIN_SOUGHT) if part == "critic" else max(self.margin, 0.01)
        needed = _STANDARD_ERRORS**2 * _VARIANCE * failing_share / sought**2
        rounds = max(1, math.ceil(min(_MOST_TRIALS[part], needed) / len(self.tasks)))
        size = int(min(rounds * len(self.tasks), self._affordable() * _SHARE_OF_THE_REST))
        if size < _FEWEST_TRIALS:
            return
        self.use, self._look = self.seal.use(self.name), self.seal.look(self.name)
        # Giving up cannot make a false winner.
        await self._extend(size // 2)
        if not (self.trials and self._is_promising()):
            return
        await self._extend(size)
        done = len(self.trials)
        more = int(min(2 * done, _MOST_TRIALS[part] - done, self._affordable() * _SHARE_OF_THE_REST))
        if more >= done / 2 and not self.passed and self._is_promising() and self._is_close():
            try:
                await self._extend(done + more)
            finally:
                self._look = self.seal.look(f"{self.name} again") if len(self.trials) > done else self._look

    def _affordable(self) -> float:
        return self.bench.calls.left / self.price if self.price else math.inf

    async def _extend(self, size: int) -> None:
        arms = [self.bench.target.arm_with(self.prompt), self.bench.target.arm]
        # A step takes at most half of what is left, since trials differ in cost and a step that is cut short is lost.
        while (step := int(min(size - len(self.trials), _TRIALS_AT_ONCE, (self._affordable() - 1) / 2))) > 0:
            if self._leaked or self._repeats_are_copies():
                return
            places = (divmod(each, len(self.tasks)) for each in range(len(self.trials), len(self.trials) + step))
            trials = [(self.tasks[task], repeat + 1) for repeat, task in places]
            ran = await self.bench.scheduler.all_of(trials, arms)
            self._leaked = any(self.bench.leaks(task, new) for (task, _), (new, _) in zip(trials, ran, strict=True))
            self.trials += ran
            self.bench.tell(f"Sealed test: {plural(len(self.trials), 'trial')}")

    def _repeats_are_copies(self) -> bool:
        answers = [[attempt.answer for episode in trial for attempt in episode.attempts] for trial in self.trials]
        again = answers[len(self.tasks) :]
        return len(again) >= _REPEATS_TO_TELL and again == answers[: len(again)]

    def compared(self, *metrics: str) -> list[Difference]:
        """The finalist minus the user's prompt."""
        target, k = self.bench.target, self.bench.target.arm.conversation.k
        if (now := (len(self.trials), self._look)) not in self._tallies:
            looks = [str(number) for number in range(self._look)]
            sides = zip((target.arm_with(self.prompt), target.arm), zip(*self.trials, strict=True), strict=True)
            self._tallies[now] = [
                Tally(ArmEntry(**vars(arm.id)), k, episodes, looks=looks, copies=self.seal.copies)
                for arm, episodes in sides
            ]
        new, old = self._tallies[now]
        measures = (solved_metric([new, old]) if name == "solved" else Metric.named(name, k) for name in metrics)
        return [Difference.between(new, old, measure, self.margin) for measure in measures]

    @property
    def refused(self) -> str | None:
        """Few tasks seldom prove a loss on held-out requirements, so a large one counts even if it could be chance."""
        if self._leaked:
            return LEAKS
        [held_out] = self.compared("held_out")
        if (held_out.high or 0) < 0:
            return LOSES_HELD_OUT
        beyond_the_margin = (held_out.difference or 0) < -self.margin
        return "it met fewer held-out requirements, by more than the margin" if beyond_the_margin else None

    @property
    def passed(self) -> bool:
        if self.refused:
            return False
        if self.bench.target.part == "critic":
            return self.compared("solved")[0].verdict == "better"
        solved, tokens = self.compared("solved", "tokens")
        return solved.low is not None and solved.low >= -self.margin and (tokens.high or 0) < 0

    def _is_promising(self) -> bool:
        solved, tokens, held_out = self.compared("solved", "tokens", "held_out")
        if self._leaked or (held_out.high or 0) < 0:
            return False
        gain = solved.difference or 0
        if self.bench.target.part == "history":
            return gain > -self.margin and (tokens.difference or 0) < 0
        return gain > 0 and solved.verdict != "equivalent"

    def _is_close(self) -> bool:
        """Whether it would pass with an interval of half the width, and so is worth a second, stricter look."""
        [solved] = self.compared("solved")
        bar = -self.margin if self.bench.target.part == "history" else 0
        return ((solved.low or 0) + (solved.difference or 0)) / 2 > bar
