"""A run from start to end: screen the tasks, put the plan on record, run the trials."""

import contextlib
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from feedback_lab.calls.budget import Budget
from feedback_lab.errors import CannotWrite, InputError, RunStopped, SetupError
from feedback_lab.experiment.description import manifest_of
from feedback_lab.experiment.plan import Plan
from feedback_lab.runner.arm_records import Looks, keys_of_arms, record_versions
from feedback_lab.runner.counting import carry_over, in_random_order
from feedback_lab.runner.regrading import regrade
from feedback_lab.runner.scheduler import RunTrial, Schedule
from feedback_lab.runner.screening import flag_unsound
from feedback_lab.runner.session import Session
from feedback_lab.store import Manifest, Store
from feedback_lab.support.secrets import redact
from feedback_lab.support.text import plural


async def execute(session: Session) -> Manifest:
    """A run that is stopped returns too, with the reason in its manifest."""
    store, progress, options = session.store, session.progress, session.options
    previous = store.manifest()
    refuse_imported(store)
    plan, flagged = await screened(session)
    shuffled = in_random_order(plan.tasks.tasks, plan.experiment.seed)
    if options.until_decided is not None:
        plan = replace(plan, tasks=replace(plan.tasks, tasks=tuple(shuffled)))
    manifest = manifest_of(plan, flagged)
    manifest = replace(manifest, run=store.next_run(), experiment_path=_path_between(store.directory, plan))
    if options.until_decided is not None:
        manifest = replace(manifest, sequential=True, margin=options.margin, by_trial=bool(options.max_repeats))
    if options.max_repeats:
        manifest.protocol["max_repeats"] = options.max_repeats
    session.memory.grading = manifest.grading
    keys = keys_of_arms(plan, manifest)
    looks = Looks(store, manifest, keys)
    manifest = looks.noted_in(manifest)
    names = {arm.name for arm in manifest.arms}
    if dropped := [arm.name for arm in (previous.arms if previous else ()) if arm.name not in names]:
        progress.tell(f"{plural(len(dropped), 'earlier arm')} will leave the report. Run again, they cost nothing.")
    for warning in manifest.warnings:
        progress.tell(f"Warning: {warning}")
    async with contextlib.AsyncExitStack() as stack:
        run_trial: RunTrial = session.runner
        if options.cluster:
            from feedback_lab.runner.cluster import on_cluster

            run_trial = await stack.enter_async_context(on_cluster(options.cluster, session))
        schedule = Schedule(session, run_trial, manifest, shuffled)
        try:
            await _run(schedule, plan, previous, looks)
            manifest = schedule.manifest
            looks.record(manifest)
        except RunStopped as stop:
            if isinstance(stop, CannotWrite) and previous and not session.ledger.new_calls:
                # This run has added nothing, and could not even save the old results. They stay the ones to report.
                with contextlib.suppress(CannotWrite):
                    store.save_manifest(previous)
                raise
            try:
                reason = await wind_down(session, stop, lambda: session.ledger.new_calls)
            except InputError:
                if previous:
                    store.save_manifest(previous)
                raise
            manifest = replace(schedule.manifest, stopped=reason)
    if session.calls.reused:
        progress.tell(
            f"Reused {plural(session.calls.reused, 'call')} from elsewhere. They are not on this directory's bill."
        )
    manifest = replace(manifest, warnings=[*manifest.warnings, *session.memory.warnings.values()])
    # The disk may be full.
    with contextlib.suppress(RunStopped) if manifest.stopped else contextlib.nullcontext():
        store.save_manifest(manifest)
        record_versions(store, plan, manifest, keys, session.live.agents.changed)
    return manifest


async def add_repeats(session: Session, manifest: Manifest, first: int) -> str | None:
    """Takes a finished run on, from repeat `first` to as many as `manifest` plans. Returns the reason for a stop."""
    session.live.budget = budget_of(session) if session.options.has_budget else None
    tasks = [task for task in session.plan.tasks.tasks if task.id in manifest.tasks]
    try:
        await Schedule(session, session.runner, manifest, tasks, first).everything()
    except RunStopped as stop:
        return redact(str(stop))
    return None


def refuse_imported(store: Store) -> None:
    if (manifest := store.manifest()) and manifest.imported:
        raise InputError(f"{store.directory} holds an imported log, which a run would hide. Choose another --out.")


async def wind_down(session: Session, stop: RunStopped, calls_paid: Callable[[], int]) -> str:
    """Stores the calls in flight, and returns the reason. A fault in the set-up that cost nothing is bad input."""
    reason = redact(str(stop))
    session.live.stop(stop)
    await session.calls.finish()
    if isinstance(stop, SetupError) and not calls_paid():
        raise InputError(reason) from stop
    return reason


def _path_between(directory: Path | None, plan: Plan) -> str | None:
    file = plan.experiment.file
    return os.path.relpath(file.resolve(), directory.resolve()) if file and directory else None


async def screened(session: Session) -> tuple[Plan, dict[str, str]]:
    plan = session.plan
    flagged = await flag_unsound(plan.tasks.tasks, session.runner)
    if plan.tasks.keep_flagged or not flagged:
        return plan, flagged
    sound = tuple(task for task in plan.tasks.tasks if task.id not in flagged)
    if not sound:
        raise InputError(
            f"Every task of {plan.tasks.name} is flagged as unsound. Mend them, or set keep_flagged = true.",
            *(f"{task}: {reason}" for task, reason in flagged.items()),
        )
    return replace(plan, tasks=replace(plan.tasks, tasks=sound)), flagged


async def _run(schedule: Schedule, plan: Plan, previous: Manifest | None, looks: Looks) -> None:
    session, manifest = schedule.session, schedule.manifest
    options, batches = session.options, session.batches
    # First of all, since a stop from here on makes this run the one that reports read.
    carried = await carry_over(session, schedule.count, manifest, previous) if previous else 0
    # Even without --batch: what an earlier run sent is paid for, and must not be sent again.
    await batches.collect()
    if batches.open:
        session.progress.tell("Warning: a batch for a model that this experiment no longer has is still uncollected.")
    if options.has_budget:
        session.live.budget = budget_of(session)
    session.store.save_manifest(manifest)
    session.progress.start(len(manifest.arms) * len(manifest.tasks) * manifest.repeats, lambda: session.ledger.spent)
    session.progress.skip(0 if manifest.sequential else carried)
    if options.batch:
        if live := [model.id for model in plan.design.models.in_use() if model.url and not model.service.has_batches]:
            session.progress.tell(f"Warning: {', '.join(live)} cannot use batches, and will be called at full price.")
        await schedule.in_batches()
    elif options.until_decided is not None:
        await schedule.until_decided(looks.trials_seen)
    else:
        await schedule.everything()
    if options.regrade:
        flips = await regrade(session, schedule.manifest, options.regrade)
        schedule.manifest = replace(schedule.manifest, regrade=flips)


def budget_of(session: Session) -> Budget:
    options, (spent, unpriced) = session.options, session.store.charged()
    if unpriced and options.max_cost is not None:
        raise InputError(
            f"--max-cost cannot count {plural(unpriced, 'earlier call')} in {session.store.directory}: their model "
            "has no price. Give it a [model] table with a price, or use --max-new-cost."
        )
    spent += session.batches.reserved
    limits = [] if options.max_cost is None else [(options.max_cost, f"--max-cost {options.max_cost:g}")]
    if options.max_new_cost is not None:
        limits.append((spent + options.max_new_cost, f"--max-new-cost {options.max_new_cost:g}"))
    limit, setting = min(limits)
    return Budget(limit, spent, session.batches.seen, setting)
