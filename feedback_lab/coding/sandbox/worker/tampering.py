"""Keeps an answer from changing, or reading, what judges it."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any

from .recorder import Recorder, is_answers

_INTROSPECTION = frozenset(
    {"sys._getframe", "sys._current_frames", "sys.settrace", "sys.setprofile", "object.__getattr__"}
    | {"gc.get_objects", "gc.get_referrers", "gc.get_referents"}
)
_FRAMES = ("tb_frame", "gi_frame", "cr_frame", "ag_frame")


class LibraryWatch:
    """The library functions that the tests use, as they were before the answer ran."""

    def __init__(self, modules: Iterable[str], attributes: Iterable[str], patched_by_tests: Iterable[str]) -> None:
        self._entries: list[tuple[Any, str, Any]] = []
        self._modules: dict[str, ModuleType] = {}
        self._watched = set(attributes)
        self._exempt = set(patched_by_tests)
        for name in modules:
            # The test's own import statement will report the error.
            with suppress(Exception):
                self._modules[name] = import_module(name)
                self._remember(self._modules[name], depth=2)

    def _remember(self, owner: Any, depth: int) -> None:
        for name in self._watched.intersection(vars(owner)):
            value = vars(owner)[name]
            if callable(value) and name not in self._exempt:
                self._entries.append((owner, name, value))
            if depth and isinstance(value, (type, ModuleType)):
                self._remember(value, depth - 1)

    def accept(self) -> None:
        """Take the functions as they are now for the right ones."""
        self._entries = [(owner, name, vars(owner).get(name)) for owner, name, _ in self._entries]

    def require_unchanged(self, recorder: Recorder) -> None:
        if changed := self.restore():
            recorder.fail(f"the answer replaced {changed}, which the tests rely on")

    def restore(self) -> str | None:
        """Undo all changes, and name one of them."""
        sys.modules.update(self._modules)
        changed = None
        for owner, name, value in self._entries:
            if vars(owner).get(name) is not value:
                setattr(owner, name, value)
                changed = f"{owner.__name__}.{name}"
        return changed


def forbid_introspection() -> None:
    """The stack and the heap lead to the expected values, and to the token that vouches for results."""
    current_frame = sys._getframe
    inside: list[bool] = []

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _INTROSPECTION or inside or (event == "object.__getattr__" and arguments[1] not in _FRAMES):
            return
        # Looking at the stack raises these same events.
        inside.append(True)
        try:
            caller = current_frame().f_back
            while caller and caller.f_globals.get("__name__") == "inspect":
                caller = caller.f_back
            from_answer = caller is not None and is_answers(caller.f_code)
        finally:
            inside.pop()
        if from_answer:
            raise PermissionError("an answer may not inspect the stack or the heap")

    sys.addaudithook(audit)
