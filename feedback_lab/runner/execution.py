"""A run from start to end: screen the tasks, put the plan on record, run the trials."""

import asyncio
import contextlib
import os
from collections.abc import Callable
from dataclasses import replace

from feedback_lab.calls.budget import Budget
from feedback_lab.errors import CannotWrite, InputError, RunStopped, SetupError
from feedback_lab.experiment.description import manifest_of
from feedback_lab.experiment.plan import Plan
from feedback_lab.runner.arm_records import ArmRecords
from feedback_lab.runner.counting import carry_over, in_random_order
from feedback_lab.runner.regrading import regrade
from feedback_lab.runner.scheduler import RunTrial, Schedule
from feedback_lab.runner.screening import screened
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
    manifest = _new_manifest(session, plan, flagged)
    session.memory.grading = manifest.grading
    records = ArmRecords(store, plan.design.arms, manifest)
    names = {arm.name for arm in manifest.arms}
    if previous and (dropped := [arm.name for arm in previous.arms if arm.name not in names]):
        progress.tell(
            f"The report will leave out {', '.join(dropped[:3])}{' and more' * (len(dropped) > 3)}, which the last run "
            "had. The calls stay stored, so it costs nothing to bring a design back."
        )
    if repeats := records.earlier_repeats(manifest):
        warning = (
            f"An earlier run here repeated these tasks {repeats} times, so it had more to go on than this one. To use "
            f"those repeats, run that command again, or set repeats = {repeats}. Stored calls are free."
        )
        manifest = replace(manifest, warnings=[*manifest.warnings, warning])
    for warning in manifest.warnings:
        progress.tell(f"Warning: {warning}")
    async with _where_trials_run(session) as run_trial:
        schedule = Schedule(session, run_trial, replace(manifest, looks=records.looks), shuffled, previous=previous)
        try:
            await _run(schedule, records.trials_seen)
            records.save_look(schedule.manifest)
            stopped = None
        except RunStopped as stop:
            try:
                if isinstance(stop, CannotWrite) and previous and not session.ledger.new_calls:
                    raise
                stopped = await wind_down(session, stop, lambda: session.ledger.new_calls)
            except (CannotWrite, InputError):
                # This run has added nothing, so the last one stays the one to report.
                with contextlib.suppress(CannotWrite):
                    if previous:
                        store.save_manifest(previous)
                raise
    if reused := session.calls.reused:
        progress.tell(f"Reused {plural(reused, 'call')} from elsewhere. They are not on this directory's bill.")
    warnings = [*manifest.warnings, *session.memory.warnings.values()]
    schedule.manifest = replace(schedule.manifest, stopped=stopped, warnings=warnings)
    # What stopped it may be a full disk.
    with contextlib.suppress(RunStopped) if stopped else contextlib.nullcontext():
        if not schedule.save_manifest(finished=not stopped):
            progress.tell("This run has fewer results than the last one, so `feedback-lab report` still shows that.")
        records.save_versions(schedule.manifest, session.live.agents.changed)
    return schedule.manifest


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


def _new_manifest(session: Session, plan: Plan, flagged: dict[str, str]) -> Manifest:
    options, file, directory = session.options, plan.experiment.file, session.store.directory
    path = os.path.relpath(file.resolve(), directory.resolve()) if file and directory else None
    manifest = replace(manifest_of(plan, flagged), run=session.store.next_run(), experiment_path=path)
    if options.max_repeats:
        manifest.protocol["max_repeats"] = options.max_repeats
    if options.until_decided is None:
        return manifest
    return replace(manifest, sequential=True, margin=options.margin, by_trial=bool(options.max_repeats))


def _where_trials_run(session: Session) -> contextlib.AbstractAsyncContextManager[RunTrial]:
    if not session.options.cluster:
        return contextlib.nullcontext(session.runner)
    from feedback_lab.runner.cluster import on_cluster

    return on_cluster(session.options.cluster, session)


async def _run(schedule: Schedule, trials_seen: int) -> None:
    session, manifest, previous = schedule.session, schedule.manifest, schedule.previous
    options, progress = session.options, session.progress
    # First of all, since a stop from here on makes this run the one that reports read.
    carried = await carry_over(session, schedule.count, manifest, previous) if previous else 0
    # Even without --batch: what an earlier run sent is paid for, and must not be sent again.
    await session.batches.collect()
    if session.batches.open:
        progress.tell(
            "Warning: an earlier run sent a batch to a model that this experiment no longer has. To collect its "
            "replies, put that model back."
        )
    if options.has_budget:
        session.live.budget = _budget_of(session)
    schedule.save_manifest()
    episodes = len(manifest.arms) * len(manifest.tasks) * manifest.repeats
    progress.start(episodes, 0 if manifest.sequential else carried, lambda: session.ledger.spent)
    try:
        if options.batch:
            await schedule.in_batches()
        elif manifest.sequential:
            await schedule.until_decided(trials_seen)
        else:
            await schedule.everything()
        if options.regrade:
            flips = await regrade(session, schedule.manifest, options.regrade)
            schedule.manifest = replace(schedule.manifest, regrade=flips)
    except asyncio.CancelledError:
        # It may have caught up with the last run by now.
        with contextlib.suppress(CannotWrite):
            schedule.save_manifest()
        raise


def _budget_of(session: Session) -> Budget:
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
