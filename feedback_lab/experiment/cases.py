"""Narrows an experiment to one case: one arm, one task, some given answers and one more attempt."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from feedback_lab.errors import InputError, suggestion
from feedback_lab.experiment.plan import Plan, Source, make_plan
from feedback_lab.loop.limits import Limits
from feedback_lab.support.files.answers import RecordedAttempt
from feedback_lab.support.values import shown
from feedback_lab.tasks.answer_form import TEXT
from feedback_lab.tasks.live import LiveTasks
from feedback_lab.types import Task, as_text

GivenTask = str | Task | Mapping[str, object]

_ID_OF_A_GIVEN_TASK = "case"
_ASKING_FOR_FEEDBACK = (
    "Give feedback on this answer to a task.\n\n<task>\n{}\n</task>\n\n<given_answer>\n{}\n</given_answer>"
)


def plan_of_a_case(source: Source, arm: str | None, task: GivenTask, answers: Sequence[str]) -> Plan:
    if isinstance(answers, str) or not answers or not all(isinstance(each, str) for each in answers):
        raise InputError(f'answers must list the attempts so far, as in ["Please wait."], not {shown(answers)}.')
    plan = make_plan(source, pin=False, live=not isinstance(task, str), every_check=True)
    chosen, built = plan.arm(arm), _task(plan, task)
    if not chosen.critic:
        raise InputError(f"{chosen.name} has no critic, so it gives no feedback to test. Name another arm.")
    attempts = len(answers) + 1
    conversation = replace(chosen.conversation, k=max(chosen.conversation.k, attempts))
    design = replace(
        plan.design,
        arms=(replace(chosen, conversation=conversation, limits=Limits(attempts)),),
        recorded={built.id: [tuple(RecordedAttempt("answers", each, None) for each in answers)]},
        given_answers=len(answers),
        confirmations=0,
    )
    if problems := design.input_problems([built], design.arms):
        raise InputError(*problems)
    return replace(plan, design=design, tasks=replace(plan.tasks, tasks=(built,)))


def _task(plan: Plan, given: GivenTask) -> Task:
    if isinstance(given, str):
        tasks = {task.id: task for task in plan.tasks.tasks}
        if given not in tasks:
            raise InputError(f"{plan.tasks.name} has no task {given!r}. {suggestion(given, tasks)}")
        return tasks[given]
    reader = LiveTasks(plan.experiment.tasks, plan.experiment.folder, plan.design.checks, plan.form)
    return reader(given, _ID_OF_A_GIVEN_TASK)


def task_about_a_text(plan: Plan, last_answer: str, checks: Mapping[str, object]) -> Task:
    """Its answer is the feedback, or the prompt. A judge or a function sees the case's task with its reference."""
    [task] = plan.tasks.tasks
    reader = LiveTasks(None, plan.experiment.folder, plan.design.checks, TEXT, "the assertion")
    if unknown := [name for name in checks if not reader.layout.match(name)]:
        raise InputError(f"there is no check {unknown[0]!r}. {suggestion(unknown[0], reader.layout.keys)}")
    prompt = _ASKING_FOR_FEEDBACK.format(as_text(task.messages), last_answer)
    built = reader({"prompt": prompt, "reference": task.reference, **checks}, task.id)
    return replace(built, metadata=task.metadata, attachments=task.attachments)
