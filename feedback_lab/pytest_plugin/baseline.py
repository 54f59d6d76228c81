"""Committed baselines: makes them from a run, and makes a run of each that a gate can compare with."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from feedback_lab.analysis.across_runs import answer_mark
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.analysis.versions import prompts_of
from feedback_lab.results.gates.sampling import GatedRun
from feedback_lab.store import ArmEntry
from feedback_lab.store.baseline import StoredBaseline, baselines_in, save_baselines
from feedback_lab.store.in_memory import MemoryStore
from feedback_lab.store.versions import ArmVersion
from feedback_lab.support.fingerprint import digest
from feedback_lab.types import Usage


@dataclass(frozen=True)
class Baseline:
    run: GatedRun
    """With one arm. Its `most_repeats` are those that were sampled when it was accepted."""
    transcripts: Mapping[int, str]

    @property
    def arm(self) -> ArmEntry:
        return self.run.manifest.arms[0]


def transcript_digests(run: StoredRun, arm: ArmEntry) -> dict[int, str]:
    """For the first so many repeats. Baselines store them, so a change needs a migration."""
    episodes = [
        (e.repeat, digest([e.task, e.repeat, [[a.prompt, a.answer, a.passed, a.requirements] for a in e.attempts]]))
        for e in run.episodes(arm, prompts=True)
    ]
    sizes = range(1, run.manifest.repeats + 1)
    return {size: digest(sorted(each for repeat, each in episodes if repeat <= size)) for size in sizes}


def write_baselines(stem: Path, run: StoredRun, first_repeats: int) -> None:
    """They replace all that the test had. `first_repeats` is the experiment's own number."""

    def baseline_of(arm: ArmEntry) -> StoredBaseline:
        episodes = [
            replace(episode, attempts=[replace(each, answer=answer_mark(each.answer)) for each in episode.attempts])
            for episode in run.episodes(arm)
        ]
        manifest = replace(run.manifest, arms=[arm], repeats=first_repeats)
        return StoredBaseline(manifest, episodes, transcript_digests(run, arm), prompts_of(run, arm.name))

    save_baselines(stem, map(baseline_of, run.manifest.arms))


def read_baselines(files: Mapping[str, bytes]) -> dict[str, list[Baseline]]:
    """Takes each file by the name to give in an error. An arm has several only after a merge."""
    found: dict[str, dict[str, Baseline]] = {}
    for name, content in files.items():
        for baseline in map(_as_a_run, baselines_in(name, content)):
            found.setdefault(baseline.arm.name, {})[digest([*baseline.transcripts.values()])] = baseline
    return {arm: list(each.values()) for arm, each in found.items()}


def _as_a_run(stored: StoredBaseline) -> Baseline:
    store, manifest = MemoryStore(), stored.manifest
    store.save_episodes(manifest, stored.episodes)
    if stored.prompts is not None:
        version = ArmVersion(key="", date="", prompts=stored.prompts, last_run=0, finished=len(stored.episodes), run=0)
        store.save_versions({manifest.arms[0].name: [version]}, manifest)
    return Baseline(GatedRun(store, manifest, Usage(), most_repeats=max(stored.transcripts)), stored.transcripts)
