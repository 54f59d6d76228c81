"""Assembles the program that a reply puts forward as its answer."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from feedback_lab.coding.snippets import syntax
from feedback_lab.coding.snippets.code_blocks import Block, find_blocks
from feedback_lab.coding.snippets.introductions import is_quotation
from feedback_lab.coding.snippets.prompt_code import prompt_code, with_signature
from feedback_lab.coding.snippets.syntax import Definition, Function, Import, root_name
from feedback_lab.support.reasoning import strip_reasoning

_PROMPT_IMPORT = re.compile(r"^(?:import [\w., ]+|from [\w.]+ import [\w, ]+)$", re.MULTILINE)
_READS_OR_WRITES = re.compile(r"\b(?:input\(|print\(|open\(|stdin|stdout)")
_DEFINITION = re.compile(r"\bdef \w|^class \w", re.MULTILINE)
_INDENTED = re.compile(r"^[ \t]+\S.*(?:\n+[ \t]+.*)*", re.MULTILINE)
_BROKEN_DEFINITION = re.compile(r"^(?:async +)?(?:def|class) +(\w+).*\n\s*\S", re.MULTILINE)


class _Statement:
    def __init__(self, node: ast.stmt) -> None:
        self.node = node
        self.binds = syntax.bound_names(node)

    @cached_property
    def reads(self) -> set[str]:
        return syntax.free_names(self.node)


@dataclass(frozen=True, slots=True, eq=False)
class _Candidate:
    code: str
    statements: list[_Statement] | None
    """None if the code has a syntax error."""
    quoted: bool
    """Introduced as an earlier or a wrong version."""


def extract_code(reply: str, wanted: Collection[str], prompt: str = "") -> str:
    """The latest definitions of the `wanted` names and all that they need, without demonstrations.

    Imports that the prompt shows need not be repeated. Returns "" if the reply holds no code.
    """
    text = _final_text(reply)
    blocks = find_blocks(text)
    candidates = _candidates(blocks)
    if missing := [name for name in wanted if not any(_claim(each, name, wanted=True) for each in candidates)]:
        candidates = _candidates(_with_bodies_completed(text, blocks, missing, prompt))
    chosen = _choose(candidates, wanted)
    # Its syntax error is the feedback. Falling back on an older block would grade what was withdrawn.
    if broken := [candidate for candidate in chosen if candidate.statements is None]:
        return broken[-1].code
    statements = [statement for candidate in chosen for statement in candidate.statements or ()]
    demonstrations = _demonstrations(statements, set(wanted))
    code = "\n".join(_without(candidate, demonstrations) for candidate in chosen)
    futures = {ast.unparse(part.node) for part in statements if _is_future(part.node)}
    return "\n".join([*sorted(futures), *_prompt_imports(prompt, statements), code]).strip("\n") if code.strip() else ""


def extract_script(reply: str) -> str:
    """The program that a reply puts forward, whole, for tests that run it and call nothing in it."""
    candidates = _candidates(find_blocks(_final_text(reply)))
    offered = [each for each in candidates if not each.quoted] or candidates
    # A block of sample input or output is often valid Python too.
    programs = [each for each in offered if _READS_OR_WRITES.search(each.code)] or offered
    return programs[-1].code if programs else ""


def given_by_prompt(code: str, prompt: str, wanted: Collection[str], given: Collection[str]) -> list[str]:
    """The prompt's statements that the answer or its tests rely on, and that the answer does not repeat.

    Of the `wanted` names, only the `given` ones may come from the prompt.
    """
    shown = prompt_code(prompt)
    if not shown.gives_anything:
        return []
    try:
        tree = syntax.parse(code)
    except syntax.UNPARSABLE:
        return []
    defined = _union(map(syntax.bound_names, tree.body))
    return shown.statements_for(syntax.outside_names(tree).union(given), defined | set(wanted).difference(given))


def _final_text(reply: str) -> str:
    return syntax.unix_newlines(strip_reasoning(reply)).encode(errors="replace").decode()


def _candidates(blocks: list[Block]) -> list[_Candidate]:
    candidates = [_candidate(block) for block in blocks if block.code.strip()]
    return sorted(candidates, key=lambda candidate: not candidate.quoted)


def _with_bodies_completed(text: str, blocks: list[Block], missing: list[str], prompt: str) -> list[Block]:
    shown = prompt_code(prompt)
    missing = [name for name in missing if name not in shown.given]
    asked = [name for name in missing if name in shown.stubs] or [name for name in missing if shown.asks_for(name)]
    names = asked or missing
    if len(names) != 1 or not (signature := shown.signature(names[0])):
        return blocks
    if whole := with_signature(text, signature):
        return [Block(whole)]
    if not any(block.as_written for block in blocks):
        # With no fence, only its indentation marks a body off from the prose.
        indented = [] if _DEFINITION.search(text) else _INDENTED.findall(text)
        return [*blocks, *(Block(with_signature(body, signature) or "") for body in indented)]
    bodies = [with_signature(block.as_written, signature) for block in blocks]
    # Beside a function of another name, a few lines are an excerpt of that function.
    if any(_DEFINITION.search(block.code) for block, body in zip(blocks, bodies, strict=True) if not body):
        return blocks
    return [replace(block, code=body or block.code) for block, body in zip(blocks, bodies, strict=True)]


def _union(sets: Iterable[set[str]]) -> set[str]:
    return set().union(*sets)


def _candidate(block: Block) -> _Candidate:
    quoted = is_quotation(block.introduction)
    try:
        body = syntax.parse(block.code).body
        statements = [_Statement(node) for node in body]
    except syntax.UNPARSABLE:
        return _Candidate(block.code, None, quoted)
    return _Candidate(block.code, statements, quoted)


def _claim(candidate: _Candidate, name: str, wanted: bool) -> int:
    """How strongly a block defines a name. A usage block's import or variable yields to a definition."""
    if candidate.statements is None:
        return 3 if name in _BROKEN_DEFINITION.findall(candidate.code) else 0
    claims = [0]
    for part in candidate.statements:
        if name in part.binds and not syntax.is_main_guard(part.node):
            if isinstance(part.node, Definition):
                claims.append(2 if _is_stub(part.node) else 3)
            elif isinstance(part.node, Import):
                claims.append(1 if wanted else 2)
            else:
                claims.append(3 if isinstance(getattr(part.node, "value", None), ast.Lambda) else 1)
    return max(claims)


