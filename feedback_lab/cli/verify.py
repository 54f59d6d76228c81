"""`verify`: the checks alone, with no actor."""

import asyncio
import json
import sys
from argparse import Namespace
from collections import Counter
from contextlib import nullcontext
from dataclasses import replace

from feedback_lab.checks.verifier import users_kinds
from feedback_lab.cli import DONE, INCOMPLETE, given_flags
from feedback_lab.errors import InputError, suggestion
from feedback_lab.experiment.plan import Plan, make_plan
from feedback_lab.models.model_rules import check_available
from feedback_lab.runner.options import Options
from feedback_lab.runner.pool import for_each
from feedback_lab.runner.progress import Progress
from feedback_lab.runner.session import Session
from feedback_lab.store import Store
from feedback_lab.store.attempt_log import log_lines
from feedback_lab.support.files import read_answers
from feedback_lab.support.secrets import redact
from feedback_lab.support.text import plural, printable
from feedback_lab.types import DENIED, Episode, Task

Answers = list[tuple[Task, str]]


def verify(arguments: Namespace) -> int:
    options = Options(**given_flags(arguments, Options))
    plan = options.applied_to(make_plan(arguments.experiment))
    answers = _answers(plan, arguments)
    judges = plan.design.judge_models(task for task, _ in answers)
    check_available(judges)
    # Only calls cost money, so only a judge and a check that might make them need a directory.
    may_call = judges or users_kinds(plan.design.checks)
    with Store.writing(arguments.out or plan.directory) if may_call else nullcontext(Store()) as store:
        session = Session(plan, store, options, Progress())
        counts = asyncio.run(_grade(session, answers, jsonl=arguments.format == "jsonl"))
    for warning in session.memory.warnings.values():
        print(printable(f"Warning: {warning}"), file=sys.stderr)
    for task in {task.id: task for task, _ in answers}.values():
        if flaw := session.verifier.flaw(task):
            print(printable(f"Task {task.id} is flagged as unsound: {flaw}."), file=sys.stderr)
    print(f"{counts['pass']} passed, {counts['FAIL']} failed, {plural(counts['ERROR'], 'error')}", file=sys.stderr)
    return INCOMPLETE if counts["ERROR"] else DONE


def _answers(plan: Plan, arguments: Namespace) -> Answers:
    tasks = {task.id: task for task in plan.tasks.tasks}
    if not arguments.answers:
        references = [(task, task.reference) for task in tasks.values() if task.reference is not None]
        if not references:
            raise InputError(f"No task of {plan.tasks.name} has a reference. Give answers with --answers FILE.")
        if missing := len(tasks) - len(references):
            print(f"Skipping {plural(missing, 'task')} with no reference.", file=sys.stderr)
        return references
    records = read_answers(arguments.answers)
    if unknown := [(place, name) for place, name, _ in records if name not in tasks]:
        raise InputError(
            *(f"{place}: there is no task {name!r}. {suggestion(name, tasks)}" for place, name in unknown[:30])
        )
    return [(tasks[name], answer) for _, name, answer in records]


async def _grade(session: Session, answers: Answers, *, jsonl: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    repeats: Counter[str] = Counter()
    graded: dict[int, Episode] = {}

    async def work(index: int) -> None:
        graded[index] = await session.runner.grade(*answers[index])
        while (turn := counts.total()) in graded:
            episode = graded.pop(turn)
            repeats[episode.task] += 1
            outcome = "ERROR" if episode.error else "pass" if episode.attempts[0].passed else "FAIL"
            counts[outcome] += 1
            episode = replace(episode, repeat=repeats[episode.task], error=episode.error and redact(episode.error))
            print(_as_line(episode, answers[turn][1]) if jsonl else _as_text(episode, outcome))

    async with session.opened():
        await for_each(range(len(answers)), work, 2 * session.concurrency)
    return counts


def _as_line(episode: Episode, answer: str) -> str:
    """An answer that could not be graded keeps its line, so that lines and answers stay in step."""
    ungraded = {"arm": episode.arm, "task": episode.task, "repeat": episode.repeat, "attempt": 1, "passed": None}
    return redact(json.dumps(next(log_lines(episode), {**ungraded, "answer": answer, "error": episode.error})))


def _as_text(episode: Episode, outcome: str) -> str:
    lines = [f"{outcome:<5} {episode.task}" + (f": {episode.error}" if episode.error else "")]
    for attempt in episode.attempts:
        lines[0] += f"  score {attempt.score:.2f}"
        for name, satisfied in {**attempt.requirements, **attempt.held_out}.items():
            if not satisfied:
                label = f"{name} (held out)" if name in attempt.held_out else name
                lines.append(f"      {label}: {episode.rubric[name][0]}")
                lines.append(f"        {attempt.details.get(name, 'not met')}")
        lines += [f"      the {each}" for each in attempt.incidents if each.startswith(DENIED)]
    return printable("\n".join(lines))
