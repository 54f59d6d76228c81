"""One trial: every arm on one task in one repeat."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from feedback_lab.calls.gateway import Gateway
from feedback_lab.errors import EpisodeError, UnusableReplies
from feedback_lab.experiment.plan import Design
from feedback_lab.grading.verifier import NO_TEST_RUNS, TaskVerifier, runs_no_test
from feedback_lab.loop.arm import Arm
from feedback_lab.loop.episode import as_attempt, rubric_of, run_episode, with_findings
from feedback_lab.loop.trial import Meter, Trial, grading_context
from feedback_lab.support.reasoning import strip_reasoning
from feedback_lab.types import Episode, Task


@dataclass(frozen=True)
class TrialRunner:
    design: Design
    gateway: Gateway
    verifier: TaskVerifier

    def trial(self, task: Task, repeat: int) -> Trial:
        return self.design.trial(task, repeat, self.gateway)

    async def __call__(self, task: Task, repeat: int, arms: Sequence[Arm]) -> list[Episode]:
        """Raises if any arm was stopped, since half a trial would favour the arms that pass early."""
        if runs_no_test(task):
            return [Episode(arm.name, task.id, repeat, (), NO_TEST_RUNS) for arm in arms]
        trial = self.trial(task, repeat)
        results = await asyncio.gather(
            *(run_episode(arm, trial, self.verifier) for arm in arms), return_exceptions=True
        )
        if stops := [result for result in results if isinstance(result, BaseException)]:
            # A real fault comes before a call that only waits for its batch.
            raise max(stops, key=lambda stop: isinstance(stop, Exception))
        return [result for result in results if isinstance(result, Episode)]

    async def grade(
        self, task: Task, answer: str, *, repeat: int = 1, sample: int = 0, free_only: bool = False
    ) -> Episode:
        """One answer through the verifier, with no actor."""
        trial = self.trial(task, repeat)
        meter = Meter(trial, None)
        final = strip_reasoning(answer, task.messages, self.design.arms[0].model.reasoning_markers)
        context = grading_context(trial, final, meter.ask_as("judge", 0, sample))
        try:
            verdict = await self.verifier(context, free_only=free_only)
        except EpisodeError as error:
            if isinstance(error, UnusableReplies):
                await self.gateway.discard(error.keys, str(error))
            return Episode("verify", task.id, repeat, (), str(error))
        rubric = with_findings(rubric_of(task), verdict)
        return Episode("verify", task.id, repeat, [as_attempt(answer, verdict, meter)], rubric=rubric)
