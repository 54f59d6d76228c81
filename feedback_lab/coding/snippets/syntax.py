"""Questions about Python syntax trees, asked of both answers and tests."""

import ast
import builtins
import re
import warnings
from collections.abc import Iterator

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef
Import = ast.Import | ast.ImportFrom

BUILTINS = frozenset(dir(builtins))

# What the parser raises on null bytes and on absurd nesting, besides SyntaxError.
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_SCOPES = Definition | ast.Lambda | ast.comprehension
_NAMED = Definition | ast.ExceptHandler | ast.MatchAs | ast.MatchStar
_LEAVES = (ast.Constant, ast.expr_context)


def children(node: ast.AST) -> list[ast.AST]:
    """Without constants and contexts, which are most of a test's nodes and name nothing."""
    found = []
    for field in node._fields:
        value = getattr(node, field, None)
        for child in value if type(value) is list else (value,):
            if isinstance(child, ast.AST) and not isinstance(child, _LEAVES):
                found.append(child)
    return found


def walk(tree: ast.AST) -> list[ast.AST]:
    nodes = [tree]
    for node in nodes:
        nodes += children(node)
    return nodes


def parse(source: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(source)


def parsed(source: str) -> ast.Module | None:
    """None if it is not Python."""
    try:
        return parse(source)
    except UNPARSABLE:
        return None


def unix_newlines(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


class Source:
    """Cuts nodes out of their text. ``ast.get_source_segment`` would split the text anew for each."""

    def __init__(self, text: str) -> None:
        self._lines = text.encode().split(b"\n")

    def of(self, node: ast.stmt | ast.expr) -> str:
        first = node.decorator_list[0] if isinstance(node, Definition) and node.decorator_list else node
        lines = self._lines[first.lineno - 1 : node.end_lineno]
        lines[-1] = lines[-1][: node.end_col_offset]
        lines[0] = lines[0][node.col_offset :]
        return b"\n".join(lines).decode()


def mentions(text: str, name: str) -> bool:
    return re.search(rf"(?<![A-Za-z0-9_]){re.escape(name)}(?![A-Za-z0-9_])", text) is not None


def root_name(node: ast.AST) -> str:
    """The name that a chain such as ``a.b[0].c()`` starts from, or ""."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def last_name(node: ast.AST) -> str:
    """The name that a chain such as ``a.b.c()`` ends with, or ""."""
    if isinstance(node, ast.Call):
        node = node.func
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def is_literal(node: ast.expr) -> bool:
    try:
        ast.literal_eval(node)
    except (ValueError, TypeError):
        return False
    return True


def does_nothing(node: ast.stmt) -> bool:
    """Such as `pass`, `...` or a docstring."""
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def is_future(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and node.module == "__future__"


def is_main_guard(node: ast.stmt) -> bool:
    return (
        isinstance(node, ast.If)
        and isinstance(node.test, ast.Compare)
        and ast.unparse(node.test) in ("__name__ == '__main__'", "'__main__' == __name__")
    )


def names_bound_by(node: ast.AST) -> Iterator[str]:
    """The names that this one node binds, its children aside."""
    if isinstance(node, ast.Name):
        if not isinstance(node.ctx, ast.Load):
            yield node.id
    elif isinstance(node, Import):
        yield from ((alias.asname or alias.name).partition(".")[0] for alias in node.names)
    elif isinstance(node, ast.arg):
        yield node.arg
    elif isinstance(node, _NAMED) and node.name:
        yield node.name


def bound_names(statement: ast.AST) -> set[str]:
    """The names that a statement binds in its own scope."""
    names = set(names_bound_by(statement))
    if not isinstance(statement, _SCOPES):
        for child in children(statement):
            names |= bound_names(child)
    return names


def free_names(tree: ast.AST) -> set[str]:
    """The names that are read in `tree` and bound nowhere in it."""
    read: set[str] = set()
    bound: set[str] = set()
    declared: set[str] = set()
    for node in walk(tree):
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else bound).add(node.id)
        elif isinstance(node, ast.Global):
            declared.update(node.names)
        elif not isinstance(node, ast.expr):
            bound.update(names_bound_by(node))
    return (read - bound) | declared


def outside_names(module: ast.Module) -> set[str]:
    """The names that a module reads and does not define. One statement's locals do not hide another's."""
    read = {name for statement in module.body for name in free_names(statement)}
    return read.difference(*map(bound_names, module.body))
