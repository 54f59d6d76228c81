"""Before any call is sent, rebuilds the results of the last run that still hold, so that a stop cannot take them away.

An arm keeps the trials that counted before, but only if all of them can be rebuilt from stored calls. After an edit,
the few that can be are those solved at once.
"""

from dataclasses import dataclass, field, replace

from feedback_lab.calls.gateway import Gateway
from feedback_lab.calls.stored import StoredReplies
from feedback_lab.errors import EpisodeError
from feedback_lab.models.call import Call
from feedback_lab.runner.counting import Count
from feedback_lab.runner.pool import for_each
from feedback_lab.runner.session import Session
from feedback_lab.store import NOT_RUN, Manifest
from feedback_lab.types import Episode, Reply

_NOT_STORED = "a call is not stored"


async def _refuse(call: Call) -> Reply:
    raise EpisodeError(_NOT_STORED)


@dataclass
class _Group:
    """One arm's trials that are kept or dropped together."""

    positions: set[int] = field(default_factory=set)
    to_run_again: set[int] = field(default_factory=set)
    whole: bool = True


async def carry_over(session: Session, count: Count, manifest: Manifest, previous: Manifest) -> int:
    """Returns the number of episodes that need no more work."""
    store, arms = session.store, session.plan.design.arms
    stored_only = Gateway(StoredReplies(store, _refuse, session.calls.elsewhere), session.memory)
    runner = replace(session.runner, gateway=stored_only)
    entries = {entry.name: entry for entry in previous.arms}
    edited = {task for task, content in manifest.tasks.items() if previous.tasks.get(task, content) != content}
    # Edited tasks are a group of their own, so that an edit to one task leaves the rest standing.
    groups = {(arm.name, is_edited): _Group() for arm in arms for is_edited in (False, True)}
    for arm in arms:
        counted = store.counted_trials(previous, arm.name) if previous.fair_sample or previous.sequential else set()
        for position, (task, repeat) in enumerate(count.trials):
            if (task.id, repeat) in counted or (
                not counted and task.id in previous.tasks and repeat <= previous.repeats
            ):
                groups[arm.name, task.id in edited].positions.add(position)

    def as_before(episode: Episode) -> Episode | None:
        """An episode that stops at a missing call, if the last run took it no further."""
        if episode.arm not in entries:
            return None
        [before] = store.episodes(previous, entries[episode.arm], [(episode.task, episode.repeat)])
        if before.error == NOT_RUN or [each.answer for each in before.attempts] != [
            each.answer for each in episode.attempts
        ]:
            return None
        if before.error or before.out_of_context:
            return replace(episode, error=before.error, out_of_context=before.out_of_context)
        return (
            replace(episode, error=f"not run past attempt {previous.k} yet")
            if len(before.attempts) == previous.k
            else None
        )

    async def rebuild(position: int) -> None:
        task, repeat = count.trials[position]
        group_of = {arm.name: groups[arm.name, task.id in edited] for arm in arms}
        wanted = [arm for arm in arms if group_of[arm.name].whole and position in group_of[arm.name].positions]
        kept = []
        for episode in await runner(task, repeat, wanted) if wanted else ():
            if episode.error != _NOT_STORED:
                kept.append(episode)
            elif unfinished := as_before(episode):
                kept.append(unfinished)
                group_of[episode.arm].to_run_again.add(position)
            else:
                group_of[episode.arm].whole = False
        count.hold(kept)

    await for_each(range(len(count.trials)), rebuild, lambda in_flight: in_flight < session.concurrency)
    done = 0
    for (name, _), group in groups.items():
        if group.whole and groups[name, False].whole:
            count.count_held(name, group.positions, to_run_again=group.to_run_again)
            done += len(group.positions) - len(group.to_run_again)
    return done
