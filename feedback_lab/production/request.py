"""One live request: an episode under a real clock, which leaves a record however it ends."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial

from feedback_lab.errors import LabError, RunStopped, TransientError
from feedback_lab.experiment.plan import Design
from feedback_lab.loop.arm import Arm
from feedback_lab.loop.episode import run_episode
from feedback_lab.loop.limits import RequestLimits
from feedback_lab.loop.transcript import Step, Transcript
from feedback_lab.loop.trial import Trial
from feedback_lab.production.connections import Connections, RequestCalls
from feedback_lab.production.outcome import LoopError, LoopOutcome, Stopped
from feedback_lab.production.spans import Spans
from feedback_lab.types import COST_LIMIT_REACHED, DEADLINE_REACHED, Attempt, Episode, Task, Usage

DEFAULT_DEADLINE = 300.0

_STOPPED_BY: dict[str, Stopped] = {DEADLINE_REACHED: "deadline", COST_LIMIT_REACHED: "cost"}


@dataclass(frozen=True)
class Ending:
    episode: Episode
    stopped: Stopped
    spent: Usage
    seconds: float


@dataclass
class LiveRequest:
    id: str
    arm: Arm
    task: Task
    limits: RequestLimits
    with_content: bool
    on_attempt: Callable[[Attempt], object]
    on_end: Callable[[Ending], object]

    async def run(self, design: Design, connections: Connections) -> LoopOutcome:
        started = time.monotonic()
        calls = RequestCalls(connections.send, self.limits.max_cost, len(self.task.requirements))
        trial = design.trial(self.task, 1, calls.gateway)
        spans = Spans(self.id, self.arm, with_content=self.with_content)
        # The clock and the budget hold the limits here, in place of an experiment's reckoning.
        arm = replace(self.arm, limits=replace(self.arm.limits, request=RequestLimits()))
        transcript = _WatchedTranscript(arm, trial, spans, self.on_attempt)
        episode, cancelled = None, False
        clock = asyncio.timeout(self.limits.deadline or DEFAULT_DEADLINE)
        try:
            with spans.within(spans.request):
                async with clock:
                    await connections.verifier.start([self.task])
                    episode = await run_episode(arm, trial, connections.verifier, transcript)
        except BaseException as error:
            cancelled = isinstance(error, asyncio.CancelledError)
            if clock.expired() and not cancelled:
                episode = transcript.cut_short(DEADLINE_REACHED)
            else:
                episode = transcript.episode(error=str(error) if isinstance(error, LabError) else type(error).__name__)
                if not isinstance(error, RunStopped):
                    raise
        finally:
            trial.cancel_shared_work()
            assert episode
            stopped: Stopped = "cancelled" if cancelled else _how_it_stopped(episode)
            spans.end(stopped, calls.spent, failed=bool(episode.error) or not transcript.attempts)
            self.on_end(Ending(episode, stopped, calls.spent, round(time.monotonic() - started, 3)))
        outcome = partial(LoopOutcome, tuple(transcript.attempts), stopped, calls.spent, self.id, arm.name, self.task)
        if episode.error or not transcript.attempts:
            message = episode.error or self._why_no_answer(stopped, calls.holdup)
            raise LoopError(message, outcome() if transcript.attempts else None, stopped, self.id)
        return outcome()

    def _why_no_answer(self, stopped: Stopped, holdup: TransientError | None) -> str:
        if stopped == "deadline":
            late = f"No answer was checked within the deadline of {self.limits.deadline or DEFAULT_DEADLINE:g} s."
            if not holdup:
                return late
            cause = "The provider was at its rate limit or overloaded" if holdup.pushback else "A call had failed"
            return f"{late} {cause}: {holdup}"
        if stopped == "cost":
            return f"max_cost={self.limits.max_cost:g} does not cover one answer and its check. Raise it."
        return f"The task is too long for the context of {self.arm.model.id}."


def _how_it_stopped(episode: Episode) -> Stopped:
    if episode.error or episode.out_of_context:
        return "error" if episode.error else "context"
    limit = next((_STOPPED_BY[each] for each in episode.attempts[-1].incidents if each in _STOPPED_BY), None)
    return "passed" if episode.solved else limit or "attempts"


class _WatchedTranscript(Transcript):
    def __init__(self, arm: Arm, trial: Trial, spans: Spans, on_attempt: Callable[[Attempt], object]) -> None:
        super().__init__(arm, trial)
        self._spans, self._on_attempt = spans, on_attempt

    def step(self, name: Step) -> AbstractContextManager[None]:
        return self._spans.step(name, self.attempts) if self._spans.request.is_recording() else super().step(name)

    def _add(self, attempt: Attempt) -> None:
        super()._add(attempt)
        self._on_attempt(attempt)
