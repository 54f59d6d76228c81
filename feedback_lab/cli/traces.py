"""`traces`: makes tasks and recorded answers of what a product logged."""

import json
import os
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from feedback_lab.cli import DONE
from feedback_lab.errors import InputError
from feedback_lab.support.files.writing import replace_text, writing_to
from feedback_lab.support.secrets import keep_secret, secrets_in_environment
from feedback_lab.support.text import plural, printable
from feedback_lab.tasks.answer_form import AnswerForm
from feedback_lab.tasks.building import TaskBuilder
from feedback_lab.tasks.kinds import built_in_checks
from feedback_lab.traces import Conversation, Meaning, Skip, Traces, read_traces, rows_of


def traces(arguments: Namespace) -> int:
    keep_secret(secrets_in_environment())
    folder: Path = arguments.out
    paths = tasks_path, answers_path = folder / "tasks.jsonl", folder / "answers.jsonl"
    if arguments.examples < 0 or "" in arguments.feedback_has:
        raise InputError("--examples takes a number that is 0 or more, and --feedback-has takes some words.")
    meaning = Meaning(arguments.follow_ups, arguments.feedback_has, arguments.examples, arguments.answer_tool)
    read = read_traces(arguments.file, meaning)
    if any(os.path.realpath(path) == os.path.realpath(arguments.file) for path in paths):
        raise InputError(f"The output would replace {arguments.file} itself. Choose another --out.")
    if not arguments.force and (taken := [str(path) for path in paths if os.path.lexists(path)]):
        raise InputError(f"This would replace {' and '.join(taken)}. Choose another --out, or add --force.")
    conversations = [each for each in read.found if isinstance(each, Conversation)]
    tasks, answers = rows_of(_with_rows_as_data(conversations))
    with writing_to(folder, "Choose another --out."):
        for path, rows in zip(paths, (tasks, answers), strict=True):
            replace_text(path, "".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows))
    repeats = max(Counter(row["task"] for row in answers if row["attempt"] == 1).values())
    lines = [
        *_counts(conversations, read),
        f"Wrote {plural(len(tasks), 'task')} to {tasks_path}, and {plural(len(answers), 'answer')} to {answers_path}.",
        "",
        "In an experiment file in the current folder, put this above any [table], in place of the tasks that it has:",
        "",
        f"first_answers = {_quoted(answers_path)}",
        *[f"repeats = {repeats}  # The most conversations that one task has."] * (repeats > 1),
        "",
        "[tasks]",
        f"path = {_quoted(tasks_path)}",
        "",
        "[tasks.each]",
        'requirements = [{ id = "short", max_words = 80 }]  # An example. Put your own checks here.',
    ]
    if any(each.is_a_row for each in conversations):
        lines.append("# The tasks have your rows' columns, so copy the requirements of your Loop's experiment.")
    print(printable("\n".join(lines)))
    return DONE


def _with_rows_as_data(conversations: Sequence[Conversation]) -> list[Conversation]:
    """A row's column "contains" may only have filled the prompt. With no template to use it, it would be a check."""
    task_keys = TaskBuilder(built_in_checks(), AnswerForm(), Path(), Path()).layout
    return [
        replace(each, columns={name: cell for name, cell in each.columns.items() if not task_keys.match(name)})
        if each.is_a_row
        else each
        for each in conversations
    ]


def _counts(conversations: Sequence[Conversation], read: Traces) -> list[str]:
    skipped = Counter(each for each in read.found if isinstance(each, Skip))
    retried = sum(len(each.answers) > 1 for each in conversations)
    lines = [f"Read {plural(len(conversations), 'conversation')}, {retried:,} with retries."]
    lines += [f"Skipped {plural(count, 'conversation')} {reason.value}." for reason, count in skipped.items()]
    if read.with_examples:
        lines.append(
            f"The opening exchanges of {plural(read.with_examples, 'conversation')} count as examples in the prompt."
        )
    if read.crowded_traces:
        lines.append(
            f"In {read.crowded_traces:,} of the sessions or traces, some calls do not continue each other, "
            "so each is a task. Take out any that are a judge's calls, or retries that do not repeat the answer."
        )
    if read.left_out:
        lines.append(f"Not read: {', '.join(f'{what} ({count:,})' for what, count in read.left_out.items())}.")
    if with_tools := sum(each.used_tools for each in conversations):
        lines.append(
            f"{plural(with_tools, 'conversation')} used tools. Their results are left out, so an actor without "
            "those tools knows less than yours did."
        )
    return lines


def _quoted(path: Path) -> str:
    return json.dumps(path.as_posix(), ensure_ascii=False)
