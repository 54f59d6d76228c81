"""Finds a refused key, model or setting before the spending starts.

A judge or a critic is first called only after actors have been paid, so each gets a trial call ahead of them.
"""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial

from feedback_lab.calls.gateway import OncePerKey, Source
from feedback_lab.checks.verifier import kinds_used
from feedback_lab.errors import EpisodeError
from feedback_lab.experiment.plan import Plan
from feedback_lab.models.call import Call
from feedback_lab.runner.stand_in import placeholder_calls
from feedback_lab.store import Store
from feedback_lab.types import Reply, as_text

# In a smaller run, the trial calls would be a large part of the bill.
_FEWEST_TRIALS = 5
_SECONDS_FOR_OTHER_ACTORS = 3.0


def _models_to_try(plan: Plan, known: Collection[str]) -> set[str]:
    """The identities of the hosted models that have never answered in this directory. `known` holds those that have."""
    if len(plan.tasks.tasks) * plan.experiment.repeats < _FEWEST_TRIALS:
        return set()
    hosted = (model for model in plan.design.models.in_use() if not (model.function or model.service.in_process))
    return {model.identity for model in hosted}.difference(known)


async def trial_calls(plan: Plan, known: Collection[str]) -> list[Call]:
    """A call with a placeholder answer for each new model that is not an actor."""
    wanted = _models_to_try(plan, known) - {arm.model.identity for arm in plan.design.arms}
    if not wanted:
        return []
    # The shortest task, of those that reach the judge.
    judged = plan.design.model_checks
    task = min(plan.tasks.tasks, key=lambda task: (not kinds_used(judged, [task]), len(as_text(task.messages))))
    found: dict[str, Call] = {}
    for call in await placeholder_calls(plan.design, task):
        if call.model.identity in wanted and not call.request.http:
            found.setdefault(call.model.identity, replace(call, repeat=0))
    return list(found.values())


class SetUpCheck:
    """Wraps a sender. Nothing is checked until a call has to be sent, so a run that is wholly stored makes none."""

    def __init__(self, plan: Plan, store: Store, live: Source, send: Source) -> None:
        self._plan, self._store, self._live, self._send = plan, store, live, send
        self._once = OncePerKey[None](keep_results=True)
        self._done = False
        self._untried_actors: set[str] = set()
        self._unanswered = 0
        self._actors_answered = asyncio.Event()

    async def __call__(self, call: Call) -> Reply:
        if self._done:
            return await self._send(call)
        await self._once("", partial(self._try_other_models, call))
        # Each actor's first call is a real one. The rest wait a moment for them, in case one is refused.
        if call.model.identity in self._untried_actors:
            self._untried_actors.remove(call.model.identity)
            try:
                return await self._send(call)
            finally:
                self._unanswered -= 1
                if not self._unanswered:
                    self._actors_answered.set()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._actors_answered.wait(), _SECONDS_FOR_OTHER_ACTORS)
        self._done = True
        return await self._send(call)

    async def _try_other_models(self, first: Call) -> None:
        known = self._store.identities()
        actors = {arm.model.identity for arm in self._plan.design.arms}
        if first.role != "actor":
            known.add(first.model.identity)
        if len(actors) > 1 and self._send is self._live:
            self._untried_actors = actors & _models_to_try(self._plan, known)
        self._unanswered = len(self._untried_actors)
        if not self._unanswered:
            self._actors_answered.set()
        calls = await trial_calls(self._plan, known)
        for result in await asyncio.gather(*map(self._live, calls), return_exceptions=True):
            # An error that is about this one call says nothing of the set-up.
            if isinstance(result, BaseException) and not isinstance(result, EpisodeError):
                raise result
