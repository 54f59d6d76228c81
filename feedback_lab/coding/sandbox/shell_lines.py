"""Reads which programs a shell line will start, so that a missing one is found before the line is run."""

import json
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from itertools import dropwhile
from pathlib import Path

_ASSIGNMENT = re.compile(r"\w+=")
# The argument of `timeout`, or the descriptor before a redirection.
_NUMBER = re.compile(r"\d[\d.]*[smhd]?")
_WRAPPERS = {"!", "{", "env", "exec", "nice", "npx", "time", "timeout"}
_NOT_PROGRAMS = {"}", ":", "[", "cd", "echo", "exit", "false", "printf", "set", "test", "true", "ulimit", "wait"}
# After one of these, only running the line would tell what it starts or where it looks.
_UNPREDICTABLE = {".", "alias", "case", "command", "eval", "for", "if", "source", "type", "until", "which", "while"}
_SCRIPT_RUNNERS = {"npm", "pnpm", "yarn"}


def invocations(line: str, folder: Path) -> list[list[str]]:
    """The words of each simple command that is sure to be needed, those of package.json's scripts included."""
    found: list[list[str]] = []
    moved = False
    for words in _simple_commands(line):
        if words[0] in _UNPREDICTABLE or any(word.startswith("PATH=") for word in words):
            break
        moved = moved or words[0] == "cd"
        while words and (words[0] in _WRAPPERS or _ASSIGNMENT.match(words[0]) or _NUMBER.fullmatch(words[0])):
            found += [["npx"]] * (words[0] == "npx")
            words = words[1:]
        if not words or words[0] in (*_NOT_PROGRAMS, "export") or not re.fullmatch(r"[\w./][\w./+-]*", words[0]):
            continue
        # An earlier command may build a program that is named by its path.
        if "/" in words[0] and (found or moved):
            continue
        found.append(words)
        if not moved:
            script = (list(dropwhile(_ASSIGNMENT.match, each)) for each in _simple_commands(_script(words, folder)))
            found += [inner for inner in script if inner and _is_plain(inner)][:1]
    return found


def _is_plain(words: list[str]) -> bool:
    return bool(re.fullmatch(r"\w[\w.+-]*", words[0])) and words[0] not in _UNPREDICTABLE | _NOT_PROGRAMS | _WRAPPERS


def _script(words: list[str], folder: Path) -> str:
    names = [word for word in words[1:] if word != "run"]
    if words[0] in _SCRIPT_RUNNERS and names and (names[0] == "test" or words[1] == "run"):
        with suppress(OSError, ValueError, LookupError, TypeError):
            return str(json.loads((folder / "package.json").read_bytes())["scripts"][names[0]])
    return ""


def _simple_commands(line: str) -> Iterator[list[str]]:
    lexer = shlex.shlex(line.replace("\\\n", " "), posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split = " \t\r", True
    words: list[str] = []
    is_fallback = is_file = False
    # The shell reports an unclosed quote better than we could.
    with suppress(ValueError):
        for token in (*lexer, ";"):
            if not token or token.strip("();<>|&\n"):
                words += [token] * (not is_file)
                is_file = False
            elif "<<" in token or "()" in token or (words and "(" in token):
                yield from [words] * bool(words and not is_fallback and "()" not in token)
                return
            elif "<" in token or ">" in token:
                is_file = True
            else:
                yield from [words] * bool(words and not is_fallback)
                words, is_fallback = [], token.strip() == "||"
