"""Runs the real loop with placeholders for the models' replies, to see what it would send."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from feedback_lab.calls.gateway import Gateway
from feedback_lab.checks.verifier import TaskVerifier, kinds_used, wording
from feedback_lab.experiment.plan import Design, Plan
from feedback_lab.loop.arm import Arm
from feedback_lab.loop.episode import run_episode
from feedback_lab.loop.limits import Limits
from feedback_lab.models.call import Call
from feedback_lab.protocols import GradingContext, Verifier
from feedback_lab.support.user_code import errors_of
from feedback_lab.types import Episode, Finding, Message, Reply, Task, Verdict

_PLACEHOLDER = re.compile(r"<answer \d+>")


async def _rehearse(
    design: Design, task: Task, arms: Sequence[Arm], verifier: Verifier
) -> tuple[list[Call], list[Episode]]:
    calls: dict[str, Call] = {}

    async def reply(call: Call) -> Reply:
        calls.setdefault(call.key, call)
        text = f"<answer {call.attempt}>" if call.role == "actor" else f"<the {call.role} model's reply>"
        return Reply(text, key=call.key, seconds=0.0)

    trial = design.trial(task, 1, Gateway(reply))
    episodes = await asyncio.gather(*(run_episode(arm, trial, verifier) for arm in arms))
    return list(calls.values()), episodes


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
    """Every answer fails, so that every component is reached."""
    calls, _ = await _rehearse(design, task, arms or design.arms, partial(failing_verdict, design))
    return calls


async def _verdict_for_a_sample(design: Design, verifier: TaskVerifier, context: GradingContext) -> Verdict:
    """A recorded answer is real, so it gets the verdicts of the checks that cost nothing."""
    made_up = await failing_verdict(design, context)
    if _PLACEHOLDER.fullmatch(context.answer):
        return made_up
    real = await verifier(context, free_only=True)
    judged = {each.id for each in context.task.requirements if each.check in design.model_checks}
    unknown = {each.id: replace(each, satisfied=False) for each in made_up.findings if each.id in judged}
    findings = tuple(unknown.get(each.id, each) for each in real.findings)
    return replace(real, passed=real.passed and not unknown, findings=findings)


async def _sample_task(plan: Plan, verifier: Verifier) -> Task:
    """The first, unless its recorded answer passes and so gets no feedback."""
    for task in plan.tasks.tasks if plan.design.recorded else ():
        _, [first] = await _rehearse(plan.design, task, [replace(plan.design.arms[0], limits=Limits(1))], verifier)
        if not first.solved:
            return task
    return plan.tasks.tasks[0]


async def sample_prompts(plan: Plan, checks: TaskVerifier) -> tuple[dict[str, Sequence[Message]], list[str]]:
    """Each component's prompt on one task, and any error that a plug-in raised on the way."""
    prompts: dict[str, Sequence[Message]] = {}
    errors, verifier = [], partial(_verdict_for_a_sample, plan.design, checks)
    task = await _sample_task(plan, verifier)
    for arm in plan.design.arms:
        calls, [episode] = await _rehearse(plan.design, task, [arm], verifier)
        errors += [episode.error] if episode.error else []
        revision = min(3, plan.experiment.k)
        titles = {
            ("actor", revision): f"actor, attempt {revision}, under {arm.id.design}",
            ("actor", 1): "actor, attempt 1",
            ("judge", 0): "judge",
            ("critic", 1): f"critic {arm.parts[0]}",
            ("history", plan.experiment.k - 1): f"history {arm.parts[1]}",
        }
        for call in calls:
            if (title := titles.get((call.role, call.attempt))) and arm.critic:
                prompts.setdefault(title, call.request.messages)
    return prompts, list(dict.fromkeys(errors))


async def most_waves(plan: Plan) -> int:
    """Under --batch: the longest chain of calls in an episode, of those that go in batches."""
    task = max(plan.tasks.tasks, key=lambda task: len(kinds_used(plan.design.model_checks, [task])))

    async def chain_of(arm: Arm) -> int:
        calls = await placeholder_calls(plan.design, task, [arm])
        steps = {(call.role, call.attempt) for call in calls if call.model.uses_batches}
        gradings = plan.experiment.k + plan.design.confirmations
        return sum(gradings if role == "judge" else 1 for role, _ in steps)

    return max([await chain_of(arm) for arm in plan.design.arms])
