"""The code that a prompt shows: the signatures that it asks for, and the imports and helpers that it gives."""

import ast
import copy
import re
import sys
from collections.abc import Collection, Iterator
from functools import cached_property, lru_cache

from feedback_lab.coding.snippets import syntax
from feedback_lab.coding.snippets.code_blocks import find_blocks
from feedback_lab.coding.snippets.syntax import Definition, Function, Import

_HEADER = "def _():\n"
_SIGN_OF_CODE = re.compile(r"\b(?:def|class|import) |=")
_TOP_LEVEL_START = re.compile(r"^(?=(?:async +)?def |class |import |from )", re.MULTILINE)
_ORDER = re.compile(
    r"\b(?:(?:re)?(?:write|implement|define|factor)|create|complete|finish|fix|correct|repair|debug|change|modify"
    r"|update|improve|optimi[sz]e)\b((?:[^.\n]|\.(?=\w))*)",
    re.IGNORECASE,
)
_OFFER = re.compile(r"\b(?:us(?:e|es|ing)|call(?:s|ing)?|helper|given|provided|with|that|which)\b", re.IGNORECASE)


class PromptCode:
    def __init__(self, prompt: str) -> None:
        self._prompt = prompt
        self.stubs: dict[str, Definition] = {}
        """Definitions whose bodies are left for the answer."""
        self.given: dict[str, ast.stmt] = {}
        """Everything else that an answer may rely on, in the prompt's order."""
        self._star_imports: list[ast.stmt] = []
        blocks = find_blocks(syntax.unix_newlines(prompt)) if _SIGN_OF_CODE.search(prompt) else []
        for block in blocks:
            self._read(_statements(block.code))

    def _read(self, statements: list[ast.stmt]) -> None:
        last_definition = max((at for at, node in enumerate(statements) if isinstance(node, Definition)), default=0)
        for at, node in enumerate(statements):
            names = syntax.bound_names(node)
            if isinstance(node, Definition) and _is_unfinished(node):
                self.stubs[node.name] = node
            elif "*" in names and isinstance(node, ast.ImportFrom):
                self._star_imports += [node] * (node.module in sys.stdlib_module_names)
            elif isinstance(node, Definition | Import) or (
                # Any other variable is most likely an example of input or output.
                isinstance(node, ast.Assign | ast.AnnAssign)
                and (at < last_definition or all(len(name) > 1 and name.isupper() for name in names))
            ):
                self.given.update(dict.fromkeys(names, node))
        for name in self.stubs:
            self.given.pop(name, None)

    @property
    def gives_anything(self) -> bool:
        return bool(self.given or self._star_imports)

    @cached_property
    def _orders(self) -> str:
        """What follows "write" and the like, up to any words on what the answer may use."""
        return "\n".join(_OFFER.split(order)[0] for order in _ORDER.findall(self._prompt))

    def asks_for(self, name: str) -> bool:
        named = rf"(?m)^ {name}\b|\b{name}[(`]|\b(?:function|class|called|named) {name}\b|\b{name} (?:function|class)\b"
        return name in self.stubs or re.search(named, self._orders) is not None

    def imports(self, name: str) -> bool:
        return isinstance(self.given.get(name), Import)

    def signature(self, name: str) -> Definition | None:
        """A definition whose last function an answer could be the body of."""
        if shown := self.stubs.get(name):
            return shown
        for arguments in re.findall(rf"\b{re.escape(name)}\(([^()\n]*)\)", self._prompt):
            if tree := syntax.parsed(f"def {name}({arguments}): pass"):
                return tree.body[0] if isinstance(tree.body[0], Function) else None
        return None

    def statements_for(self, names: Collection[str], withheld: Collection[str]) -> list[str]:
        """The source of the statements that define `names` and all that those use, apart from `withheld`."""
        needed = [name for name in names if name not in withheld]
        for name in needed:
            if name in self.given:
                needed += syntax.free_names(self.given[name]).difference(needed, withheld)
        chosen = [node for name, node in self.given.items() if name in needed]
        unexplained = set(needed).difference(self.given, syntax.BUILTINS)
        stars = self._star_imports if unexplained else []
        return [ast.unparse(node) for node in (*stars, *dict.fromkeys(chosen))]


prompt_code = lru_cache(maxsize=256)(PromptCode)


def _statements(code: str) -> list[ast.stmt]:
    trees = [whole] if (whole := _completed(code)) else map(_completed, _TOP_LEVEL_START.split(code))
    return [node for tree in trees if tree for node in tree.body]


def _completed(code: str) -> ast.Module | None:
    """A prompt's code often stops short, at a signature."""
    return syntax.parsed(code) or syntax.parsed(f"{code}\n{' ' * 16}pass")


def _is_unfinished(node: Definition) -> bool:
    if isinstance(node, ast.ClassDef):
        return any(isinstance(part, Function) and _is_unfinished(part) for part in node.body)
    return all(
        syntax.does_nothing(part)
        or isinstance(part, Import)
        or (isinstance(part, ast.Raise) and syntax.last_name(part.exc or part) == "NotImplementedError")
        for part in node.body
    )


def with_signature(text: str, signature: Definition) -> str | None:
    """Completes an answer that is only the body of what its prompt began. None if `text` is no body for it."""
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
    if tree := syntax.parsed(text):
        yield tree.body, []
    for source in _HEADER + text, f"{_HEADER}    {text}", f"{_HEADER}{' ' * 8}{text}":
        if tree := syntax.parsed(source):
            first, *rest = tree.body
            if isinstance(first, Function) and not any(map(_returns, rest)):
                yield first.body, rest


def _returns(node: ast.AST) -> bool:
    if isinstance(node, Definition | ast.Lambda):
        return False
    return isinstance(node, ast.Return | ast.Yield | ast.YieldFrom) or any(map(_returns, syntax.children(node)))
