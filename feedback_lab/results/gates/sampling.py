"""Lets a gate that is not settled run its tasks again, up to a cap."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.store import Manifest

# More looks would be just as valid, but each reads all the episodes again.
_MOST_LOOKS = 20


@dataclass(frozen=True)
class GatedRun(StoredRun):
    """A run in a test suite, with the suite's choices on how its gates end."""

    warns: bool = False
    """An inconclusive gate warns, and does not fail."""
    most_repeats: int = 1
    sample: Callable[[Manifest, int], None] = lambda manifest, first: None
    """Runs what the manifest plans, from this repeat on."""

    @classmethod
    def of(cls, run: StoredRun, *, warns: bool) -> "GatedRun":
        return cls(run.source, run.manifest, run.spent, warns)

    def sampled(self, arm: str) -> int:
        """How many repeats this arm has run so far."""
        with self.opened() as store:
            return max(repeat for _, repeat in store.counted_trials(self.manifest, arm))

    def grown(self, arms: Sequence[str], repeats: int) -> "GatedRun":
        """With only these arms, and this many repeats."""
        manifest = replace(self.manifest, arms=[arm for arm in self.manifest.arms if arm.name in arms], repeats=repeats)
        if (done := min(map(self.sampled, arms))) < repeats:
            self.sample(manifest, done + 1)
        return replace(self, manifest=manifest, with_fates=False)


def looks_at(runs: Sequence[StoredRun]) -> list[int]:
    """The numbers of repeats at which a gate looks at these runs, up to its cap. None if it cannot sample."""
    first = max(run.manifest.repeats for run in runs)
    cap = min(run.most_repeats if isinstance(run, GatedRun) else 0 for run in runs)
    return [*range(first, cap, math.ceil(cap / _MOST_LOOKS)), cap] if cap > first else []
