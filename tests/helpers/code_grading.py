"""Grades an answer against Python tests, with no experiment around it."""

import asyncio
from contextlib import contextmanager

from feedback_lab.coding.sandbox import Sandbox
from feedback_lab.coding.snippets.grader import PythonTests
from feedback_lab.coding.snippets.splitting import split_tests
from feedback_lab.protocols import GradingContext
from feedback_lab.types import Task
from helpers.lab import no_memo

GOOD = "def double(x):\n    return 2 * x\n"
BAD = "def double(x):\n    return x\n"
PROMPT = "Write double(x)."


def task_of(tests, prompt=PROMPT):
    return Task("double", prompt, split_tests(tests), tests)


@contextmanager
def grading(**settings):
    """Gives a function that returns each test's outcome by its id."""
    grader = PythonTests(Sandbox(**settings))

    def grade(answer, tests, prompt=PROMPT):
        task = task_of(tests, prompt)
        outcomes = runner.run(grader.grade(task.requirements, GradingContext(task, answer, None, no_memo)))
        return {requirement.id: outcome for requirement, outcome in zip(task.requirements, outcomes, strict=True)}

    with asyncio.Runner() as runner:
        try:
            yield grade
        finally:
            runner.run(grader.close())


def failures(outcomes):
    assert outcomes
    return {test: outcome.detail for test, outcome in outcomes.items() if not outcome.met}
