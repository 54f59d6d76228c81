"""What the `ablation` fixture hands to a test."""

import contextlib
import math
import os
import shlex
import sys
import tempfile
from collections.abc import Coroutine, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import pytest

from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.api import run_blocking
from feedback_lab.errors import CannotWrite, InputError, suggestion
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
from feedback_lab.pytest_plugin.case import Case, refuse
from feedback_lab.pytest_plugin.files import folder_of, mark_as_generated, stem_of
from feedback_lab.pytest_plugin.replay import Replay, ReplayedRun, with_stand_in_keys
from feedback_lab.reports.figures import listed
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
from feedback_lab.runner.options import CONCURRENCY, Options
from feedback_lab.store import Manifest
from feedback_lab.store.baseline import DamagedBaseline, baseline_files, is_baseline_of
from feedback_lab.store.recording import Recording, explain_absence
from feedback_lab.support.files.writing import writing_to
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.garbage import collecting_seldom
from feedback_lab.support.settings import Range, as_margin, checked
from feedback_lab.support.text import plural, printable
from feedback_lab.support.values import read
from feedback_lab.types import MARGIN, Episode, Task

__tracebackhide__ = True

T = TypeVar("T")

_MATCHES = "the run matches the baseline"
_MAY_BE_ACCEPTED = "the result is fit to be the new baseline"
_ON_INCONCLUSIVE = ("fail", "warn")
_PRUNED = pytest.StashKey[list[Recording]]()


