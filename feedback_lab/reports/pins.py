"""A revision of a stored run as the source of a pytest case."""

import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from pprint import pformat

from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.analysis.transitions import regressions
from feedback_lab.errors import InputError, suggestion
from feedback_lab.loop.attempts import revised_by, until_solved
from feedback_lab.reports.next_step import experiment_file
from feedback_lab.support.arm_names import find_arm
from feedback_lab.types import RECORDED, Attempt, Episode

_SAMPLES = 10


def pinned(
    run: StoredRun, task: str, arm: str | None, attempt: int | None, repeat: int | None, experiment: Path | None
) -> str:
    """By default, of the first revision that broke a requirement."""
    episode, number = _revision(run, task, arm, attempt, repeat)
    imported = run.manifest.imported
    file = str(experiment or ("experiment.toml" if imported else experiment_file(run)))
    # Another tool's arms are not ours, and recorded retries have no critic. The case then runs the only design.
    design = episode.arm if "@" in episode.arm and episode.arm != RECORDED else None
    # A sample is the repeat with its number, so the run's own calls give this very revision again.
    samples, reuse = (
        (_SAMPLES, "") if imported else (max(_SAMPLES, episode.repeat), f" --feedback-reuse {_word(run.source)}")
    )
    answers = [_as_written(each) for each in episode.attempts[: number - 1]]
    lacks_the_task = bool(imported and not episode.input)
    name = re.sub(r"[^a-z0-9]+", "_", task.lower())[:40].strip("_")
    return "\n".join(
        [
            f"# Put this in test_feedback_pins.py. Then record it: pytest --feedback-record{reuse}",
            *[f"# {file!r} must have this task, or else put the task itself in place of its id."] * lacks_the_task,
            f"def test_{name or 'task'}_attempt_{number}(ablation):",
            "    case = ablation.case(",
            f"        {file!r},",
            *([f"        {design!r},"] if design else []),
            f"        task={_literal(episode.input or task, len('task='))},",
            "        answers=[",
            *(f"            {_literal(answer, 4)}," for answer in answers),
            "        ],",
            f"        samples={samples},",
            "    )",
            "    # Every sample must pass. If you add at_least, set it so high that the unmended design still fails.",
            *(f"    case.{line}" for line in _assertions(episode, number)),
        ]
    )


def _revision(
    run: StoredRun, task: str, arm: str | None, attempt: int | None, repeat: int | None
) -> tuple[Episode, int]:
    manifest = run.manifest
    if task not in manifest.tasks:
        raise InputError(f"there is no task {task!r}. {suggestion(task, manifest.tasks)}")
    arms = [find_arm(manifest.arms, arm)] if arm else [each for each in manifest.arms if not each.independent]
    if len(arms) != 1 or arms[0].independent:
        names = (run.short_names[each.name] for each in manifest.arms if not each.independent)
        raise InputError(f"Name the arm that made the revision, with --arm. Choose from: {', '.join(names)}.")
    episodes = [each for each in run.episodes(arms[0], {task}, prompts=True) if repeat in (None, each.repeat)]
    made = [(each, n) for each in episodes for n in range(2, len(until_solved(each)) + 1) if attempt in (None, n)]
    if not made:
        most = max((len(until_solved(each)) for each in episodes), default=0)
        fix = f"Give --attempt from 2 to {most}." if most > 1 else "It has only first answers, or no such repeat."
        raise InputError(f"{arms[0].name} made no such revision of task {task}. {fix}")
    return next(((each, n) for each, n in made if n in dict(regressions(each))), made[0])


def _as_written(attempt: Attempt) -> str:
    """For a repository, the reply, and not the patch of all edits so far."""
    answer = next((each.reply for each in attempt.exchanges if not each.prompt), attempt.answer)
    if answer is None:
        raise InputError("The log holds no text of this episode's answers, so there is nothing to start from.")
    return answer


def _assertions(episode: Episode, number: int) -> list[str]:
    """What went wrong in this revision. Of one that went right, all that it did."""
    before, after = revised_by(episode.attempts, number), episode.attempts[number - 1]
    assert before
    if number in dict(regressions(episode)):
        return ["assert_breaks_nothing()"]
    if unrepaired := [
        name for name, met in after.requirements.items() if not met and not before.requirements.get(name)
    ]:
        # A finding that is new has no name once the design is mended.
        names = unrepaired if before.requirements.keys() >= {*unrepaired} else []
        return [f"assert_repairs({', '.join(map(repr, names))})"]
    return ["assert_repairs()", "assert_breaks_nothing()"]


def _literal(value: str | Mapping[str, object], offset: int) -> str:
    """Whatever the text holds, it stays a Python literal."""
    indent = " " * (8 + offset)
    return pformat(value, width=112 - offset, sort_dicts=False).replace("\n", f"\n{indent}")


def _word(path: object) -> str:
    return shlex.quote(" ".join(str(path).split()))
