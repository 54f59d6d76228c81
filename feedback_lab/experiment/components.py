"""Resolves an experiment's names, tables and objects into critics, history strategies, checks and providers."""

import inspect
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar, cast

from feedback_lab import critics, history_strategies
from feedback_lab.agents.pydantic_agent import PydanticAI, is_pydantic_agent
from feedback_lab.errors import InputError, suggestion
from feedback_lab.experiment.builder import Builder, Keys
from feedback_lab.experiment.sweeps import swept
from feedback_lab.loop.arm import NamedCritic, NamedHistory
from feedback_lab.models.model import Model
from feedback_lab.prompts import Template
from feedback_lab.protocols import Critic, HistoryStrategy
from feedback_lab.support.code_names import Names, names_in
from feedback_lab.support.plugins import load_object
from feedback_lab.support.settings import checked
from feedback_lab.support.user_code import TIMEOUT, is_built_in, name_of
from feedback_lab.types import INDEPENDENT

_AXES = {"critic": ("critics", critics.BUILT_IN), "history": ("histories", history_strategies.BUILT_IN)}
_BY_PATH = {"critic": 'Name a prompt by its path: "prompts/mine.j2".', "history": 'Name your own "file.py:name".'}
_HIDE_REFERENCE = "hide_reference"
TEMPLATE_ENDINGS = (".j2", ".jinja", ".jinja2")


T = TypeVar("T")
OfDesigns = Mapping[str, object]
"""Each design's critic, or each design's history, by the design's name."""


def entries(builder: Builder, key: str) -> Iterator[tuple[str, object]]:
    """The name and the item of each entry of `critics`, `histories` or `models`."""
    listed = getattr(builder.experiment, key)
    if isinstance(listed, Mapping):
        named = [(str(name), item) for name, item in listed.items()]
    elif isinstance(listed, list | tuple):
        named = [(default_name(item, key), item) for item in listed]
    else:
        builder.add((key,), f"{key} must be a list, as in {key} = [{listed!r:.60}].")
        return
    if not named:
        builder.add((key,), f"{key} is empty. Name at least one.")
    seen = set()
    for name, item in named:
        if name in seen:
            builder.add((key,), f"{key} has {name!r} twice. Remove one, or give each a name of its own.")
        elif not isinstance(item, str | Model) and not callable(item) and not is_pydantic_agent(item):
            builder.add((key,), f"{key} holds {item!r:.60}. Each entry is a name in quotes.")
        else:
            yield name, item
        seen.add(name)


def default_name(item: object, key: str) -> str:
    if isinstance(item, Model):
        return item.id
    if isinstance(item, str):
        if key == "models":
            return item
        return Path(item).stem if item.endswith(TEMPLATE_ENDINGS) else item.rpartition(":")[2]
    if is_pydantic_agent(agent := item.agent if isinstance(item, PydanticAI) else item):
        # Not its `name`, which the library fills in when the agent first runs by itself.
        return type(agent).__name__.lower()
    built_in = {kind: name for _, table in _AXES.values() for name, kind in table.items()}
    item = getattr(item, "func", item)
    kind = item if isinstance(item, type) else type(item)
    return built_in.get(kind) or name_of(item).strip("<>")


def named_critics(builder: Builder, of_designs: OfDesigns) -> list[NamedCritic]:
    return [_named_critic(builder, *found) for found in _components(builder, "critic", of_designs)]


def _named_critic(builder: Builder, name: str, critic: object, within: Sequence[str] = ()) -> NamedCritic:
    """`within` names the combined critics that it is a part of."""
    table, timeout = table_name(name), builder.experiment.timeout or TIMEOUT
    hides = builder.experiment.critic.get(table, {}).get(_HIDE_REFERENCE, True)
    with builder.at(("critic", table, _HIDE_REFERENCE)):
        if not checked(_HIDE_REFERENCE, hides, bool) and within:
            raise InputError(f"{name} is a part of {within[-1]}. Set {_HIDE_REFERENCE} on that instead.")
    parts: tuple[NamedCritic, ...] = ()
    if isinstance(critic, critics.Combined):
        parts = tuple(_parts_of(builder, critic, [*within, table]))
        critic = replace(critic, parts=parts) if parts else critic
    blind, names = bool(getattr(critic, "blind", False)), [_names_of(critic), *(part.names for part in parts)]
    mentioned = Names(*(frozenset().union(*each) for each in zip(*names, strict=True)))
    return NamedCritic(name, cast(Critic, critic), blind, timeout, blind or bool(hides), mentioned, parts)


def _parts_of(builder: Builder, combined: critics.Combined, within: Sequence[str]) -> Iterator[NamedCritic]:
    place = ("critic", within[-1], "parts")
    for item in combined.parts:
        if item in within:
            builder.add(place, f"{item} would be a part of itself. Name other critics.")
        elif not (isinstance(item, str) or callable(item)):
            builder.add(place, f"parts holds {item!r:.60}. Each is a name in quotes.")
        elif len(built := list(_built(builder, "critic", default_name(item, "critics"), item, place))) > 1:
            builder.add(place, f"{item} is a sweep, so it cannot be a part. Sweep a setting of {within[-1]} instead.")
        else:
            yield from (_named_critic(builder, name, part, within) for name, part in built)


