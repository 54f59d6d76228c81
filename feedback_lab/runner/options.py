"""How to run an experiment. None of this changes what any one episode does."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from feedback_lab.errors import InputError
from feedback_lab.experiment.plan import MOST_EPISODES, Plan
from feedback_lab.models.pricing import require_prices
from feedback_lab.support.arm_names import find_arm
from feedback_lab.support.settings import Range, as_margin, setting_problems
from feedback_lab.types import MARGIN

CONCURRENCY = 16


@dataclass(frozen=True)
class Options:
    concurrency: Annotated[int, Range(1, 1000)] = CONCURRENCY
    max_cost: Annotated[float | None, Range(0)] = None
    until_decided: Sequence[str] | None = None
    """Two arms, or none to race them all."""
    margin: Annotated[float, as_margin] = MARGIN
    batch: bool = False
    cluster: str | None = None
    regrade: Annotated[int, Range(0)] = 0
    max_new_cost: Annotated[float | None, Range(0)] = None
    reuse: Sequence[str | os.PathLike[str]] = ()
    max_repeats: Annotated[int | None, Range(1, 1000)] = None

    @property
    def has_budget(self) -> bool:
        return self.max_cost is not None or self.max_new_cost is not None

    def applied_to(self, plan: Plan) -> Plan:
        """Raises unless the options suit the plan. A decision between two arms runs only those."""
        racing, judged = self.until_decided is not None, plan.design.model_checks
        faults = {
            "--regrade needs rubric requirements, and these tasks have none.": self.regrade and not judged,
            "--until-decided takes two arms, or none to race them all.": len(self.until_decided or ()) not in (0, 2),
            "--max-repeats limits --until-decided. Add that flag, or set repeats in the experiment.": (
                self.max_repeats is not None and not racing
            ),
            "reuse takes a list of paths.": isinstance(self.reuse, str | os.PathLike),
            "--until-decided needs at least two arms.": racing and len(plan.design.arms) < 2,
            "--batch sends all tasks at once, so it cannot stop early. Drop one of the two.": self.batch and racing,
            "--batch and --cluster do not combine. Drop one of the two.": self.batch and self.cluster,
        }
        out_of_range = setting_problems(self, lambda name: f"--{name.replace('_', '-')}").values()
        if found := [*out_of_range, *(message for message, wrong in faults.items() if wrong)]:
            raise InputError(*found)
        if self.has_budget:
            require_prices(plan.design.models.every())
        if self.max_repeats:
            plan = replace(plan, experiment=replace(plan.experiment, repeats=self.max_repeats))
            if (episodes := len(plan.tasks.tasks) * len(plan.design.arms) * self.max_repeats) > MOST_EPISODES:
                raise InputError(
                    f"--max-repeats allows {episodes:,} episodes, but {MOST_EPISODES:,} is the most. Lower it."
                )
        if self.until_decided:
            plan = _with_only(plan, self.until_decided)
        elif racing:
            plan = _without_arms_shown_gold(plan)
        if (self.max_repeats or 1) > 1 and not all(arm.id.repeatable for arm in plan.design.arms):
            raise InputError(
                "--max-repeats cannot repeat the arm `recorded`, whose answers are fixed. "
                "Name two other arms, or drop --max-repeats."
            )
        return plan


def _without_arms_shown_gold(plan: Plan) -> Plan:
    """Such an arm cannot be recommended, but it would knock out those that can."""
    tasks, arms = plan.tasks.tasks, plan.design.arms
    gold = [arm.name for arm in arms if arm.critic and any(map(arm.critic.is_shown_gold, tasks))]
    if not gold or len(arms) - len(gold) < 2:
        return plan
    note = f"The race leaves out {', '.join(gold)}, which would be shown the gold answer. Production has none."
    fit = tuple(arm for arm in arms if arm.name not in gold)
    return replace(plan, design=replace(plan.design, arms=fit), notes=[*plan.notes, note])


def _with_only(plan: Plan, wanted: Sequence[str]) -> Plan:
    names = {find_arm([arm.id for arm in plan.design.arms], name).name for name in wanted}
    if len(names) < 2:
        raise InputError("--until-decided names the same arm twice. Name two different ones.")
    arms = tuple(arm for arm in plan.design.arms if arm.name in names)
    critics = [each for each in plan.critics if any(arm.critic is each for arm in arms)]
    histories = [each for each in plan.histories if any(arm.history is each for arm in arms)]
    notes = list(plan.notes)
    if any(arm.critic and arm.name not in names for arm in plan.design.arms):
        notes.append(
            f"Only 2 of the experiment's {len(plan.design.arms)} designs are compared here, so another may be better "
            "than both. To choose among all, name none after --until-decided. Stored calls are reused."
        )
    return replace(plan, design=replace(plan.design, arms=arms), critics=critics, histories=histories, notes=notes)
