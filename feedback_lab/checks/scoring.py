"""Turns per-requirement results into a pass and a score."""

from collections.abc import Mapping, Sequence

from feedback_lab.types import Requirement, Task

_ROUNDING = 1e-9


def score(task: Task, satisfied: Mapping[str, bool], requirements: Sequence[Requirement] = ()) -> tuple[bool, float]:
    """Whether the answer passes, and its score. Held-out requirements count toward neither.

    `requirements` replace the task's own, when a check has given several findings.
    """
    shown = [requirement for requirement in requirements or task.requirements if not requirement.held_out]
    weights = [(requirement.weight, satisfied[requirement.id]) for requirement in shown]
    positive = sum(weight for weight, _ in weights if weight > 0)
    if task.scoring == "share" or not positive:
        total = sum(abs(weight) for weight, _ in weights)
        earned = sum(abs(weight) for weight, ok in weights if ok)
        value = earned / total if total else float(all(ok for _, ok in weights))
    else:
        earned = sum(weight for weight, ok in weights if weight > 0 and ok)
        if task.scoring == "points":
            earned += sum(weight for weight, ok in weights if weight < 0 and not ok)
        value = earned / positive
    if task.threshold is None:
        return all(ok for _, ok in weights), value
    critical_hold = all(satisfied[requirement.id] for requirement in shown if requirement.critical)
    return critical_hold and value >= task.threshold - _ROUNDING, value
