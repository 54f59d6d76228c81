"""Works out which of the names in a task's tests stand for the answer."""

import ast
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeGuard

from feedback_lab.coding.snippets import syntax
from feedback_lab.coding.snippets.prompt_code import PromptCode, prompt_code
from feedback_lab.coding.snippets.splitting import PROVIDED_NAMES, Step, can_fail
from feedback_lab.coding.snippets.syntax import Definition, Function, root_name

ANSWER_MODULE = "solution"

_DECLARATION = re.compile(
    r"^(?:def|class) (\w+)|\b(?:write|implement|define|a function|named) `?(?:def )?(\w+)[(`]",
    re.MULTILINE | re.IGNORECASE,
)
_INDIRECT_USE = re.compile(r"\b(?:globals|eval|exec)\(|sys\.modules|import \*|import __main__|__main__ import")


@dataclass(frozen=True, slots=True)
class Subjects:
    wanted: frozenset[str]
    """The names that the tests take from the answer."""
    given: frozenset[str]
    """Those of them that the prompt provides, so that the answer need not repeat them."""
    redefined: frozenset[str]
    """Those of them that are also builtins."""
    copies: frozenset[str]
    """Those of them that the tests define too. Such a copy would pass any answer, so it is left out."""
    stand_ins: frozenset[str]
    """What the tests check in place of the answer, if they never use it."""


def find_subjects(tree: ast.Module, steps: Sequence[Step], prompt: str, reference: str) -> Subjects:
    nodes, code = syntax.walk(tree), prompt_code(prompt)
    free = syntax.outside_names(tree)
    aliases = [alias for node in nodes if _imports_answer(node) for alias in node.names]
    imported = {alias.name for alias in aliases}
    redefined = _redefined_builtins(free, nodes, f"{prompt}\n{reference}", stands_alone=not imported)
    wanted = (free - PROVIDED_NAMES) | redefined | imported
    libraries = {name for name in wanted - redefined - imported if _is_library(name, code, nodes)}
    own = {name: node for node in tree.body if (name := definition_name(node))}
    copies: set[str] = set()
    stand_ins: set[str] = set()
    # Beside `solution.double`, a `double` of the tests' own is what the answer is compared with.
    if (own or not wanted - libraries) and not any(map(_names_answers_module, nodes)):
        subjects = {name for name in wanted - libraries - imported if _may_be_asked_for(name, prompt)}
        subjects |= {alias.asname or alias.name for alias in aliases}.difference(own, "*")
        if wanted - libraries:
            copies = _copies_beside_the_answer(own, tree, steps, subjects, code, reference)
        else:
            copies = _copies_in_its_place(own, prompt, reference)
        if not (subjects or copies or _INDIRECT_USE.search(ast.unparse(tree))):
            # With no other sign, a helper of tests that look at the answer's files is not taken for a copy.
            is_certain = not wanted - libraries and "open" not in free
            stand_ins = {name for name in _own_functions(own, nodes) if is_certain or _shows_call(prompt, name)}
            stand_ins -= set() if is_certain else code.given.keys()
    wanted |= copies
    return Subjects(*map(frozenset, (wanted, _given(wanted, libraries, code), redefined, copies, stand_ins)))


def _names_answers_module(node: ast.AST) -> bool:
    if isinstance(node, ast.Name):
        return node.id == ANSWER_MODULE
    if isinstance(node, ast.alias):
        return node.name == ANSWER_MODULE and node.asname is not None
    texts = (getattr(child, "value", None) for child in ast.iter_child_nodes(node))
    return any(text in (ANSWER_MODULE, f"{ANSWER_MODULE}.py") for text in texts)


def _may_be_asked_for(name: str, prompt: str) -> bool:
    code = prompt_code(prompt)
    return syntax.mentions(prompt, name) and (name not in code.given or code.asks_for(name))


def _shows_call(prompt: str, name: str) -> bool:
    return re.search(rf"\b{name}[(`]", prompt) is not None


