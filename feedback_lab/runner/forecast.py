"""What a plan would send and cost, found by running the real loop against a stand-in for the models."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from feedback_lab.calls.gateway import Call, Gateway
from feedback_lab.calls.ledger import prompt_tokens
from feedback_lab.calls.pricing import price_of_tokens
from feedback_lab.experiment.plan import Design, Plan
from feedback_lab.grading.check import ModelCheck
from feedback_lab.grading.verifier import wording
from feedback_lab.loop.arm import Arm
from feedback_lab.loop.episode import run_episode
from feedback_lab.loop.trial import Trial
from feedback_lab.protocols import GradingContext
from feedback_lab.support.user_code import errors_of
from feedback_lab.types import Finding, Message, Reply, Requirement, Task, Usage, Verdict, as_text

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
        alike.setdefault(len(_judge_calls(plan.design, task)), []).append(task)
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
        revision = min(3, plan.experiment.k)
        titles = {
            ("actor", revision): f"actor, attempt {revision}, under {arm.id.design}",
            ("actor", 1): "actor, attempt 1",
            ("judge", 0): "judge",
            ("critic", 1): f"critic {arm.id.critic}",
            ("history", plan.experiment.k - 1): f"history {arm.id.history}",
        }
        for call in stand_in.calls.values():
            if (title := titles.get((call.role, call.attempt))) and arm.critic:
                prompts.setdefault(title, call.request.messages)
    return prompts, list(dict.fromkeys(errors))


def _judge_calls(design: Design, task: Task) -> list[tuple[ModelCheck[object], list[Requirement]]]:
    """For each call that grading an answer takes, the check and the requirements that it asks about."""
    return [
        (kind, group)
        for name, kind in design.model_checks.items()
        for group in kind.groups([each for each in task.requirements if each.check == name])
    ]


def _times(usage: Usage, count: int) -> Usage:
    cost = None if usage.cost is None else usage.cost * count
    return Usage(usage.calls * count, usage.input_tokens * count, usage.output_tokens * count, cost)


@dataclass
class _StandIn(Gateway):
    passing: bool = False
    filling: bool = False
    calls: dict[str, Call] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)

    async def run(self, design: Design, task: Task, arms: Sequence[Arm] = ()) -> Usage:
        async def verifier(context: GradingContext) -> Verdict:
            for kind, group in _judge_calls(design, task):
                with errors_of(f"the check {group[0].check}"):
                    await context.ask(kind.question(group, context), model=kind.model)
            shown = [each for each in task.requirements if not each.held_out]
            # The last requirement passes, so that a sample prompt shows both kinds.
            findings = (
                Finding(
                    each.id, wording(each), each is shown[-1] and len(shown) > 1, "<what the check found>", each.weight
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
