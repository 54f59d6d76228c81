"""Resolves the names, tables and objects of an experiment into models, critics and strategies."""

import inspect
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from feedback_lab import critics, history_strategies
from feedback_lab.calls import model_rules as rules
from feedback_lab.calls.providers import Model
from feedback_lab.errors import EpisodeError, InputError, suggestion
from feedback_lab.experiment.settings import Builder
from feedback_lab.loop.episode import Component
from feedback_lab.support.plugins import load_object
from feedback_lab.types import INDEPENDENT

_AXES = {"critic": ("critics", critics.BUILT_IN), "history": ("histories", history_strategies.BUILT_IN)}
_BY_PATH = {"critic": 'Name a prompt by its path: "prompts/mine.j2".', "history": 'Name your own "file.py:name".'}
_TEMPLATE_ENDINGS = (".j2", ".jinja", ".jinja2")


def _entries(builder: Builder, key: str) -> Iterator[tuple[str, Any]]:
    listed = getattr(builder.experiment, key)
    if isinstance(listed, Mapping):
        entries = [(str(name), item) for name, item in listed.items()]
    elif isinstance(listed, list | tuple):
        entries = [(_default_name(item, key), item) for item in listed]
    else:
        builder.add((key,), f"{key} must be a list, as in {key} = [{listed!r:.60}].")
        return
    if not entries:
        builder.add((key,), f"{key} is empty. Name at least one.")
    seen = set()
    for name, item in entries:
        if name in seen:
            builder.add((key,), f"{key} has {name!r} twice. Remove one, or give each a name of its own.")
        elif not isinstance(item, str | Model) and not callable(item):
            builder.add((key,), f"{key} holds {item!r:.60}. Each entry is a name in quotes.")
        else:
            yield name, item
        seen.add(name)


def _default_name(item: Any, key: str) -> str:
    if isinstance(item, Model):
        return item.id
    if isinstance(item, str):
        if key == "models":
            return item
        return Path(item).stem if item.endswith(_TEMPLATE_ENDINGS) else item.rpartition(":")[2]
    built_in = {kind: name for _, table in _AXES.values() for name, kind in table.items()}
    item = getattr(item, "func", item)
    kind = item if isinstance(item, type) else type(item)
    return built_in.get(kind) or str(getattr(item, "__name__", kind.__name__)).strip("<>")


def components(builder: Builder, axis: str) -> list[Component]:
    key, built_in = _AXES[axis]
    tables = getattr(builder.experiment, axis)
    for name, table in tables.items():
        if "type" not in table and name not in built_in:
            example = next(reversed(built_in))
            hint = suggestion(name, built_in)
            builder.add(
                (axis, name),
                f'{name!r} is not built in, so it needs a type, such as type = "{example}". {hint}',
            )
    found = []
    for name, item in _entries(builder, key):
        configured = isinstance(item, str) and item in tables
        place = (axis, item) if configured else (key,)
        with builder.at(*place):
            if not name or set(name) & set("/@") or name == INDEPENDENT:
                raise InputError(f'{name!r} cannot name a {axis}: names have no "/" or "@", and are not "independent".')
            settings = dict(tables[item]) if configured else {}
            if configured and "type" not in settings and item not in built_in:
                continue
            kind = settings.pop("type", item)
            if axis == "critic" and isinstance(kind, str) and kind.endswith(_TEMPLATE_ENDINGS):
                kind, settings = "llm-rubric", {"prompt": kind, **settings}
            if isinstance(kind, str):
                if ":" not in kind and kind not in built_in:
                    raise InputError(
                        f"unknown {axis} {kind!r}. {suggestion(kind, [*built_in, *tables])} {_BY_PATH[axis]}"
                    )
                kind = built_in.get(kind) or load_object(kind, builder.experiment.folder)
            if isinstance(kind, type):
                if (kind := builder.construct(kind, settings, *place)) is None:
                    continue
            elif settings:
                raise InputError(f"{name} takes no settings, since it is not a class. Make it a dataclass.")
            _require_one_argument(name, kind, "context")
            found.append(Component(name, kind))
    return found


def _require_one_argument(name: str, function: Any, argument: str) -> None:
    try:
        inspect.signature(function).bind(None)
    except TypeError:
        raise InputError(f"{name} must be a function of ({argument}), or have __call__(self, {argument}).") from None
    except ValueError:
        pass


@dataclass
class Models:
    """Every model that the experiment names, by the reference that named it."""

    known: list[tuple[Any, Model]] = field(default_factory=list)
    spare: list[tuple[Any, Model]] = field(default_factory=list)
    """Tables that no setting names. A plug-in may still ask for one by name."""

    def get(self, reference: Any) -> Model | None:
        return next((model for name, model in self.known + self.spare if name == reference), None)

    def find(self, reference: Any) -> Model:
        if model := self.get(reference):
            return model
        raise EpisodeError(
            f"the model {reference!r} is not in the experiment. Put it in the component's `model` setting, "
            "or give it a [model] table, so that its key and price are checked before the run."
        )

    def in_use(self) -> list[Model]:
        return list({id(model): model for _, model in self.known}.values())

    def every(self) -> list[Model]:
        return self.in_use() + [model for _, model in self.spare]


class ModelResolver:
    def __init__(self, builder: Builder, *, pin: bool) -> None:
        self._builder = builder
        self._pin = pin
        self._tried: list[Any] = []
        self.models = Models()

    def actors(self) -> dict[str, Model]:
        actors = {}
        for name, item in _entries(self._builder, "models"):
            if model := self.resolve(item, "models", name=name):
                actors[name] = model
                self.models.known.append((name, model))
        return actors

    def resolve(self, reference: Any, *keys: str, name: str | None = None) -> Model | None:
        if (model := self.models.get(reference)) or reference in self._tried:
            return model
        self._tried.append(reference)
        if isinstance(reference, str) and reference in self._builder.experiment.model:
            keys = ("model", reference)
        with self._builder.at(*keys):
            if model := self._build(reference, keys, name):
                if problems := list(rules.problems(model)):
                    raise InputError(*problems)
                model = model.pinned() if self._pin else model
                # Taken now, before a call can change an agent's state.
                _ = model.identity
                self.models.known.append((reference, model))
                return model
        return None

    def _build(self, reference: Any, keys: tuple[str, ...], name: str | None) -> Model | None:
        experiment = self._builder.experiment
        if callable(reference):
            model = Model(name or _default_name(reference, "models"), function=reference)
        elif isinstance(reference, Model):
            model = reference
        elif not isinstance(reference, str):
            raise InputError(f"a model is a name in quotes, not {reference!r:.60}.")
        elif not (
            model := self._builder.construct(Model, {"id": reference, **experiment.model.get(reference, {})}, *keys)
        ):
            return None
        hosted_or_local = model.provider in ("anthropic", "openai", "local", "agent")
        if not hosted_or_local and (".py:" in model.id or (":" in model.id and "/" not in model.id)):
            model = replace(model, function=load_object(model.id, experiment.folder))
        elif "/" not in model.id and not model.function and keys[0] != "model" and experiment.model:
            raise InputError(f"unknown model {model.id!r}. {suggestion(model.id, experiment.model)}")
        if model.function:
            _require_one_argument(model.id, model.function, "messages")
        if model.provider == "local" and not model.weights and (experiment.folder / model.name).exists():
            model = replace(model, weights=(experiment.folder / model.name).resolve())
        return model
