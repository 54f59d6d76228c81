"""What to do about a comparison that is still open, in words and as a command."""

import json
import math
import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from feedback_lab.analysis.comparison import Difference
from feedback_lab.analysis.outlook import outlook, price_of
from feedback_lab.analysis.schema import Outlook
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.analysis.tally import Tally
from feedback_lab.reports.figures import rounded
from feedback_lab.store import NOT_RUN
from feedback_lab.store.manifest import design_of
from feedback_lab.support.text import dollars, plural
from feedback_lab.types import MARGIN

_FEW_TASKS = 20
_ADD_TASKS = "add more tasks, and then run it again"


@dataclass(frozen=True)
class NextStep:
    short: str
    """It follows "Next,"."""
    advice: str | None = None
    command: str | None = None
    outlook: Outlook | None = None


def to_finish(run: StoredRun) -> NextStep:
    if run.manifest.sequential:
        return NextStep("run it again to finish, with a higher budget if that ran out")
    met_an_error = any(error != NOT_RUN for tally in run.tallies for error in tally.errors)
    return NextStep(f"{'mend the errors below, and ' * met_an_error}finish the run", command=_command(run, None))


def to_allow_longer_replies(run: StoredRun) -> NextStep:
    return NextStep("raise max_tokens, since many replies were cut off", command=_command(run, None))


def to_go_on(found: Difference | None) -> NextStep:
    """For a live test."""
    more = found and found.more_tasks
    advice = f"If they go like these, about {plural(rounded(more), 'more user')} should settle it." if more else None
    return NextStep("let the test run, and import its log again", advice)


def to_settle(run: StoredRun, a: Tally, b: Tally, racing: Sequence[Tally], margin: float = MARGIN) -> NextStep:
    """`racing` are the arms that could still be the best, `a` and `b` among them."""
    if run.manifest.k == 1 and a.arm.model == b.arm.model and not run.manifest.imported:
        return NextStep("raise k, since designs differ only in their revisions")
    if not all(arm.repeatable for arm in run.manifest.arms):
        # A race of all arms would take in the one that cannot be repeated.
        racing = [a, b]
    found = outlook(a, b, racing, margin, answers_vary=_answers_vary(run, a, b))
    if found is None:
        return NextStep("run both on the same tasks")
    names = run.short_names[a.name], run.short_names[b.name]
    # A sequential run may have only some of the experiment's arms, and a short name could fit the others too.
    arms = (a.name, b.name) if run.manifest.sequential else names
    advice = " ".join(_sentences(found, a, repeatable=a.arm.repeatable and b.arm.repeatable))
    if run.manifest.imported and not run.manifest.sequential:
        advice += (
            ' To import this log again as it grows, put "stopping": "sequential" and "by_trial": true on its first '
            "line. Without them, each further look is another chance of a false winner."
        )
    if found["remedy"] == "tasks" and not run.manifest.sequential:
        # A race that was started before any tasks were added would only widen the intervals.
        return NextStep(_ADD_TASKS, advice, _command(run, None), found)
    short = "repeat the tasks until it is settled" if found["remedy"] == "repeats" else _ADD_TASKS
    return NextStep(short, advice, _command(run, arms if len(racing) == 2 else (), found["max_repeats"], margin), found)


def to_settle_by_more_tasks(run: StoredRun, found: Difference) -> NextStep:
    """For a doubt that a race does not look at: on held-out requirements, the score, or one of many histories."""
    a, b = run.short_names[found.a], run.short_names[found.b]
    if found.verdict in ("better", "worse") and not found.measure.is_solved:
        loser = a if found.verdict == "worse" else b
        advice = (
            f"Each is better at something, so more tasks will not settle it. Find what {loser} gives up, and mend that."
        )
        return NextStep("decide which matters more", advice, to_compare(run, a, b, "--metric", found.metric))
    if any(arm.stopped_after for arm in run.manifest.arms):
        return NextStep(
            "run all the tasks", "The race stopped early, since it looks only at tasks solved.", _command(run, None)
        )
    if not (more := found.more_tasks):
        return NextStep(_ADD_TASKS, command=_command(run, None))
    unit, cost = price_of(run.tallies, lambda tally: more * tally.episodes / len(tally.tasks))
    advice = f"Settling this should take about {plural(rounded(more), 'more task')}{_at_a_cost(cost, unit)}."
    return NextStep(_ADD_TASKS, advice, _command(run, None))


