"""Answers recorded elsewhere, as `verify --answers` and `first_answers` take them."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from feedback_lab.errors import InputError
from feedback_lab.support.files.formats import read_records
from feedback_lab.support.files.records import Layout, Record
from feedback_lab.support.files.request_log import REQUEST, TORN, is_a_later_record, is_unanswered, torn_note
from feedback_lab.support.problems import Problems
from feedback_lab.support.values import as_count, as_model_text, as_name, shown

_LAYOUT = Layout(required=("task", "answer"), optional=("attempt", REQUEST, TORN), of_a_loop=True)
_CONVERSATIONS = replace(_LAYOUT, optional=(*_LAYOUT.optional, "repeat", "arm", "feedback"))
_EXAMPLE = 'Write a line such as {"task": "t1", "answer": "..."}.'


@dataclass(frozen=True, slots=True)
class RecordedAttempt:
    place: str
    answer: str
    feedback: str | None


Recorded = dict[str, list[tuple[RecordedAttempt, ...]]]
"""By task, its conversations."""


def read_answers(path: Path) -> list[tuple[str, str, str]]:
    """The place, task id and answer of each record, in order."""
    problems = Problems()
    answers = []
    for record in _answered(path, _LAYOUT, problems):
        with problems.at(record.place):
            answers.append((record.place, record.need("task", as_name), answer_of(record)))
    problems.raise_any()
    require_an_answer([answer for _, _, answer in answers], path)
    return answers


def read_conversations(path: Path, sheet: str | None = None, encoding: str | None = None) -> Recorded:
    """A record with no `attempt` is a conversation of its own. Of several arms in one trial, the first is taken."""
    problems = Problems()
    drafts: dict[tuple[str, object], dict[int, RecordedAttempt]] = {}
    arms: dict[tuple[str, object], str] = {}
    layout = replace(_CONVERSATIONS, sheet=sheet, encoding=encoding)
    for position, record in enumerate(_answered(path, layout, problems)):
        with problems.at(record.place):
            task, number = record.need("task", as_name), record.get("attempt", as_count, None)
            trial = (position,) if number is None else record.data.get(REQUEST) or record.get("repeat", as_count, 1)
            key = task, trial
            if arms.setdefault(key, arm := record.get("arm", as_name, "")) != arm:
                continue
            attempts, number = drafts.setdefault(key, {}), 1 if number is None else number
            if number in attempts:
                fix = 'Remove one, or tell conversations apart with a "repeat" column.'
                raise InputError(f"attempt {number} of task {shown(task)} is also at {attempts[number].place}. {fix}")
            feedback = record.get("feedback", as_model_text, None)
            attempts[number] = RecordedAttempt(record.place, answer_of(record), feedback)
    problems.raise_any()
    recorded: Recorded = {}
    for (task, _), attempts in drafts.items():
        if (numbers := sorted(attempts)) != list(range(1, len(attempts) + 1)):
            problem = f"task {shown(task)} has the attempts {shown(numbers)}. Number them 1, 2, 3 and so on."
            problems.add(attempts[numbers[0]].place, problem)
        recorded.setdefault(task, []).append(tuple(attempts[number] for number in numbers))
    problems.raise_any()
    require_an_answer([attempt.answer for attempts in drafts.values() for attempt in attempts.values()], path)
    return recorded


def _answered(path: Path, layout: Layout, problems: Problems) -> Iterator[Record]:
    """Without the lines of a `Loop`'s log that hold no answer."""
    torn = []
    for record in read_records(path, layout, problems):
        if TORN in record.data:
            torn.append(record.place)
        elif not (is_a_later_record(record.data) or is_unanswered(record.data)):
            yield record
    if torn:
        logging.getLogger("feedback_lab").warning(torn_note(torn))


def require_an_answer(answers: list[str], path: Path) -> None:
    """A model may give an empty answer, but a file of nothing else was not filled in."""
    if not answers:
        raise InputError(f"{path.name} holds no answers. {_EXAMPLE}")
    if len(answers) > 1 and not any(answers):
        raise InputError(f"{path.name}: answer is empty in every record. Fill it in, or check the column's name.")


def answer_of(record: Record) -> str:
    # An empty cell is how a table writes an empty answer.
    return record.get("answer", as_model_text, "") if record.tabular else record.need("answer", as_model_text)
