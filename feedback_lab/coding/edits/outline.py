"""The names that a file defines, in any language. They show whether a block is all of the file or a part of it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import PurePosixPath
from typing import Literal

Kind = Literal["section", "value", "call", "import"]
"""A section is a function, a type or a heading: anything that has a body."""

_PROSE = ("", ".md", ".mdx", ".markdown", ".rst", ".txt", ".adoc")
_LONGEST_LINE = 300
_NOT_A_NAME = r"(?!(?:if|elif|else|for|while|do|switch|match|case|try|catch|except|finally|with|return|await|new)\b)"
_MODIFIER = r"(?:pub(?:\(\w+\))?|export|default|async|public|private|static|final|abstract)"
_KEYWORD = r"(?:def|fn|func|fun|function|class|struct|enum|trait|interface|impl|module|sub)"
IMPORT = re.compile(r"(?:import|from \S+ import|use|using|#include)\b.*?(\w+)\W*?(?: from .*)?$")
_FORMS: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    ("import", IMPORT),
    ("section", re.compile(rf"\s*(?:{_MODIFIER} )*{_KEYWORD}(?:<.*?>)? (?:\(.*?\) )?([\w$]+)")),
    # A function or a method that has no keyword, as in C, Java and the shell.
    ("section", re.compile(rf"\s*{_NOT_A_NAME}(?:[\w<>\[\],:*&]+ )*[*&]?([\w$:]+) ?\([^'\"(]*\)[^=(]*\{{(?:.*\}})?$")),
    ("section", re.compile(r"\[+([^\]]+)\]+$|(?:export )?(?:const|let|var) ([\w$]+).*=.*(?:=>|function)")),
    # An assignment, a key of YAML or JSON, or a selector of CSS.
    ("value", re.compile(r"""(?:[\w$]+ )*([\w$.-]+) *[=:]|\s*"([^"]+)":|([\w$.#][^{(=]*?) *\{""")),
    ("call", re.compile(r"([\w$.]+)\(")),
)
WORD = re.compile(r"[\w$]+")
_HEADING = re.compile(r"#{1,6} +(.+)")


def is_prose(path: str) -> bool:
    name = PurePosixPath(path)
    return name.suffix.lower() in _PROSE and (bool(name.suffix) or name.name.isupper())


def outline(path: str, lines: Iterable[str]) -> list[tuple[Kind, str]]:
    return list(dict.fromkeys(_headings(lines) if is_prose(path) else _definitions(lines)))


def used_by(path: str, lines: Iterable[str], users: Collection[str]) -> set[str]:
    """The words that these definitions or unindented lines use, and that what they use does in its turn."""
    uses: dict[str, set[str]] = defaultdict(set)
    around: dict[int, str] = {}
    for line in () if is_prose(path) else lines:
        depth, defined = len(line) - len(line.lstrip()), outline(path, [line])
        around = {at: name for at, name in around.items() if at < depth}
        own = {name for _, name in defined}
        if not around or any(kind == "section" for kind, _ in defined):
            around[depth] = min(own, default=line)
        uses[around[max(around)]] |= set(WORD.findall(line)) - own
    found: set[str] = set()
    while users := {word for user in users for word in uses.pop(user, ())}:
        found.update(users)
    return found


def _headings(lines: Iterable[str]) -> Iterator[tuple[Kind, str]]:
    return (("section", found[1].strip()) for found in map(_HEADING.match, lines) if found)


def _definitions(lines: Iterable[str]) -> Iterator[tuple[Kind, str]]:
    in_docstring = False
    for line in lines:
        for kind, form in () if in_docstring else _FORMS:
            if found := form.match(line[:_LONGEST_LINE].rstrip()):
                yield kind, next(filter(None, found.groups()))
                break
        in_docstring ^= line.count('"""') % 2 == 1