def _is_stub(node: Definition) -> bool:
    return all(
        isinstance(part, ast.Pass) or (isinstance(part, ast.Expr) and isinstance(part.value, ast.Constant))
        for part in node.body
    )


def _choose(candidates: list[_Candidate], wanted: Collection[str]) -> list[_Candidate]:
    if len(candidates) < 2:
        return candidates
    chosen: list[_Candidate] = []
    needed = sorted(wanted)
    for name in needed:
        claims = {candidate: _claim(candidate, name, name in wanted) for candidate in reversed(candidates)}
        best = max(claims.values())
        owners = [candidate for candidate, claim in claims.items() if claim == best > 0]
        # Only a definition supersedes what a chosen block already has.
        if owners and (best == 3 or not set(owners) & set(chosen)):
            chosen.append(owners[0])
        for part in (part for candidate in chosen for part in candidate.statements or () if name in part.binds):
            needed += sorted(part.reads.difference(needed))
    if not chosen:
        # Running it will say which name is missing.
        return [next((block for block in reversed(candidates) if re.search(r"\bdef ", block.code)), candidates[-1])]
    imports = [candidate for candidate in candidates if _only_imports(candidate, wanted)]
    return imports + [candidate for candidate in candidates if candidate in chosen and candidate not in imports]


def _only_imports(candidate: _Candidate, wanted: Collection[str]) -> bool:
    parts = candidate.statements
    return bool(parts) and all(isinstance(part.node, Import) and part.binds.isdisjoint(wanted) for part in parts or ())


def _demonstrations(statements: list[_Statement], wanted: set[str]) -> set[ast.stmt]:
    """Top-level statements that try the answer out, and on which it does not depend."""
    if all(isinstance(part.node, Definition | Import) for part in statements):
        return set()
    needed = set(wanted)
    while more := _union(part.reads for part in statements if part.binds & needed) - needed:
        needed |= more
    own = _union(part.binds for part in statements if isinstance(part.node, Definition))
    tried = wanted | ({"input", "unittest", "doctest", "pytest"} - own)
    found: set[ast.stmt] = set()
    for part in statements:
        node = part.node
        if part.binds & needed or _changed_names(node) & needed:
            continue
        if isinstance(node, Function) and part.reads & tried:
            tried |= part.binds
        if isinstance(node, Definition | Import) or syntax.is_main_guard(node):
            continue
        reports = isinstance(node, ast.Assert) or (isinstance(node, ast.Expr) and root_name(node.value) == "print")
        if part.reads & (tried | own if reports else tried):
            found.add(node)
            tried |= part.binds
    return found


def _changed_names(statement: ast.stmt) -> set[str]:
    """What a statement may change in place, as ``table[n] = ...`` and ``table.append(...)`` do."""
    names = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load):
            names.add(root_name(node))
        elif isinstance(node, ast.Global):
            names.update(node.names)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            function = node.value.func
            if isinstance(function, ast.Attribute) and isinstance(function.value, ast.Name):
                names.add(function.value.id)
    return names


def _is_future(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and node.module == "__future__"


def _without(candidate: _Candidate, unwanted: set[ast.stmt]) -> str:
    lines = candidate.code.encode().split(b"\n")
    for part in reversed(candidate.statements or ()):
        node = part.node
        if node in unwanted or _is_future(node):
            first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
            before, after = lines[first][: node.col_offset], lines[last][node.end_col_offset :]
            # Another statement may share the line.
            lines[first : last + 1] = [before + b"pass" + after] if before or b";" in after else []
    return b"\n".join(lines).decode()


def _prompt_imports(prompt: str, statements: list[_Statement]) -> Iterator[str]:
    for line in dict.fromkeys(_PROMPT_IMPORT.findall(prompt)):
        with suppress(SyntaxError):
            unbound = syntax.bound_names(syntax.parse(line)) - _union(part.binds for part in statements)
            if any(name in part.reads for name in unbound for part in statements):
                yield line
