"""Whole designs: a critic, a history and the prompt's settings under one name. The built-in ones are here too."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from feedback_lab.errors import InputError, suggestion
from feedback_lab.experiment.builder import Builder
from feedback_lab.experiment.components import default_name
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
        return default_name(getattr(self, axis))

    def prompt_settings(self) -> dict[str, Any]:
        values = field_values(self).items()
        return {key: value for key, value in values if key not in ("critic", "history") and value is not None}


@dataclass(frozen=True)
class BuiltInDesign:
    table: Mapping[str, object]
    """As a user would write it under `[design.NAME]`. It reaches prompts, so it never changes."""
    summary: str
    departs: str
    """Where the design differs from its source."""


DESIGNS: dict[str, BuiltInDesign] = {
    "own-retry": BuiltInDesign(
        {"critic": "raw", "history": "full", "revise_note": ""},
        "An agent framework's own retry: the checks' messages as they are, and the whole conversation.",
        "It has no paper. The words are a framework's own only where its validators are the checks.",
    ),
    "rollback": BuiltInDesign(
        {"critic": "diagnostics", "history": "rollback"},
        "A revision that does worse is discarded. The actor goes back to its best attempt, and learns what broke.",
        "It has no paper. It needs checks that give partial credit, since of equal attempts the latest is kept.",
    ),
    "self-refine": BuiltInDesign(
        {"critic": "self-critique", "history": "full", "layout": "single"},
        "The actor criticises its own answer, and revises with every answer and critique in one prompt.",
        "In Madaan et al. (2023), the prompts hold examples for each kind of task, and the model decides when to stop. "
        "Here there are no examples, and the checks decide. So the actor learns that its answer failed, and never "
        "revises one that passed, which flatters the design.",
    ),
    "reflexion": BuiltInDesign(
        {"critic": "reflection", "history": "reflections"},
        "The actor draws a lesson from the checks' results, and retries with its last answer and last three lessons.",
        "In Shinn et al. (2023), the prompts hold examples, and for code the model writes its own tests and keeps one "
        "reflection. Here there are no examples, the results come from your checks, and each of three reflections is "
        "kept with the results that led to it. A reflection is written without sight of the earlier ones.",
    ),
    "self-debug": BuiltInDesign(
        {"critic": "explanation", "history": "full"},
        "For code: the actor gets the test results and its own line-by-line explanation of what it wrote.",
        "In Chen et al. (2023), the prompts hold examples, and the model judges its own code where tests are lacking. "
        "Here there are no examples, and the checks decide. Only the variant with test results and an explanation is "
        "built, not the one that traces execution. The explanation is a call of its own, made from the code alone.",
    ),
}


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
