"""What to improve and within which limits: the settings, the prompt that they name, and the arm that runs it."""

import copy
import os
from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self, cast

from feedback_lab.critics import Combined, LLMBlind, Templated
from feedback_lab.errors import InputError, suggestion
from feedback_lab.experiment.plan import Plan
from feedback_lab.history_strategies import Summarized
from feedback_lab.loop.arm import Arm, NamedCritic, NamedHistory
from feedback_lab.prompts import Template
from feedback_lab.prompts.sealed_figure import without_sealed_figure
from feedback_lab.runner.options import CONCURRENCY
from feedback_lab.support.arm_names import find_arm
from feedback_lab.support.settings import Range, as_margin, setting_problems
from feedback_lab.types import MARGIN, ArmId

Part = Literal["critic", "history"]

_HAS_A_PROMPT = {
    "critic": 'a .j2 file, of the type "template", or a model critic such as "llm-rubric"',
    "history": 'of the type "summarized" or "hybrid"',
}


@dataclass(frozen=True)
class SearchSettings:
    critic: str | None = None
    history: str | None = None
    arm: str | None = None
    proposer: object = None
    proposer_prompt: str | os.PathLike[str] | None = None
    max_cost: Annotated[float | None, Range(0)] = None
    max_calls: Annotated[int | None, Range(0)] = None
    candidates: Annotated[int, Range(1, 200)] = 30
    seal: Annotated[float, Range(0.1, 0.9)] = 0.5
    max_prompt_tokens: Annotated[int | None, Range(1)] = None
    margin: Annotated[float, as_margin] = MARGIN
    concurrency: Annotated[int, Range(1, 1000)] = CONCURRENCY

    def check(self) -> None:
        problems = [*setting_problems(self, lambda name: f"--{name.replace('_', '-')}").values()]
        if (self.critic is None) == (self.history is None):
            problems.append("Name one prompt to improve, with --critic NAME or --history NAME.")
        if problems:
            raise InputError(*problems)


@dataclass(frozen=True)
class Target:
    part: Part
    name: str
    arm: Arm
    component: LLMBlind | Templated | Summarized

    @classmethod
    def named(cls, plan: Plan, settings: SearchSettings) -> Self:
        part: Part = "history" if settings.critic is None else "critic"
        name, side = str(settings.critic or settings.history), part == "history"
        revising = [arm for arm in plan.design.arms if arm.critic]
        if not (arms := [arm for arm in revising if arm.parts[side] == name]):
            known = dict.fromkeys(arm.parts[side] for arm in revising)
            raise InputError(f"the experiment has no {part} {name!r}. {suggestion(name, known)}")
        chosen = find_arm([arm.id for arm in arms], settings.arm) if settings.arm else arms[0].id
        arm = next(each for each in arms if each.id is chosen)
        component = cast(NamedCritic | NamedHistory, getattr(arm, part)).given
        if isinstance(component, Combined):
            raise InputError(
                f"the critic {name} joins other critics, and has no prompt of its own. Improve one of its parts on "
                "its own: add that part to critics, and name it with --critic."
            )
        if not isinstance(component, LLMBlind | Templated | Summarized):
            raise InputError(f"the {part} {name} has no prompt to improve. Name one that is {_HAS_A_PROMPT[part]}.")
        if plan.experiment.k < 2:
            raise InputError(f"{plan.experiment.place('k')}: with k = 1 there is no revision to improve. Raise k.")
        if isinstance(component, Summarized) and plan.experiment.k < component.last + 2:
            fix = f"Raise k to {component.last + 2}."
            raise InputError(f"{plan.experiment.place('k')}: with so few attempts, {name} writes no summary. {fix}")
        return cls(part, name, arm, component)

    @property
    def prompt(self) -> str:
        return without_sealed_figure(self.component.template.source)

    @property
    def critic(self) -> NamedCritic:
        return cast(NamedCritic, self.arm.critic)

    @property
    def blind(self) -> bool:
        return self.critic.blind

    @property
    def has_model(self) -> bool:
        """If not, the prompt is itself the feedback."""
        return not isinstance(self.component, Templated)

    def arm_with(self, prompt: str) -> Arm:
        """The same arm with another prompt, under the name NAME-new."""
        if prompt == self.prompt:
            return self.arm
        component, old = copy.copy(self.component), self.arm.id
        # Its constructor would read a file, and a candidate gets one only if it wins.
        object.__setattr__(component, "template", Template(f"{self.name}-new", prompt))
        parts = {"critic": old.critic, "history": old.history, self.part: f"{self.name}-new"}
        name = ArmId.of(str(old.model), **parts) if old.critic else replace(old, name=f"{old.design}-new@{old.model}")
        return replace(self.arm, id=name, **{self.part: replace(getattr(self.arm, self.part), given=component)})
