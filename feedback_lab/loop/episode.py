"""The loop: answer, check, feedback, revise. An episode is one arm's attempts at one task."""

from functools import partial
from itertools import count

from feedback_lab.errors import EpisodeError, LimitReached, OutOfContext, UnusableReplies
from feedback_lab.loop.actors import Actor
from feedback_lab.loop.arm import Arm
from feedback_lab.loop.prompting import Prompter
from feedback_lab.loop.reviewing import Reviewer
from feedback_lab.loop.transcript import Transcript
from feedback_lab.loop.trial import Trial
from feedback_lab.protocols import Turn, Verifier
from feedback_lab.types import Episode


async def run_episode(arm: Arm, trial: Trial, verifier: Verifier, transcript: Transcript | None = None) -> Episode:
    """An error ends the episode and is recorded in it. A fault that stops the whole run is raised."""
    transcript = transcript or Transcript(arm, trial)
    meter, environment = transcript.meter, trial.environment_of(arm, trial.task)
    actor = Actor(arm, trial, environment, meter)
    critic = Reviewer(arm, trial, environment, meter)
    history = Prompter(arm, environment, meter)

    turns: list[Turn] = []
    prompt = history.first_prompt()
    try:
        for number in count(1):
            with transcript.step("attempt"):
                with transcript.step("answer"):
                    answer = await actor.answer(prompt, number)
                with transcript.step("check"):
                    verdict = await meter.graded(partial(environment.grade, verifier), answer)
                transcript.add_attempt(prompt, answer, verdict)
                if answer.is_last or arm.limits.are_reached(number, verdict):
                    break
                with transcript.step("feedback"):
                    turns.append(await critic.review(answer, verdict, tuple(turns)))
                    transcript.add_feedback(turns[-1])
                    prompt = await history.next_prompt(turns)
                transcript.add_feedback_calls()
    except LimitReached as limit:
        return transcript.cut_short(str(limit))
    except OutOfContext:
        # The design made that prompt, so the episode counts as unsolved.
        return transcript.episode(out_of_context=True)
    except EpisodeError as error:
        if isinstance(error, UnusableReplies):
            await trial.gateway.discard(error.keys, str(error))
        return transcript.episode(error=str(error))
    return transcript.episode()
