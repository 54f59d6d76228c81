"""A store that lasts for one test. It keeps episodes as they are, since packing them would take most of a replay."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from feedback_lab.parts import Attachment
from feedback_lab.store import NOT_RUN, ArmEntry, Manifest, Store
from feedback_lab.store.episodes import metadata_text
from feedback_lab.support.files.attachments import content_of
from feedback_lab.support.secrets import redact
from feedback_lab.types import Episode


class MemoryStore(Store):
    """It holds a single run."""

    def __init__(self, answered_before: Collection[str] = ()) -> None:
        """Takes the identities of models that need no trial call."""
        super().__init__()
        self._answered_before = answered_before
        self._counted: dict[tuple[str, int, str], Episode] = {}
        self._waiting: dict[tuple[str, int, str], Episode] = {}

    def identities(self) -> set[str]:
        return super().identities().union(self._answered_before)

    def file(self, attachment: Attachment) -> bytes:
        return content_of(attachment)

    def save_episodes(self, manifest: Manifest, finished: Collection[Episode], *, waiting: bool = False) -> None:
        for episode in finished:
            # Nothing here reaches the disk, but gates print these two, and they come from outside.
            if episode.error or episode.metadata:
                metadata = json.loads(redact(metadata_text(episode)))
                episode = replace(episode, error=episode.error and redact(episode.error), metadata=metadata)
            (self._waiting if waiting else self._counted)[episode.task, episode.repeat, episode.arm] = episode

    def count_episodes(self, manifest: Manifest, waiting: Iterable[tuple[str, int, str]]) -> None:
        self._counted |= {name: self._waiting.pop(name) for name in waiting}

    def counted_trials(self, manifest: Manifest, arm: str) -> set[tuple[str, int]]:
        return {(task, repeat) for task, repeat, name in self._counted if name == arm}

    def episodes(
        self, manifest: Manifest, arm: ArmEntry, planned: Iterable[tuple[str, int]], *, prompts: bool = False
    ) -> Iterator[Episode]:
        """They always have their prompts."""
        for task, repeat in planned:
            yield self._counted.get((task, repeat, arm.name)) or Episode(arm.name, task, repeat, (), NOT_RUN)
