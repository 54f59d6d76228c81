"""One trial: every arm on one task in one repeat."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from feedback_lab.calls.gateway import Gateway
from feedback_lab.checks.second_opinions import opinion_number, scored_again
from feedback_lab.checks.verifier import NO_TEST_RUNS, TaskVerifier, runs_no_test
from feedback_lab.errors import EpisodeError, NoSecondOpinion, UnusableReplies
from feedback_lab.experiment.plan import Design
from feedback_lab.loop.arm import Arm
from feedback_lab.loop.attempts import shipped, until_solved
from feedback_lab.loop.episode import run_episode
from feedback_lab.loop.meter import Meter
from feedback_lab.loop.transcript import graded_attempt, rubric_of, with_findings
from feedback_lab.loop.trial import Trial
from feedback_lab.support.reasoning import strip_reasoning
from feedback_lab.types import Answer, Attempt, Episode, Task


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
        results = await asyncio.gather(*(self._episode(arm, trial) for arm in arms), return_exceptions=True)
        if stops := [result for result in results if isinstance(result, BaseException)]:
            # A real fault comes before a call that only waits for its batch.
            raise max(stops, key=lambda stop: isinstance(stop, Exception))
        return [result for result in results if isinstance(result, Episode)]

    async def _episode(self, arm: Arm, trial: Trial) -> Episode:
        episode = await run_episode(arm, trial, self.verifier)
        return await self.graded_again(trial.task, episode) if self.design.confirmations else episode

    async def graded_again(self, task: Task, episode: Episode) -> Episode:
        """With the judge's further verdicts on the answer that ships. A pass must hold each time."""
        looped = until_solved(episode)
        if (episode.error and not episode.solved) or not (wanted := self.design.to_grade_again(task, looped)):
            return episode
        judged, times = wanted
        first = answer = shipped(looped)
        try:
            for time in range(times):
                verdicts = await self.second_opinion(judged, episode.repeat, first, time)
                passed, score = scored_again(task, first, verdicts)
                holds = passed if first.passed else None
                answer = replace(first, confirmed=holds, second_score=None if holds else score)
                if not holds:
                    break
        except NoSecondOpinion:
            return episode
        except EpisodeError as error:
            return replace(episode, attempts=looped[:-1], error=str(error))
        return replace(episode, attempts=[answer if each is first else each for each in episode.attempts])

    async def second_opinion(self, part: Task, repeat: int, first: Attempt, time: int = 0) -> Mapping[str, bool]:
        """The judge's verdicts on the same answer, from fresh calls. No episode is charged for them."""
        again = await self.grade(part, first.answer or "", repeat=repeat, sample=opinion_number(time))
        if not again.attempts:
            raise EpisodeError(again.error)
        return again.attempts[0].requirements

    async def grade(
        self, task: Task, answer: str, *, repeat: int = 1, sample: int = 0, free_only: bool = False
    ) -> Episode:
        """One answer through the verifier, with no actor."""
        meter = Meter(self.trial(task, repeat), None)
        final = strip_reasoning(answer, task.messages, self.design.arms[0].model.reasoning_markers)
        try:
            verdict = await meter.graded(partial(self.verifier, free_only=free_only), Answer(final), sample)
        except EpisodeError as error:
            if isinstance(error, UnusableReplies):
                await self.gateway.discard(error.keys, str(error))
            return Episode("verify", task.id, repeat, (), str(error))
        rubric = with_findings(rubric_of(task), verdict)
        return Episode("verify", task.id, repeat, [graded_attempt(answer, verdict, meter)], rubric=rubric)
