"""Resolves an experiment's names, tables and objects into critics and history strategies."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, Generic, TypeVar, cast

from feedback_lab import critics, history_strategies
from feedback_lab.errors import InputError, suggestion
from feedback_lab.experiment.builder import Builder, Keys, require_one_argument
from feedback_lab.experiment.sweeps import swept, table_name
from feedback_lab.loop.arm import NamedCritic, NamedHistory
from feedback_lab.prompts import Template
from feedback_lab.protocols import Critic, HistoryStrategy
from feedback_lab.support.code_names import Names, names_in
from feedback_lab.support.plugins import load_object
from feedback_lab.support.settings import checked
from feedback_lab.support.user_code import TIMEOUT, is_built_in, name_of
from feedback_lab.types import INDEPENDENT

Named = TypeVar("Named", NamedCritic, NamedHistory)

TEMPLATE_ENDINGS = (".j2", ".jinja", ".jinja2")
BUILT_IN_NAMES = {kind: name for name, kind in (critics.BUILT_IN | history_strategies.BUILT_IN).items()}
_HIDE_REFERENCE = "hide_reference"


def default_name(item: object) -> str:
    if isinstance(item, str):
        return Path(item).stem if item.endswith(TEMPLATE_ENDINGS) else item.rpartition(":")[2]
    item = getattr(item, "func", item)
    return BUILT_IN_NAMES.get(item if isinstance(item, type) else type(item)) or name_of(item).strip("<>")


class _Axis(Generic[Named]):
    """The components of one kind that the matrix lists, and those that designs name."""

    axis: ClassVar[str]
    """The key of their tables. `listed_under` is that of their list."""
    listed_under: ClassVar[str]
    built_in: ClassVar[Mapping[str, type]]
    how_to_name_your_own: ClassVar[str]

    def __init__(self, builder: Builder, of_designs: Mapping[str, object]) -> None:
        """`of_designs` has what each design names on this axis."""
        self._builder, self._timeout = builder, builder.experiment.timeout or TIMEOUT
        self._tables = getattr(builder.experiment, self.axis)
        self.by_name: dict[str, Named] = {}
        for name, table in self._tables.items():
            if "type" not in table and name not in self.built_in:
                fix = f'such as type = "{list(self.built_in)[-1]}". {suggestion(name, self.built_in)}'
                builder.add((self.axis, name), f"{name!r} is not built in, so it needs a type, {fix}")
        items = builder.entries(self.listed_under, default_name) if builder.experiment.has_matrix else {}
        for name, item in items.items():
            self._add(name, item, (self.listed_under,))
        self.in_matrix: list[Named] = list(self.by_name.values())
        for design, item in of_designs.items():
            name, place = default_name(item), ("design", design, self.axis)
            if name not in items:
                items[name] = item
                self._add(name, item, place)
            elif item not in (items[name], name):
                fix = f"Give one a [{self.axis}.NAME] table of its own."
                builder.add(place, f"another {self.axis} is also called {name!r}. {fix}")
            if any(table_name(each) == name != each for each in self.by_name):
                builder.add(place, f"{name} is a sweep, and a design is one arm. Name one {self.axis}.")

    def _add(self, name: str, item: object, named_at: Keys) -> None:
        self.by_name |= {each: self._named(each, built) for each, built in list(self._built(name, item, named_at))}

    def _built(self, name: str, item: object, named_at: Keys) -> Iterator[tuple[str, object]]:
        """One component, or one for each value of a sweep, or none if its table has faults."""
        configured = isinstance(item, str) and item in self._tables
        place = (self.axis, str(item)) if configured else named_at
        with self._builder.at(place):
            if not isinstance(item, str) and not callable(item):
                raise InputError(f"a {self.axis} is a name in quotes, not {item!r:.60}.")
            if not name or set(name) & set("/@") or name == INDEPENDENT:
                rule = f'names have no "/" or "@", and are not "{INDEPENDENT}"'
                raise InputError(f"{name!r} cannot name a {self.axis}: {rule}.")
            settings = dict(self._tables[item]) if configured else {}
            if configured and "type" not in settings and item not in self.built_in:
                return  # This is reported already.
            kind = self._kind(settings.pop("type", item), settings)
            for its_name, its_settings in swept(name, kind, settings):
                if (built := self._builder.instance(name, kind, its_settings, place)) is None:
                    return
                require_one_argument(name, built, "context")
                yield its_name, built

    def _kind(self, given: object, settings: dict[str, object]) -> object:
        """The class or function that a `type` stands for. `settings` may be changed to suit it."""
        if not isinstance(given, str):
            return given
        if ":" not in given and given not in self.built_in:
            hint = suggestion(given, [*self.built_in, *self._tables])
            raise InputError(f"unknown {self.axis} {given!r}. {hint} {self.how_to_name_your_own}")
        return self.built_in.get(given) or load_object(given, self._builder.experiment.folder)

    def _named(self, name: str, built: object) -> Named:
        raise NotImplementedError


class Histories(_Axis[NamedHistory]):
    axis, listed_under, built_in = "history", "histories", history_strategies.BUILT_IN
    how_to_name_your_own = 'Name your own as "file.py:name".'

    def _named(self, name: str, built: object) -> NamedHistory:
        return NamedHistory(name, cast(HistoryStrategy, built), getattr(built, "verbatim_turns", 0), self._timeout)


class Critics(_Axis[NamedCritic]):
    axis, listed_under, built_in = "critic", "critics", critics.BUILT_IN
    how_to_name_your_own = 'Name a prompt by its path: "prompts/mine.j2".'

    def _kind(self, given: object, settings: dict[str, object]) -> object:
        settings.pop(_HIDE_REFERENCE, None)
        if isinstance(given, str) and given.endswith(TEMPLATE_ENDINGS):
            settings.setdefault("prompt", given)
            given = "llm-rubric"
        return super()._kind(given, settings)

    def _named(self, name: str, built: object, within: Sequence[str] = ()) -> NamedCritic:
        """`within` names the combined critics that it is a part of."""
        table = table_name(name)
        hides = self._tables.get(table, {}).get(_HIDE_REFERENCE, True)
        with self._builder.at(("critic", table, _HIDE_REFERENCE)):
            if not checked(_HIDE_REFERENCE, hides, bool) and within:
                raise InputError(f"{name} is a part of {within[-1]}. Set {_HIDE_REFERENCE} on that instead.")
        parts: tuple[NamedCritic, ...] = ()
        if isinstance(built, critics.Combined) and (parts := tuple(self._parts_of(built, [*within, table]))):
            built = replace(built, parts=parts)
        names = [part.names for part in parts] + ([] if is_built_in(built) else [names_in(built)])
        names += [template.names] if isinstance(template := getattr(built, "template", None), Template) else []
        mentioned = Names(*(frozenset().union(*each) for each in zip(*names, strict=True)))
        blind = bool(getattr(built, "blind", False))
        return NamedCritic(name, cast(Critic, built), blind, self._timeout, blind or bool(hides), mentioned, parts)

    def _parts_of(self, combined: critics.Combined, within: Sequence[str]) -> Iterator[NamedCritic]:
        place = ("critic", within[-1], "parts")
        for item in combined.parts:
            if item in within:
                self._builder.add(place, f"{item} would be a part of itself. Name other critics.")
            elif len(built := list(self._built(default_name(item), item, place))) > 1:
                fix = f"Sweep a setting of {within[-1]} instead."
                self._builder.add(place, f"{item} is a sweep, so it cannot be a part. {fix}")
            else:
                yield from (self._named(name, part, within) for name, part in built)
