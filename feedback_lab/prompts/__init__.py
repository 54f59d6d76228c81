"""Prompt templates: Jinja, sandboxed, and strict about unknown names.

The text of a built-in prompt is part of the key of every call made with it, so it never changes.
A better prompt ships as a new file.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from traceback import walk_tb
from typing import Any, Self

import jinja2
from jinja2 import meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from feedback_lab.errors import EpisodeError, InputError, suggestion
from feedback_lab.support.code_names import Names
from feedback_lab.support.files import read_text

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
        try:
            parsed = _parsed(source)
            if unknown := sorted(parsed.variables - sample.keys()):
                faults = {name: f"this prompt cannot see {name!r}. {suggestion(name, sample)}" for name in unknown}
                raise InputError(*(f"{path}, line {parsed.lines[name]}: {fault}" for name, fault in faults.items()))
            for name in sorted(sample.keys() - parsed.lines.keys() - {"metadata", "reference"}):
                if f"{{{name}}}" in source:
                    raise InputError(f"{path}: {{{name}}} would be sent as it is. Jinja writes it {{{{ {name} }}}}.")
            if not parsed.compiled.render(sample).strip():
                raise InputError(f"{path}: the prompt is empty. Write one that uses {', '.join(sample)}.")
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"{path}{_line(error)}: {error}. Correct the Jinja template.") from error
        return cls(Path(path).name, source)

    def uses(self, variable: str) -> bool:
        return variable in _parsed(self.source).variables

    @property
    def names(self) -> Names:
        return _parsed(self.source).names

    def metadata_keys(self) -> set[str]:
        """Those that the template reads by name."""
        return set(_parsed(self.source).metadata_keys)

    def reads_metadata_freely(self) -> bool:
        """Whether it also reads it in another way, such as whole or with `get`."""
        return _parsed(self.source).reads_metadata_freely

    def render(self, values: Mapping[str, Any]) -> str:
        try:
            return _parsed(self.source).compiled.render(values).strip()
        except Exception as error:
            raise EpisodeError(f"{self.name}{_line(error)}: {error}") from error


class _Parsed:
    def __init__(self, source: str) -> None:
        tree = _JINJA.parse(source)
        mentions = list(tree.find_all(nodes.Name))
        self.lines = {each.name: each.lineno for each in reversed(mentions)}
        """Where each name first appears."""
        self.metadata_keys = [key for each in tree.find_all((nodes.Getattr, nodes.Getitem)) if (key := _key_read(each))]
        texts = {each.value for each in tree.find_all(nodes.Const) if isinstance(each.value, str)}
        self.variables = meta.find_undeclared_variables(tree)
        self.names = Names(frozenset(self.variables), frozenset(texts.union(self.metadata_keys)))
        reads = sum(each.name == "metadata" for each in mentions)
        self.reads_metadata_freely = "metadata" in self.variables and reads > len(self.metadata_keys)
        self.compiled = _JINJA.from_string(source)
        # Each rendering copies these, and Jinja's own mapping is slow to copy.
        self.compiled.globals = dict(self.compiled.globals)


# Kept outside a Template, which is pickled, and is a part of its critic's fingerprint.
_parsed = lru_cache(maxsize=128)(_Parsed)


def _key_read(lookup: Any) -> str | None:
    """The KEY of `metadata.KEY` or `metadata["KEY"]`."""
    key = lookup.attr if isinstance(lookup, nodes.Getattr) else getattr(lookup.arg, "value", None)
    of_metadata = getattr(lookup.node, "name", "") == "metadata"
    return key if of_metadata and isinstance(key, str) and not hasattr(dict, key) else None


def _line(error: Exception) -> str:
    inside = [line for frame, line in walk_tb(error.__traceback__) if frame.f_code.co_filename == "<template>"]
    line = inside[-1] if inside else getattr(error, "lineno", None)
    return f", line {line}" if line else ""
