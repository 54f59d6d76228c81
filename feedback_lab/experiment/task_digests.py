"""Digests of a plan's tasks, for telling whether two runs asked the same and graded it alike."""

from dataclasses import astuple
from functools import partial

from feedback_lab.checks.check import Kinds
from feedback_lab.checks.rubric.judge import Judge
from feedback_lab.experiment.plan import Plan
from feedback_lab.store.migrations import check_digest
from feedback_lab.support.code_names import names_in
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.fingerprint.snapshots import code_digest
from feedback_lab.support.user_code import is_built_in
from feedback_lab.types import Columns, Requirement, Task


def task_digests(plan: Plan) -> dict[str, str]:
    checks: dict[int, str] = {}
    tasks = {task.id: _task_digest(task, checks) for task in plan.tasks.tasks}
    for task in tasks.keys() & plan.design.recorded.keys():
        tasks[task] = digest([tasks[task], [conversation[0].answer for conversation in plan.design.recorded[task]]])
    return tasks


def _task_digest(task: Task, checks: dict[int, str]) -> str:
    """Baselines store it, so that a change to it needs a migration."""

    def value_of(value: object) -> object:
        if callable(value) and id(value) not in checks:
            checks[id(value)] = code_digest(value) if hasattr(value, "model_fields") else check_digest(value)
        return checks[id(value)] if callable(value) else value

    requirements = [
        [each.id, each.check, value_of(each.value), float(each.weight), each.held_out, each.critical]
        + ["exact"] * each.exact
        for each in task.requirements
    ]
    parts: list[object] = [task.id, task.messages, requirements, task.tests, task.threshold, task.scoring]
    if isinstance(task.metadata, Columns):
        # Only a check of the user's can read a column that no template does.
        parts += [task.reference, any(callable(each.value) for each in task.requirements) and task.metadata]
    if task.tools or task.attachments:
        parts += [task.output, list(map(astuple, task.tools)), [file.digest for file in task.files]]
    try:
        return digest(parts)
    except TypeError:
        # A user's kind of check may read its value into any object.
        return check_digest(parts)


def grading_digests(plan: Plan, used: Kinds) -> dict[str, str]:
    known: dict[int, tuple[str, bool]] = {}

    def of_code(code: object) -> tuple[str, bool]:
        """Its digest, and whether it reads a task's metadata."""
        if id(code) not in known:
            known[id(code)] = code_digest(code), "metadata" in names_in(code).attributes
        return known[id(code)]

    def of_check(requirement: Requirement, task: Task) -> object:
        kind, value = used[requirement.check], requirement.value
        if isinstance(kind, Judge):
            return value, kind.template.uses("metadata") and _as_data(task.metadata)
        if is_built_in(kind) and not callable(value):
            return _as_data(value)
        code, given = (value.func, [value.args, value.keywords]) if isinstance(value, partial) else (value, [])
        name, reads_metadata = of_code(code if is_built_in(kind) else kind)
        return name, _as_data([given if is_built_in(kind) else value, reads_metadata and task.metadata])

    def of_task(task: Task) -> str:
        checks = [
            (r.id, r.check, of_check(r, task), float(r.weight), r.held_out, r.critical, r.exact)
            for r in task.requirements
        ]
        return digest([checks, task.reference, task.tests, task.threshold, task.scoring])[:12]

    return {task.id: of_task(task) for task in plan.tasks.tasks}


def _as_data(value: object) -> object:
    if value is None or isinstance(value, str | int | float):
        return value
    try:
        return digest(value)
    except TypeError:
        return code_digest(value)
