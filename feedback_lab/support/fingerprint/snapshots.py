"""A digest of a user's check, critic or provider: the code that it can reach, and the values that this refers to.

Baselines and a provider's replies are filed under it, so a change to it needs a migration.
"""

import enum
import functools
import hashlib
import inspect
import os
import random
import re
import sys
import tempfile
import typing
from collections import ChainMap, UserDict, defaultdict, deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import fields, is_dataclass
from importlib import metadata
from pathlib import Path, PurePath
from types import BuiltinFunctionType, FunctionType, MappingProxyType, MethodType, MethodWrapperType, ModuleType
from typing import cast

from feedback_lab.support.fingerprint import digest, libraries
from feedback_lab.support.fingerprint.references import References, is_ordinary_name
from feedback_lab.support.fingerprint.sources import closure_of, is_user_file, syntax_or_bytecode, user_sources
from feedback_lab.support.secrets import is_secret, may_name_a_secret

_DEEPEST_IN_A_LIBRARY = 12
_MOST_LIBRARY_OBJECTS = 20_000
_FOLDERS_UP = 3
_WRAPPED = (
    (property, ("fget", "fset")),
    (functools.cached_property, ("func",)),
    (staticmethod | classmethod, ("__func__",)),
)
_CLASS_DATA = ("__doc__", "__annotations__", "__pydantic_fields__", "__private_attributes__")


# What a provider changes in itself while it runs, such as a log of its calls, is not an edit.
_before_use: dict[str, str] = {}


def code_digest(code: object) -> str:
    now = _Walk(code).digest()
    return _before_use.get(now, now)


@contextmanager
def unchanged_by_use(code: object) -> Iterator[None]:
    before = code_digest(code)
    try:
        yield
    finally:
        _before_use[_Walk(code).digest()] = before


