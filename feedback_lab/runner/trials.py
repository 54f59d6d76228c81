"""One trial: every arm on one task in one repeat."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from feedback_lab.calls.gateway import Gateway
from feedback_lab.errors import EpisodeError, UnusableReplies
from feedback_lab.experiment.plan import Design
from feedback_lab.grading.verifier import NO_TEST_RUNS, Grader, TaskVerifier, runs_no_test
from feedback_lab.loop.episode import Arm, as_attempt, rubric_of, run_episode
from feedback_lab.loop.trial import Meter, Trial
from feedback_lab.protocols import GradingContext
from feedback_lab.types import Episode, Task


@dataclass(frozen=True)
class TrialRunner:
    design: Design
    gateway: Gateway
    tests: Grader

    def trial(self, task: Task, repeat: int) -> Trial:
        return Trial(task, repeat, self.gateway, self.design.models.find)

    async def __call__(self, task: Task, repeat: int, arms: Sequence[Arm]) -> list[Episode]:
        """Raises if any arm was stopped, since half a trial would favour the arms that pass early."""
        if runs_no_test(task):
            return [Episode(arm.name, task.id, repeat, (), NO_TEST_RUNS) for arm in arms]
        trial, verifier = self.trial(task, repeat), TaskVerifier(self.tests, self.design.judge)
        results = await asyncio.gather(
            *(run_episode(arm, trial, verifier, self.design.conversation) for arm in arms),
            return_exceptions=True,
        )
        if stops := [result for result in results if isinstance(result, BaseException)]:
            # A real fault comes before a call that only waits for its batch.
            raise max(stops, key=lambda stop: isinstance(stop, Exception))
        return [result for result in results if isinstance(result, Episode)]

    async def grade(
        self, task: Task, answer: str, *, repeat: int = 1, sample: int = 0, rubric: Grader | None = None
    ) -> Episode:
        """One answer through the verifier, with no actor."""
        trial = self.trial(task, repeat)
        meter = Meter(trial, None)
        verifier = TaskVerifier(self.tests, rubric or self.design.judge)
        try:
            verdict = await verifier(GradingContext(task, answer, meter.ask_as("judge", 0, sample), trial.memo))
        except EpisodeError as error:
            if isinstance(error, UnusableReplies):
                await self.gateway.discard(error.keys, str(error))
            return Episode("verify", task.id, repeat, (), str(error))
        return Episode("verify", task.id, repeat, [as_attempt(answer, verdict, meter)], rubric=rubric_of(trial))
