"""Runs the real loop with placeholders for the models' replies, to see what it would send."""

import asyncio
from collections.abc import Sequence
from functools import partial

from feedback_lab.calls.gateway import Call, Gateway
from feedback_lab.experiment.plan import Design, Plan
from feedback_lab.grading.verifier import kinds_used, wording
from feedback_lab.loop.arm import Arm
from feedback_lab.loop.episode import run_episode
from feedback_lab.protocols import GradingContext
from feedback_lab.support.user_code import errors_of
from feedback_lab.types import Finding, Message, Reply, Task, Verdict


class StandIn(Gateway):
    """Every answer fails, so that every component is reached."""

    def __init__(self) -> None:
        self.calls: dict[str, Call] = {}
        self.errors: list[str] = []

    async def run(self, design: Design, task: Task, arms: Sequence[Arm]) -> None:
        trial = design.trial(task, 1, self)
        episodes = [run_episode(arm, trial, partial(failing_verdict, design)) for arm in arms]
        self.errors = [episode.error for episode in await asyncio.gather(*episodes) if episode.error]

    async def reply(self, call: Call) -> Reply:
        self.calls.setdefault(call.key, call)
        text = f"<answer {call.attempt}>" if call.role == "actor" else f"<the {call.role} model's reply>"
        return Reply(text, key=call.key)


async def failing_verdict(design: Design, context: GradingContext) -> Verdict:
    """Makes the calls that grading would, and ignores their replies."""
    requirements = context.task.requirements
    for name, kind in design.model_checks.items():
        for group in kind.groups([each for each in requirements if each.check == name]):
            with errors_of(f"the check {name}"):
                await context.ask(kind.question(group, context), model=kind.model, schema=kind.schema(group))
    shown = [each for each in requirements if not each.held_out]
    # The last requirement passes, so that a sample prompt shows both kinds.
    findings = (
        Finding(each.id, wording(each), each is shown[-1] and len(shown) > 1, "<what the check found>", each.weight)
        for each in shown
    )
    return Verdict(False, 0.0, tuple(findings))


async def placeholder_calls(design: Design, task: Task, arms: Sequence[Arm] = ()) -> list[Call]:
    stand_in = StandIn()
    await stand_in.run(design, task, arms or design.arms)
    return list(stand_in.calls.values())


async def sample_prompts(plan: Plan) -> tuple[dict[str, Sequence[Message]], list[str]]:
    """Each component's prompt on the first task, and any error that a plug-in raised on the way."""
    prompts: dict[str, Sequence[Message]] = {}
    errors = []
    for arm in plan.design.arms:
        stand_in = StandIn()
        await stand_in.run(plan.design, plan.tasks.tasks[0], [arm])
        errors += stand_in.errors
        revision = min(3, plan.experiment.k)
        titles = {
            ("actor", revision): f"actor, attempt {revision}, under {arm.id.design}",
            ("actor", 1): "actor, attempt 1",
            ("judge", 0): "judge",
            ("critic", 1): f"critic {arm.parts[0]}",
            ("history", plan.experiment.k - 1): f"history {arm.parts[1]}",
        }
        for call in stand_in.calls.values():
            if (title := titles.get((call.role, call.attempt))) and arm.critic:
                prompts.setdefault(title, call.request.messages)
    return prompts, list(dict.fromkeys(errors))


async def most_waves(plan: Plan) -> int:
    """Under --batch: the longest chain of calls in an episode, of those that go in batches."""
    task = max(plan.tasks.tasks, key=lambda task: len(kinds_used(plan.design.model_checks, [task])))

    async def chain_of(arm: Arm) -> int:
        calls = await placeholder_calls(plan.design, task, [arm])
        steps = {(call.role, call.attempt) for call in calls if call.model.uses_batches}
        return sum(plan.experiment.k if role == "judge" else 1 for role, _ in steps)

    return max([await chain_of(arm) for arm in plan.design.arms])
