"""What the `ablation` fixture hands to a test."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

import pytest

from feedback_lab.analysis.metrics import HELD_OUT, Metric, of_arm
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.errors import suggestion
from feedback_lab.experiment.cases import GivenTask, plan_of_a_case
from feedback_lab.experiment.definition import Experiment
from feedback_lab.experiment.description import is_repeatable
from feedback_lab.experiment.plan import Source, make_plan
from feedback_lab.pytest_plugin.activity import Activity
from feedback_lab.pytest_plugin.base_branch import BASE
from feedback_lab.pytest_plugin.baseline import (
    Baselines,
    changes_from,
    mismatches,
    read_baselines,
    require_match,
    sample_until_worse,
    write_baselines,
)
from feedback_lab.pytest_plugin.case import Case
from feedback_lab.pytest_plugin.failing import command, failing_plainly, refuse
from feedback_lab.pytest_plugin.files import mark_as_generated, stem_of
from feedback_lab.pytest_plugin.replay import Replay, ReplayedRun
from feedback_lab.reports.figures import listed
from feedback_lab.reports.json_report import warnings_on
from feedback_lab.reports.review import Change, changes_text
from feedback_lab.results.gates.outcomes import (
    GatedRun,
    GateFailed,
    GateResult,
    conclude,
    default_repeats,
    incompleteness,
)
from feedback_lab.results.result import Result
from feedback_lab.runner.options import CONCURRENCY
from feedback_lab.store.baseline import DamagedBaseline, baseline_files, is_baseline_of
from feedback_lab.support.files.writing import writing_to
from feedback_lab.support.garbage import collecting_seldom
from feedback_lab.support.settings import Range, as_margin, checked
from feedback_lab.support.text import plural, printable
from feedback_lab.support.values import read
from feedback_lab.types import MARGIN

__tracebackhide__ = True

_MATCHES = "the run matches the baseline"
_MAY_BE_ACCEPTED = "the result is fit to be the new baseline"
_ON_INCONCLUSIVE = ("fail", "warn")


class Ablation:
    def __init__(self, item: pytest.Item, activity: Activity) -> None:
        self._item, self._activity, self._replay = item, activity, Replay(item, activity)
        self._runs = self._baselines = 0

    @collecting_seldom()
    def __call__(
        self,
        experiment: Source,
        *,
        concurrency: int = CONCURRENCY,
        max_cost: float | None = None,
        max_repeats: int | None = None,
        inconclusive: Literal["fail", "warn"] | None = None,
    ) -> Result:
        """Paths are relative to the test file. `max_cost` caps what one recording session may spend on it.

        A comparison that is not settled may run each task up to `max_repeats` times, or by default as often as fits
        in 400 trials.
        """
        replay = self._replay
        if inconclusive is not None and inconclusive not in _ON_INCONCLUSIVE:
            refuse(f"inconclusive is {inconclusive!r}. {suggestion(inconclusive, _ON_INCONCLUSIVE)}")
        with failing_plainly(), replay.stand_in_keys():
            if max_repeats is not None:
                checked("max_repeats", max_repeats, Annotated[int, Range(1, 1000)])
            plan = make_plan(self._beside_the_test(experiment), pin=False)
            varies = not all(map(is_repeatable, plan.design.models.in_use()))
            enough = default_repeats(len(plan.tasks.tasks)) if varies else 1
            most = max((max_repeats or enough) if varies else 1, plan.experiment.repeats)
            replayed = ReplayedRun(replay, plan, concurrency, max_cost, most)
        if (max_repeats or 1) > 1 and not varies:
            self._activity.warnings.append("Every model has temperature 0 or a fixed seed, so max_repeats is ignored.")
        manifest = replay.run(replayed.start())
        may_grow = max_repeats or replay.record or self._item.config.option.feedback_update or most == manifest.repeats
        has_grown = any(entry.repeat > manifest.repeats for entry in replay.recording.entries.values())
        run = GatedRun(
            replayed.store,
            manifest,
            replayed.spent,
            warns=inconclusive == "warn",
            most_repeats=most,
            sample=lambda wanted, first: replay.run(replayed.repeat(wanted, first)),
            enough_repeats=math.inf if inconclusive else enough,
            recorded_once=not (may_grow or has_grown),
        )
        self._note_run(result := Result(run))
        return result

    @collecting_seldom()
    def case(
        self,
        experiment: Source,
        arm: str | None = None,
        *,
        task: GivenTask,
        answers: Sequence[str],
        samples: int = 5,
        concurrency: int = CONCURRENCY,
        max_cost: float | None = None,
    ) -> Case:
        """`answers` are the attempts so far, oldest first. Each sample is feedback on the last, and one revision."""
        replay = self._replay
        with failing_plainly(), replay.stand_in_keys():
            checked("samples", samples, Annotated[int, Range(1, 1000)])
            plan = plan_of_a_case(self._beside_the_test(experiment), arm, task, answers)
            replayed = ReplayedRun(replay, plan, concurrency, max_cost, most_repeats=0)
        models = [*plan.design.models_of(plan.design.arms[0]), *plan.design.judge_models(plan.tasks.tasks)]
        episodes = replay.run(replayed.sampled(1 if all(map(is_repeatable, models)) else samples))
        return Case(plan, episodes, lambda about, texts: replay.run(replayed.graded(about, texts)))

    def assert_matches_baseline(self, result: Result, margin: float = MARGIN) -> None:
        """Each arm did exactly what the baseline did, or else is shown to be no worse on Seq@K."""
        self._baselines += 1
        stem = Path(f"{stem_of(self._item)}.{self._baselines}") if self._baselines > 1 else stem_of(self._item)
        with failing_plainly(), collecting_seldom():
            read("margin", margin, as_margin)
            _BaselineGate(self._item, self._activity, result._run, stem, margin).check()

    def _beside_the_test(self, experiment: Source) -> Source:
        if not isinstance(experiment, Experiment):
            return self._item.path.parent / experiment
        has_a_folder = experiment.base is not None or experiment.file is not None
        return experiment if has_a_folder else replace(experiment, base=self._item.path.parent)

    def _note_run(self, result: Result) -> None:
        run = result._run
        self._runs += 1
        # The whole report is slow to work out, and only its warning on held-out requirements needs it.
        holds_out = any(of_arm(tally, HELD_OUT) for tally in run.tallies)
        self._activity.warnings += result.data["warnings"] if holds_out else warnings_on(run)
        for tally in run.tallies:
            metrics = {f"seq@{tally.k}": Metric("seq", tally.k), "regression": Metric("regression")}
            figures = {name: (found := of_arm(tally, metric)) and found.value for name, metric in metrics.items()}
            self._to_junit(f"run{self._runs}.{tally.name}", figures)

    def note_gate(self, result: GateResult) -> None:
        self._activity.gates.append([result.outcome + " (warns)" * result.only_warns, result.gate, result.summary])
        figures = {"claim": result.gate, "outcome": result.outcome, **result.figures}
        self._to_junit(f"gate{len(self._activity.gates)}", figures)

    def _to_junit(self, prefix: str, figures: Mapping[str, object]) -> None:
        for name, value in figures.items():
            shown = printable(value) if isinstance(value, str) else value
            self._item.user_properties.append((printable(f"feedback_lab.{prefix}.{name}"), shown))

    def finish(self) -> None:
        if self._activity.failure:
            # Its failure tells the reviewer why it was not compared.
            self._activity.checked.append(f"{stem_of(self._item)}.")
        self._replay.finish()


@dataclass(frozen=True)
class _BaselineGate:
    """Judges a run by its baseline, or makes it the new one, and notes the changes for a reviewer."""

    item: pytest.Item
    activity: Activity
    run: StoredRun
    stem: Path
    margin: float

    def check(self) -> None:
        updating = self.item.config.option.feedback_update
        _require_complete(self.run)
        try:
            accepted = read_baselines({str(file): file.read_bytes() for file in baseline_files(self.stem)})
        except DamagedBaseline:
            if not updating:
                raise
            accepted = {}
        try:
            (self._accept if updating else self._require_match)(accepted)
        except GateFailed:
            self.activity.is_its_baseline = False
            self._review(accepted)
            raise
        self._review(accepted)

    def _accept(self, before: Baselines) -> None:
        run = self.run
        if not self.item.config.option.feedback_allow_worse and sample_until_worse(run, before, self.margin):
            self._changes_to_accept(before)
        # Once the design is edited it cannot be sampled, so the baseline takes every repeat that a gate may ask for.
        whole = run.grown(list(run.short_names), run.most_repeats) if isinstance(run, GatedRun) else run
        _require_complete(whole)
        changes = self._changes_to_accept(before)
        with writing_to(self.stem.parent):
            write_baselines(self.stem, whole, run.manifest.repeats)
            mark_as_generated(self.item)
        self.activity.baselines_written += 1
        self.activity.accepted += changes

    def _changes_to_accept(self, before: Baselines) -> list[Change]:
        """Raises if the review would call one of them worse, unless that is allowed."""
        changes = list(changes_from(self.run, before, "the baseline that it replaces", self.margin))
        losses = [change for change in changes if change["verdict"] == "worse"]
        if losses and not self.item.config.option.feedback_allow_worse:
            again = command(self.item, "--feedback-accept --feedback-allow-worse")
            summary = f"shown to be worse: {listed([loss['arm'] for loss in losses])}"
            advice = f"The baseline is unchanged. To accept the loss on purpose: {again}"
            conclude(GateResult(_MAY_BE_ACCEPTED, "failed", summary), [changes_text(losses), "", advice])
        return changes

    def _require_match(self, accepted: Baselines) -> None:
        run, test, accept = self.run, self.item.name, command(self.item, "--feedback-accept")
        advice = f"If this is as it should be, accept it: {accept}"
        if problems := mismatches(run, accepted):
            conclude(GateResult(_MATCHES, "failed", problems[0]), [*problems, advice])
        failures, warnings = [], self.activity.warnings
        wanted = run.most_repeats if isinstance(run, GatedRun) else 0
        for arm in run.manifest.arms:
            [before] = accepted[arm.name]
            if wanted > max(before.run.most_repeats, run.manifest.repeats):
                warnings.append(
                    f"The baseline of {test} has {plural(before.run.most_repeats, 'repeat')}, so its gate can sample "
                    f"no further. To give it {wanted}, run this before any edit: {accept}"
                )
            try:
                if not require_match(run, arm, before, self.margin):
                    self.activity.is_its_baseline = False
                    warnings.append(f"{test} differs from its baseline. Before you merge, accept it: {accept}")
            except GateFailed as failure:
                failures.append(failure)
        if failures:
            advice += "\nTo accept a result that is shown to be worse, add --feedback-allow-worse."
            raise GateFailed("\n\n".join([*map(str, failures), advice]), failures[0].outcome)

    def _review(self, accepted: Baselines) -> None:
        """Against the base branch, so that an author who accepts a new baseline hides nothing."""
        if base := self.item.config.stash.get(BASE, None):
            files = base.files(self.item.path.parent, self.stem.parent, lambda f: is_baseline_of(self.stem, f.name))
            self.activity.checked += map(str, files)
            try:
                before = read_baselines({f"{base.name}:{file.name}": files[file] for file in files})
            except DamagedBaseline as damage:
                # Failing would block the very pull request that mends it.
                before = {}
                self.activity.warnings.append(str(damage))
            self.activity.changes += changes_from(self.run, before, f"its baseline on {base.name}", self.margin)
        elif self.item.config.option.feedback_markdown:
            self.activity.changes += changes_from(self.run, accepted, "its baseline", self.margin)


def _require_complete(run: StoredRun) -> None:
    if problem := incompleteness(run):
        conclude(GateResult(_MATCHES, "incomplete", ""), [problem])
