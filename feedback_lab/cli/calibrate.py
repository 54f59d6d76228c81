"""`calibrate`: can this judge be trusted?"""

import asyncio
import heapq
import json
import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from feedback_lab.analysis.calibration import Judged, agreement_gap
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.calls.budget import Budget
from feedback_lab.checks.rubric.judge import Judge
from feedback_lab.checks.scoring import score
from feedback_lab.checks.verifier import kinds_used, wording
from feedback_lab.cli import DONE, INCOMPLETE, given_flags
from feedback_lab.errors import InputError, suggestion
from feedback_lab.experiment.components import TEMPLATE_ENDINGS
from feedback_lab.experiment.definition import Experiment
from feedback_lab.experiment.models import Models
from feedback_lab.experiment.plan import Plan, make_plan
from feedback_lab.models.model_rules import check_available
from feedback_lab.reports.calibration import calibration, calibration_text
from feedback_lab.results.result import Result
from feedback_lab.runner.options import Options
from feedback_lab.runner.pool import for_each
from feedback_lab.runner.progress import Progress
from feedback_lab.runner.session import Session
from feedback_lab.store import Store
from feedback_lab.support.files.labels import Labels, read_labels, write_sheet
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.problems import Problems
from feedback_lab.support.secrets import redact
from feedback_lab.support.text import plural, printable
from feedback_lab.types import Requirement, Task, as_text, variable_name


def calibrate(arguments: Namespace) -> int:
    options = Options(**given_flags(arguments, Options))
    plan = make_plan(arguments.experiment)
    directory = arguments.out or plan.directory
    if arguments.sample is not None:
        return _write_sample(plan, StoredRun.open(directory), arguments.sample, arguments.labels)
    plans = [plan, *([make_plan(_with_other_judge(plan, arguments.against))] if arguments.against else [])]
    labels = _matched(read_labels(arguments.labels), plan)
    for each in plans:
        judges = each.design.judge_models(each.tasks.tasks)
        check_available(judges)
        options.applied_to(replace(each, design=replace(each.design, models=Models([(m, m) for m in judges]))))
    with Store.writing(directory) as store:
        limit = None if options.max_new_cost is None else store.charged()[0] + options.max_new_cost
        graded = [asyncio.run(_grade(Session(each, store, options, Progress()), labels, limit)) for each in plans]
        manifest = store.manifest()
    arms = Result(StoredRun.open(directory)).data["arms"] if manifest and manifest.k == plan.experiment.k else []
    found = calibration(_judge_name(plan), *graded[0], plan.experiment.k, arms)
    if arguments.against:
        found["against"] = calibration(_judge_name(plans[1]), *graded[1], plan.experiment.k, [])
        of_requirements = ([each for each in verdicts if each.requirement] for verdicts, _ in graded)
        found["agreement_gap"] = agreement_gap(*of_requirements)
    print(redact(json.dumps(found, indent=2)) if arguments.format == "json" else calibration_text(found))
    return INCOMPLETE if any(ungraded for _, ungraded in graded) else DONE


def _judge_of(plan: Plan) -> Judge | None:
    return next((kind for kind in plan.design.checks.values() if isinstance(kind, Judge)), None)


def _judge_name(plan: Plan) -> str:
    judge = _judge_of(plan)
    return f"{judge.model} ({judge.template.name})" if judge else "The checks"


def _with_other_judge(plan: Plan, other: str) -> Experiment:
    if not (judge := _judge_of(plan)):
        raise InputError("--against needs a judge, and these tasks have no rubric requirements. Remove it.")
    if other.endswith(TEMPLATE_ENDINGS):
        prompt = other if Path(other).exists() else plan.experiment.folder / other
        return replace(plan.experiment, judge=replace(judge, prompt=prompt, sees_reference=None))
    return replace(plan.experiment, judge=replace(judge, model=other))


def _check_of(name: str, task: Task) -> Requirement | None:
    return next((each for each in task.requirements if name == each.id or name.startswith(f"{each.id}/")), None)


