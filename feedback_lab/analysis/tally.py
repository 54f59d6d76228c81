"""Folds an arm's episodes into a row of numbers each, so that no transcript stays in memory."""

import copy
import math
from array import array
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import compress
from typing import Literal, cast

import numpy as np
from numpy.typing import NDArray

from feedback_lab.analysis.categories import Category, categories_of
from feedback_lab.analysis.causes import FateCounts
from feedback_lab.analysis.chances import Chances
from feedback_lab.analysis.intervals import Values
from feedback_lab.analysis.transitions import RATES, RequirementKey, rate_counts, requirement_key
from feedback_lab.analysis.unfinished import Blocks, Rows, fill_by_chance, fill_to_extreme
from feedback_lab.loop.attempts import revisions, shipped, until_solved
from feedback_lab.store import NOT_RUN, ArmEntry
from feedback_lab.store.attempt_log import NOT_STARTED
from feedback_lab.types import QUOTES_REFERENCE, SHOWN_GOLD, Attempt, Episode, Served, Usage

Mask = NDArray[np.bool_]

_COLUMNS = (
    *("repeat", "solved_at", "passes", "samples"),
    *(name for rate in RATES for name in (rate, f"{rate}_of")),
    *("held_out_first", "held_out_last", "shown_first", "shown_last"),
    *("overturned", "shipped_score", "known_cost", "unpriced_tokens", "context", "latency"),
)


Fill = Literal["least", "likely", "most"]

# After the columns come four blocks, each with a value for every attempt: solved, score, cost and tokens.
_BLOCKS = 4


