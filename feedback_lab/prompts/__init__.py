"""Prompt templates: Jinja, sandboxed, and strict about unknown names.

The text of a built-in prompt is part of the key of every call made with it, so it never changes.
A better prompt ships as a new file.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import jinja2
from jinja2 import meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from feedback_lab.errors import EpisodeError, InputError, suggestion
from feedback_lab.support.code_names import Names
from feedback_lab.support.files import read_text

__all__ = ["BUILT_IN", "AnyMetadata", "Template"]

BUILT_IN = Path(__file__).parent

_JINJA = ImmutableSandboxedEnvironment(undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
# A prompt that differs from run to run would be paid for again on each one.
del _JINJA.filters["random"], _JINJA.globals["lipsum"]


class AnyMetadata(dict[str, str]):
    """Stands for a task's metadata while a template is tried out."""

    def __missing__(self, key: str) -> str:
        return "sample"


@dataclass(frozen=True)
class Template:
    name: str
    source: str

    @classmethod
    def load(cls, path: str | Path, sample: Mapping[str, Any]) -> Self:
        return cls.checked(path, read_text(Path(path)), sample)

    @classmethod
    def checked(cls, path: str | Path, source: str, sample: Mapping[str, Any]) -> Self:
        """Proves before any call that the template renders with values like `sample`."""
        template = cls(Path(path).name, source)
        try:
            unknown = _variables(template.source) - sample.keys()
            lines = _first_lines(template.source)
            if unknown:
                raise InputError(
                    *(
                        f"{path}, line {lines[name]}: this prompt cannot see {name!r}. {suggestion(name, sample)}"
                        for name in sorted(unknown)
                    )
                )
            for name in sorted(sample.keys() - lines.keys() - {"metadata", "reference"}):
                if f"{{{name}}}" in template.source:
                    raise InputError(f"{path}: {{{name}}} would be sent as it is. Jinja writes it {{{{ {name} }}}}.")
            if not _compiled(template.source).render(sample).strip():
                raise InputError(f"{path}: the prompt is empty. Write one that uses {', '.join(sample)}.")
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"{path}{_line(error)}: {error}. Correct the Jinja template.") from error
        return template

    def uses(self, variable: str) -> bool:
        return variable in _variables(self.source)

    @property
    def names(self) -> Names:
        return _names(self.source)

    def metadata_keys(self) -> set[str]:
        """Those that the template reads by name."""
        return set(self._metadata_reads())

    def reads_metadata_freely(self) -> bool:
        """Whether it also reads it in another way, such as whole or with `get`."""
        names = _JINJA.parse(self.source).find_all(jinja2.nodes.Name) if self.uses("metadata") else ()
        return sum(each.name == "metadata" for each in names) > len(self._metadata_reads()) if names else False

    def _metadata_reads(self) -> list[str]:
        reads = _JINJA.parse(self.source).find_all((jinja2.nodes.Getattr, jinja2.nodes.Getitem))
        ours = [each for each in reads if getattr(getattr(each, "node", None), "name", "") == "metadata"]
        keys = [getattr(each, "attr", None) or getattr(getattr(each, "arg", None), "value", None) for each in ours]
        return [key for key in keys if isinstance(key, str) and not hasattr(dict, key)]

    def render(self, values: Mapping[str, Any]) -> str:
        try:
            return _compiled(self.source).render(values).strip()
        except Exception as error:
            raise EpisodeError(f"{self.name}{_line(error)}: {error}") from error


@lru_cache(maxsize=128)
def _compiled(source: str) -> jinja2.Template:
    template = _JINJA.from_string(source)
    # Each rendering copies these, and Jinja's own mapping is slow to copy.
    template.globals = dict(template.globals)
    return template


@lru_cache(maxsize=128)
def _variables(source: str) -> set[str]:
    return meta.find_undeclared_variables(_JINJA.parse(source))


@lru_cache(maxsize=128)
def _names(source: str) -> Names:
    """Its variables, and the keys that it looks up."""
    tree = _JINJA.parse(source)
    keys = {each.value for each in tree.find_all(jinja2.nodes.Const) if isinstance(each.value, str)}
    return Names(frozenset(_variables(source)), frozenset(keys | Template("", source).metadata_keys()))


@lru_cache(maxsize=128)
def _first_lines(source: str) -> Mapping[str, int]:
    """Where each name first appears."""
    return {name.name: name.lineno for name in reversed(list(_JINJA.parse(source).find_all(jinja2.nodes.Name)))}


def _line(error: Exception) -> str:
    line = getattr(error, "lineno", None)
    frame = error.__traceback__
    while frame:
        if frame.tb_frame.f_code.co_filename == "<template>":
            line = frame.tb_lineno
        frame = frame.tb_next
    return f", line {line}" if line else ""
