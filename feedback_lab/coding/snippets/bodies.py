"""Completes an answer that is only the body of the function that its prompt began."""

import ast
import copy
from collections.abc import Iterator
from contextlib import suppress

from feedback_lab.coding.snippets import syntax
from feedback_lab.coding.snippets.syntax import Definition, Function

_HEADER = "def _():\n"


def with_signature(text: str, signature: Definition) -> str | None:
    """The whole definition, or None if `text` is no body for it."""
    whole = copy.deepcopy(signature)
    function = next((node for node in reversed(getattr(whole, "body", ())) if isinstance(node, Function)), whole)
    if not isinstance(function, Function):
        return None
    parameters = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    for body, rest in _readings(text):
        # A body that returns nothing works on its arguments.
        uses_arguments = syntax.free_names(ast.Module(body, [])) & parameters
        if any(map(_returns, body)) or (text.lstrip("\n")[:1].isspace() and uses_arguments):
            function.body = body
            return "\n".join(map(ast.unparse, (whole, *rest)))
    return None


def _readings(text: str) -> Iterator[tuple[list[ast.stmt], list[ast.stmt]]]:
    """The body, and what follows it at the margin. It may be indented, or not, or have lost its first indent."""
    with suppress(*syntax.UNPARSABLE):
        yield syntax.parse(text).body, []
    for source in _HEADER + text, f"{_HEADER}    {text}", f"{_HEADER}{' ' * 8}{text}":
        with suppress(*syntax.UNPARSABLE):
            first, *rest = syntax.parse(source).body
            if isinstance(first, Function) and not any(map(_returns, rest)):
                yield first.body, rest


def _returns(node: ast.AST) -> bool:
    if isinstance(node, Definition | ast.Lambda):
        return False
    return isinstance(node, ast.Return | ast.Yield | ast.YieldFrom) or any(map(_returns, syntax.children(node)))
