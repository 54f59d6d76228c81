"""Arm names: `critic/history@model`, with the parts that do not vary left out."""

import re
from collections.abc import Sequence

from feedback_lab.calls.store.manifest import ArmEntry
from feedback_lab.errors import InputError, suggestion
from feedback_lab.types import is_independent


def parts_of(name: str) -> tuple[str | None, str | None, str | None]:
    """The model, critic and history in an imported arm's name, where it has that form."""
    design, _, model = name.partition("@")
    both = re.fullmatch(r"([^/]+)/([^/]+)", design)
    return model or None, both[1] if both else None, both[2] if both else None


def short_names(arms: Sequence[ArmEntry]) -> dict[str, str]:
    several_models = len({arm.model for arm in arms}) > 1
    critics, histories = ({getattr(arm, axis) for arm in arms} - {None} for axis in ("critic", "history"))
    names = {}
    for arm in arms:
        design = arm.name.partition("@")[0]
        if arm.critic and arm.history:
            design = arm.critic if len(histories) == 1 else arm.history if len(critics) == 1 else design
        names[arm.name] = f"{design}@{arm.model}" if several_models and arm.model else design
    return names if len(set(names.values())) == len(names) else {name: name for name in names}


def find_arm(arms: Sequence[ArmEntry], name: str) -> ArmEntry:
    matches = [arm for arm in arms if arm.name == name] or [arm for arm in arms if name in _aliases(arm)]
    if len(matches) == 1:
        return matches[0]
    short = short_names(arms)
    if matches:
        raise InputError(f"{name!r} fits several arms. Name one of: {', '.join(short[a.name] for a in matches)}.")
    raise InputError(f"there is no arm {name!r}. {suggestion(name, short.values())}")


def _aliases(arm: ArmEntry) -> set[str | None]:
    design = arm.name.partition("@")[0]
    designs = {design, arm.critic, arm.history} - {None}
    model_alone = set() if is_independent(arm.name) else {arm.model, f"@{arm.model}"}
    return designs | {f"{each}@{arm.model}" for each in designs} | model_alone
