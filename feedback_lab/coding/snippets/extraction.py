"""Assembles the program that a reply puts forward as its answer."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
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
_BINDS, _DECLARES, _DEFINES = 1, 2, 3


class _Statement:
    def __init__(self, node: ast.stmt) -> None:
        self.node = node
        self.binds = syntax.bound_names(node)

    @cached_property
    def reads(self) -> set[str]:
        return syntax.free_names(self.node)


class _Candidate:
    def __init__(self, block: Block) -> None:
        self.code = block.code
        self.quoted = is_quotation(block.introduction)
        """Introduced as an earlier or a wrong version."""
        try:
            self.statements, self.is_broken = [_Statement(node) for node in syntax.parse(block.code).body], False
        except syntax.UNPARSABLE:
            self.statements, self.is_broken = [], True

    def claim(self, name: str, wanted: bool) -> int:
        """How strongly it defines a name. A usage block's import or variable yields to a definition."""
        if self.is_broken:
            return _DEFINES if name in _BROKEN_DEFINITION.findall(self.code) else 0
        claims = [0]
        for node in (part.node for part in self.statements if name in part.binds):
            if isinstance(node, Definition):
                claims.append(_DECLARES if all(map(syntax.does_nothing, node.body)) else _DEFINES)
            elif isinstance(node, Import):
                claims.append(_BINDS if wanted else _DECLARES)
            elif not syntax.is_main_guard(node):
                claims.append(_DEFINES if isinstance(getattr(node, "value", None), ast.Lambda) else _BINDS)
        return max(claims)

    def only_imports(self, wanted: Collection[str]) -> bool:
        parts = self.statements
        return bool(parts) and all(isinstance(part.node, Import) and part.binds.isdisjoint(wanted) for part in parts)

    def without(self, unwanted: Collection[ast.stmt]) -> str:
        lines = self.code.encode().split(b"\n")
        for node in (part.node for part in reversed(self.statements) if part.node in unwanted):
            first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
            before, after = lines[first][: node.col_offset], lines[last][node.end_col_offset :]
            # Another statement may share the line.
            lines[first : last + 1] = [before + b"pass" + after] if before or b";" in after else []
        return b"\n".join(lines).decode()


def extract_code(reply: str, wanted: Collection[str], prompt: str = "") -> str:
    """The latest definitions of the `wanted` names and all that they need, without demonstrations.

    Imports that the prompt shows need not be repeated. Returns "" if the reply holds no code.
    """
    text = _final_text(reply)
    blocks = find_blocks(text)
    candidates = _candidates(blocks)
    if missing := [name for name in wanted if not any(each.claim(name, wanted=True) for each in candidates)]:
        candidates = _candidates(_with_bodies_completed(text, blocks, missing, prompt))
    chosen = _choose(candidates, wanted)
    # Its syntax error is the feedback. Falling back on an older block would grade what was withdrawn.
    if broken := [candidate for candidate in chosen if candidate.is_broken]:
        return broken[-1].code
    statements = [statement for candidate in chosen for statement in candidate.statements]
    # These must come first, whichever block has them.
    futures = {part.node for part in statements if syntax.is_future(part.node)}
    unwanted = futures | _demonstrations(statements, set(wanted))
    code = "\n".join(candidate.without(unwanted) for candidate in chosen)
    imports = [*sorted(set(map(ast.unparse, futures))), *_prompt_imports(prompt, statements)]
    return "\n".join([*imports, code]).strip("\n") if code.strip() else ""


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
    if not (shown.gives_anything and (tree := syntax.parsed(code))):
        return []
    defined = _union(map(syntax.bound_names, tree.body))
    return shown.statements_for(syntax.outside_names(tree).union(given), defined | set(wanted).difference(given))


def _final_text(reply: str) -> str:
    return syntax.unix_newlines(strip_reasoning(reply)).encode(errors="replace").decode()


def _candidates(blocks: list[Block]) -> list[_Candidate]:
    candidates = [_Candidate(block) for block in blocks if block.code.strip()]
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


def _choose(candidates: list[_Candidate], wanted: Collection[str]) -> list[_Candidate]:
    if len(candidates) < 2:
        return candidates
    chosen: list[_Candidate] = []
    needed = sorted(wanted)
    for name in needed:
        claims = {candidate: candidate.claim(name, name in wanted) for candidate in reversed(candidates)}
        best = max(claims.values())
        owners = [candidate for candidate, claim in claims.items() if claim == best > 0]
        # Only a definition supersedes what a chosen block already has.
        if owners and (best == _DEFINES or not set(owners) & set(chosen)):
            chosen.append(owners[0])
        for part in (part for candidate in chosen for part in candidate.statements if name in part.binds):
            needed += sorted(part.reads.difference(needed))
    if not chosen:
        # Running it will say which name is missing.
        return [next((block for block in reversed(candidates) if re.search(r"\bdef ", block.code)), candidates[-1])]
    imports = [candidate for candidate in candidates if candidate.only_imports(wanted)]
    return imports + [candidate for candidate in candidates if candidate in chosen and candidate not in imports]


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


def _prompt_imports(prompt: str, statements: list[_Statement]) -> Iterator[str]:
    for line in dict.fromkeys(_PROMPT_IMPORT.findall(prompt)):
        if tree := syntax.parsed(line):
            unbound = syntax.bound_names(tree) - _union(part.binds for part in statements)
            if any(name in part.reads for name in unbound for part in statements):
                yield line