def to_compare(run: StoredRun, a: str, b: str, *flags: str) -> str | None:
    directory = from_here(run.source) if isinstance(run.source, Path) else None
    return directory and shlex.join(["feedback-lab", "compare", directory, a, b, *flags])


def _sentences(found: Outlook, arm: Tally, *, repeatable: bool) -> Iterator[str]:
    size, cost = rounded(found["more_trials"]), _at_a_cost(found["cost"], found["unit"])
    calls = f" ({plural(rounded(found['calls']), 'call')})" * bool(found["calls"])
    if found["remedy"] == "tasks":
        why = "they would give much the same results" if repeatable else "recorded answers cannot be made again"
        yield f"Running the same tasks again will not help, since {why}."
        yield f"Settling this should take about {plural(size, 'more task')}{calls}{cost}."
        return
    repeats = plural(math.ceil(size / len(arm.tasks)), "more repeat")
    yield f"Settling this should take about {repeats} of your tasks{calls}{cost}."
    if found["may_stay_open"]:
        yield "The designs are so close that even that may not settle it. It is reasonable to choose by cost."
    if arm.problems < _FEW_TASKS:
        yield f"That verdict would be about your {plural(arm.problems, 'task')} only, so add more if you can."


def _at_a_cost(cost: float | None, unit: str | None) -> str:
    if not cost:
        return ""
    return f", and cost about {dollars(cost)}" if unit == "cost" else f", and use about {rounded(cost):,} tokens"


def _answers_vary(run: StoredRun, a: Tally, b: Tally) -> bool:
    """Whether a repeat can give another result: some model of the two arms samples, and neither arm is recorded."""
    models = []
    for arm in (a.arm, b.arm):
        parts = (design_of(run.manifest, arm)[part] for part in ("critic", "history"))
        models += [part["model"] for part in parts if isinstance(part, dict) and isinstance(part.get("model"), dict)]
        models.append(run.manifest.protocol.get("models", {}).get(arm.model or ""))
    samples = any(not model or model["decoding"].get("temperature") != 0 for model in models)
    return samples and a.arm.repeatable and b.arm.repeatable


def _command(run: StoredRun, arms: Sequence[str] | None, repeats: int = 1, margin: float = MARGIN) -> str | None:
    """`arms` are those of `--until-decided`. An experiment that was written in Python gets a line of Python."""
    if run.manifest.imported or not isinstance(run.source, Path):
        return None
    manifest, out = run.manifest, from_here(run.source)
    options: dict[str, float] = {"max_repeats": repeats} if repeats > 1 else {}
    options |= {"margin": margin} if margin != MARGIN else {}
    if manifest.protocol.get("file", "") is None:
        given = {} if arms is None else {"until_decided": list(arms), **options}
        listed = "".join(f", {name}={json.dumps(value, ensure_ascii=False)}" for name, value in given.items())
        return f"feedback_lab.run(experiment, {json.dumps(out, ensure_ascii=False)}{listed})"
    file = experiment_file(run)
    words = ["feedback-lab", "run", file]
    if Path(out) != Path(file).parent / "runs" / manifest.protocol.get("experiment", ""):
        words += ["--out", out]
    if arms is not None:
        words += ["--until-decided", *arms]
        words += [word for name, value in options.items() for word in (f"--{name.replace('_', '-')}", f"{value:g}")]
    return shlex.join(words)


def experiment_file(run: StoredRun) -> str:
    """As a path from the working directory. An earlier release stored at most the file's name."""
    manifest = run.manifest
    if manifest.experiment_path and isinstance(run.source, Path):
        return from_here(run.source.resolve() / manifest.experiment_path)
    return manifest.protocol.get("file") or f"{manifest.protocol.get('experiment')}.toml"


def from_here(path: Path) -> str:
    """Relative to the working directory, if it lies within that."""
    path = Path(os.path.normpath(path.absolute()))
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
