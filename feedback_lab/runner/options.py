"""How to run an experiment. None of this changes what any one episode does."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from feedback_lab.calls.pricing import unpriced
from feedback_lab.calls.store import ArmEntry
from feedback_lab.errors import InputError
from feedback_lab.experiment.plan import Plan
from feedback_lab.results.arm_names import find_arm
from feedback_lab.types import MARGIN

CONCURRENCY = 16
_MOST_CONCURRENCY = 1000


@dataclass(frozen=True)
class Options:
    concurrency: int = CONCURRENCY
    max_cost: float | None = None
    until_decided: Sequence[str] | None = None
    """Two arms, or none to race them all."""
    margin: float = MARGIN
    batch: bool = False
    cluster: str | None = None
    regrade: int = 0

    def applied_to(self, plan: Plan) -> Plan:
        """Raises unless the options suit the plan. A decision between two arms runs only those."""
        racing = self.until_decided is not None
        faults = {
            f"--concurrency must be from 1 to {_MOST_CONCURRENCY}.": not 1 <= self.concurrency <= _MOST_CONCURRENCY,
            "--max-cost must be an amount of 0 or more.": not 0 <= (self.max_cost or 0) < math.inf,
            "--margin is a share: write 0.05 for 5 points.": not 0 <= self.margin < 1,
            "--regrade must be 0 or more.": self.regrade < 0,
            "--regrade needs rubric requirements, and these tasks have none.": self.regrade and not plan.uses("rubric"),
            "--until-decided takes two arms, or none to race them all.": len(self.until_decided or ()) not in (0, 2),
            "--until-decided needs at least two arms.": racing and len(plan.design.arms) < 2,
            "--batch sends all tasks at once, so it cannot stop early. Drop one of the two.": self.batch and racing,
            "--batch and --cluster do not combine. Drop one of the two.": self.batch and self.cluster,
        }
        if found := [message for message, wrong in faults.items() if wrong]:
            raise InputError(*found)
        if self.max_cost is not None:
            _require_prices(plan)
        if not self.until_decided:
            return plan
        entries = [ArmEntry(arm.name, *arm.parts) for arm in plan.design.arms]
        names = {find_arm(entries, name).name for name in self.until_decided}
        if len(names) < 2:
            raise InputError("--until-decided names the same arm twice. Name two different ones.")
        return replace(plan, design=replace(plan.design, arms=tuple(a for a in plan.design.arms if a.name in names)))


def _require_prices(plan: Plan) -> None:
    if models := unpriced(plan.design.models.every()):
        fix = "Add to its [model] table, in USD per million tokens: price = { input = 2, output = 10 }"
        raise InputError(*(f"--max-cost needs a price for {model.id}. {fix}" for model in models))
