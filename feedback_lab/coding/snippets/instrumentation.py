"""Rewrites a task's tests into the program that the sandbox runs against each answer."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from typing import Any

from feedback_lab.coding.snippets import syntax
from feedback_lab.coding.snippets.splitting import (
    PROVIDED_NAMES,
    Step,
    equality_sides,
    fixtures,
    is_assertion_call,
    normalise,
    parse_tests,
    plan,
    starts_test_runner,
)
from feedback_lab.coding.snippets.subjects import ANSWER_MODULE, Subjects, definition_name, find_subjects
from feedback_lab.coding.snippets.syntax import Function, last_name, root_name
from feedback_lab.types import JsonObject

_HOOKS = {"setUpModule", "tearDownModule", "setup_module", "teardown_module", "setup_function", "teardown_function"}
_RUNS_A_SCRIPT = re.compile(rf"\b(?:stdin|input|runpy|subprocess|reload|{ANSWER_MODULE}\.py)\b")
_CATCH_ALLS = ("Exception", "BaseException", "AssertionError")


@dataclass(frozen=True, slots=True)
class Program:
    steps: tuple[Step, ...]
    subjects: Subjects
    job: JsonObject
    """What the sandbox's worker reads, apart from the answer."""
    runs_script: bool
    """The tests run the answer as a program, from a file."""
    takes_names: bool
    """The tests take names from the answer, so it is loaded before them."""

    def in_unittest_order(self) -> "Program":
        """unittest runs test cases by the names of their classes and methods."""
        order: list[int] = []
        for _, run in groupby(range(len(self.steps)), lambda at: self.steps[at].in_test_case):
            order += sorted(run, key=lambda at: self.steps[at].target if self.steps[at].in_test_case else ())
        if order == sorted(order):
            return self
        job = {**self.job, "steps": [self.job["steps"][at] for at in order]}
        return replace(self, steps=tuple(self.steps[at] for at in order), job=job)


@lru_cache(maxsize=1024)
def instrument(tests: str, prompt: str, reference: str) -> Program:
    # A tree of its own to rewrite, since the plan's nodes are cached.
    tree = parse_tests(tests)
    nodes = syntax.walk(tree)
    subjects = find_subjects(tree, plan(tests), prompt, reference)
    functions = {node.name for node in nodes if isinstance(node, Function)}
    rewriter = _Rewriter(tests, tree, set(subjects.wanted), functions - subjects.copies)
    steps = tuple(step for step in plan(tests) if step.test or definition_name(step.node) not in subjects.copies)
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    attributes |= {node.name for node in nodes if isinstance(node, ast.alias)}
    job: JsonObject = {
        "redefined": sorted(subjects.redefined),
        "shared": sorted(set(_shared_names(tree, prompt)) - subjects.copies),
        "modules": sorted({"math", *_modules(nodes)} - {ANSWER_MODULE, "__main__", "__future__"}),
        "attributes": sorted(attributes),
        "patched": sorted(attributes.intersection(_patched_names(nodes))),
        "patched_builtins": sorted(syntax.BUILTINS.intersection(_replaced_names(nodes))),
        "words": [word for word in ("ANY", "approx") if word in attributes],
        "starts_processes": "multiprocessing" in tests or "ProcessPoolExecutor" in attributes,
        "classes": sorted(node.name for node in nodes if isinstance(node, ast.ClassDef)),
        # Tests that call such a function themselves need no runner to.
        "hooks": sorted((_HOOKS & functions).difference(node.id for node in nodes if isinstance(node, ast.Name))),
        "pytest": _needs_pytest(steps, nodes, attributes),
        "reloads": not attributes.isdisjoint(("reload", "__file__")),
    }
    runs_script = ANSWER_MODULE in tests and _RUNS_A_SCRIPT.search(tests) is not None
    takes_names = bool(subjects.wanted - subjects.given) or any(map(_is_answers_attribute, nodes))
    job["steps"] = [
        {
            "source": "" if step.target else rewriter.source_of(step),
            "targets": [step.target] if step.target else step.launches,
            "test": step.test is not None,
            "must_assert": step.must_assert,
            "binds": [] if step.test else sorted(syntax.bound_names(step.node)),
        }
        for step in steps
    ]
    job["sites"] = rewriter.sites
    return Program(steps, subjects, job, runs_script, takes_names)


def _needs_pytest(steps: Sequence[Step], nodes: list[ast.AST], attributes: set[str]) -> bool:
    tests = [step.node for step in steps if step.target and not step.in_test_case]
    arguments = {each.arg for node in tests if isinstance(node, Function) for each in node.args.args}
    uses_pytest = not attributes.isdisjoint(("mark", "fixture")) and "pytest" in _modules(nodes)
    return bool(tests) and (uses_pytest or not arguments.isdisjoint(fixtures([])))


def _is_answers_attribute(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and root_name(node) == ANSWER_MODULE and node.attr != "__file__"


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


def _replaced_names(nodes: list[ast.AST]) -> Iterator[str]:
    """What the tests may replace among the builtins, as in ``patch("builtins.print")``."""
    for node in nodes:
        if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load) and "builtins" in root_name(node):
            yield node.attr
        elif isinstance(node, ast.Call) and last_name(node) in ("patch", "object", "multiple", "setattr"):
            texts = [getattr(part, "value", None) for argument in node.args[:2] for part in ast.walk(argument)]
            names = [text.rpartition(".")[2] for text in texts if isinstance(text, str)]
            names += [word.arg for word in node.keywords if word.arg]
            # The interpreter looks for `__import__` and its like in a way that cannot be redirected.
            yield from (name for name in names if not name.startswith("_"))


def _recorder(method: str, *arguments: ast.expr | str | int) -> ast.Call:
    values = [value if isinstance(value, ast.expr) else ast.Constant(value) for value in arguments]
    return ast.Call(ast.Attribute(ast.Name("__recorder__"), method), values, [])


class _Rewriter(ast.NodeTransformer):
    """Reports every assert to the recorder, along with every value that an assert could be fooled by."""

    def __init__(self, tests: str, tree: ast.Module, wanted: set[str], helpers: set[str]) -> None:
        self._source = syntax.Source(normalise(tests))
        self._statements = {(node.lineno, node.col_offset): node for node in tree.body}
        self._wanted, self._helpers = wanted, helpers
        self._may_raise = self._may_fail = False
        self._futures = ""
        assignments = [node for node in ast.walk(tree) if isinstance(node, ast.Assign)] if "Runner" in tests else []
        runners = [node for node in assignments if last_name(node.value) == "TextTestRunner"]
        self._runners = {name for node in runners for name in syntax.bound_names(node)}
        self.sites: list[JsonObject] = []

    def source_of(self, step: Step) -> str:
        node = self._statements[step.node.lineno, step.node.col_offset]
        if syntax.is_future(node):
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
        runs_suite = last_name(node.value) == "run" and root_name(node.value) in self._runners
        return ast.Pass() if runs_suite or starts_test_runner(node) else self.generic_visit(node)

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
