"""Makes a run of episodes that were recorded elsewhere."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from feedback_lab.calls.store import ArmEntry, Manifest, Store
from feedback_lab.calls.store.manifest import RunProtocol
from feedback_lab.results.attempt_log import Log
from feedback_lab.support.fingerprint import digest
from feedback_lab.types import ArmId, Episode


def import_log(store: Store, log: Log, k: int, source: str) -> Manifest:
    by_arm: dict[str, list[Episode]] = {}
    for episode in log.episodes:
        by_arm.setdefault(episode.arm, []).append(episode)
    tasks = {episode.task: digest(episode.task) for episode in log.episodes}
    repeats = max(Counter((episode.arm, episode.task) for episode in log.episodes).values())
    protocol: RunProtocol = {
        "imported": source,
        "tasks": {"source": source, "count": len(tasks)},
        "k": k,
        "repeats": repeats,
    }
    arms = [ArmEntry(**vars(ArmId.parse(name)), planned=_trials(e)) for name, e in by_arm.items()]
    warnings = list(log.notes)
    if not log.sequential and len({frozenset(each.task for each in e) for e in by_arm.values()}) > 1:
        warnings.append("The arms did not all run the same tasks, so trust comparisons, which are paired, over tables.")
    manifest = Manifest(k, repeats, tasks, arms, protocol, warnings, log.sequential, imported=True)
    manifest = replace(manifest, by_trial=log.by_trial, looks=log.looks)
    store.save_episodes(manifest, log.episodes)
    store.save_manifest(manifest)
    return manifest


def _trials(episodes: Sequence[Episode]) -> list[tuple[str, int]]:
    return [(episode.task, episode.repeat) for episode in episodes]
