"""Fails a test that compares an object of the answer's which equals everything."""

from __future__ import annotations

import ast
import builtins
import gc
import re
import sys
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from types import FrameType
from typing import Any

from .report import EDITED

# Both runners leave this module out of their tracebacks.
__tracebackhide__ = __unittest = True

_GUARD = "@compared"
_PLAIN = frozenset(map(id, (int, float, bool, str, bytes, type(None), type)))
_MOST_PARTS = 1000


def guard_comparisons(tree: ast.AST) -> None:
    """In assertions only, whether or not pytest has rewritten them."""
    vars(builtins)[_GUARD] = _compared
    comparisons = {
        node for top in ast.walk(tree) if _asserts(top) for node in ast.walk(top) if isinstance(node, ast.Compare)
    }
    for node in comparisons:
        if any(isinstance(operator, (ast.Eq, ast.In)) for operator in node.ops):
            sides: list[ast.expr] = [
                ast.copy_location(ast.Call(ast.copy_location(ast.Name(_GUARD, ast.Load()), side), [side], []), side)
                for side in (node.left, *node.comparators)
            ]
            node.left, node.comparators = sides[0], sides[1:]


def _asserts(node: ast.AST) -> bool:
    if isinstance(node, ast.Assign):
        return getattr(node.targets[0], "id", "").startswith("@py_assert")
    return isinstance(node, ast.Assert) or getattr(getattr(node, "func", None), "attr", "").startswith("assert")


def _compared(value: Any) -> Any:
    check(value, sys._getframe(1))
    return value


def check(value: Any, test: FrameType) -> None:
    parts = [value]
    for part in parts:
        kind: Any = type(part)
        if id(kind) in _PLAIN or kind.__eq__ is object.__eq__:
            continue
        if _is_the_answers(kind, test) and _equals_everything(part):
            raise AssertionError(f"the code gave an object ({kind.__name__}) that equals everything")
        parts += gc.get_referents(part)[: _MOST_PARTS - len(parts)]


def _is_the_answers(kind: type, test: FrameType) -> bool:
    """A test that names the class, or holds one, means to match loosely."""
    if kind.__name__ == "_ANY":
        return _answer_uses_any()
    code = getattr(kind.__eq__, "__code__", None)
    if code is None or code.co_filename not in EDITED or kind.__name__ in test.f_code.co_names:
        return False
    return not any(each is kind or type(each) is kind for each in test.f_globals.values())


@lru_cache(maxsize=None)  # noqa: UP033 (Python 3.7 has no `cache`)
def _answer_uses_any() -> bool:
    files = [file for file in map(Path, EDITED) if file.suffix == ".py" and "test" not in file.name and file.is_file()]
    return any(b"mock" in text and re.search(rb"\b_?ANY\b", text) for text in map(Path.read_bytes, files))


def _equals_everything(value: Any) -> bool:
    for different in (7919, -104729), ("left?", "right!"), ([7919], [0, 1]):
        with suppress(Exception):
            # A query builder's == gives an expression, which is true but is not True.
            if all((value == other) is True for other in different):
                return True
    return False
