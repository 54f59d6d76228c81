"""Finds a test's own lines in editable files, where an answer could rewrite the test to fit its code."""

import re
from collections.abc import Iterator, Mapping
from itertools import takewhile

from feedback_lab.coding.test_runs.results import CaseResult

_PYTHON_EXAMPLE = re.compile(r"""^ *>>> (?:(?!"{3}|'{3}|\n *\n)[\s\S])*""", re.MULTILINE)
_RUST_EXAMPLE = re.compile(r"^ *//[/!] *```.*\n((?: *//[/!].*\n)*?) *//[/!] *```", re.MULTILINE)
_DEFINITION = re.compile(r"^ *(?:[\w()]+ )*?(?:def|class|fn|struct|enum|trait|mod) (\w+)", re.MULTILINE)
_LAYOUT = re.compile(r"(?:^|\s)(?:#|//) .*|[\s,;'\"]")


def is_example(case: CaseResult) -> bool:
    """A documentation test: cargo's has no name of its own, pytest's a dotted one, and unittest's is runTest."""
    return case.word in ("", "runTest") or (case.file.endswith(".py") and "." in case.word)


def source_of(case: CaseResult, files: Mapping[str, str | None]) -> list[str]:
    """Its lines, without layout or comments. Empty if it is not found in these files."""
    # Cargo names only a crate's top file, unittest no file for an example, and Node none for a test that passes.
    is_anywhere = not case.file or case.word == "runTest" or (case.word and case.file.endswith(("lib.rs", "main.rs")))
    lines: list[str] = []
    for name, text in sorted(files.items()):
        if text and (is_example(case) or case.word in text) and (is_anywhere or f"/{name}".endswith(f"/{case.file}")):
            text = text.replace("\r\n", "\n")
            lines += _examples(case, text) if is_example(case) else _functions(case.word, text)
    return list(filter(None, (_LAYOUT.sub("", line) for line in lines)))


def is_rewritten(case: CaseResult, files: Mapping[str, str], changes: Mapping[str, str | None]) -> bool:
    """A test may gain lines, or be laid out anew. It may not lose one."""
    old, new = source_of(case, {name: files.get(name) for name in changes}), source_of(case, changes)
    remaining = iter(new)
    return "".join(old) != "".join(new) and not all(line in remaining for line in old)


def _functions(word: str, text: str) -> Iterator[str]:
    name = re.escape(word)
    start = rf"\b(?:def|fn) {name}\(|\b(?:it|test)[.\w]*\(['\"`]{name}['\"`]"
    # Its decorators hold its parameters.
    for found in re.finditer(rf"^( *)(?=\S)(?:@.*\n(?:\1[ )\]].*\n)*\1)*.*?(?:{start}).*", text, re.MULTILINE):
        yield from found[0].split("\n")
        inside = re.compile(rf"{found[1]}[\s)]|\s*$")
        yield from takewhile(inside.match, text[found.end() :].split("\n"))


def _examples(case: CaseResult, text: str) -> Iterator[str]:
    """Python's examples follow the definition that they are about, and Rust's come before it."""
    owner = re.split(r"[ .:]", re.sub(r" #\d+$", "", case.name))[-1]
    owner = owner if owner in _DEFINITION.findall(text) else ""
    for found in _PYTHON_EXAMPLE.finditer(text):
        if ["", *_DEFINITION.findall(text[: found.start()])][-1] == owner:
            yield from found[0].split("\n")
    for found in _RUST_EXAMPLE.finditer(text):
        if ("" if "//!" in found[0] else [*_DEFINITION.findall(text[found.end() :]), ""][0]) == owner:
            yield from (line.strip()[3:] for line in found[1].split("\n"))
