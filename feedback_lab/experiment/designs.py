"""Whole designs: a critic, a history and the prompt's settings under one name."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from feedback_lab.errors import InputError, suggestion
from feedback_lab.experiment.builder import Builder
from feedback_lab.experiment.catalogue import DESIGNS
from feedback_lab.experiment.components import default_name
from feedback_lab.loop.conversation import Conversation
from feedback_lab.support.settings import field_values
from feedback_lab.types import INDEPENDENT, RECORDED


@dataclass(frozen=True)
class NamedDesign:
    """A `[design.NAME]` table. A setting that it leaves out is the experiment's."""

    critic: object = "diagnostics"
    """One of what `critics` may list."""
    history: object = "full"
    """One of what `histories` may list."""
    revise_note: str | None = None
    """Text added after each piece of feedback."""
    layout: Literal["chat", "single"] | None = None
    """Whether the history is sent as the turns of a chat, or in a single user message."""
    horizon: bool | None = None
    """Tells the actor which attempt it is making, and how many it has."""
    system: str | None = None
    """Replaces each task's system prompt. An empty text removes it."""

    def part(self, axis: str) -> str:
        return default_name(getattr(self, axis), axis)

    def conversation(self, usual: Conversation) -> Conversation:
        return replace(usual, **self.prompt_settings())  # type: ignore[arg-type]

    def prompt_settings(self) -> dict[str, object]:
        values = field_values(self).items()
        return {key: value for key, value in values if key not in ("critic", "history") and value is not None}


def named_designs(builder: Builder) -> Iterator[tuple[str, NamedDesign]]:
    listed, tables = builder.experiment.designs, builder.experiment.design
    if not isinstance(listed, list | tuple) or not all(isinstance(name, str) for name in listed):
        builder.add(("designs",), 'designs must be a list of names, as in designs = ["reflexion"].')
        return
    for position, name in enumerate(listed):
        with builder.at(("design", name) if name in tables else ("designs",)):
            if name in listed[:position]:
                raise InputError(f"designs has {name!r} twice. Remove one.")
            if not name or set(name) & set("/@") or name in (INDEPENDENT, RECORDED):
                rule = f'names have no "/" or "@", and are not "{INDEPENDENT}" or "{RECORDED}"'
                raise InputError(f"{name!r} cannot name a design: {rule}.")
            if name not in tables and name not in DESIGNS:
                hint = suggestion(name, [*DESIGNS, *tables])
                raise InputError(f"unknown design {name!r}. {hint} Or define it in a [design.{name}] table.")
            built_in: Mapping[str, object] = DESIGNS[name].table if name in DESIGNS else {}
            if design := builder.construct(NamedDesign, {**built_in, **tables.get(name, {})}, ("design", name)):
                yield name, design
