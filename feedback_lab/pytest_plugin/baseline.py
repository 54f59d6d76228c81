"""Committed baselines: makes them from a run, and sets a later run beside them, as a gate and for a reviewer."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import cast

from feedback_lab.analysis.across_runs import ASPECTS, answer_mark, design_differences, differences, run_differences
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.analysis.versions import prompts_of
from feedback_lab.reports.review import Change
from feedback_lab.results.changes import change_in, change_of_all_tasks, figures_of, plain_change
from feedback_lab.results.gates.comparison import Comparison, at_look, at_repeats, each_look, looks_of
from feedback_lab.results.gates.outcomes import GatedRun, GateResult, conclude, looks_at, outcome_of
from feedback_lab.results.result import Result
from feedback_lab.store import ArmEntry
from feedback_lab.store.baseline import StoredBaseline, baselines_in, save_baselines
from feedback_lab.store.in_memory import MemoryStore
from feedback_lab.store.manifest import ArmVersion
from feedback_lab.support.arm_names import short_names
from feedback_lab.support.fingerprint import digest
from feedback_lab.types import MARGIN, Usage

__tracebackhide__ = True

_UNSEEN_EDITS = {"python", "pydantic", "rubric"}


@dataclass(frozen=True)
class Baseline:
    run: GatedRun
    """With one arm. Its `most_repeats` are those that were sampled when it was accepted."""
    transcripts: Mapping[int, str]

    @property
    def arm(self) -> ArmEntry:
        return self.run.manifest.arms[0]


Baselines = Mapping[str, Sequence[Baseline]]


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


def mismatches(run: StoredRun, accepted: Baselines) -> list[str]:
    """Why the run cannot be judged against these baselines."""
    if not accepted:
        return ["There is no baseline yet."]
    now = {arm.name: arm for arm in run.manifest.arms}
    problems = [f"A merge left {len(each)} baselines for {name}." for name, each in accepted.items() if len(each) > 1]
    problems += [f"The arm {name} is not in the baseline." for name in now if name not in accepted]
    problems += [f"The baseline's arm {name} is gone." for name in accepted if name not in now]
    for name in sorted(now.keys() & accepted.keys()):
        before = accepted[name][0]
        found = run_differences(run, now[name], before.run, before.arm)
        problems += [f"The baseline differs in {aspect}: {how}." for aspect, how in found.items()]
    return list(dict.fromkeys(problems))


def require_match(run: StoredRun, arm: ArmEntry, baseline: Baseline, margin: float) -> bool:
    """Raises unless the arm is identical to its baseline, or is no worse. Returns whether it is that baseline."""
    if repeats := _identical_repeats(run, arm, baseline, margin):
        conclude(GateResult(f"{arm.name} matches the baseline", "passed", "identical transcripts"))
        return repeats >= max(looks_at([run, baseline.run]), default=0)
    success = _compared(run, arm, baseline, None, margin)
    replace(success, b="the baseline").assert_not_worse()
    breakage = _as_far_as_sampled(_compared(run, arm, baseline, "regression", margin), at_repeats)
    if breakage.verdict == "worse":
        replace(breakage, b="the baseline").assert_not_worse()
    return False


def _identical_repeats(run: StoredRun, arm: ArmEntry, baseline: Baseline, margin: float) -> int:
    """How many repeats it took to show that the transcripts are the baseline's, or 0 if they differ."""
    if not _is_identical(run, arm, baseline):
        return 0
    looks = looks_at([run, baseline.run])
    edited = design_differences(run.manifest, arm, baseline.run.manifest, baseline.arm)
    # With no edit, every repeat is replayed, so that none is pruned: the next edit starts from their first answers.
    for repeats in looks if edited else looks[-1:]:
        if not _is_identical(cast(GatedRun, run).grown([arm.name], repeats), arm, baseline):
            return 0
        if repeats < looks[-1]:
            found = at_look(_compared(run, arm, baseline, None, margin), repeats)
            if outcome_of(found.evidence, partial(found.no_worse, margin)) == "passed":
                return repeats
    return max(looks, default=run.manifest.repeats)


