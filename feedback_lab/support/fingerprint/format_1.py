"""The digest of live objects that format 1 used. Baselines and older calls are filed under it, so it never changes.

It misses many edits, so agents' new calls are filed under `snapshot` instead.
"""

import argparse
import dataclasses
import dis
import enum
import functools
import re
import sys
from collections import ChainMap, UserDict, deque
from collections.abc import Callable, Mapping
from pathlib import Path, PurePath
from types import FunctionType, MappingProxyType, MethodType, ModuleType, SimpleNamespace

from feedback_lab.support.fingerprint.digests import digest
from feedback_lab.support.fingerprint.sources import (
    is_outside_site_packages,
    is_user_file,
    nested,
    source_or_bytecode,
    user_sources,
)

CREDENTIAL = r"(^|_)(api_?key|secret(_key)?|password|authorization|(access|api|auth|hf)_token)$"
_FIRST_FIELDS = {"Diagnostics": 1, "Model": 22, "Requirement": 8, "Task": 7, "Outcome": 3, "Reply": 9, "Experiment": 17}
_PLAIN = (str, int, float, bool, type(None))
_WRAPPERS = (
    (property, "fget"),
    (functools.cached_property, "func"),
    (staticmethod, "__func__"),
    (classmethod, "__func__"),
)


def fingerprint(value: object) -> str:
    """Of a check, for telling whether two runs graded alike."""
    return digest(_Walk(value, is_user_file).describe(value))


def format_1_fingerprint(agent: object) -> str:
    """Format 1 took libraries outside site-packages for the user's code."""
    return digest(_Walk(agent, is_outside_site_packages).describe(agent))


class _Walk:
    def __init__(self, root: object, is_users: Callable[[str | None], bool]) -> None:
        self.is_users = is_users
        # The root's own package counts as the user's even when it is installed.
        self.package = str(getattr(root, "__module__", "")).partition(".")[0]
        self.seen: dict[int, object] = {}

    def owns(self, module: str) -> bool:
        top = module.partition(".")[0]
        if top in sys.stdlib_module_names or top == "feedback_lab":
            return False
        if top in (self.package, "__main__") or module not in sys.modules:
            return True
        return self.is_users(getattr(sys.modules[module], "__file__", None))

    def describe(self, value: object) -> object:
        if isinstance(value, _PLAIN):
            return value
        if isinstance(value, bytes | enum.Enum):
            return repr(value)
        if isinstance(value, re.Pattern):
            return [repr(value.pattern), value.flags]
        if isinstance(value, PurePath):
            return (value.relative_to(Path.cwd()) if value.is_relative_to(Path.cwd()) else value).as_posix()
        if isinstance(value, tuple):
            return [self.describe(item) for item in value]
        if isinstance(value, set | frozenset):
            return sorted(digest(self.describe(item)) for item in value)
        if id(value) in self.seen:
            return "seen"
        self.seen[id(value)] = value
        if isinstance(value, list | deque):
            return [self.describe(item) for item in value]
        if isinstance(value, dict | MappingProxyType | ChainMap | UserDict):
            return [[self.describe(key), self.named(key, item)] for key, item in list(value.items())]
        if isinstance(value, functools.partial):
            return self.describe((value.func, value.args, value.keywords))
        if isinstance(value, MethodType):
            return self.describe((value.__func__, value.__self__))
        for wrapper, inner in _WRAPPERS:
            if isinstance(value, wrapper):
                return self.describe(getattr(value, inner))
        if isinstance(value, FunctionType):
            return self.function(value)
        if isinstance(value, type):
            return self.kind(value)
        return "module" if isinstance(value, ModuleType) else self.instance(value)

    def named(self, name: object, value: object) -> object:
        if isinstance(value, str | None) and (re.search(CREDENTIAL, str(name), re.I) or str(value).startswith("sk-")):
            return None
        return self.describe(value)

    def members(self, values: Mapping[str, object]) -> object:
        return {name: self.named(name, values[name]) for name in sorted(values)}

    def kind(self, kind: type) -> object:
        if not self.owns(kind.__module__):
            return kind.__qualname__
        own = {
            name: member
            for name, member in vars(kind).items()
            if not name.startswith(("__", "_abc")) or name in ("__call__", "__post_init__")
        }
        return [kind.__qualname__, self.members(own), self.describe(kind.__bases__)]

    def instance(self, value: object) -> object:
        if dataclasses.is_dataclass(value):
            state = {
                field.name: getattr(value, field.name, None)
                for field in dataclasses.fields(value)
                if getattr(value, field.name, None) or self._is_original(value, field.name)
            }
        elif self.owns(type(value).__module__) or isinstance(value, SimpleNamespace | argparse.Namespace):
            slots = {name: getattr(value, name, None) for name in getattr(value, "__slots__", ())}
            state = {**slots, **getattr(value, "__dict__", {})}
        else:
            # Of a library's object, such as an SDK client, only its public settings and functions. The rest is
            # connections and caches, except in a pydantic model, whose fields are all settings.
            declared = getattr(type(value), "model_fields", ())
            state = {
                name: item
                for name, item in getattr(value, "__dict__", {}).items()
                if name == "__wrapped__"
                or name in declared
                or (isinstance(item, (*_PLAIN, FunctionType)) and not name.startswith("_"))
            }
            if hasattr(type(value), "base_url") and hasattr(value, "base_url"):
                state["base_url"] = str(value.base_url).rpartition("@")[2].partition("?")[0]
        return [self.describe(type(value)), self.members(state)]

    def _is_original(self, value: object, name: str) -> bool:
        names = [field.name for field in dataclasses.fields(value)]  # type: ignore[arg-type]
        ours = type(value).__module__.startswith("feedback_lab")
        if type(value).__name__ == "Experiment" and name in names[-3:]:
            return True
        return not ours or names.index(name) < _FIRST_FIELDS.get(type(value).__name__, len(names))

    def function(self, function: FunctionType) -> object:
        closure = {}
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            try:
                closure[name] = cell.cell_contents
            except ValueError:
                continue
        if not self.owns(function.__globals__.get("__name__", "__main__")):
            return [function.__qualname__, self.describe(getattr(function, "__wrapped__", None))]
        steps = [step for code in nested(function.__code__) for step in dis.get_instructions(code)]
        names = {name for code in nested(function.__code__) for name in code.co_names}
        loaded = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        used = {
            name: function.__globals__[name]
            for name in loaded & function.__globals__.keys()
            if name.isidentifier() and not name.startswith("__")
        }
        used |= closure
        for name, value in list(used.items()):
            used |= self.module_members(name, value, names, depth=4)
        imported = [step.argval for step in steps if step.opname == "IMPORT_NAME"]
        imported += [f"{module}.{step.argval}" for module in imported for step in steps if step.opname == "IMPORT_FROM"]
        if package := function.__globals__.get("__package__"):
            imported += [f"{package}.{module.lstrip('.')}" for module in imported]
        return [
            source_or_bytecode(function.__code__),
            self.describe((function.__defaults__, function.__kwdefaults__)),
            self.members(used),
            user_sources(imported, self.is_users),
        ]

    def module_members(self, path: str, module: object, names: set[str], depth: int) -> dict[str, object]:
        found: dict[str, object] = {}
        if depth and isinstance(module, ModuleType) and self.owns(module.__name__):
            for name in names & vars(module).keys():
                found[f"{path}.{name}"] = member = vars(module)[name]
                found |= self.module_members(f"{path}.{name}", member, names, depth - 1)
        return found
