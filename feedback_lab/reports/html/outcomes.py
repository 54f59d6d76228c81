"""How every arm fared on every task, and which tasks most deserve a reader's time."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from feedback_lab.analysis.stored_run import StoredRun

_COUNTS = ("finished", "solved", "solved_at", "regressions", "unfinished")


@dataclass(frozen=True)
class Outcomes:
    tasks: list[str]
    """The most telling first."""
    counts: dict[str, NDArray[np.int32]]
    """Arms by tasks, summed over repeats."""

    @classmethod
    def ranked(cls, run: StoredRun) -> Self:
        tasks = list(run.manifest.tasks)
        counts = _count(run, tasks)
        finished, solved = counts["finished"], counts["solved"]
        share = solved / np.maximum(finished, 1)
        disputed = share.max(axis=0) > np.where(finished, share, 1).min(axis=0)
        # What resampling breaks says nothing about any feedback.
        broken = counts["regressions"][[not tally.independent for tally in run.tallies]].sum(axis=0)
        weakest_key_first = (
            (finished > solved).any(axis=0),
            counts["unfinished"].any(axis=0) & finished.any(axis=0),
            counts["regressions"].any(axis=0),
            broken,
            disputed.astype(int) + (broken > 0),
            finished.any(axis=0),
        )
        order = np.lexsort([-key.astype(int) for key in weakest_key_first])
        order = order[(finished + counts["unfinished"])[:, order].any(axis=0)]
        return cls([tasks[index] for index in order], {name: table[:, order] for name, table in counts.items()})

    def as_json(self) -> dict[str, list[list[int]]]:
        return {name: table.tolist() for name, table in self.counts.items()}


def _count(run: StoredRun, tasks: list[str]) -> dict[str, NDArray[np.int32]]:
    position = {task: index for index, task in enumerate(tasks)}
    counts = {name: np.zeros((len(run.tallies), len(tasks)), dtype=np.int32) for name in _COUNTS}
    for row, tally in enumerate(run.tallies):
        solved_at = np.nan_to_num(tally.columns["solved_at"], posinf=0)
        per_episode = {
            "finished": np.ones(tally.episodes),
            "solved": np.sign(solved_at),
            "solved_at": solved_at,
            "regressions": tally.columns["regression"],
        }
        columns = [position[task] for task in tally.tasks]
        for name, values in per_episode.items():
            counts[name][row, columns] = tally.sums(values)
        for task, _ in tally.unfinished:
            counts["unfinished"][row, position[task]] += 1
    return counts
