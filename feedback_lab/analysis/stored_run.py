"""A run as analysis and reports see it."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Self, cast

from feedback_lab.analysis.categories import Category, tasks_by_category
from feedback_lab.analysis.causes import needs_prompts
from feedback_lab.analysis.schema import ImprovementFigures
from feedback_lab.analysis.tally import Tally
from feedback_lab.errors import InputError
from feedback_lab.loop.unrepaired import feedback_status
from feedback_lab.store import ArmEntry, Manifest, Store
from feedback_lab.support.arm_names import find_arm, short_names
from feedback_lab.types import Episode, Usage


@dataclass(frozen=True)
class StoredRun:
    source: Path | Store
    """A directory is opened only while it is read, so that a result holds no file open."""
    manifest: Manifest
    spent: Usage
    with_fates: bool = field(default=True, kw_only=True)
    """Finding out why each requirement failed is slow, and only the full report needs it."""

    @classmethod
    def open(cls, directory: Path) -> Self:
        with closing(Store.reading(directory)) as store:
            if (manifest := store.manifest()) is None:
                raise InputError(f"{directory} holds no results yet.")
            return cls(directory, manifest, Usage(cost=None) if manifest.imported else store.spent())

    def opened(self) -> AbstractContextManager[Store]:
        return closing(Store.reading(self.source)) if isinstance(self.source, Path) else nullcontext(self.source)

    def episodes(
        self, arm: ArmEntry, tasks: Collection[str] | None = None, *, prompts: bool = False
    ) -> Iterator[Episode]:
        planned = [trial for trial in self.manifest.planned(arm) if tasks is None or trial[0] in tasks]
        with self.opened() as store:
            for episode in store.episodes(self.manifest, arm, planned, prompts=prompts):
                if prompts or self.manifest.imported or not needs_prompts(episode):
                    yield episode
                else:
                    [whole] = store.episodes(self.manifest, arm, [(episode.task, episode.repeat)], prompts=True)
                    yield replace(episode, feedback_status=feedback_status(whole))

    @cached_property
    def tallies(self) -> list[Tally]:
        return [self._tally_of(arm, self.episodes(arm)) for arm in self.manifest.arms]

    def _tally_of(self, arm: ArmEntry, episodes: Iterable[Episode]) -> Tally:
        manifest = self.manifest
        fair = manifest.fair_sample or manifest.sequential or manifest.imported
        tally = partial(Tally, sequential=manifest.sequential, fair_sample=fair, by_trial=manifest.by_trial)
        episodes = (_up_to(manifest.k, each) for each in episodes)
        looks = manifest.looks.get(arm.name, ())
        return tally(arm, manifest.k, episodes, looks=looks, copies=manifest.copies, with_fates=self.with_fates)

    def at(self, k: int) -> Self:
        """The run as if each episode had been allowed k attempts."""
        return self if k == self.manifest.k else replace(self, manifest=replace(self.manifest, k=k))

    @property
    def improvement(self) -> ImprovementFigures | None:
        """What the directory's latest search for a better prompt found."""
        with self.opened() as store:
            return cast(ImprovementFigures | None, store.note("improvement"))

    @cached_property
    def short_names(self) -> dict[str, str]:
        return short_names(self.manifest.arms)

    @cached_property
    def categories(self) -> dict[str, dict[str, list[Category]]]:
        return {task: found for tally in self.tallies for task, found in tally.categories.items()}

    def slices(self, key: str) -> "dict[Category, StoredRun]":
        """For each value of this key of the metadata, the run as if it had only those tasks."""

        def only(tasks: set[str]) -> StoredRun:
            arms = [
                replace(arm, planned=[trial for trial in self.manifest.planned(arm) if trial[0] in tasks])
                for arm in self.manifest.arms
            ]
            kept = {task: content for task, content in self.manifest.tasks.items() if task in tasks}
            return replace(self, manifest=replace(self.manifest, arms=arms, tasks=kept))

        # A task that has not run has no stored metadata, so its category is not known yet.
        started = {task for tally in self.tallies for task in (*tally.tasks, *tally.categories)}
        groups = tasks_by_category(self.categories, (task for task in self.manifest.tasks if task in started), key)
        return {value: only(set(tasks)) for value, tasks in groups.items()}

    @property
    def complete(self) -> bool:
        return not any(tally.unfinished for tally in self.tallies)

    def tally(self, name: str) -> Tally:
        return self.tallies[self.manifest.arms.index(find_arm(self.manifest.arms, name))]


def _up_to(k: int, episode: Episode) -> Episode:
    if len(episode.attempts) <= k:
        return episode
    return replace(episode, attempts=episode.attempts[:k], error=None, out_of_context=False, feedback_status={})