def table_name(name: str) -> str:
    """Without the values of a sweep."""
    return name.partition("(")[0] if name.endswith(")") else name


def _names_of(critic: object) -> Names:
    template = getattr(critic, "template", None)
    in_prompt = template.names if isinstance(template, Template) else Names()
    in_code = Names() if is_built_in(critic) else names_in(critic)
    return Names(in_prompt.attributes | in_code.attributes, in_prompt.texts | in_code.texts)


def named_histories(builder: Builder, of_designs: OfDesigns) -> list[NamedHistory]:
    found, timeout = _components(builder, "history", of_designs), builder.experiment.timeout or TIMEOUT
    return [NamedHistory(name, cast(HistoryStrategy, h), getattr(h, "verbatim_turns", 0), timeout) for name, h in found]


def _wanted(builder: Builder, axis: str, of_designs: OfDesigns) -> Iterator[tuple[str, object, Keys]]:
    """Each component of the matrix and of the designs, once, with the place that names it."""
    key = _AXES[axis][0]
    items = dict(entries(builder, key)) if builder.experiment.has_matrix else {}
    yield from ((name, item, (key,)) for name, item in items.items())
    for design, item in of_designs.items():
        name, place = default_name(item, key), ("design", design, axis)
        if not isinstance(item, str) and not callable(item):
            builder.add(place, f"{axis} is {item!r:.60}. It is a name in quotes.")
        elif name not in items:
            items[name] = item
            yield name, item, place
        elif item not in (items[name], name):
            builder.add(place, f"another {axis} is also called {name!r}. Give one a [{axis}.NAME] table of its own.")


def _components(builder: Builder, axis: str, of_designs: OfDesigns) -> Iterator[tuple[str, object]]:
    built_in = _AXES[axis][1]
    tables = getattr(builder.experiment, axis)
    for name, table in tables.items():
        if "type" not in table and name not in built_in:
            example = next(reversed(built_in))
            hint = suggestion(name, built_in)
            builder.add(
                (axis, name), f'{name!r} is not built in, so it needs a type, such as type = "{example}". {hint}'
            )
    for name, item, named_at in _wanted(builder, axis, of_designs):
        built = list(_built(builder, axis, name, item, named_at))
        naming = [design for design, its in of_designs.items() if default_name(its, axis) == name]
        if naming and any(each != name for each, _ in built):
            builder.add(("design", naming[0], axis), f"{name} is a sweep, and a design is one arm. Name one {axis}.")
        yield from built


def _built(builder: Builder, axis: str, name: str, item: object, named_at: Keys) -> Iterator[tuple[str, object]]:
    """One component, or one for each value of a sweep, or none if its table has faults."""
    built_in, tables = _AXES[axis][1], getattr(builder.experiment, axis)
    configured = isinstance(item, str) and item in tables
    place = (axis, str(item)) if configured else named_at
    with builder.at(place):
        if not name or set(name) & set("/@") or name == INDEPENDENT:
            raise InputError(f'{name!r} cannot name a {axis}: names have no "/" or "@", and are not "independent".')
        settings = dict(tables[item]) if configured else {}
        if configured and "type" not in settings and item not in built_in:
            return
        kind = settings.pop("type", item)
        if axis == "critic":
            settings.pop(_HIDE_REFERENCE, None)
        if axis == "critic" and isinstance(kind, str) and kind.endswith(TEMPLATE_ENDINGS):
            kind, settings = "llm-rubric", {"prompt": kind, **settings}
        if isinstance(kind, str):
            if ":" not in kind and kind not in built_in:
                raise InputError(f"unknown {axis} {kind!r}. {suggestion(kind, [*built_in, *tables])} {_BY_PATH[axis]}")
            kind = built_in.get(kind) or load_object(kind, builder.experiment.folder)
        for its_name, its_settings in swept(name, kind, settings):
            if (built := builder.instance(name, kind, its_settings, place)) is None:
                return
            require_one_argument(name, built, "context")
            yield its_name, built


def own_parts(builder: Builder, key: str, base: type[T], taken: Collection[str]) -> dict[str, T]:
    """The user's `checks` or `providers`. Each is a reference, an object, or a table with a `type`."""
    table, found = getattr(builder.experiment, key), dict[str, T]()
    if not isinstance(table, Mapping):
        builder.add((key,), f'{key} is a table. Write [{key}], and below it: NAME = "file.py:Class".')
        return found
    for name, item in table.items():
        with builder.at((key, name)):
            if name in taken or not re.fullmatch(r"[a-z][a-z0-9_]*", name):
                raise InputError(f"{name!r} is taken, or is not lower-case letters, digits and _. Choose another name.")
            settings = dict(item) if isinstance(item, Mapping) else {"type": item}
            if "type" not in settings:
                raise InputError(f'{name} needs a type, such as type = "file.py:Class".')
            built = builder.instance(name, settings.pop("type"), settings, (key, name))
            if isinstance(built, base):
                found[name] = built
            elif built is not None:
                raise InputError(f"{name} must be a subclass of feedback_lab.{base.__name__}.")
    return found


def require_one_argument(name: str, function: object, argument: str) -> None:
    try:
        inspect.signature(cast(Callable[..., object], function)).bind(None)
    except TypeError:
        raise InputError(f"{name} must be a function of ({argument}), or have __call__(self, {argument}).") from None
    except ValueError:
        pass