def _is_identical(run: StoredRun, arm: ArmEntry, baseline: Baseline) -> bool:
    return transcript_digests(run, arm)[run.manifest.repeats] == baseline.transcripts.get(run.manifest.repeats)


def sample_until_worse(run: StoredRun, baselines: Baselines, margin: float) -> bool:
    """Whether one of the gate's looks shows a loss. It stops there, so a result that is refused costs no more."""
    return any(
        found.verdict == "worse"
        for arm in run.manifest.arms
        for baseline in baselines.get(arm.name, ())
        if baseline.run.manifest.tasks.keys() & run.manifest.tasks and not _is_identical(run, arm, baseline)
        for found in each_look(_compared(run, arm, baseline, None, min(margin, MARGIN)))
    )


def changes_from(run: StoredRun, baselines: Baselines, source: str, margin: float) -> Iterator[Change]:
    """`source` names the baselines. This makes no call."""
    # A wide margin is the author's to set for the gate, but must not make a loss read as "equivalent".
    margin = min(margin, MARGIN)
    for arm in run.manifest.arms:
        name, own = run.short_names[arm.name], baselines.get(arm.name, ())
        if not own:
            why = f"is not in {source}" if baselines else "is new"
            yield plain_change(name, "new", f"{name} {why}. {figures_of(_sampled(run, arm).tally(arm.name))}")
        for number, baseline in enumerate(own, 1):
            which = f"{source} (number {number} of those that a merge left)" if len(own) > 1 else source
            if baseline.run.manifest.tasks.keys() & run.manifest.tasks:
                found = _as_far_as_sampled(_compared(run, arm, baseline, None, margin), at_look)
                yield change_in(replace(found, a=name, b=which))
            else:
                yield change_of_all_tasks(_sampled(run, arm), _sampled(baseline.run, arm), arm.name, name, which)
    yield from gone_arms(baselines, run.short_names, f"is gone, and was in {source}")


def gone_arms(baselines: Baselines, present: Collection[str], why: str) -> Iterator[Change]:
    """Their figures stand beside those of any arm that took their place, as after a change of model."""
    names = short_names([each[0].arm for each in baselines.values()])
    for gone in sorted(baselines.keys() - set(present)):
        before = baselines[gone][0]
        figures = figures_of(_sampled(before.run, before.arm).tally(gone))
        yield plain_change(names[gone], "gone", f"{gone} {why}. It had these figures. {figures}")


def _compared(run: StoredRun, arm: ArmEntry, baseline: Baseline, metric: str | None, margin: float) -> Comparison:
    """Each side has all of its attempts, so that a lower K shows as the loss that it is."""
    k = max(run.manifest.k, baseline.run.manifest.k)
    ours, theirs = Result(run.at(k)), Result(baseline.run.at(k))
    found = ours.compare(arm.name, arm.name, metric=metric, margin=margin, against=theirs, allow=ASPECTS)
    sides = run.manifest, arm, baseline.run.manifest, baseline.arm
    # A baseline with no digests of its checks cannot show that code, or a reference, is still as it was.
    if not baseline.run.manifest.grading and _UNSEEN_EDITS.intersection(run.manifest.protocol["verifier"]["checks"]):
        found = found.with_changed_checks()
    return replace(found, differences=found.differences | differences(*sides) | design_differences(*sides))


def _as_far_as_sampled(found: Comparison, at: Callable[[Comparison, int], Comparison]) -> Comparison:
    run, arm = cast(GatedRun, found.runs[0]), found.sides[0].name
    reached = [repeats for repeats in looks_of(found) if repeats <= run.sampled(arm)]
    return at(found, reached[-1]) if reached else found


def _sampled(run: StoredRun, arm: ArmEntry) -> StoredRun:
    return run.grown([arm.name], run.sampled(arm.name)) if isinstance(run, GatedRun) else run
