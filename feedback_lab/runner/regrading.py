"""Asks the judge again about stored answers, to see how much of a regression rate is its own noise."""

import heapq
from collections import Counter
from collections.abc import Iterator
from typing import cast

from feedback_lab.checks.second_opinions import judged_part, scored_again
from feedback_lab.errors import EpisodeError
from feedback_lab.runner.pool import for_each
from feedback_lab.runner.session import Session
from feedback_lab.store import Manifest
from feedback_lab.store.manifest import Regrade
from feedback_lab.support.fingerprint import digest
from feedback_lab.types import Attempt, Task

Graded = tuple[str, Task, Task, int, Attempt]
"""A seeded rank, the task, the part of it that a judge grades, the repeat and the attempt."""


async def regrade(session: Session, manifest: Manifest, answers: int) -> Regrade:
    counts = Counter(dict.fromkeys(Regrade.__annotations__, 0))

    async def work(graded: Graded) -> None:
        _, task, part, repeat, first = graded
        try:
            again = await session.runner.second_opinion(part, repeat, first)
        except EpisodeError:
            counts["errors"] += 1
            return
        counts.update(answers=1, pass_flips=first.passed != scored_again(task, first, again)[0])
        for name in again.keys() & first.requirements.keys():
            was, now = first.requirements[name], again[name]
            counts.update(verdicts=1, flips=was != now, satisfied=was, false_regressions=was and not now)

    sample = heapq.nsmallest(answers, _judged_answers(session, manifest), key=lambda graded: graded[0])
    await for_each(sample, work, session.concurrency)
    return cast(Regrade, dict(counts))


def _judged_answers(session: Session, manifest: Manifest) -> Iterator[Graded]:
    """Each distinct answer once."""
    judged = session.plan.design.model_checks
    tasks = {task.id: (task, part) for task in session.plan.tasks.tasks if (part := judged_part(task, judged))}
    seen = set()
    for arm in manifest.arms:
        planned = [trial for trial in manifest.planned(arm) if trial[0] in tasks]
        for episode in session.store.episodes(manifest, arm, planned):
            for attempt in episode.attempts:
                rank = digest([session.plan.experiment.seed, episode.task, episode.repeat, attempt.answer])
                if rank not in seen and (attempt.answer or "").strip():
                    seen.add(rank)
                    yield rank, *tasks[episode.task], episode.repeat, attempt
