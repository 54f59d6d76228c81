"""Rewrites a task's tests into the program that the sandbox runs against each answer."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeGuard

from feedback_lab.grading.checks.python_tests import syntax
from feedback_lab.grading.checks.python_tests.splitting import (
    PROVIDED_NAMES,
    Step,
    equality_sides,
    is_assertion_call,
    normalise,
    parse_tests,
    plan,
    starts_test_runner,
)
from feedback_lab.grading.checks.python_tests.syntax import Function, last_name, root_name
from feedback_lab.types import JsonObject

_ANSWER_MODULE = "solution"
_DECLARATION = re.compile(
    r"^(?:def|class) (\w+)|\b(?:write|implement|define|a function|named) `?(?:def )?(\w+)[(`]",
    re.MULTILINE | re.IGNORECASE,
)
_CATCH_ALLS = ("Exception", "BaseException", "AssertionError")


@dataclass(frozen=True, slots=True)
class Program:
    steps: tuple[Step, ...]
    wanted: frozenset[str]
    """The names that the answer has to define."""
    job: JsonObject
    """What the sandbox's worker reads, apart from the answer."""


@lru_cache(maxsize=1024)
def instrument(tests: str, prompt: str, reference: str) -> Program:
    # A tree of its own to rewrite, since the plan's nodes are cached.
    tree = parse_tests(tests)
    nodes = syntax.walk(tree)
    free = syntax.outside_names(tree)
    imported = {alias.name for node in nodes if _imports_answer(node) for alias in node.names}
    redefined = _redefined_builtins(free, nodes, f"{prompt}\n{reference}", stands_alone=not imported)
    wanted = (free - PROVIDED_NAMES) | redefined | imported
    # Tests that carry their own copy of the solution would pass any answer.
    copies = set() if wanted else _declared(_function_names(tree.body), prompt)
    wanted |= copies
    rewriter = _Rewriter(tests, tree, wanted, _function_names(nodes) - copies)
    steps = tuple(step for step in plan(tests) if step.test or not _function_names([step.node]) & copies)
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    attributes |= {node.name for node in nodes if isinstance(node, ast.alias)}
    job: JsonObject = {
        "redefined": sorted(redefined),
        "shared": sorted(_shared_names(tree, prompt)),
        "modules": sorted({"math", *_modules(nodes)} - {_ANSWER_MODULE, "__main__", "__future__"}),
        "attributes": sorted(attributes),
        "patched": sorted(attributes.intersection(_patched_names(nodes))),
        "words": [word for word in ("ANY", "approx") if word in attributes],
        "classes": sorted(node.name for node in nodes if isinstance(node, ast.ClassDef)),
    }
    job["steps"] = [
        {
            "source": rewriter.source_of(step),
            "test": step.test is not None,
            "must_assert": step.must_assert,
            "binds": [] if step.test else sorted(syntax.bound_names(step.node)),
        }
        for step in steps
    ]
    job["sites"] = rewriter.sites
    return Program(steps, frozenset(wanted), job)


def _imports_answer(node: ast.AST) -> TypeGuard[ast.ImportFrom]:
    return isinstance(node, ast.ImportFrom) and node.module == _ANSWER_MODULE


def _function_names(nodes: Iterable[ast.AST]) -> set[str]:
    return {node.name for node in nodes if isinstance(node, Function)}


def _declared(names: set[str], brief: str) -> set[str]:
    """Those of `names` that the brief asks for in so many words."""
    return {name for match in _DECLARATION.findall(brief) for name in match} & names if names else set()


def _redefined_builtins(free: set[str], nodes: list[ast.AST], brief: str, stands_alone: bool) -> set[str]:
    """Builtins that the task asks the answer to define, as in "write sum(a, b)"."""
    used = free & PROVIDED_NAMES
    declared = _declared(used, brief)
    if declared or free - used or not stands_alone:
        return declared
    called = {root_name(node) for node in nodes if isinstance(node, ast.Call)}
    return {name for name in used & called if re.search(rf"\b{name}[(`]", brief)}


def _shared_names(tree: ast.Module, prompt: str) -> Iterator[str]:
    """Set-up that the answer may use. Other variables stay hidden, as they may hold expected values."""
    for node in tree.body:
        for name in () if isinstance(node, ast.Assert) else syntax.bound_names(node):
            promised = (isinstance(node, Function) or name.isupper()) and syntax.mentions(prompt, name)
            if promised or isinstance(node, ast.ClassDef | syntax.Import):
                yield name


