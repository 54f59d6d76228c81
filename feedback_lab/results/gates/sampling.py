"""Lets a gate that is not settled run its tasks again, up to a cap."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from feedback_lab.analysis.intervals import ALPHA
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.analysis.tally import Tally

_MOST_LOOKS = 5


@dataclass(frozen=True)
class GatedRun(StoredRun):
    """A run in a test suite, with the suite's choices on how its gates end."""

    warns: bool = False
    """An inconclusive gate warns, and does not fail."""
    most_repeats: int = 1
    sample: Callable[[Sequence[str], int], None] = lambda arms, repeats: None
    """Makes sure that these arms have run this many repeats."""

    @classmethod
    def of(cls, run: StoredRun, *, warns: bool) -> "GatedRun":
        return cls(run.source, run.manifest, run.spent, warns)

    def sampled(self, arm: str) -> int:
        """How many repeats this arm has run so far."""
        with self.opened() as store:
            return max(repeat for _, repeat in store.counted_trials(self.manifest, arm))

    def grown(self, arms: Sequence[str], repeats: int) -> "GatedRun":
        """With only these arms, and this many repeats."""
        self.sample(arms, repeats)
        entries = [arm for arm in self.manifest.arms if arm.name in arms]
        return replace(self, manifest=replace(self.manifest, arms=entries, repeats=repeats))


def looks_at(runs: Sequence[StoredRun]) -> dict[int, float]:
    """The numbers of repeats at which a gate looks at these runs, each with its chance of a wrong verdict.

    The chances add up to the usual 5%. The last look gets half, since it settles the close cases.
    """
    first = max(run.manifest.repeats for run in runs)
    last = min(run.most_repeats if isinstance(run, GatedRun) else 0 for run in runs)
    if last <= first:
        return {}
    steps = (math.ceil(last * step / _MOST_LOOKS) for step in range(1, _MOST_LOOKS))
    earlier = sorted({first, *(size for size in steps if first < size < last)})
    return {**dict.fromkeys(earlier, ALPHA / 2 / len(earlier)), last: ALPHA / 2}


def trials_apart(run: StoredRun) -> Tally:
    """The run's one arm, with each trial as a task of its own. An interval is then for these very tasks."""
    [arm] = run.manifest.arms
    episodes = (replace(each, task=f"{each.task} #{each.repeat}", repeat=1) for each in run.episodes(arm))
    return Tally(arm, run.manifest.k, episodes, with_fates=False)