class Ablation:
    def __init__(self, item: pytest.Item, activity: Activity) -> None:
        self._item, self._activity, self._flags = item, activity, item.config.option
        self._stem = folder_of(item) / stem_of(item)
        self._runs = self._baselines = 0
        self._pruned = item.config.stash.setdefault(_PRUNED, [])

    @cached_property
    def _replay(self) -> Replay:
        with _failing_plainly(), self._one_recorder_at_a_time():
            return Replay(Recording(self._stem), self._pruned, record=self._flags.feedback_record, tell=self._tell)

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
        options = self._options(concurrency, max_cost)
        with _failing_plainly():
            checked("max_repeats", max_repeats, Annotated[int | None, Range(1, 1000)])
            if inconclusive is not None and inconclusive not in _ON_INCONCLUSIVE:
                raise InputError(f"inconclusive is {inconclusive!r}. {suggestion(inconclusive, _ON_INCONCLUSIVE)}")
            with self._keys():
                plan = options.applied_to(make_plan(self._beside_the_test(experiment), pin=False))
        varies = not all(map(is_repeatable, plan.design.models.in_use()))
        if (max_repeats or 1) > 1 and not varies:
            self._activity.warnings.append("Every model has temperature 0 or a fixed seed, so max_repeats is ignored.")
        enough = default_repeats(len(plan.tasks.tasks)) if varies else 1
        most = max((max_repeats or enough) if varies else 1, plan.experiment.repeats)
        replayed = ReplayedRun(self._replay, plan, options, most)
        manifest = self._replaying(replayed.start())

        def sample(wanted: Manifest, first: int) -> None:
            self._replaying(replayed.repeat(wanted, first))

        may_grow = max_repeats or self._flags.feedback_record or self._flags.feedback_update or most == manifest.repeats
        run = GatedRun(
            replayed.store,
            manifest,
            replayed.spent,
            warns=inconclusive == "warn",
            most_repeats=most,
            sample=sample,
            enough_repeats=math.inf if inconclusive else enough,
            recorded_once=not (may_grow or self._replay.has_repeats_after(manifest.repeats)),
        )
        result = Result(run)
        self._runs += 1
        self._activity.warnings += result.data["warnings"]
        for arm in result.data["arms"]:
            figures = {f"seq@{point['k']}": point["value"] for point in arm["seq"][-1:]}
            self._to_junit(f"run{self._runs}.{arm['name']}", figures | {"regression": arm["regression"]["value"]})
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
        options = self._options(concurrency, max_cost)
        with _failing_plainly(), self._keys():
            checked("samples", samples, Annotated[int, Range(1, 1000)])
            plan = options.applied_to(plan_of_a_case(self._beside_the_test(experiment), arm, task, answers))
        replayed = ReplayedRun(self._replay, plan, options)

        def grade(about: Task, texts: Sequence[str]) -> list[Episode]:
            return self._replaying(replayed.graded(about, texts))

        design = plan.design
        if all(map(is_repeatable, [*design.models_of(design.arms[0]), *design.judge_models(plan.tasks.tasks)])):
            samples = 1
        return Case(plan, self._replaying(replayed.sampled(samples)), grade)

    def _beside_the_test(self, experiment: Source) -> Source:
        if not isinstance(experiment, Experiment):
            return self._item.path.parent / experiment
        has_a_folder = experiment.base is not None or experiment.file is not None
        return experiment if has_a_folder else replace(experiment, base=self._item.path.parent)

    def _options(self, concurrency: int, max_cost: float | None) -> Options:
        reuse = [self._item.config.invocation_params.dir / path for path in self._flags.feedback_reuse]
        return Options(concurrency, max_new_cost=max_cost if self._flags.feedback_record else None, reuse=reuse)

    def _tell(self, message: str) -> None:
        """At once, so that there is time to stop it. Of an xdist worker's output, only standard error is shown."""
        config = self._item.config
        capture = config.pluginmanager.getplugin("capturemanager")
        with capture.global_and_fixture_disabled() if capture else nullcontext():
            stream = sys.stderr if hasattr(config, "workerinput") else sys.stdout
            print(printable(f"\n{self._item.name}: {message}"), file=stream, flush=True)

    def _keys(self) -> AbstractContextManager[None]:
        return nullcontext() if self._flags.feedback_record else with_stand_in_keys()

    def _replaying(self, work: Coroutine[object, object, T]) -> T:
        replay = self._replay
        with _failing_plainly(), self._one_recorder_at_a_time(), self._keys():
            done = run_blocking(work)
        if replay.missing:
            first = min(replay.missing, key=lambda call: (call.attempt, call.task, call.repeat, call.key))
            absence = "\n".join(
                [explain_absence(first, replay.recording.entries.values(), replay.used), *replay.warnings]
            )
            flags = "--feedback-record" + " --feedback-update" * self._flags.feedback_update
            flags += " --feedback-allow-worse" * self._flags.feedback_allow_worse
            refuse(f"{absence}\n\nTo call the model for what is missing: {self._command(flags)}")
        self._activity.warnings += replay.warnings
        return done

    def assert_matches_baseline(self, result: Result, margin: float = MARGIN) -> None:
        """Each arm did exactly what the baseline did, or else is shown to be no worse on Seq@K."""
        self._baselines += 1
        stem = self._stem.with_name(f"{self._stem.name}.{self._baselines}") if self._baselines > 1 else self._stem
        with _failing_plainly(), collecting_seldom():
            read("margin", margin, as_margin)
            _require_complete(result._run)
            accepted = self._accepted(stem)
            try:
                (self._accept if self._flags.feedback_update else self._require_match)(
                    result._run, stem, accepted, margin
                )
            except GateFailed:
                self._activity.is_its_baseline = False
                self._review(result._run, stem, accepted, margin)
                raise
            self._review(result._run, stem, accepted, margin)

    def _accepted(self, stem: Path) -> Baselines:
        try:
            return read_baselines({str(file): file.read_bytes() for file in baseline_files(stem)})
        except DamagedBaseline:
            if self._flags.feedback_update:
                return {}
            raise

    def _accept(self, run: StoredRun, stem: Path, before: Baselines, margin: float) -> None:
        if not self._flags.feedback_allow_worse and sample_until_worse(run, before, margin):
            self._changes_to_accept(run, before, margin)
        # Once the design is edited it cannot be sampled, so the baseline takes every repeat that a gate may ask for.
        whole = run.grown(list(run.short_names), run.most_repeats) if isinstance(run, GatedRun) else run
        _require_complete(whole)
        changes = self._changes_to_accept(run, before, margin)
        with writing_to(stem.parent):
            write_baselines(stem, whole, run.manifest.repeats)
            mark_as_generated(self._item)
        self._activity.baselines_written += 1
        self._activity.accepted += changes

    def _changes_to_accept(self, run: StoredRun, before: Baselines, margin: float) -> list[Change]:
        """Raises if the review would call one of them worse, unless that is allowed."""
        changes = list(changes_from(run, before, "the baseline that it replaces", margin))
        losses = [change for change in changes if change["verdict"] == "worse"]
        if losses and not self._flags.feedback_allow_worse:
            again = self._command("--feedback-accept --feedback-allow-worse")
            summary = f"shown to be worse: {listed([loss['arm'] for loss in losses])}"
            advice = f"The baseline is unchanged. To accept the loss on purpose: {again}"
            conclude(GateResult(_MAY_BE_ACCEPTED, "failed", summary, {}), lambda: [changes_text(losses), "", advice])
        return changes

    def _require_match(self, run: StoredRun, stem: Path, accepted: Baselines, margin: float) -> None:
        accept = self._command("--feedback-accept")
        advice = f"If this is as it should be, accept it: {accept}"
        if problems := mismatches(run, accepted):
            conclude(GateResult(_MATCHES, "failed", problems[0], {}), lambda: [*problems, advice])
        failures, warnings = [], self._activity.warnings
        for arm in run.manifest.arms:
            [before] = accepted[arm.name]
            if (
                isinstance(run, GatedRun)
                and (sampled := before.run.most_repeats) < run.most_repeats > run.manifest.repeats
            ):
                warnings.append(
                    f"The baseline of {self._item.name} has {plural(sampled, 'repeat')}, so its gate can sample no "
                    f"further. To give it {run.most_repeats}, run this before any edit: {accept}"
                )
            try:
                if not require_match(run, arm, before, margin):
                    self._activity.is_its_baseline = False
                    warnings.append(
                        f"{self._item.name} differs from its baseline. Before you merge, accept it: {accept}"
                    )
            except GateFailed as failure:
                failures.append(failure)
        if failures:
            advice += "\nTo accept a result that is shown to be worse, add --feedback-allow-worse."
            raise GateFailed("\n\n".join([*map(str, failures), advice]), failures[0].outcome)

    def _review(self, run: StoredRun, stem: Path, accepted: Baselines, margin: float) -> None:
        """Against the base branch, so that an author who accepts a new baseline hides nothing."""
        if base := self._item.config.stash.get(BASE, None):
            files = base.files(self._item.path.parent, stem.parent, lambda f: is_baseline_of(stem, f.name))
            self._activity.checked += map(str, files)
            try:
                before = read_baselines({f"{base.name}:{file.name}": files[file] for file in files})
            except DamagedBaseline as damage:
                # Failing would block the very pull request that mends it.
                before = {}
                self._activity.warnings.append(str(damage))
            self._activity.changes += changes_from(run, before, f"its baseline on {base.name}", margin)
        elif self._flags.feedback_markdown:
            self._activity.changes += changes_from(run, accepted, "its baseline", margin)

    def note_gate(self, result: GateResult) -> None:
        self._activity.gates.append([result.outcome + " (warns)" * result.only_warns, result.gate, result.summary])
        figures = {"claim": result.gate, "outcome": result.outcome, **result.figures}
        self._to_junit(f"gate{len(self._activity.gates)}", figures)

    def finish(self) -> None:
        if self._activity.failure:
            # Its failure tells the reviewer why it was not compared.
            self._activity.checked.append(f"{self._stem}.")
        if "_replay" not in vars(self):
            return
        replay, activity = self._replay, self._activity
        activity.replayed, activity.recorded = len(replay.used - replay.paid), len(replay.paid)
        with _failing_plainly(), writing_to(self._stem.parent), self._one_recorder_at_a_time():
            if replay.record:
                replay.recording.save()
            # A test that failed may have stopped before it reached the rest of its calls.
            # One that differs from its baseline may have too, and will need their first answers when it is accepted.
            if activity.passed and activity.is_its_baseline:
                activity.unused = replay.recording.spare_calls(replay.used)
            if pruning := activity.unused and self._flags.feedback_prune:
                self._pruned.append(replay.prune())
            if replay.record or pruning:
                mark_as_generated(self._item)

    def _command(self, flag: str) -> str:
        path = os.path.relpath(self._item.path, self._item.config.invocation_params.dir)
        test = f"{path}::{self._item.nodeid.partition('::')[2]}"
        return f"pytest {shlex.quote(test)} {flag}"

    def _to_junit(self, prefix: str, figures: dict[str, object]) -> None:
        for name, value in figures.items():
            shown = printable(value) if isinstance(value, str) else value
            self._item.user_properties.append((printable(f"feedback_lab.{prefix}.{name}"), shown))

    def _one_recorder_at_a_time(self) -> contextlib.AbstractContextManager[object]:
        """xdist workers that record the same experiment would each pay for it."""
        if not self._flags.feedback_record:
            return contextlib.nullcontext()
        from filelock import FileLock

        return FileLock(Path(tempfile.gettempdir()) / f"feedback-lab-{digest(str(self._item.path.parent))}.lock")


def _require_complete(run: StoredRun) -> None:
    if problem := incompleteness(run):
        conclude(GateResult(_MATCHES, "incomplete", "", {}), lambda: [problem])


@contextlib.contextmanager
def _failing_plainly() -> Iterator[None]:
    try:
        yield
    except (InputError, CannotWrite) as error:
        refuse(str(error))