def _modules(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module


def _patched_names(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
            yield node.attr
        elif isinstance(node, ast.Call):
            texts = [argument.value for argument in node.args if isinstance(argument, ast.Constant)]
            yield from (text.rpartition(".")[2] for text in texts if isinstance(text, str))


def _recorder(method: str, *arguments: ast.expr | str | int) -> ast.Call:
    values = [value if isinstance(value, ast.expr) else ast.Constant(value) for value in arguments]
    return ast.Call(ast.Attribute(ast.Name("__recorder__"), method), values, [])


class _Rewriter(ast.NodeTransformer):
    """Reports every assert to the recorder, along with every value that an assert could be fooled by."""

    def __init__(self, tests: str, tree: ast.Module, wanted: set[str], helpers: set[str]) -> None:
        self._source = syntax.Source(normalise(tests))
        self._statements = {(node.lineno, node.col_offset): node for node in tree.body}
        self._wanted = wanted
        self._helpers = helpers
        self._may_raise = self._may_fail = False
        self._futures = ""
        self.sites: list[JsonObject] = []

    def source_of(self, step: Step) -> str:
        if step.target:
            owner, *method = step.target
            return f"__call_test__({', '.join([owner, *map(repr, method)])})"
        node = self._statements[step.node.lineno, step.node.col_offset]
        if isinstance(node, ast.ImportFrom) and node.module == "__future__":
            # Each step is compiled apart, so each needs the import.
            self._futures += f"{ast.unparse(node)}\n"
        return self._futures + ast.unparse(self.visit(node))

    def _text(self, node: ast.expr) -> str:
        return self._source.of(node) if node.lineno == node.end_lineno else ast.unparse(node)

    def visit(self, node: ast.AST) -> Any:
        # Tests are mostly literal data, which is far quicker to copy as text than to walk and unparse.
        if isinstance(node, ast.List | ast.Tuple | ast.Dict | ast.Set) and syntax.is_literal(node):
            return ast.Name(f"({self._source.of(node)})")
        return node if isinstance(node, ast.Constant) else super().visit(node)

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        return ast.Pass() if starts_test_runner(node) else self.generic_visit(node)

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        # Before Python 3.12, an f-string cannot hold the quotes that a rewritten call needs.
        return node

    def visit_Try(self, node: ast.Try) -> ast.AST:
        expects_error = any(map(_expects_error, node.handlers))
        node.body = self._visit_block(node.body, may_raise=expects_error, may_fail=False)
        node.handlers = [self.visit(handler) for handler in node.handlers]
        node.orelse = [self.visit(statement) for statement in node.orelse]
        node.finalbody = [self.visit(statement) for statement in node.finalbody]
        return node

    def visit_With(self, node: ast.With) -> ast.AST:
        managers = [item.context_expr for item in node.items]
        expecting = [call for call in managers if "raises" in last_name(call).lower()]
        may_fail = any("AssertionError" in ast.unparse(call) for call in expecting)
        node.items = [self.visit(item) for item in node.items]
        node.body = self._visit_block(node.body, may_raise=bool(expecting), may_fail=may_fail)
        return node

    def _visit_block(self, body: Sequence[ast.stmt], may_raise: bool, may_fail: bool) -> list[ast.stmt]:
        outer = self._may_raise, self._may_fail
        self._may_raise, self._may_fail = outer[0] or may_raise, outer[1] or may_fail
        visited = [self.visit(statement) for statement in body]
        self._may_raise, self._may_fail = outer
        return visited

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        sides = equality_sides(node.test)
        calls = [part for part in syntax.walk(node.test) if isinstance(part, ast.Call)]
        own_calls = [call for call in calls if root_name(call) not in PROVIDED_NAMES - self._wanted]
        # A helper may be handed a table of every test's values, which a detail must not show.
        arguments = [value for call in own_calls if root_name(call) not in self._helpers for value in call.args]
        parts = [call for call in own_calls if root_name(call) in self._wanted]
        operands = [node.test.left, *node.test.comparators] if isinstance(node.test, ast.Compare) else []
        self.sites.append(
            {
                "actual": self._text(sides[0] if sides else node.test),
                "expected": self._text(sides[1]) if sides else "",
                "arguments": [value.id for value in arguments if isinstance(value, ast.Name)],
                "parts": [self._text(part) for part in (*parts, *operands[:1]) if not syntax.is_literal(part)],
                "may_raise": self._may_raise,
                "may_fail": self._may_fail,
            }
        )
        manager = ast.withitem(_recorder("asserting", len(self.sites) - 1))
        refute = ast.Raise(_recorder("refute", *([node.msg] if node.msg else [])))
        return ast.With([manager], [ast.If(ast.UnaryOp(ast.Not(), self.visit(node.test)), [refute], [])], lineno=0)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        node.left = self._watched(node.left, "operand")
        node.comparators = [
            self._watched(operand, "container" if isinstance(operator, ast.In) else "operand")
            for operator, operand in zip(node.ops, node.comparators, strict=True)
        ]
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if is_assertion_call(node):
            node.args = [self._watched(argument, "operand") for argument in node.args]
            return node
        source = self._text(node) if root_name(node) in self._wanted else None
        self.generic_visit(node)
        return _recorder("watch", node, source, "result") if source else node

    def _watched(self, node: ast.expr, role: str) -> ast.expr:
        if isinstance(node, ast.Starred):
            return node
        source = self._text(node)
        if syntax.is_literal(node):
            return _recorder("note", self.visit(node), source)
        is_result = isinstance(node, ast.Call) and root_name(node) in self._wanted and not is_assertion_call(node)
        visited: ast.expr = self.visit(node)
        return visited if is_result and role == "operand" else _recorder("watch", visited, source, role)


def _expects_error(handler: ast.ExceptHandler) -> bool:
    """Whether a handler is part of what is tested, rather than a way to print a failure and go on."""
    if any(isinstance(node, ast.Assert) for node in ast.walk(handler)):
        return True
    caught = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    return any(kind is not None and last_name(kind) not in _CATCH_ALLS for kind in caught)
