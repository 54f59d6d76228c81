"""What a run found."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from feedback_lab.analysis import model_choice
from feedback_lab.analysis.across_runs import (
    design_differences,
    edited_tasks,
    regraded_tasks,
    require_comparable,
    run_differences,
    solved_across,
)
from feedback_lab.analysis.comparison import by_category, reversals
from feedback_lab.analysis.metrics import Metric, recorded_metrics
from feedback_lab.analysis.schema import Report, Selection, VersionFigures
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.analysis.versions import is_version, version_figures, version_named, versions_of
from feedback_lab.errors import InputError, suggestion
from feedback_lab.reports import formats
from feedback_lab.reports.json_report import report_data, with_slices
from feedback_lab.reports.spreadsheet import arm_rows
from feedback_lab.results.gates import ArmResult, Comparison
from feedback_lab.store.attempt_log import export_lines
from feedback_lab.support.arm_names import find_arm
from feedback_lab.types import MARGIN, Episode, JsonObject


class Result:
    """Prints as the report, and shows as a table in a notebook."""

    def __init__(self, run: StoredRun) -> None:
        self._run = run

    @property
    def directory(self) -> Path | None:
        return self._run.source if isinstance(self._run.source, Path) else None

    @property
    def complete(self) -> bool:
        return self._run.complete

    @property
    def arms(self) -> list[str]:
        return [arm.name for arm in self._run.manifest.arms]

    @cached_property
    def data(self) -> Report:
        """The JSON report."""
        return report_data(self._run)

    def arm(self, name: str) -> ArmResult:
        return ArmResult(self._run, self._run.tally(name))

    def compare(
        self,
        a: str,
        b: str,
        *,
        metric: str | None = None,
        margin: float = MARGIN,
        against: "Result | None" = None,
        allow: Collection[str] = (),
        by: str | None = None,
    ) -> Comparison:
        """Arm `a` minus arm `b`, which is taken from the result `against` if there is one.

        Either may name an earlier version, as in "coach:v2". By default they are compared on tasks solved, as the
        recommendation counts those.
        """
        ours, theirs = self._run, (against or self)._run
        if is_version(ours, a) or is_version(theirs, b):
            new, old = version_named(ours, a), version_named(theirs, b)
            if not against and new.name == old.name:
                raise InputError(f"{a!r} and {b!r} are the same version. Name two different ones.")
            # Tasks come and go between versions. They are paired on those that both ran, unless one was edited.
            allow = allow if edited_tasks(new.run.manifest, old.run.manifest) else [*allow, "tasks"]
            found = Result(new.run).compare(
                new.arm, old.arm, metric=metric, margin=margin, against=Result(old.run), allow=allow, by=by
            )
            found = found if against else replace(found, run_a=None, run_b=None)
            return replace(found, a=new.name, b=old.name, prompt_diff=new.diff_from(old))
        first, second = ours.tally(a), theirs.tally(b)
        if against and (first.share or second.share):
            raise InputError("A live test is compared within its own run, where the split was random. Drop --against.")
        unlike = run_differences(ours, first.arm, theirs, second.arm) if against else {}
        require_comparable(unlike, allow)
        if first is second and not against:
            raise InputError(f"{a!r} and {b!r} are the same arm. Name two different ones.")
        k, recorded = min(first.k, second.k), recorded_metrics([*ours.tallies, second])
        measure = Metric.named(metric, k, recorded) if metric else solved_across(ours, first, theirs, second)
        found = replace(Comparison.between(first, second, measure, margin), runs=(ours, theirs), sides=(first, second))
        if against:
            unlike_designs = design_differences(ours.manifest, first.arm, theirs.manifest, second.arm)
            found = replace(found, differences=unlike | unlike_designs)
        if "verifier" in unlike or regraded_tasks(ours.manifest, theirs.manifest):
            found = found.with_changed_checks()
        if against and self.directory and against.directory:
            run_a, run_b = str(self.directory), str(against.directory)
            if run_a == run_b:
                run_a, run_b = f"{run_a} (run {ours.manifest.run})", f"{run_b} (run {theirs.manifest.run})"
            found = replace(found, run_a=run_a, run_b=run_b)
        return found if by is None else _with_categories(found, by)

    def versions(self, arm: str | None = None) -> list[VersionFigures]:
        """Each version of this arm, or of every arm, that has run in the directory."""
        return version_figures(versions_of(self._run, arm))

    def select(
        self, *, design: str | None = None, k: int | None = None, calibration: int | None = None, seed: int = 0
    ) -> Selection:
        """Which model to deploy, and what choosing it by a short trial or by pass@K would lose."""
        return model_choice.select(self._run.tallies, design, k, calibration, seed)

    def episodes(self, arm: str | None = None, task: str | None = None, *, prompts: bool = True) -> Iterator[Episode]:
        manifest = self._run.manifest
        if task is not None and task not in manifest.tasks:
            raise InputError(f"there is no task {task!r}. {suggestion(task, manifest.tasks)}")
        arms = manifest.arms if arm is None else [find_arm(manifest.arms, arm)]
        return (e for each in arms for e in self._run.episodes(each, None if task is None else {task}, prompts=prompts))

    def rows(self, of: Literal["arms", "attempts"] = "arms") -> list[JsonObject]:
        """Rows for a DataFrame: one for each arm, or the attempt log."""
        if of not in ("arms", "attempts"):
            raise InputError(f"there are no rows of {of!r}. {suggestion(of, ('arms', 'attempts'))}")
        return arm_rows(self.data) if of == "arms" else list(self.attempt_log())

    def attempt_log(self) -> Iterator[JsonObject]:
        manifest = self._run.manifest
        return export_lines(
            self.episodes(prompts=False), manifest.sequential, manifest.by_trial, manifest.looks, manifest.copies
        )

    def by(self, key: str) -> Report:
        """The JSON report, with `slices` for each value of this key of the tasks' metadata."""
        return with_slices(self.data, self._run, key)

    def report(self, format: str = "table", *, by: str | None = None) -> str:
        """As table, brief (its main parts), markdown, csv, json or html."""
        return formats.render(format, self._run, self.data if by is None else self.by(by))

    def __str__(self) -> str:
        return self.report()

    def __repr__(self) -> str:
        return self.report("brief")

    def _repr_html_(self) -> str:
        return formats.notebook_html(self.data)


def _with_categories(found: Comparison, key: str) -> Comparison:
    """Also compared within each value of this key of the tasks' metadata."""
    (first, second), (a, b) = found.sides, found.names
    ours = found.runs[0].slices(key)
    theirs = ours if found.runs[1] is found.runs[0] else found.runs[1].slices(key)
    shared = (value for value in ours if value in theirs)
    pairs = {value: (ours[value].tally(first.name), theirs[value].tally(second.name)) for value in shared}
    slices = by_category(a, b, pairs, found.measure, found.margin)
    if found.checks_changed:
        slices = {value: each.with_changed_checks() for value, each in slices.items()}
    return replace(found, by=key, slices=slices, reversals=reversals(replace(found, a=a, b=b), pairs))
