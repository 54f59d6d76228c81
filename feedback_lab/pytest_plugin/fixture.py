"""What the `ablation` fixture hands to a test."""

import contextlib
import os
import shlex
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import pytest

from feedback_lab.api import run_blocking
from feedback_lab.calls.recording import Recording
from feedback_lab.errors import InputError
from feedback_lab.experiment.definition import Experiment
from feedback_lab.experiment.plan import Source, make_plan
from feedback_lab.pytest_plugin import baseline
from feedback_lab.pytest_plugin.files import BASELINE, folder_of, stem_of
from feedback_lab.pytest_plugin.replay import Replay
from feedback_lab.pytest_plugin.summary import Activity
from feedback_lab.results.analysis.compatibility import differences
from feedback_lab.results.gates.outcomes import GateFailed, GateResult, conclude, incompleteness
from feedback_lab.results.result import Result
from feedback_lab.results.stored_run import StoredRun
from feedback_lab.runner.options import CONCURRENCY, Options
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.text import printable
from feedback_lab.types import MARGIN, RECORDING

__tracebackhide__ = True


class Ablation:
    def __init__(self, item: pytest.Item, activity: Activity) -> None:
        self._item, self._activity = item, activity
        self._runs = self._baselines = 0

    @cached_property
    def _replay(self) -> Replay:
        return Replay(Recording(self._file(RECORDING)), record=self._item.config.getoption("feedback_record"))

    def __call__(self, experiment: Source, *, concurrency: int = CONCURRENCY, max_cost: float | None = None) -> Result:
        """Paths are relative to the test file. `max_cost` caps what one recording session may spend on it."""
        if not isinstance(experiment, Experiment):
            experiment = self._item.path.parent / experiment
        elif experiment.base is None and experiment.file is None:
            experiment = replace(experiment, base=self._item.path.parent)
        with _failing_plainly(), self._one_recorder_at_a_time():
            replay = self._replay
            config = self._item.config
            reuse = [config.invocation_params.dir / path for path in config.getoption("feedback_reuse")]
            options = Options(concurrency, max_new_cost=max_cost if replay.record else None, reuse=reuse)
            run = run_blocking(replay.run(options.applied_to(make_plan(experiment, pin=False)), options))
        if replay.missing:
            first = min(replay.missing, key=lambda call: (call.attempt, call.task, call.repeat, call.key))
            absence = "\n".join([replay.recording.explain_absence(first, replay.used), *replay.warnings])
            _fail(f"{absence}\n\nTo call the model for what is missing: {self._command('--feedback-record')}")
        result = Result(run)
        self._runs += 1
        self._activity.warnings += result.data["warnings"]
        for arm in result.data["arms"]:
            figures = {f"seq@{point['k']}": point["value"] for point in arm["seq"][-1:]}
            self._to_junit(f"run{self._runs}.{arm['name']}", figures | {"regression": arm["regression"]["value"]})
        return result

    def assert_matches_baseline(self, result: Result, margin: float = MARGIN) -> None:
        """Each arm did exactly what the baseline did, or else is shown to be no worse on Seq@K."""
        self._baselines += 1
        path = self._file(f".{self._baselines}{BASELINE}" if self._baselines > 1 else BASELINE)
        run, accept = result._run, f"If this is as it should be, accept it: {self._command('--feedback-update')}"
        if problem := incompleteness(run):
            conclude(GateResult("the run matches the baseline", "incomplete", "", {}), lambda: [problem])
        if self._item.config.getoption("feedback_update"):
            baseline.write_baseline(path, run)
            self._activity.baselines_written += 1
            return
        with _failing_plainly():
            accepted, transcripts = baseline.read_baseline(path) if path.exists() else (None, {})
        if problems := _mismatches(run, accepted):
            conclude(GateResult("the run matches the baseline", "failed", problems[0], {}), lambda: [*problems, accept])
        failures = []
        for arm in run.manifest.arms:
            try:
                if transcripts[arm.name] == baseline.transcript_digest(run, arm):
                    conclude(
                        GateResult(f"{arm.name} matches the baseline", "passed", "identical transcripts", {}), list
                    )
                elif accepted:
                    _require_no_worse(result, Result(accepted), arm.name, margin)
            except GateFailed as failure:
                failures.append(failure)
        if failures:
            raise GateFailed("\n\n".join([*map(str, failures), accept]), failures[0].outcome)

    def note_gate(self, result: GateResult) -> None:
        self._activity.gates.append([result.outcome, result.gate, result.summary])
        figures = {"claim": result.gate, "outcome": result.outcome, **result.figures}
        self._to_junit(f"gate{len(self._activity.gates)}", figures)

    def finish(self) -> None:
        if "_replay" not in vars(self):
            return
        replay, activity = self._replay, self._activity
        activity.replayed, activity.recorded = len(replay.used - replay.paid), len(replay.paid)
        # A test that failed may have stopped before it reached the rest of its calls.
        if activity.passed:
            activity.unused = len(replay.recording.entries.keys() - replay.used)
            if activity.unused and self._item.config.getoption("feedback_prune"):
                replay.prune()

    def _file(self, ending: str) -> Path:
        return folder_of(self._item) / f"{stem_of(self._item)}{ending}"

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
        if not self._item.config.getoption("feedback_record"):
            return contextlib.nullcontext()
        from filelock import FileLock

        return FileLock(Path(tempfile.gettempdir()) / f"feedback-lab-{digest(str(self._item.path.parent))}.lock")


def _mismatches(run: StoredRun, accepted: StoredRun | None) -> list[str]:
    if accepted is None:
        return ["There is no baseline yet."]
    now, before = ({arm.name: arm for arm in each.manifest.arms} for each in (run, accepted))
    problems = [f"The arm {name} is not in the baseline." for name in now if name not in before]
    problems += [f"The baseline's arm {name} is gone." for name in before if name not in now]
    for name in sorted(now.keys() & before.keys()):
        found = differences(run.manifest, now[name], accepted.manifest, before[name])
        problems += [f"The baseline differs in {aspect}: {how}." for aspect, how in found.items()]
    return list(dict.fromkeys(problems))


def _require_no_worse(result: Result, accepted: Result, name: str, margin: float) -> None:
    success, breakage = (
        replace(result.compare(name, name, metric=metric, margin=margin, against=accepted), b="the baseline")
        for metric in ("seq", "regression")
    )
    success.assert_not_worse()
    if breakage.verdict == "worse":
        breakage.assert_not_worse()


def _fail(message: str) -> None:
    raise pytest.fail.Exception(printable(message), pytrace=False) from None


@contextlib.contextmanager
def _failing_plainly() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        _fail(str(error))
