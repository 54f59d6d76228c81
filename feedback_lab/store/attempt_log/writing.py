"""Episodes as lines of an attempt log."""

import dataclasses
from collections.abc import Iterable, Iterator

from feedback_lab.store import NOT_RUN
from feedback_lab.store.episodes import occasional_fields
from feedback_lab.types import Episode, JsonObject, Served

Line = JsonObject
Looks = dict[str, list[str]]

UNSTARTED = "unstarted"
UNSTARTED_OUT_OF_CONTEXT = "unstarted_out_of_context"
UNSTARTED_ERRORED = "unstarted_errored"
"""Those among the unstarted that were tried, and met an error."""
NOT_STARTED = "no attempt was made"


def log_lines(episode: Episode) -> Iterator[Line]:
    for number, attempt in enumerate(episode.attempts, 1):
        first, last = number == 1, number == len(episode.attempts)
        extras = {
            "held_out": dict(attempt.held_out),
            "details": dict(attempt.details),
            "usage": {role: dataclasses.asdict(usage) for role, usage in attempt.usage.items()},
            "incidents": list(attempt.incidents),
            "rubric": first and {name: list(texts) for name, texts in episode.rubric.items()},
            "input": first and episode.input,
            "metadata": dict(episode.metadata),
            "feedback_status": last and dict(episode.feedback_status),
            "error": last and episode.error,
            "out_of_context": last and episode.out_of_context,
        }
        yield {
            **({"request": episode.served.id} if episode.served else {}),
            "arm": episode.arm,
            "task": episode.task,
            "repeat": episode.repeat,
            "attempt": number,
            "passed": attempt.passed,
            "score": attempt.score,
            "requirements": dict(attempt.requirements),
            "answer": attempt.answer,
            "feedback": attempt.feedback,
            **{key: value for key, value in extras.items() if value},
            **occasional_fields(attempt),
            **{key: value for key in ("context", "latency") if (value := getattr(attempt, key)) is not None},
            **(_ending(episode.served) if episode.served and last else {}),
        }


def _ending(served: Served) -> Line:
    return {key: value for key, value in dataclasses.asdict(served).items() if key != "id" and value not in (None, {})}


def export_lines(
    episodes: Iterable[Episode],
    sequential: bool = False,
    by_trial: bool = False,
    looks: Looks | None = None,
    copies: dict[str, str] | None = None,
) -> Iterator[Line]:
    """A whole run, from episodes grouped by arm. One with no attempt goes on its arm's last line."""
    grown = any(len(each) > 1 for each in (looks or {}).values())
    # What an import needs to give the same intervals.
    facts = {"stopping": sequential and "sequential", "by_trial": by_trial, "looks": grown and looks, "copies": copies}
    # One line is held back, since only the next shows whether it is its arm's last.
    held: Line | None = None
    unstarted: dict[str, Line] = {}
    for episode in episodes:
        if not episode.attempts:
            errored = [UNSTARTED_ERRORED] * (episode.error not in (None, NOT_RUN, NOT_STARTED))
            for kind in [UNSTARTED_OUT_OF_CONTEXT] if episode.out_of_context else [UNSTARTED, *errored]:
                unstarted.setdefault(episode.arm, {}).setdefault(kind, []).append([episode.task, episode.repeat])
        for line in log_lines(episode):
            if held is None:
                line |= {key: value for key, value in facts.items() if value}
            elif held["arm"] == episode.arm:
                yield held
            else:
                yield _with_unstarted(held, {arm: unstarted.pop(arm) for arm in list(unstarted) if arm != episode.arm})
            held = line
    if held is not None:
        yield _with_unstarted(held, unstarted)


def _with_unstarted(line: Line, unstarted: dict[str, Line]) -> Line:
    """An arm without a single attempt has no line, so it is listed on its neighbour's."""
    others = {arm: lists for arm, lists in unstarted.items() if arm != line["arm"]}
    return line | unstarted.get(line["arm"], {}) | ({"unstarted_arms": others} if others else {})
