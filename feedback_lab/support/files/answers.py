"""Answers to grade, as `feedback-lab verify --answers` takes them."""

from pathlib import Path

from feedback_lab.errors import InputError
from feedback_lab.support.files.formats import read_records
from feedback_lab.support.files.records import Layout
from feedback_lab.support.problems import Problems
from feedback_lab.support.values import as_model_text, as_name

_LAYOUT = Layout(required=("task", "answer"))


def read_answers(path: Path) -> list[tuple[str, str, str]]:
    """The place, task id and answer of each record, in order."""
    problems = Problems()
    answers = []
    for record in read_records(path, _LAYOUT, problems):
        with problems.at(record.place):
            task = record.need("task", as_name)
            # An empty cell is how a table writes an empty answer.
            answer = record.get("answer", as_model_text, "") if record.tabular else record.need("answer", as_model_text)
            answers.append((record.place, task, answer))
    problems.raise_any()
    if not answers:
        raise InputError(f'{path.name} holds no answers. Write a line such as {{"task": "t1", "answer": "..."}}.')
    return answers