class Tally:
    """One arm's finished episodes, a row each, and what is known of the rest."""

    def __init__(
        self,
        arm: ArmEntry,
        k: int,
        episodes: Iterable[Episode],
        *,
        sequential: bool = False,
        fair_sample: bool = True,
        by_trial: bool = False,
        looks: Iterable[str] = (),
        copies: Mapping[str, str] | None = None,
        with_fates: bool = True,
    ) -> None:
        """The keywords are the `Manifest`'s, but for `with_fates`. Without that, `fates` stays empty."""
        self.arm, self.name, self.k, self.sequential = arm, arm.name, k, sequential
        self.by_trial, self.looks, self.copies = by_trial, frozenset(looks), copies or {}
        self.independent = arm.independent
        self.unfinished: set[tuple[str, int]] = set()
        self.errored: list[tuple[str, int]] = []
        """The unfinished trials that may be missing because of how they were going."""
        self.errors: Counter[str] = Counter()
        self.incidents: Counter[str] = Counter()
        self.unsolved_after: Counter[str] = Counter()
        """By incident, the unsolved episodes that met it."""
        self.broken: Counter[RequirementKey] = Counter()
        self.at_risk: Counter[RequirementKey] = Counter()
        self.fates, self.chances = FateCounts(), Chances()
        self.usage: list[dict[str, Usage]] = [{} for _ in range(k)]
        """By attempt and role, summed over episodes, up to each one's first pass."""
        self.attempts = 0
        self.categories: dict[str, dict[str, list[Category]]] = {}
        """By task, its metadata's short values."""
        self.served: dict[int, Served] = {}
        """By row, for the requests of a `Loop`."""
        self._filled: dict[Fill, Tally] = {}
        self._apart: dict[bool, Tally] = {}
        rows, partial_rows, tasks = array("d"), array("d"), list[str]()
        for episode in episodes:
            if episode.metadata and episode.task not in self.categories:
                self.categories[episode.task] = categories_of(episode.metadata)
            if not episode.error:
                if arm.history:
                    self.chances.add(episode, len(tasks))
                if episode.served:
                    self.served[len(tasks)] = episode.served
                tasks.append(episode.task)
                self._count(episode)
                if with_fates:
                    self.fates.add(episode)
                rows.fromlist(self._row(episode))
                continue
            self.unfinished.add((episode.task, episode.repeat))
            self.errors[episode.error] += 1
            if episode.error not in (NOT_RUN, NOT_STARTED) or not fair_sample:
                self.errored.append((episode.task, episode.repeat))
                partial_rows.fromlist(self._row(episode))
        width = len(_COLUMNS) + _BLOCKS * k
        self._partial = np.frombuffer(partial_rows).reshape(len(self.errored), width)
        self._load(tasks, np.frombuffer(rows).reshape(len(tasks), width))

    def _load(self, tasks: list[str], table: Values) -> None:
        self.tasks, self._table = sorted(set(tasks)), table
        position = {task: index for index, task in enumerate(self.tasks)}
        self._task_of_row = np.array([position[task] for task in tasks], dtype=np.intp)
        self.columns, (self.solved, self.scores, self.costs, self.tokens) = _parts(table)
        # Rows are summed in a fixed order, so that the order of a log's lines cannot move even the last digit.
        self._order = np.lexsort((self.columns["repeat"], self._task_of_row))

    def filled(self, fill: Fill) -> "Tally":
        """With a row for each errored episode, whose missing attempts are filled in. "likely" fills only `solved`."""
        if not self.errored:
            return self
        if fill not in self._filled:
            rows = self._partial.copy()
            if fill == "likely":
                fill_by_chance(_parts(rows), _parts(self._table))
            else:
                fill_to_extreme(_parts(rows), _parts(self._table), highest=fill == "most")
            # An episode with no graded attempt gives nothing to estimate from.
            kept = _parts(self._partial).columns["samples"] >= (fill == "likely")
            added = list(compress(self.errored, kept))
            tasks = [task for task, _ in (*self.trials, *added)]
            twin = self._filled[fill] = self._with_rows(tasks, np.vstack([self._table, rows[kept]]))
            twin.errored, twin.unfinished = [], self.unfinished.difference(added)
        return self._filled[fill]

    def trials_apart(self, *, sequential: bool = True) -> "Tally":
        """With each trial as a task of its own. Any interval is then for "these tasks", and repeats narrow it."""

        def renamed(trials: Iterable[tuple[str, int]]) -> list[tuple[str, int]]:
            return [(f"{task} #{repeat}", repeat) for task, repeat in trials]

        if sequential not in self._apart:
            twin = self._apart[sequential] = self._with_rows([name for name, _ in renamed(self.trials)], self._table)
            twin.errored, twin.unfinished = renamed(self.errored), set(renamed(self.unfinished))
            twin.sequential, twin.by_trial, twin.copies = sequential, False, {}
        return self._apart[sequential]

    def _with_rows(self, tasks: list[str], table: Values) -> "Tally":
        twin = copy.copy(self)
        twin._filled, twin._apart = {}, {}
        twin._load(tasks, table)
        return twin

    def _count(self, episode: Episode) -> None:
        looped = until_solved(episode)
        self.attempts += len(episode.attempts)
        met = [name for attempt in episode.attempts for name in attempt.incidents]
        if met := met + ["out of context"] * episode.out_of_context:
            self.incidents.update(met)
            self.unsolved_after.update(() if episode.solved else set(met))
        for _, before, after in revisions(looped):
            for name, was in before.requirements.items():
                if was and name in after.requirements:
                    key = requirement_key(episode, name)
                    self.at_risk[key] += 1
                    if not after.requirements[name]:
                        self.broken[key] += 1
        for totals, attempt in zip(self.usage, looped, strict=False):
            for role, used in attempt.usage.items():
                totals[role] = totals[role] + used if role in totals else used

    def _row(self, episode: Episode) -> list[float]:
        attempts, looped = episode.attempts, until_solved(episode)
        solved_at = len(looped) if looped and looped[-1].passed else math.inf
        row = {"repeat": episode.repeat, "solved_at": solved_at, "samples": len(attempts)}
        row["passes"] = sum(attempt.passed for attempt in attempts)
        for rate, (count, of) in rate_counts(looped, episode.rubric).items():
            row[rate], row[f"{rate}_of"] = count, of
        for end, attempt in (("first", looped[0]), ("last", shipped(looped))) if looped and looped[0].held_out else ():
            row[f"held_out_{end}"], row[f"shown_{end}"] = _share(attempt.held_out), _share(attempt.requirements)
        answer = shipped(looped) if looped else None
        row["overturned"] = answer is not None and answer.confirmed is False
        row["shipped_score"] = 0.0
        if answer and not answer.critical:
            row["shipped_score"] = answer.score if answer.second_score is None else answer.second_score
        used = [each for attempt in looped for each in attempt.usage.values()]
        row["known_cost"] = sum(each.cost or 0.0 for each in used)
        row["unpriced_tokens"] = sum(each.input_tokens + each.output_tokens for each in used if each.cost is None)
        if looped:
            row["context"] = _if_all_known(max, [attempt.context for attempt in looped])
            row["latency"] = _if_all_known(math.fsum, [attempt.latency for attempt in looped])
        if episode.served and episode.served.seconds is not None:
            row["latency"] = episode.served.seconds
        unused = self.k - len(attempts)
        # The independent arm samples on after a pass, but a loop would have stopped there.
        scores = [attempt.score for attempt in looped]
        return [
            *[row.get(column, math.nan) for column in _COLUMNS],
            *[number >= solved_at for number in range(1, self.k + 1)],
            *(scores + (scores[-1:] or [0.0]) * (self.k - len(scores))),
            *([_cost(attempt) for attempt in attempts] + [0.0] * unused),
            *([_tokens(attempt) for attempt in attempts] + [0.0] * unused),
        ]

    @property
    def episodes(self) -> int:
        return len(self._task_of_row)

    @property
    def trials(self) -> list[tuple[str, int]]:
        """Each row's task and repeat."""
        rows = zip(self._task_of_row.tolist(), self.columns["repeat"].tolist(), strict=True)
        return [(self.tasks[task], int(repeat)) for task, repeat in rows]

    @property
    def is_open(self) -> bool:
        """Whether its figures are only a range. A sequential test may stop anywhere, so it needs no more trials."""
        return bool(self.unfinished) and not (self.sequential and self.episodes and not self.errored)

    @property
    def went_round(self) -> bool:
        """Whether a sequential test came back to a task, or to a copy of one."""
        return self.by_trial and self.episodes > self.problems

    @property
    def problems(self) -> int:
        """Its tasks, with copies counted once."""
        return len({self.copies.get(task, task) for task in self.tasks}) if self.copies else len(self.tasks)

    @property
    def share(self) -> float | None:
        """The share of live traffic that was to be sent to this arm at random, if any was."""
        return next((served.split.get(self.name) for served in self.served.values()), None)

    def recorded(self, outcome: str) -> Values:
        """For each row, what was recorded under this name, or NaN."""
        values = np.full(self.episodes, math.nan)
        values[list(self.served)] = [served.recorded.get(outcome, math.nan) for served in self.served.values()]
        return values

    @property
    def shown_gold(self) -> bool:
        return bool(self.incidents[SHOWN_GOLD] or self.incidents[QUOTES_REFERENCE])

    def once_each(self, values: Values, tasks: Sequence[str] | None = None) -> Values:
        """Takes a value for each task, and leaves one for each set of copies: their mean."""
        if not self.copies:
            return values
        _, problems = np.unique([self.copies.get(task, task) for task in tasks or self.tasks], return_inverse=True)
        return np.asarray(np.bincount(problems, values) / np.bincount(problems))

    def without(self, trials: Collection[tuple[str, int]]) -> Mask:
        """The rows that are not among `trials`."""
        if not trials:
            return np.ones(self.episodes, dtype=bool)
        return np.array([trial not in trials for trial in self.trials], dtype=bool)

    def sums(self, values: Values, tasks: Sequence[str] | None = None, rows: Mask | None = None) -> Values:
        """Per task, the sum of its episodes' values."""
        chosen = values if rows is None else np.where(rows, values, 0.0)
        sums = np.bincount(self._task_of_row[self._order], chosen[self._order], len(self.tasks)).astype(np.float64)
        if tasks is None or tasks == self.tasks:
            return sums
        position = {task: index for index, task in enumerate(self.tasks)}
        return np.asarray(sums[[position[task] for task in tasks]])

    def means(self, values: Values, tasks: Sequence[str] | None = None, rows: Mask | None = None) -> Values:
        return self.sums(values, tasks, rows) / self.sums(np.ones(self.episodes), tasks, rows)

    def tasks_in(self, rows: Mask) -> list[str]:
        if rows.all():
            return list(self.tasks)
        return list(compress(self.tasks, np.bincount(self._task_of_row[rows]).tolist()))


def _parts(table: Values) -> Rows:
    columns = {name: table[:, index] for index, name in enumerate(_COLUMNS)}
    return Rows(columns, Blocks(*np.split(table[:, len(_COLUMNS) :], _BLOCKS, axis=1)))


def _share(verdicts: Mapping[str, bool]) -> float:
    return sum(verdicts.values()) / len(verdicts) if verdicts else math.nan


def _if_all_known(combine: Callable[[list[float]], float], values: list[float | None]) -> float:
    return math.nan if None in values else combine(cast(list[float], values))


def _cost(attempt: Attempt) -> float:
    return sum(math.nan if u.cost is None else u.cost for u in attempt.usage.values()) if attempt.usage else math.nan


def _tokens(attempt: Attempt) -> float:
    return sum(u.input_tokens + u.output_tokens for u in attempt.usage.values()) if attempt.usage else math.nan
