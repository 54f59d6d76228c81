"""Arm names: `critic/history@model`, with the parts that do not vary left out."""

from collections.abc import Sequence
from typing import TypeVar

from feedback_lab.errors import InputError, suggestion
from feedback_lab.types import RECORDED, ArmId

Id = TypeVar("Id", bound=ArmId)


def short_names(arms: Sequence[ArmId]) -> dict[str, str]:
    several_models = len({arm.model for arm in arms if arm.name != RECORDED}) > 1
    critics, histories = ({arm.axes[axis] for arm in arms} - {None} for axis in ("critic", "history"))
    names = {}
    for arm in arms:
        design = arm.design
        if arm.critic and arm.history:
            design = arm.critic if len(histories) == 1 else arm.history if len(critics) == 1 else design
        names[arm.name] = f"{design}@{arm.model}" if several_models and arm.model else design
    return names if len(set(names.values())) == len(names) else {name: name for name in names}


def find_arm(arms: Sequence[Id], name: str) -> Id:
    matches = (
        [arm for arm in arms if arm.name == name]
        or [arm for arm in arms if arm.design == name]
        or [arm for arm in arms if name in _aliases(arm)]
    )
    if len(matches) == 1:
        return matches[0]
    short = short_names(arms)
    if matches:
        raise InputError(f"{name!r} fits several arms. Name one of: {', '.join(short[a.name] for a in matches)}.")
    raise InputError(f"there is no arm {name!r}. {suggestion(name, short.values())}")


def _aliases(arm: ArmId) -> set[str | None]:
    designs = {arm.design, arm.critic, arm.history} - {None}
    model_alone = set() if arm.independent else {arm.model, f"@{arm.model}"}
    return designs | {f"{each}@{arm.model}" for each in designs} | model_alone
