"""Chooses the arm of each request, in the shares that were asked for."""

import hashlib
import math
from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate
from typing import Annotated

from feedback_lab.errors import InputError
from feedback_lab.experiment.plan import Plan
from feedback_lab.loop.arm import Arm
from feedback_lab.support.settings import Range, checked

Choice = str | Mapping[str, float] | None


class Split:
    def __init__(self, plan: Plan, choice: Choice) -> None:
        given: Mapping[str | None, float] = dict(choice.items()) if isinstance(choice, Mapping) else {choice: 1.0}
        arms = {name: plan.arm(name) for name in given}
        for name, share in given.items():
            checked(f"the share of {name}", share, Annotated[float, Range(0, 1)])
        shares = {arms[name].name: float(share) for name, share in given.items()}
        if len(shares) < len(given):
            raise InputError(f"Two of {', '.join(map(str, given))} are the same arm. Name each once.")
        if not math.isclose(total := sum(shares.values()), 1, abs_tol=1e-6):
            raise InputError(f"The arms' shares add up to {total:g}. Make them add up to 1, as in 0.9 and 0.1.")
        # In a fixed order, so that every process gives a user the same arm.
        self.arms = sorted((arm for arm in arms.values() if shares[arm.name]), key=lambda arm: arm.name)
        self.shares = {arm.name: shares[arm.name] for arm in self.arms}
        self._ends = list(accumulate(self.shares.values()))[:-1]

    def arm_for(self, unit: str) -> Arm:
        """With other arms, users are shuffled anew. With other shares, most keep their arm."""
        if len(self.arms) == 1:
            return self.arms[0]
        hashed = hashlib.sha256(repr([*self.shares, unit]).encode()).digest()
        return self.arms[bisect_right(self._ends, int.from_bytes(hashed[:8]) / 2**64)]
