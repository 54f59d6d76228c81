"""Attempt logs with known figures."""

from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.results.importing import import_log
from feedback_lab.results.result import Result
from feedback_lab.store import Store
from feedback_lab.store.attempt_log import read_log
from feedback_lab.types import Usage


def episode(arm, task, *attempts, repeat=1, **extra):
    """Each attempt is a string with a 1 or 0 for each of the requirements a, b, c and so on."""
    return [
        {
            "arm": arm,
            "task": str(task),
            "repeat": repeat,
            "attempt": number,
            "passed": "0" not in marks,
            "requirements": {chr(97 + index): mark == "1" for index, mark in enumerate(marks)},
            **extra,
        }
        for number, marks in enumerate(attempts, 1)
    ]


def solving(arm, solved, tasks, k=2, tokens=None):
    """An arm whose last attempt solves its first `solved` tasks."""
    usage = (
        {"usage": {"actor": {"calls": 1, "input_tokens": tokens, "output_tokens": 0, "cost": None}}} if tokens else {}
    )
    attempts = [["10"] * (k - 1) + ["11" if task < solved else "10"] for task in range(tasks)]
    return [line for task, marks in enumerate(attempts) for line in episode(arm, task, *marks, **usage)]


def sized(history, solved, tasks, context, **extra):
    """Like `solving`, for the arm c/HISTORY@m, whose context is known."""
    return [line | {"context": context, **extra} for line in solving(f"c/{history}@m", solved, tasks, tokens=context)]


def result_of(lab, lines, k):
    """Like `feedback-lab import`, but in memory, for tests that need hundreds."""
    store = Store()
    manifest = import_log(store, read_log(lab.write("log.jsonl", lines), k), k, "log.jsonl")
    return Result(StoredRun(store, manifest, Usage(cost=None)))
