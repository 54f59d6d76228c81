"""Why a gate failed: the tasks that flipped, and what broke after which feedback."""

import heapq
import textwrap
from collections.abc import Collection, Generator, Iterator

from feedback_lab.analysis.metrics import Metric, Paired, solved_metric
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.analysis.tally import Tally
from feedback_lab.analysis.transitions import regressions
from feedback_lab.loop.attempts import revised_by
from feedback_lab.reports.figures import listed

_TASKS_SHOWN, _REGRESSIONS_SHOWN, _LONGEST_QUOTE = 12, 3, 400


def flipped_tasks(a: Tally, b: Tally, name: str = "") -> Generator[str, None, list[str]]:
    """Returns the tasks that A lost."""
    paired = Paired.of([a, b], solved_metric([a, b], min(a.k, b.k)))
    changes = sorted(zip(paired.means(0) - paired.means(1), paired.tasks, strict=True), key=lambda pair: -abs(pair[0]))
    # With repeats, most tasks differ a little by chance.
    lost, won = ([task for change, task in changes if change * sign > 0.5 + 1e-9] for sign in (-1, 1))
    mostly = " in most repeats" * (a.episodes > len(a.tasks))
    for verb, tasks in (("lost", lost), ("won", won)):
        if tasks:
            yield f"Tasks that {name or a.name} {verb}{mostly} ({len(tasks)}): {listed(tasks, _TASKS_SHOWN)}"
    return lost


def unsolved_tasks(tally: Tally, metric: Metric) -> Iterator[str]:
    solved = tally.means(metric.per_episode(tally))
    if tasks := [task for task, share in zip(tally.tasks, solved, strict=True) if share < 1]:
        yield f"Unsolved ({len(tasks)}): {listed(tasks, _TASKS_SHOWN)}"


def broken_requirements(
    run: StoredRun, arm: str, *, first: Collection[str] = (), only: str | None = None
) -> Iterator[str]:
    found = (
        (episode, number, name)
        for episode in run.episodes(run.tally(arm).arm)
        for number, name in regressions(episode)
        if only in (None, name)
    )
    for episode, number, name in heapq.nsmallest(_REGRESSIONS_SHOWN, found, key=lambda each: each[0].task not in first):
        before, after = revised_by(episode.attempts, number), episode.attempts[number - 1]
        what = "; ".join(filter(None, [*episode.rubric.get(name, ())[:1], after.details.get(name)]))
        yield f"In task {episode.task}, attempt {number} broke {name}" + (f" ({_short(what)})" if what else "")
        if before and before.feedback:
            yield f"    after the feedback: {_short(before.feedback)}"


def _short(text: str) -> str:
    return textwrap.shorten(text, _LONGEST_QUOTE, placeholder=" ...")
