"""Splits a task's Python tests into set-up and single tests."""

import ast
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from feedback_lab.coding.snippets import syntax
from feedback_lab.coding.snippets.syntax import Definition, Function, last_name, root_name
from feedback_lab.errors import InputError
from feedback_lab.types import TEST, Requirement, Task, as_text

# Public data sets' tests use `math` without importing it, because their references happen to.
PROVIDED_NAMES = syntax.BUILTINS | {"math"}

# pytest's own fixtures, apart from those that need its cache or its configuration files.
_FIXTURES = frozenset(
    {"tmp_path", "tmp_path_factory", "tmpdir", "tmpdir_factory", "monkeypatch", "recwarn", "request", "caplog"}
    | {"capsys", "capsysbinary", "capfd", "capfdbinary"}
)
_COMPOUND = ast.For | ast.While | ast.If | ast.With | ast.Try | ast.TryStar | ast.Match
_PREPARING = ast.Assign | ast.With | syntax.Import


@dataclass(frozen=True, slots=True)
class Step:
    """A statement to run, or with `target` a test function or method to call. Set-up has no `test` id."""

    node: ast.stmt
    test: str | None = None
    target: tuple[str, ...] = ()
    must_assert: bool = False
    """The test checks with plain asserts alone, so it proves nothing unless one of them runs."""
    in_test_case: bool = False
    launches: tuple[tuple[str, ...], ...] = ()
    """The tests that this statement hands to a runner of its own, whose verdict it would ignore."""


def split_tests(source: str) -> list[Requirement]:
    """One requirement for each test in `source`, in the order they run. Its value is the test's own id."""
    text = syntax.Source(normalise(source))
    requirements = []
    for step in plan(source):
        if step.test:
            sides = equality_sides(step.node.test) if isinstance(step.node, ast.Assert) else None
            expected = text.of(sides[1]) if sides and syntax.is_literal(sides[1]) else ""
            requirements.append(
                Requirement(step.test, TEST, step.test, description=text.of(step.node), expected=expected)
            )
    return requirements


def unknown_names(task: Task) -> list[str]:
    """Names that the tests call and that an answer could only guess."""
    tree = parse_tests(task.tests)
    nodes = syntax.walk(tree)
    if any(isinstance(node, ast.alias) and node.name == "*" for node in nodes):
        return []
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    helpers = {node.name for node in nodes if isinstance(node, Function)}
    called = {root_name(call) for call in calls}
    called |= {root_name(value) for call in calls if root_name(call) in helpers for value in call.args}
    prompt = as_text(task.messages)
    candidates = (called & syntax.outside_names(tree)) - PROVIDED_NAMES
    return sorted(name for name in candidates if not syntax.mentions(prompt, name))


def normalise(source: str) -> str:
    source = syntax.unix_newlines(source)
    # Dedenting also empties blank lines inside string literals, so it is kept for text that needs it.
    return textwrap.dedent(source) if source.lstrip("\n")[:1] in (" ", "\t") else source


def parse_tests(source: str) -> ast.Module:
    try:
        return syntax.parse(normalise(source))
    except SyntaxError as error:
        line = f": {error.text.strip()}" if error.text else ""
        raise InputError(f"the tests have a syntax error on line {error.lineno} ({error.msg}){line}") from None
    except syntax.UNPARSABLE as error:
        raise InputError(f"the tests are not valid Python: {error}") from None


def equality_sides(test: ast.expr) -> tuple[ast.expr, ast.expr] | None:
    """The actual and the expected side of ``a == b`` or ``a is b``."""
    if not (isinstance(test, ast.Compare) and len(test.ops) == 1 and isinstance(test.ops[0], ast.Eq | ast.Is)):
        return None
    left, right = test.left, test.comparators[0]
    named_first = isinstance(left, ast.Name) and left.id.startswith(("expect", "want"))
    return (right, left) if named_first or (syntax.is_literal(left) and not syntax.is_literal(right)) else (left, right)


def is_assertion_call(node: ast.AST) -> bool:
    """Such as ``self.assertEqual(...)``, ``np.testing.assert_allclose(...)`` or ``pytest.raises(...)``."""
    if not isinstance(node, ast.Call):
        return False
    name = last_name(node)
    return name.startswith("assert") or name == "raises" or (name, root_name(node)) == ("fail", "pytest")