def _own_functions(own: Mapping[str, ast.stmt], nodes: list[ast.AST]) -> set[str]:
    """The functions and classes that the tests define and use, other than those that do the checking."""
    defined = {node.name for node in nodes if isinstance(node, Definition) and not _checks(node)}
    defined |= {name for name, node in own.items() if isinstance(node, ast.Assign)}
    return defined & {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}


def definition_name(node: ast.stmt) -> str | None:
    """The name of the one function or class that a statement defines or imports."""
    if isinstance(node, Definition):
        return node.name
    is_function = isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda)
    if is_function or (isinstance(node, ast.ImportFrom) and not _imports_answer(node)):
        names = syntax.bound_names(node)
        return names.pop() if len(names) == 1 else None
    return None


def _imports_answer(node: ast.AST) -> TypeGuard[ast.ImportFrom]:
    return isinstance(node, ast.ImportFrom) and node.module == ANSWER_MODULE


def _is_library(name: str, code: PromptCode, nodes: list[ast.AST]) -> bool:
    if not (code.imports(name) or name in sys.stdlib_module_names or name in ("np", "pd", "plt")):
        return False
    is_called = (isinstance(node, ast.Call) and getattr(node.func, "id", None) == name for node in nodes)
    return not code.asks_for(name) and (code.imports(name) or not any(is_called))


def _given(wanted: set[str], libraries: set[str], code: PromptCode) -> set[str]:
    """A whole function in the prompt is a helper only if something else is asked for. It may be the one to mend."""
    shown = {name for name in wanted.intersection(code.given) if not code.asks_for(name)}
    if any(name in code.stubs or (name not in code.given and code.asks_for(name)) for name in wanted):
        return shown
    return shown & libraries if wanted - libraries else set()


def _checks(node: ast.AST) -> bool:
    return getattr(node, "name", "").lower().startswith("test") or any(map(can_fail, syntax.walk(node)))


def _declared(names: Iterable[str], brief: str) -> set[str]:
    """Those of `names` that the brief asks for in so many words."""
    return {name for match in _DECLARATION.findall(brief) for name in match}.intersection(names) if names else set()


def _copies_in_its_place(own: Mapping[str, ast.stmt], prompt: str, reference: str) -> set[str]:
    """The tests take nothing else from the answer, so the best match for what the prompt wants is a copy."""
    code = prompt_code(prompt)
    declared = _declared({name for name, node in own.items() if isinstance(node, Function)}, prompt)
    plain = {name for name in own if not code.imports(name) and not name.lower().startswith("test")}
    asked = {name for name in plain if code.asks_for(name)}
    defined = {name for name in plain if not isinstance(own[name], ast.ImportFrom) and not _checks(own[name])}
    return declared | asked or {name for name in _declared(defined, reference) if syntax.mentions(prompt, name)}


def _copies_beside_the_answer(
    own: Mapping[str, ast.stmt],
    tree: ast.Module,
    steps: Sequence[Step],
    subjects: set[str],
    code: PromptCode,
    reference: str,
) -> set[str]:
    """What the prompt asks for, and some test checks without using the answer."""
    in_reference = _declared(own, reference)
    asked = {
        name
        for name in own
        if not code.imports(name) and not name.lower().startswith("test") and code.asks_for(name)
        if not reference or name in in_reference or name in code.stubs
    }
    if not asked:
        return set()
    reads: dict[str, set[str]] = {}
    for node in tree.body:
        for name in syntax.bound_names(node):
            reads.setdefault(name, set()).update(syntax.free_names(node))
    copies: set[str] = set()
    for step in steps:
        reached = list(syntax.free_names(step.node)) if step.test else []
        for name in reached:
            reached += reads.get(name, set()).difference(reached) if name not in asked else ()
        if subjects.isdisjoint(reached):
            copies |= asked.intersection(reached)
    return copies


def _redefined_builtins(free: set[str], nodes: list[ast.AST], brief: str, stands_alone: bool) -> set[str]:
    """Builtins that the task asks the answer to define, as in "write sum(a, b)"."""
    used = free & PROVIDED_NAMES
    declared = _declared(used, brief)
    if declared or free - used or not stands_alone:
        return declared
    called = {root_name(node) for node in nodes if isinstance(node, ast.Call)}
    return {name for name in used & called if _shows_call(brief, name)}
