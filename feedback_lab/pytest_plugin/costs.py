"""Says what recording will cost, just before the first call that is paid for."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from feedback_lab.calls.reuse import CallSource
from feedback_lab.reports.figures import listed
from feedback_lab.runner.forecast import forecast
from feedback_lab.runner.session import Session
from feedback_lab.support.arm_names import short_names
from feedback_lab.support.text import dollars, plural
from feedback_lab.types import Usage

_AGENTS = " An agent's attempt is counted as one call, though it may make more."


async def cost_notice(
    session: Session, sources: Sequence[CallSource], repeating: Sequence[str], most_repeats: int
) -> Callable[[int], str]:
    """It takes the repeat of that first call. `repeating` names the arms that a gate is about to repeat, if any."""
    plan, own = session.plan, session.plan.experiment.repeats
    limit = f"up to {plural(most_repeats * len(plan.tasks.tasks), 'trial')} for each design"
    caveat = _AGENTS * any(model.function for model in plan.design.models.in_use())
    if not repeating:
        new = (await forecast(plan, session.store, sources, session.verifier)).value
        in_all = _about(new, most_repeats / own)
        further = f" A gate may then repeat the tasks, {limit}, which would take {in_all} in all."
        return lambda _: f"Recording will take {_about(new, 1)}.{further * (most_repeats > own)}{caveat}"
    names = short_names([arm.id for arm in plan.design.arms])
    # The last repeat is the least likely to be recorded, so it stands for all that are not.
    design = replace(plan.design, arms=tuple(arm for arm in plan.design.arms if arm.name in repeating))
    plan = replace(plan, design=design, experiment=replace(plan.experiment, repeats=most_repeats))
    last = (await forecast(plan, session.store, sources, session.verifier, first_repeat=most_repeats)).value
    if len(design.arms) > 1 and any(arm.id.independent for arm in design.arms):
        caveat += " If you will not ship asking again with no feedback, set independent = false to save its calls."
    return lambda repeat: (
        f"Repeating {listed([names[arm] for arm in repeating])}, {limit}. To record all the rest would take "
        f"{_about(last, most_repeats - max(repeat, own + 1) + 1)}.{caveat}"
    )


def _about(usage: Usage, times: float) -> str:
    price = "at an unknown price" if usage.cost is None else f"({dollars(usage.cost * times)})"
    return f"about {plural(max(1, round(usage.calls * times)), 'call')} {price}"
