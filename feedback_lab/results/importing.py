"""Makes a run of episodes that were recorded elsewhere."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.analysis.tally import Tally
from feedback_lab.results.result import Result
from feedback_lab.store import ArmEntry, Manifest, Store
from feedback_lab.store.attempt_log import Log
from feedback_lab.store.manifest import RunProtocol
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.secrets import removals
from feedback_lab.types import ArmId, Episode, Usage


def import_log(store: Store, log: Log, k: int, source: str) -> Manifest:
    by_arm: dict[str, list[Episode]] = {}
    for episode in log.episodes:
        by_arm.setdefault(episode.arm, []).append(episode)
    tasks = {task: digest(task) for task in dict.fromkeys(episode.task for episode in log.episodes)}
    repeats = max(Counter((episode.arm, episode.task) for episode in log.episodes).values())
    protocol = RunProtocol(imported=source, tasks={"source": source, "count": len(tasks)}, k=k, repeats=repeats)
    if any(attempt.confirmed is not None for episode in log.episodes for attempt in episode.attempts):
        protocol["confirmations"] = 1
    arms = [
        ArmEntry(**vars(ArmId.parse(name)), planned=[(e.task, e.repeat) for e in own]) for name, own in by_arm.items()
    ]
    warnings = list(log.notes)
    live = any(episode.served for episode in log.episodes)
    if not (log.sequential or live) and len({frozenset(each.task for each in e) for e in by_arm.values()}) > 1:
        warnings.append("The arms did not all run the same tasks. Go by the comparisons, which use only shared tasks.")
    manifest = Manifest(k, repeats, tasks, arms, protocol, warnings, log.sequential, imported=True)
    manifest = replace(manifest, by_trial=log.by_trial, looks=log.looks, copies=log.copies)
    store.save_episodes(manifest, log.episodes)
    store.save_manifest(manifest)
    return manifest


def import_and_report(store: Store, log: Log, k: int, source: str) -> str:
    """Returns the brief report."""
    before = removals()
    manifest = import_log(store, log, k, source)
    # If a secret was removed, the report must be of what was stored.
    as_stored = log.episodes if removals() == before else None
    where, manifest = store.directory or store, store.manifest() or manifest
    return Result(_JustImported(where, manifest, Usage(cost=None), as_stored, with_fates=False)).report("brief")


@dataclass(frozen=True)
class _JustImported(StoredRun):
    """Reads back no episode that is still at hand."""

    at_hand: Sequence[Episode] | None

    @cached_property
    def tallies(self) -> list[Tally]:
        return [self._tally_of(arm, self._episodes_of(arm)) for arm in self.manifest.arms]

    def _episodes_of(self, arm: ArmEntry) -> Iterator[Episode]:
        return self.episodes(arm) if self.at_hand is None else (each for each in self.at_hand if each.arm == arm.name)
