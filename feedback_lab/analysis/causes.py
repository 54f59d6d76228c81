"""Why a design fails: what became of each requirement in an episode, and the counts of that for an arm."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple, cast, get_args

from feedback_lab.analysis.schema import CountName, RequirementRow, RequirementTotals
from feedback_lab.analysis.transitions import (
    WORDING_SHOWN,
    RequirementKey,
    bare_answers,
    requirement_key,
    requirement_labels,
)
from feedback_lab.loop.attempts import lineage, until_solved
from feedback_lab.loop.unrepaired import feedback_status, still_failing
from feedback_lab.support.text import shortened
from feedback_lab.types import Attempt, Episode, FeedbackStatus, is_independent

COUNTS: tuple[CountName, ...] = get_args(CountName)
STATUSES: tuple[FeedbackStatus, ...] = get_args(FeedbackStatus)

_CHANGES_IN_A_SWING = 2


class Fate(NamedTuple):
    """What became of one requirement, from its first verdict to its last."""

    requirement: str
    outcome: Literal["repaired", "never_repaired", "relapsed", "broken", "restored"]
    """Restored: it held at first and at the end, and failed in between."""
    attempt: int
    """Where to look, from 1: the attempt at which its verdict last changed, or else the last that failed it."""
    feedback: FeedbackStatus | None = None
    """Only of one that was never repaired, or that relapsed."""
    swung: bool = False
    """Its verdict changed and changed back."""

    @property
    def counts(self) -> tuple[CountName, ...]:
        """The counts of the report's row that this adds one to."""
        names: tuple[CountName, ...] = ("swung",) if self.swung else ()
        if self.outcome == "restored":
            return names
        if self.outcome == "broken":
            return ("broken", *names)
        return ("failed_at_first", self.outcome, *(("still_failing", self.feedback) if self.feedback else ()), *names)


def fates(episode: Episode) -> list[Fate]:
    """One for each requirement that ever failed, up to the first pass. An unfinished episode has none.

    Held-out requirements are left out. An episode of an older run needs its prompts, or its feedback is "unknown".
    """
    attempts = {} if episode.error else lineage(until_solved(episode))
    failed = {name: None for attempt in attempts.values() for name, met in attempt.requirements.items() if not met}
    found, statuses = [], episode.feedback_status
    for name in failed:
        first = last = None
        changes = changed_at = 0
        for number, attempt in attempts.items():
            if (met := attempt.requirements.get(name)) is None or met == last:
                continue
            if last is None:
                first = met
            else:
                changes, changed_at = changes + 1, number
            last = met
        swung = changes >= _CHANGES_IN_A_SWING
        if first or last:
            outcome: Literal["repaired", "broken", "restored"] = (
                "repaired" if not first else "restored" if last else "broken"
            )
            found.append(Fate(name, outcome, changed_at, None, swung))
        else:
            statuses = statuses if name in statuses else feedback_status(episode)
            at = changed_at or max(number for number, each in attempts.items() if name in each.requirements)
            found.append(Fate(name, "relapsed" if changes else "never_repaired", at, statuses[name], swung))
    return found


def returned_at(episode: Episode) -> int | None:
    """The first attempt that goes back to an earlier answer after a different one. White space is ignored."""
    attempts: Sequence[Attempt] = () if episode.error else until_solved(episode)
    if len(attempts) < 3:
        return None
    answers = bare_answers(attempts)
    for number, (before, answer) in enumerate(pairwise(answers), 2):
        if None not in (before, answer) and answer != before and answer in answers[: number - 2]:
            return number
    return None


def needs_prompts(episode: Episode) -> bool:
    """Whether `fates` would have to read prompts, because the run was made before `feedback_status` was stored."""
    if episode.feedback_status or not any(attempt.feedback for attempt in episode.attempts):
        return False
    return not is_independent(episode.arm) and bool(still_failing(episode))


class FateCounts:
    """The fates of one arm's finished episodes."""

    def __init__(self) -> None:
        self._fates: Counter[tuple[RequirementKey, tuple[CountName, ...]]] = Counter()
        self._tasks: set[str] = set()
        self._wordings: dict[RequirementKey, set[str]] = defaultdict(set)
        self._revised = self._returned = self._swinging = 0

    def add(self, episode: Episode) -> None:
        if episode.attempts and episode.task not in self._tasks:
            self._tasks.add(episode.task)
            # Those that never fail are named too, so that every arm gives a requirement the same label.
            for name in {**episode.attempts[0].requirements, **episode.rubric}.keys() - episode.attempts[0].held_out:
                self._wordings[requirement_key(episode, name)].update(episode.rubric.get(name, ())[:1])
        found, returned = fates(episode), returned_at(episode) is not None
        for fate in found:
            self._fates[requirement_key(episode, fate.requirement), fate.counts] += 1
        self._revised += len(until_solved(episode)) > 1
        self._returned += returned
        self._swinging += returned or any(fate.swung for fate in found)

    @cached_property
    def _labels(self) -> dict[RequirementKey, str]:
        return requirement_labels([*self._wordings, *(key for key, _ in self._fates)])

    @property
    def names(self) -> set[str]:
        """Every requirement's id and label."""
        return {name for key, label in self._labels.items() for name in (key.id, label)}

    def label(self, episode: Episode, requirement: str) -> str:
        """The row that a fate of one of the arm's episodes is counted in."""
        return self._labels[requirement_key(episode, requirement)]

    def rows(self) -> list[RequirementRow]:
        """Those that the final answers fail most come first."""
        counts: dict[str, dict[CountName, int]] = defaultdict(lambda: dict.fromkeys(COUNTS, 0))
        wordings: dict[str, set[str]] = defaultdict(set)
        for (key, names), times in self._fates.items():
            row = counts[self._labels[key]]
            wordings[self._labels[key]] |= self._wordings.get(key, set())
            for name in names:
                row[name] += times
        rows = [cast(RequirementRow, {"requirement": label, **row}) for label, row in counts.items()]
        for each in rows:
            words, *others = wordings[each["requirement"]] or {""}
            if not others and shortened(words, WORDING_SHOWN) not in each["requirement"]:
                each["description"] = words
        return sorted(rows, key=lambda r: (-r["still_failing"] - r["broken"], -r["failed_at_first"], r["requirement"]))

    def totals(self) -> RequirementTotals:
        totals = dict.fromkeys(COUNTS, 0)
        for (_, names), times in self._fates.items():
            for name in names:
                totals[name] += times
        episodes = {
            "revised_episodes": self._revised,
            "returned_episodes": self._returned,
            "swinging_episodes": self._swinging,
        }
        return cast(RequirementTotals, {**totals, **episodes})