def starts_test_runner(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and any(
        isinstance(call, ast.Call)
        and root_name(call) in ("unittest", "pytest")
        and last_name(call) in ("main", "TextTestRunner")
        for call in ast.walk(node)
    )


@lru_cache(maxsize=256)
def plan(source: str) -> tuple[Step, ...]:
    """The steps in running order. A test function runs where the file calls it, or else at the end."""
    steps: list[Step] = []
    helpers: dict[str, Definition] = {}
    waiting: dict[str, list[Step]] = {}
    collected: set[str] = set()
    body = parse_tests(source).body
    for node in body:
        if isinstance(node, Definition):
            # A second definition of a name would hide the first.
            steps += [*waiting.pop(node.name, []), Step(node)]
            if tests := list(_tests_defined_by(node, helpers, body)):
                waiting[node.name] = tests
                collected.add(node.name)
            helpers[node.name] = node
        elif isinstance(node, ast.Assert):
            steps.append(Step(node, "test"))
        elif isinstance(node, ast.Expr | _COMPOUND):
            reached = _reach(node, {name: value for name, value in helpers.items() if name not in collected})
            launched = [part.id for part in reached if isinstance(part, ast.Name) and part.id in collected]
            if any(map(can_fail, reached)):
                steps.append(Step(node, "test", must_assert=_asserts_plainly(reached)))
            elif launched and not any(isinstance(part, _PREPARING) for part in ast.walk(node)):
                steps += [step for name in launched for step in waiting.pop(name, [])]
            elif launched:
                # Its other statements may prepare those tests, so they run inside it and not apart.
                inside = [step.target for name in launched for step in waiting.pop(name, []) if step.in_test_case]
                has_runner = any(last_name(part) in ("TextTestRunner", "main") for part in reached)
                steps.append(Step(node, "test", launches=tuple(inside) if has_runner else ()))
            elif not any(map(starts_test_runner, reached)):
                steps.append(Step(node))
        else:
            steps.append(Step(node))
    steps += [step for tests in waiting.values() for step in tests]
    return tuple(_with_unique_ids(steps))


def _with_unique_ids(steps: list[Step]) -> Iterator[Step]:
    seen: Counter[str] = Counter()
    for step in steps:
        if step.test:
            seen[step.test] += 1
            if not step.target or seen[step.test] > 1:
                step = replace(step, test=f"{step.test}-{seen[step.test]}")
        yield step


def _tests_defined_by(node: Definition, helpers: Mapping[str, Definition], body: list[ast.stmt]) -> Iterator[Step]:
    if isinstance(node, ast.ClassDef):
        family = _family(node, helpers)
        bases = [last_name(base) for member in family for base in member.bases]
        is_case = any(base.endswith("TestCase") for base in bases)
        if node.name.startswith("Test") or is_case:
            methods = {part.name: part for member in family for part in member.body if isinstance(part, Function)}
            for name, method in methods.items():
                if name.startswith("test"):
                    plain = _asserts_plainly(_reach(method, helpers))
                    yield Step(method, f"{node.name}.{name}", (node.name, name), plain, is_case)
    elif node.name.startswith("test_") and _is_a_test(node, body):
        yield Step(node, node.name, (node.name,), _asserts_plainly(_reach(node, helpers)))


def _is_a_test(node: Function, body: list[ast.stmt]) -> bool:
    """Not a fixture, and not a helper that other statements call with its arguments."""
    required = len(node.args.posonlyargs) + len(node.args.args) - len(node.args.defaults)
    if node.decorator_list or not required:
        return not any(last_name(decorator) == "fixture" for decorator in node.decorator_list)
    if any(node.name in syntax.free_names(other) for other in body):
        return False
    if unknown := [each.arg for each in node.args.args[:required] if each.arg not in fixtures(body)]:
        raise InputError(
            f"{node.name} on line {node.lineno} of the tests takes {unknown[0]}, and nothing calls it. "
            f"Call it, remove the argument, or define {unknown[0]} among the tests' pytest fixtures."
        )
    return True


def fixtures(body: list[ast.stmt]) -> set[str]:
    """The names of the pytest fixtures that these tests can use."""
    names = set(_FIXTURES)
    for node in body:
        for decorator in node.decorator_list if isinstance(node, Function) else ():
            if last_name(decorator) == "fixture":
                renamed = [word.value for word in getattr(decorator, "keywords", ()) if word.arg == "name"]
                names |= syntax.bound_names(node) | {getattr(value, "value", "") for value in renamed}
    return names


def _family(node: ast.ClassDef, helpers: Mapping[str, Definition]) -> list[ast.ClassDef]:
    """A class after its ancestors in the same file."""
    others = {name: helper for name, helper in helpers.items() if name != node.name}
    parents = [others.get(last_name(base)) for base in reversed(node.bases)]
    classes = [parent for parent in parents if isinstance(parent, ast.ClassDef)]
    return [*(member for parent in classes for member in _family(parent, others)), node]


def _reach(start: ast.AST, helpers: Mapping[str, Definition]) -> list[ast.AST]:
    """Every node of `start`, and of the helpers that it uses directly or through others."""
    unvisited = dict(helpers)
    nodes = list(ast.walk(start))
    for node in nodes:
        if isinstance(node, ast.Name) and node.id in unvisited:
            nodes.extend(ast.walk(unvisited.pop(node.id)))
    return nodes


def can_fail(node: ast.AST) -> bool:
    return isinstance(node, ast.Assert) or (isinstance(node, ast.Raise) and bool(node.exc)) or is_assertion_call(node)


def _asserts_plainly(nodes: list[ast.AST]) -> bool:
    checks = [node for node in nodes if can_fail(node) or isinstance(node, ast.Try | ast.TryStar)]
    return bool(checks) and all(
        isinstance(check, ast.Assert) and not isinstance(check.test, ast.Constant) for check in checks
    )
