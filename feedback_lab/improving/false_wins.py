"""Two ways to solve more tasks that are no gain: giving the answer away, and losing held-out requirements."""

import math
from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean

from feedback_lab.loop.arm import NamedCritic
from feedback_lab.loop.attempts import shipped
from feedback_lab.loop.hiding_gold import strictly_without_quotes
from feedback_lab.types import Episode, Task

LEAKS = "its feedback gives away a gold value"
LOSES_HELD_OUT = "it loses held-out requirements"

# Chance alone seldom puts a count this many standard errors from even.
_CLEARLY = 2


def leaks(critic: NamedCritic, task: Task, episode: Episode) -> bool:
    """A critic that is not shown a gold value can only have worked it out, as it would in production."""
    if not critic.is_shown_gold(task):
        return False
    for attempt in episode.attempts:
        feedback = attempt.feedback or ""
        of_gold = [
            name for name in attempt.requirements if not critic.hide_reference and task.requirement_of(name).gold
        ]
        # What such a check says is gold too, as with the arguments that a tool call must have.
        said = (text for name in of_gold for text in (*episode.rubric[name][:1], attempt.details.get(name)) if text)
        with_gold = (task, *(replace(task, reference=text) for text in said))
        if any(strictly_without_quotes(feedback, each, attempt.answer or "") != feedback for each in with_gold):
            return True
    return False


def loses_held_out(new: Mapping[int, Episode], old: Mapping[int, Episode]) -> bool:
    """Whether the answer that ships meets fewer of them in clearly more of the cases that both ran."""
    changes = [_held_out_share(new[case]) - _held_out_share(old[case]) for case in new.keys() & old.keys()]
    worse, better = sum(change < 0 for change in changes), sum(change > 0 for change in changes)
    return worse - better > _CLEARLY * math.sqrt(worse + better)


def _held_out_share(episode: Episode) -> float:
    return fmean(shipped(episode.attempts).held_out.values() or [1]) if episode.attempts else 1
