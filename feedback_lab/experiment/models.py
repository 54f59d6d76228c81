"""Resolves each model that an experiment names, and checks its settings."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import cast

from feedback_lab.agents.command import CommandAgent
from feedback_lab.agents.function import Agent
from feedback_lab.agents.pydantic_agent import PydanticAI, is_pydantic_agent
from feedback_lab.coding.workspace_agent import works_in_a_copy
from feedback_lab.errors import EpisodeError, InputError, suggestion
from feedback_lab.experiment.builder import Builder, Keys, require_one_argument
from feedback_lab.experiment.components import default_name
from feedback_lab.models import providers
from feedback_lab.models.model import Model, Price, Provider
from feedback_lab.models.model_rules import model_problems
from feedback_lab.support.plugins import load_object
from feedback_lab.support.user_code import errors_of


@dataclass
class Models:
    """Every model that the experiment names, by the reference that named it."""

    known: list[tuple[object, Model]] = field(default_factory=list)
    spare: list[tuple[object, Model]] = field(default_factory=list)
    """Tables that no setting names. A plug-in may still ask for one by name."""

    def get(self, reference: object) -> Model | None:
        return next((model for name, model in self.known + self.spare if name == reference), None)

    def find(self, reference: object) -> Model:
        if model := self.get(reference):
            return model
        raise EpisodeError(
            f"the model {reference!r} is not in the experiment. Put it in the component's `model` setting, "
            "or give it a [model] table, so that its key and price are checked before the run."
        )

    def in_use(self) -> list[Model]:
        return list({id(model): model for _, model in self.known}.values())

    @cached_property
    def prices(self) -> dict[str, Price]:
        """The user's own, by a model's name. They also hold for the calls that users' code makes by itself."""
        return {model.name: model.price for model in self.every() if model.price and not model.function}

    def every(self) -> list[Model]:
        return self.in_use() + [model for _, model in self.spare]


class ModelResolver:
    def __init__(self, builder: Builder, *, pin: bool) -> None:
        self._builder, self._pin = builder, pin
        self._tried: list[object] = []
        self._own_providers = builder.own_kinds("providers", Provider, [*providers.BUILT_IN, "agent"])
        self.models = Models()

    def actors(self) -> dict[str, Model]:
        actors = {}
        for name, item in self._builder.entries("models", _default_name).items():
            if model := self.resolve(item, ("models",), name):
                actors[name] = model
                self.models.known.append((name, model))
        return actors

    def with_spare_tables(self) -> Models:
        """Call this when all the models that settings name have been resolved."""
        in_use = len(self.models.known)
        for name in self._builder.experiment.model:
            self.resolve(name)
        return Models(self.models.known[:in_use], self.models.known[in_use:])

    def resolve(self, reference: object, keys: Keys = (), name: str = "") -> Model | None:
        if (model := self.models.get(reference)) or reference in self._tried:
            return model
        self._tried.append(reference)
        if isinstance(reference, str) and reference in self._builder.experiment.model:
            keys = ("model", reference)
        with self._builder.at(keys):
            if (given := self._as_model(reference, keys, name)) and (model := self._with_provider(given, keys)):
                model = self._checked(model, name or str(reference))
                self.models.known.append((reference, model))
                return model
        return None

    def _checked(self, model: Model, name: str) -> Model:
        with errors_of(f"the provider {model.provider}", InputError):
            model = model.service.located(model, self._builder.experiment.folder)
            if problems := list(model_problems(model)):
                raise InputError(*problems)
        # A copy in any case, since the user's own object may hold the identity from before an edit.
        model = replace(model.pinned() if self._pin else model)
        if model.function and any(other.identity == model.identity for _, other in self.models.known):
            # Two agents with one name must not share answers.
            model = replace(model, ambient=name)
        if model.function and not model.reuse_answers:
            model = replace(model, this_run=uuid.uuid4().hex)
        # The identity is taken now, before a call can change a provider's state.
        _ = model.identity
        return model

    def _as_model(self, reference: object, keys: Keys, name: str) -> Model | None:
        if callable(reference) or is_pydantic_agent(reference):
            return Model(name or _default_name(reference), function=cast(Callable[..., object], reference))
        if isinstance(reference, Model):
            return reference
        if not isinstance(reference, str):
            raise InputError(f"a model is a name in quotes, not {reference!r:.60}.")
        table = {"id": reference, **self._builder.experiment.model.get(reference, {})}
        command = table.pop("command", None)
        if (model := self._builder.construct(Model, table, keys)) and command is not None:
            return replace(model, function=CommandAgent(command, self._builder.experiment.folder))
        return model

    def _with_provider(self, model: Model, keys: Keys) -> Model | None:
        experiment, prefixes = self._builder.experiment, [*providers.BUILT_IN, *self._own_providers]
        if not model.function and model.provider in prefixes and model.name:
            own, ours = self._own_providers.get(model.provider), providers.BUILT_IN.get(model.provider)
            return replace(model, own_provider=own, built_in_provider=ours)
        if not model.function and (".py:" in model.id or (":" in model.id and "/" not in model.id)):
            model = replace(model, function=cast(Callable[..., object], load_object(model.id, experiment.folder)))
        if is_pydantic_agent(model.function):
            model = replace(model, function=PydanticAI(model.function))
        if model.function:
            if not works_in_a_copy(model.function):
                require_one_argument(model.id, model.function, "messages")
            return replace(model, built_in_provider=Agent())
        if model.provider in experiment.providers and model.provider not in prefixes:
            # Its provider's fault is reported already.
            return None
        if "/" not in model.id and keys[0] != "model" and experiment.model:
            raise InputError(f"unknown model {model.id!r}. {suggestion(model.id, experiment.model)}")
        maker = "anthropic" if "claude" in model.id else "gemini" if "gemini" in model.id else "openai"
        hint = suggestion(model.provider, prefixes) if model.name else f"Did you mean '{maker}/{model.id}'?"
        others = ", ".join(f"{prefix}/" for prefix in prefixes if prefix not in ("anthropic", "openai", "local"))
        starts = f"anthropic/, openai/ or local/, nor with another provider's name ({others})"
        raise InputError(f"{model.id!r} does not start with {starts}. {hint}")


def _default_name(item: object) -> str:
    if isinstance(item, str | Model):
        return item if isinstance(item, str) else item.id
    agent = item.agent if isinstance(item, PydanticAI) else item
    # Not the agent's `name`, which the library fills in when it first runs by itself.
    return type(agent).__name__.lower() if is_pydantic_agent(agent) else default_name(item)
