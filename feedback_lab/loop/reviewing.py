"""Where an episode's feedback comes from: the arm's critic, the user's recording, or nowhere."""

import copy
from functools import partial

from feedback_lab.loop.arm import Arm, NamedCritic, copied
from feedback_lab.loop.environment import Environment
from feedback_lab.loop.hiding_gold import metadata_without_gold, verdict_without_gold, without_quotes
from feedback_lab.loop.meter import Meter
from feedback_lab.loop.trial import Trial
from feedback_lab.protocols import CriticContext, Turn
from feedback_lab.types import Answer, Verdict


class Reviewer:
    """Hands the critic only what it may see."""

    def __init__(self, arm: Arm, trial: Trial, environment: Environment, meter: Meter) -> None:
        self._arm, self._trial, self._environment, self._meter = arm, trial, environment, meter

    async def review(self, answer: Answer, verdict: Verdict, earlier: tuple[Turn, ...]) -> Turn:
        critic, number = self._arm.critic, len(earlier) + 1
        if not critic:
            recorded = self._trial.recorded[number - 1 :] if self._arm.recorded else ()
            return Turn(number, answer.text, (recorded[0].feedback or "") if recorded else "")
        if critic.hide_reference:
            verdict = verdict_without_gold(verdict, self._trial.task, answer.text)
        feedback = self._environment.own_feedback(verdict, earlier) or await self._ask(critic, answer, verdict, earlier)
        return Turn(number, answer.text, feedback, verdict.score, verdict.findings)

    async def _ask(self, critic: NamedCritic, answer: Answer, verdict: Verdict, earlier: tuple[Turn, ...]) -> str:
        task, number, is_the_users = self._trial.task, len(earlier) + 1, bool(critic.users_code)
        shown_gold, opening = critic.is_shown_gold(task), copied(self._arm.conversation.opening(task.messages))
        context = CriticContext(
            opening,
            verdict.as_graded(answer.text),
            number,
            verdict.score,
            verdict.findings,
            earlier,
            self._meter.ask_as("critic", number, alone=not is_the_users),
            task.reference if shown_gold else None,
            copy.copy(task.metadata) if shown_gold else metadata_without_gold(task),
            verdict.output,
            task.files,
        )
        feedback = await self._meter.watching("critic", number, partial(critic, context))
        by_code_alone = is_the_users and (critic.parts or "critic" not in self._meter.usage)
        if by_code_alone and (code := self._arm.critic_code):
            given = repr((verdict.findings, earlier, task.reference, task.metadata))
            seen = [code, task.id, opening, answer.text, given, *[verdict.output] * bool(verdict.output)]
            feedback = await self._trial.gateway.memory.first_wording(seen, f"the critic {critic.name}", feedback)
        # Code can look the answer up. A model that was not shown it has worked it out, as it would in production.
        if critic.hide_reference and (shown_gold or by_code_alone):
            return without_quotes(feedback, task, answer.text)
        return feedback
