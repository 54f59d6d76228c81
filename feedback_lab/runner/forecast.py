"""What a plan would send and cost, found by running the real loop against a stand-in for the models."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from feedback_lab.calls.gateway import Call
from feedback_lab.calls.ledger import prompt_tokens
from feedback_lab.calls.pricing import price_of_tokens
from feedback_lab.experiment.plan import Design, Plan
from feedback_lab.grading.verifier import wording
from feedback_lab.loop.episode import Arm, run_episode
from feedback_lab.loop.trial import Trial
from feedback_lab.protocols import GradingContext
from feedback_lab.types import Finding, Message, Reply, Task, Usage, Verdict, as_text

ASSUMED_CAP = 2000
"""Tokens in the longest reply of a model that has no max_tokens."""


@dataclass(frozen=True)
class Forecast:
    least: Usage
    most: Usage


async def forecast(plan: Plan) -> Forecast:
    """Least: every first answer passes, in one token. Most: none ever does, and every reply fills its cap."""
    alike: dict[int, list[Task]] = {}
    for task in plan.tasks.tasks:
        alike.setdefault(len(_judge_groups(plan.design, task)), []).append(task)
    least = most = Usage()
    for tasks in alike.values():
        trials = len(tasks) * plan.experiment.repeats
        sizes = Counter({index: len(as_text(task.messages)) for index, task in enumerate(tasks)}).most_common()
        least += _times(await _StandIn(passing=True).run(plan.design, tasks[sizes[-1][0]]), trials)
        most += _times(await _StandIn(filling=True).run(plan.design, tasks[sizes[0][0]]), trials)
    return Forecast(least, most)


async def sample_prompts(plan: Plan) -> tuple[dict[str, Sequence[Message]], list[str]]:
    """Each component's prompt on the first task, and any error that a plug-in raised on the way."""
    prompts: dict[str, Sequence[Message]] = {}
    errors = []
    for arm in plan.design.arms:
        stand_in = _StandIn()
        await stand_in.run(plan.design, plan.tasks.tasks[0], [arm])
        errors += stand_in.errors
        _, critic, history = arm.parts
        shown = {
            ("actor", 1): "actor, attempt 1",
            ("judge", 0): "judge",
            ("critic", 1): f"critic {critic}",
            ("history", plan.experiment.k - 1): f"history {history}",
            (
                "actor",
                min(3, plan.experiment.k),
            ): f"actor, attempt {min(3, plan.experiment.k)}, under {critic}/{history}",
        }
        for call in stand_in.calls.values():
            title = (
                "actor, attempt 1"
                if (call.role, call.attempt) == ("actor", 1)
                else shown.get((call.role, call.attempt))
            )
            if title and critic:
                prompts.setdefault(title, call.request.messages)
    return prompts, list(dict.fromkeys(errors))


def _judge_groups(design: Design, task: Task) -> list[Any]:
    return design.judge.groups([each for each in task.requirements if each.check == "rubric"])


def _times(usage: Usage, count: int) -> Usage:
    cost = None if usage.cost is None else usage.cost * count
    return Usage(usage.calls * count, usage.input_tokens * count, usage.output_tokens * count, cost)


@dataclass
class _StandIn:
    passing: bool = False
    filling: bool = False
    calls: dict[str, Call] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)

    async def run(self, design: Design, task: Task, arms: Sequence[Arm] = ()) -> Usage:
        async def verifier(context: GradingContext) -> Verdict:
            for group in _judge_groups(design, task):
                await context.ask(design.judge.question(group, context), model=design.judge.model)
            shown = [each for each in task.requirements if not each.held_out]
            # The last requirement passes, so that a sample prompt shows both kinds.
            findings = (
                Finding(
                    each.id,
                    wording(each),
                    each is shown[-1] and len(shown) > 1,
                    "<what the check found>",
                    each.weight,
                )
                for each in shown
            )
            return Verdict(self.passing, float(self.passing), tuple(findings))

        trial = Trial(task, 1, self, design.models.find)
        episodes = [run_episode(arm, trial, verifier, design.conversation) for arm in arms or design.arms]
        self.errors = [episode.error for episode in await asyncio.gather(*episodes) if episode.error]
        return self.usage

    async def reply(self, call: Call) -> Reply:
        tokens = (call.model.output_limit or ASSUMED_CAP) if self.filling else 1
        text = f"<answer {call.attempt}>" if call.role == "actor" else f"<the {call.role} model's reply>"
        if self.filling:
            text = call.key.ljust(4 * tokens, ".")
        reply = Reply("." if self.passing else text, "done", prompt_tokens(call.request), tokens, key=call.key)
        if call.key not in self.calls:
            self.calls[call.key] = call
            self.usage += Usage(1, reply.input_tokens, tokens, price_of_tokens(call.model, reply))
        return reply

    async def discard(self, keys: Sequence[str], reason: str) -> None: ...

    async def recall(self, key: str) -> Any: ...

    async def remember(self, key: str, value: Any) -> None: ...
