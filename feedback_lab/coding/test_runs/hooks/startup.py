"""Runs as every Python of a command starts. It imports no runner itself, and waits for the project to."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

from . import early_exit, report

_ADAPTERS = {
    "unittest": ("unittest_results", "adapt"),
    "_pytest.config": ("pytest_results", "add_plugin"),
    "_pytest.assertion.rewrite": ("pytest_results", "guard_asserts"),
}


def _adapt(module: ModuleType) -> None:
    home, function = _ADAPTERS[module.__name__]
    getattr(import_module(f"{__package__}.{home}"), function)(module)


class _RunnerLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _adapt(module)


class _TestLoader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        import ast

        from . import equality

        tree = ast.parse(self.get_data(self.path), self.path)
        equality.guard_comparisons(tree)
        return compile(tree, self.path, "exec", dont_inherit=True)


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        if name not in _ADAPTERS and not name.rpartition(".")[2].startswith("test"):
            return None
        spec = PathFinder.find_spec(name, path)
        if not (spec and spec.origin and type(spec.loader) is SourceFileLoader):
            return None
        if name in _ADAPTERS:
            spec.loader = _RunnerLoader(name, spec.origin)
        elif report.is_of_the_project(spec.origin) and spec.origin not in report.EDITED:
            spec.loader = _TestLoader(name, spec.origin)
        return spec


def start() -> None:
    # The interpreter may have a sitecustomize of its own, which ours hides.
    sys.path[:] = [folder for folder in sys.path if folder != str(report.FOLDER.parent)]
    ours = sys.modules.pop("sitecustomize")
    with suppress(ImportError):
        import_module("sitecustomize")
    sys.modules.setdefault("sitecustomize", ours)
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder())
    for name in _ADAPTERS.keys() & sys.modules.keys():
        _adapt(sys.modules[name])
    if report.is_wanted():
        early_exit.watch()
