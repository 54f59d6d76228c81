"""Which answers are graded again, and what then becomes of them.

A judge that sometimes slips makes each attempt a lottery ticket. A design that only rewords then looks as if it mends.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace

from feedback_lab.checks.scoring import score
from feedback_lab.types import Attempt, Task

CONFIRMATIONS = 2
"""After two, a judge that passes a quarter of wrong answers adds under 5 points to Seq@5."""
SECOND_OPINION = 1_000_000
"""Far from the sample numbers of the first grading, so that these are calls of their own."""


def opinion_number(time: int) -> int:
    """The sample number of a grading after the first, from 0."""
    return SECOND_OPINION * (time + 1)


def judged_part(task: Task, judged: Collection[str]) -> Task | None:
    """The task with only the requirements that a model grades and that decide a pass, if it has any."""
    requirements = tuple(each for each in task.requirements if each.check in judged and not each.held_out)
    return replace(task, requirements=requirements, tests="") if requirements else None


def scored_again(task: Task, first: Attempt, again: Mapping[str, bool]) -> tuple[bool, float]:
    """Whether it passes, and its score, with the judge's new verdicts in place of its first ones."""
    satisfied = {**first.requirements, **again}
    return score(task, satisfied, [replace(task.requirement_of(name), id=name) for name in satisfied])