class _Walk:
    def __init__(self, root: object) -> None:
        self._root, self._package = root, _own_package(root)
        self._seen: dict[int, tuple[int, object]] = {}
        self._names: set[str] = set()
        """Those of the user's functions and values so far. How many there are gives the next object its number."""
        self._folder = Path.cwd()
        self._depth = self._library_objects = 0
        """How deep inside a library's object the walk is, and how many it has read."""

    def digest(self) -> str:
        return digest(self._unless_secret("", self._root))

    def owns(self, module: object) -> bool:
        top = str(module).partition(".")[0]
        if top in sys.stdlib_module_names or top == "feedback_lab":
            return False
        if top in (self._package, "__main__") or str(module) not in sys.modules:
            return True
        loaded = vars(sys.modules[str(module)])
        file = loaded.get("__file__") or next(iter(loaded.get("__path__", ())), None)
        return is_user_file(file) or not loaded.get("__spec__")

    def describe(self, value: object) -> object:
        kind = type(value)
        if value is None or kind in (int, float, bool):
            return value
        if isinstance(value, PurePath) or kind is str:
            return self._text(str(value))
        if isinstance(value, bytes | bytearray):
            return hashlib.sha256(value).hexdigest()
        if isinstance(value, enum.Enum):
            return [self.describe(kind), value.name, self.describe(value.value)]
        if typing.get_origin(value):
            return self.describe((typing.get_origin(value), typing.get_args(value)))
        if kind is tuple:
            return [self.describe(item) for item in cast(tuple[object], value)]
        if id(value) in self._seen:
            return f"seen {self._seen[id(value)][0]}"
        # Only the user's objects are numbered, so that a library's internals cannot renumber them.
        self._seen[id(value)] = (0 if self._depth else len(self._names), value)
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, type):
            return self._class(value)
        if isinstance(value, ModuleType):
            names = {name: item for name, item in vars(value).items() if is_ordinary_name(name)}
            return self._members(names) if self.owns(value.__name__) else value.__name__
        if isinstance(value, functools.partial | functools.partialmethod):
            return self.describe((value.func, value.args, value.keywords))
        if isinstance(value, MethodType):
            return self.describe((value.__func__, value.__self__))
        if isinstance(value, BuiltinFunctionType | MethodWrapperType):
            # The state behind functions such as random.choice differs in each process.
            is_random = value.__self__ is vars(random)["_inst"]
            return [value.__name__, None if is_random else self.describe(value.__self__)]
        for wrapper, inner in _WRAPPED:
            if isinstance(value, wrapper):
                return [self.describe(getattr(value, name)) for name in inner]
        return [self.describe(kind), self._items(value), self._state(value)]

    def _text(self, text: str) -> str:
        """A path near the user's code is made relative to it, so that the project can move."""
        if text.startswith(os.sep):
            for up, folder in enumerate([self._folder, *self._folder.parents][: _FOLDERS_UP + 1]):
                shared = folder not in (folder.parent, Path(tempfile.gettempdir()))
                if shared and (text == str(folder) or text.startswith(f"{folder}{os.sep}")):
                    return f"{up} up{text.removeprefix(str(folder))}"
        return text

    def _items(self, value: object) -> object:
        if isinstance(value, dict | MappingProxyType | ChainMap | UserDict):
            return [[self.describe(key), self._unless_secret(key, item)] for key, item in list(value.items())]
        if isinstance(value, list | tuple | deque):
            return [self.describe(item) for item in list(value)]
        if isinstance(value, set | frozenset):
            return sorted(digest(self.describe(item)) for item in sorted(value, key=repr))
        return str.__str__(value) if isinstance(value, str) else repr(value) if isinstance(value, int | float) else None

    def _state(self, value: object) -> object:
        kind = type(value)
        if self.owns(kind.__module__) and not hasattr(kind, "base_url"):
            return self._members(libraries.attributes(value))
        if isinstance(value, defaultdict):
            return self.describe(value.default_factory)
        if kind is object or isinstance(value, dict | MappingProxyType | list | tuple | deque | set | frozenset | str):
            return None
        if libraries.is_machinery(value):
            return None
        self._library_objects += 1
        if self._depth >= _DEEPEST_IN_A_LIBRARY or self._library_objects > _MOST_LIBRARY_OBJECTS:
            return None
        with self._inside(depth=self._depth + 1):
            written_in_python = any(not name.startswith("gauss") for name in libraries.attributes(value))
            if written_in_python and not hasattr(kind, "__array__"):
                holder = kind.__module__ in ("types", "argparse", "uuid") or self.owns(kind.__module__)
                return self._members(libraries.attributes(value) if holder else libraries.settings_of(value))
            try:
                contents = libraries.contents_of(value)
            except Exception:
                return None
            return self.describe(contents)

    def _unless_secret(self, name: object, value: object) -> object:
        """A new API key, or none, is no edit."""
        unset = (value is None or (isinstance(value, str) and not value)) and may_name_a_secret(str(name))
        try:
            return None if unset or is_secret(name, value) or str(name) == "_secret_value" else self.describe(value)
        except Exception:
            return None

    def _members(self, values: Mapping[str, object]) -> object:
        described = {}
        for name in sorted(values):
            if (found := self._unless_secret(name, values[name])) is not None:
                described[name] = found
            if not self._depth and not isinstance(values[name], FunctionType | type | ModuleType):
                self._names.add(name)
        return described

    def _class(self, kind: type) -> object:
        if not self.owns(kind.__module__):
            return kind.__name__
        members = {name: item for name, item in vars(kind).items() if _is_written_by_hand(kind, name, item)}
        members |= {"__annotations__": inspect.get_annotations(kind), **getattr(kind, "_member_map_", {})}
        for each in fields(kind) if is_dataclass(kind) else ():
            members[f"{each.name} (field)"] = (each.default, each.default_factory, each.metadata)
        with self._inside(depth=0, module=getattr(sys.modules.get(kind.__module__), "__dict__", {})):
            return [kind.__name__, self._members(members), self.describe(kind.__bases__)]

    def _function(self, function: FunctionType) -> object:
        if not self.owns(function.__globals__.get("__name__", "__main__")):
            # A decorator keeps the user's function, and its own arguments, in its closure.
            with self._inside(depth=self._depth + 1):
                held = closure_of(function) if self._depth <= _DEEPEST_IN_A_LIBRARY else {}
                return [function.__name__, self._members({**held, "wrapped": vars(function).get("__wrapped__")})]
        references, code = References(function), digest(syntax_or_bytecode(function.__code__))
        self._names.add(f"{function.__code__.co_name}()")
        values = references.values(lambda module: self.owns(module.__name__))
        imported = user_sources(references.imports(values.values()))
        self._names.update(f"the module {name}" for name in imported)
        with self._inside(depth=0, module=function.__globals__):
            extras = (function.__defaults__, function.__kwdefaults__, function.__doc__, function.__annotations__)
            return [code, self.describe(extras), self._members({**vars(function), **values}), imported]

    @contextmanager
    def _inside(self, *, depth: int, module: Mapping[str, object] | None = None) -> Iterator[None]:
        before, self._depth = (self._depth, self._folder), depth
        if module and isinstance(file := module.get("__file__"), str):
            self._folder = Path(file).absolute().parent
        try:
            yield
        finally:
            self._depth, self._folder = before


def _is_written_by_hand(kind: type, name: str, member: object) -> bool:
    """What dataclasses, enums and pydantic add to a class differs between their versions."""
    function = member.__func__ if isinstance(member, staticmethod | classmethod) else member
    if isinstance(function, FunctionType):
        origin, file = function.__code__.co_qualname, function.__code__.co_filename
        if not name.startswith("_") or origin.endswith(f"{kind.__name__}.{name}"):
            return True
        return is_user_file(file) and "__create_fn__" not in origin and not file.startswith("<attrs")
    if name == "__doc__":
        return not str(member).startswith(f"{kind.__name__}(")
    return name in _CLASS_DATA or not re.fullmatch(r"_\w*_|_abc_impl|model_fields", name)


def _own_package(root: object) -> str:
    """Its own package counts as the user's even when installed, unless it is a framework's object."""
    inner = root.func if isinstance(root, functools.partial) else root
    package = str(getattr(inner, "__module__", "")).partition(".")[0]
    if isinstance(inner, FunctionType):
        return str(inspect.unwrap(inner).__module__).partition(".")[0]
    with suppress(metadata.PackageNotFoundError, ValueError):
        if metadata.distribution(package).read_text("direct_url.json"):
            return package
    return ""