def _matched(labels: Sequence[Labels], plan: Plan) -> list[Labels]:
    """With each requirement spelt as its task spells it, since a header may be in capitals."""
    matched = []
    tasks, problems = {task.id: task for task in plan.tasks.tasks}, Problems()
    for each in labels:
        if not (task := tasks.get(each.task)):
            problems.add(each.place, f"there is no task {each.task!r}. {suggestion(each.task, tasks)}")
            continue
        satisfied = {_as_spelt_by(task, name): label for name, label in each.satisfied.items()}
        if len(satisfied) < len(each.satisfied):
            problems.add(each.place, "a requirement is labelled twice, in different spellings. Keep one.")
        matched.append(replace(each, satisfied=satisfied))
        for name in (name for name in satisfied if not _check_of(name, task)):
            fix = suggestion(name, [requirement.id for requirement in task.requirements])
            problems.add(each.place, f"task {task.id} has no requirement {name!r}. {fix}")
    problems.raise_any()
    return matched


def _as_spelt_by(task: Task, name: str) -> str:
    alike = [each.id for each in task.requirements if variable_name(each.id) == variable_name(name)]
    return alike[0] if len(alike) == 1 and not _check_of(name, task) else name


async def _grade(session: Session, labels: Sequence[Labels], limit: float | None) -> tuple[list[Judged], int]:
    """Each label with its verdict, and the number of answers that could not be graded."""
    tasks, judge = {task.id: task for task in session.plan.tasks.tasks}, _judge_of(session.plan)
    verdicts: dict[int, list[Judged]] = {}
    if limit is not None:
        setting = f"--max-new-cost {session.options.max_new_cost:g}"
        session.live.budget = Budget(limit, session.store.charged()[0], session.batches.seen, setting)

    async def work(index: int) -> None:
        given, task = labels[index], tasks[labels[index].task]
        # Criteria with no label are not paid for, unless the judge takes all in one call, as it would in a run.
        if not judge or judge.per_criterion:
            judged = session.plan.design.model_checks
            kept = [each for each in task.requirements if each.check not in judged or each.id in given.satisfied]
            task = replace(task, requirements=kept)
        episode = await session.runner.grade(task, given.answer, repeat=given.repeat)
        if episode.error:
            print(printable(f"{given.place}: {episode.error}"), file=sys.stderr)
            return
        [attempt] = episode.attempts
        said = {**attempt.requirements, **attempt.held_out}
        parts = [replace(check, id=name) for name in said if (check := _check_of(name, task))]
        passes = score(task, said | given.satisfied, parts)[0] and bool(given.answer.strip())
        verdicts[index] = [Judged(task.id, given.answer, "", passes, attempt.passed)] + [
            Judged(task.id, given.answer, name, label, said[name], attempt.details.get(name, ""))
            for name, label in given.satisfied.items()
            if name in said
        ]

    async with session.opened():
        await for_each(range(len(labels)), work, session.concurrency)
    return [each for index in sorted(verdicts) for each in verdicts[index]], len(labels) - len(verdicts)


def _write_sample(plan: Plan, run: StoredRun, size: int, path: Path) -> int:
    """The sheet shows no verdict of the judge's, which would sway the person who fills it in."""
    if size < 1 or path.suffix not in (".xlsx", ".csv") or path.exists():
        raise InputError(
            f"--sample takes 1 or more, and writes a new .xlsx or .csv file. Check the number, and that {path} "
            f"does not exist."
        )
    judged = plan.design.model_checks
    tasks = {task.id: task for task in plan.tasks.tasks if kinds_used(judged, [task])}
    answers = {
        (episode.task, attempt.answer): episode.repeat
        for arm in run.manifest.arms
        for episode in run.episodes(arm, tasks)
        for attempt in episode.attempts
        if attempt.answer and attempt.answer.strip()
    }
    if not answers:
        raise InputError("The run has no answer that a judge graded. Run an experiment with rubric requirements first.")
    rows = []
    for name, answer in heapq.nsmallest(size, answers, key=lambda pair: digest([plan.experiment.seed, pair])):
        task = tasks[name]
        criteria = [each for each in task.requirements if each.check in judged]
        row = {"task": name, "repeat": str(answers[name, answer]), "prompt": as_text(task.messages)}
        row |= {"reference": task.reference} if task.reference else {}
        row |= {"answer": answer, "criteria": "\n".join(f"{each.id}: {wording(each)}" for each in criteria)}
        rows.append(row | {f"requirements.{each.id}": "" for each in criteria})
    write_sheet(path, rows)
    next_step = "Put yes or no in the requirements columns, then run this again without --sample."
    print(printable(f"Wrote {plural(len(rows), 'answer')} to {path}. {next_step}"))
    return DONE
