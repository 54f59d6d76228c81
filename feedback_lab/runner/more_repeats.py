"""Adds repeats to some arms of a finished run, without going through its earlier trials again."""

from collections.abc import Sequence

from feedback_lab.errors import RunStopped
from feedback_lab.runner.execution import budget_of
from feedback_lab.runner.pool import for_each
from feedback_lab.runner.session import Session
from feedback_lab.store import Manifest
from feedback_lab.support.secrets import redact
from feedback_lab.types import Task


async def run_more_repeats(session: Session, manifest: Manifest, names: Sequence[str], repeats: int) -> str | None:
    """Returns the reason if it was stopped. The new episodes are filed under `manifest`, which does not plan them."""
    store, arms = session.store, [arm for arm in session.plan.design.arms if arm.name in names]
    tasks = [task for task in session.plan.tasks.tasks if task.id in manifest.tasks]
    done = {name: store.counted_trials(manifest, name) for name in names}
    if session.options.has_budget:
        session.live.budget = budget_of(session)

    async def work(trial: tuple[Task, int]) -> None:
        task, repeat = trial
        if wanted := [arm for arm in arms if (task.id, repeat) not in done[arm.name]]:
            store.save_episodes(manifest, await session.runner(task, repeat, wanted))

    trials = ((task, repeat) for repeat in range(manifest.repeats + 1, repeats + 1) for task in tasks)
    try:
        await for_each(trials, work, lambda in_flight: in_flight < session.concurrency)
    except RunStopped as stop:
        return redact(str(stop))
    return None
