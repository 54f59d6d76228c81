"""Says what recording will cost, just before the first call that is paid for."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from feedback_lab.calls.reuse import CallSource
from feedback_lab.reports.figures import listed
from feedback_lab.runner.forecast import forecast
from feedback_lab.runner.session import Session
from feedback_lab.store import Manifest
from feedback_lab.support.arm_names import short_names
from feedback_lab.support.text import dollars, plural
from feedback_lab.types import Usage

_AGENTS = " An agent's attempt is counted as one call, though it may make more."


class Costs:
    """It speaks once for the experiment's own trials, and once for each set of arms that a gate repeats."""

    def __init__(self, most_repeats: int, tell: Callable[[str], None]) -> None:
        self._most, self._tell = most_repeats, tell
        self._untold: dict[tuple[str, ...], Callable[[int], str] | None] = {}
        self._arms: tuple[str, ...] = ()

    async def look_ahead(self, session: Session, sources: Sequence[CallSource], repeating: Manifest | None) -> None:
        """`repeating` has the arms that a gate is about to repeat."""
        self._arms = tuple(arm.name for arm in repeating.arms) if repeating else ()
        if self._arms in self._untold:
            return
        plan, most = session.plan, self._most
        own, limit = plan.experiment.repeats, f"up to {plural(most * len(plan.tasks.tasks), 'trial')} for each arm"
        names = short_names([arm.id for arm in plan.design.arms])
        caveat = _AGENTS * any(model.function for model in plan.design.models.in_use())
        if repeating:
            # The last repeat is the least likely to be recorded, so it stands for all that are not.
            design = replace(plan.design, arms=tuple(arm for arm in plan.design.arms if arm.name in self._arms))
            plan = replace(plan, design=design, experiment=replace(plan.experiment, repeats=most))
        first = most if repeating else 1
        new = (await forecast(plan, session.store, sources, session.verifier, first_repeat=first)).value

        def message(repeat: int) -> str:
            if repeating:
                arms, rest = listed([names[arm] for arm in self._arms]), _about(new, most - max(repeat, own + 1) + 1)
                return f"Repeating {arms}, {limit}. To record all the rest would take {rest}.{caveat}"
            further = f" A gate may then repeat the tasks, {limit}, which would take {_about(new, most / own)} in all."
            return f"Recording will take {_about(new, 1)}.{further * (most > own)}{caveat}"

        self._untold[self._arms] = message

    def before_paying(self, repeat: int) -> None:
        if message := self._untold[self._arms]:
            self._untold[self._arms] = None
            self._tell(message(repeat))


def _about(usage: Usage, times: float) -> str:
    price = "at an unknown price" if usage.cost is None else f"({dollars(usage.cost * times)})"
    return f"about {plural(max(1, round(usage.calls * times)), 'call')} {price}"
