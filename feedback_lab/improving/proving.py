"""The sealed test: one finalist against the user's prompt, on tasks that had no part in choosing it.

Its size is fixed before it starts, so that the gain it reports is not flattered by stopping at a lucky moment. Its
verdict is always for new tasks: repeats could also show a gain that only these very tasks have, and that is no proof.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from feedback_lab.analysis.comparison import Difference
from feedback_lab.analysis.metrics import Metric, solved_metric
from feedback_lab.analysis.tally import Tally
from feedback_lab.improving.sealing import Seal
from feedback_lab.improving.trying import Bench
from feedback_lab.store import ArmEntry
from feedback_lab.support.text import plural
from feedback_lab.types import Episode, Task

# Squared, the standard errors that a true gain must span to be found 9 times in 10.
_NEEDED = 3.24**2
# Of a trial's difference, when its first answer failed.
_VARIANCE = 0.4
_SMALLEST_GAIN_SOUGHT = 0.1
_MOST_TRIALS = {"critic": 600, "history": 1500}
_TRIALS_AT_ONCE = 32
_SHARE_OF_THE_REST = 0.9
_REPEATS_TO_TELL = 20
_FEWEST_TRIALS = 2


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
    tell: Callable[[str], None]
    trials: list[list[Episode]] = field(default_factory=list)
    use: int = 0
    _look: int = 0
    _tallies: dict[tuple[int, int], list[Tally]] = field(default_factory=dict)
    """By the number of trials and the look."""

    @property
    def tasks(self) -> Sequence[Task]:
        return self.seal.sealed

    async def run(self, expected_gain: float, failing_share: float) -> None:
        part = self.bench.target.part
        sought = max(expected_gain, _SMALLEST_GAIN_SOUGHT) if part == "critic" else max(self.margin, 0.01)
        wanted = max(len(self.tasks), min(_MOST_TRIALS[part], _NEEDED * _VARIANCE * failing_share / sought**2))
        rounds = math.ceil(wanted / len(self.tasks))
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
            if self._repeats_are_copies():
                return
            places = (divmod(each, len(self.tasks)) for each in range(len(self.trials), len(self.trials) + step))
            trials = [(self.tasks[task], repeat + 1) for repeat, task in places]
            self.trials += await self.bench.scheduler.all_of(trials, arms)
            self.tell(f"Sealed test: {plural(len(self.trials), 'trial')}. {self.bench.spending()}")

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
        return [
            Difference.between(
                new, old, solved_metric([new, old]) if name == "solved" else Metric.named(name, k), self.margin
            )
            for name in metrics
        ]

    @property
    def passed(self) -> bool:
        if self.bench.target.part == "critic":
            return self.compared("solved")[0].verdict == "better"
        solved, tokens = self.compared("solved", "tokens")
        return solved.low is not None and solved.low >= -self.margin and (tokens.high or 0) < 0

    def _is_promising(self) -> bool:
        solved, tokens = self.compared("solved", "tokens")
        gain = solved.difference or 0
        if self.bench.target.part == "history":
            return gain > -self.margin and (tokens.difference or 0) < 0
        return gain > 0 and solved.verdict != "equivalent"

    def _is_close(self) -> bool:
        """Whether it would pass with an interval of half the width, and so is worth a second, stricter look."""
        [solved] = self.compared("solved")
        bar = -self.margin if self.bench.target.part == "history" else 0
        return ((solved.low or 0) + (solved.difference or 0)) / 2 > bar
