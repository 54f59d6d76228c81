"""Finds which file the words before a block name."""

import re
from collections.abc import Callable, Collection
from pathlib import PurePosixPath

_DECORATION = re.compile(
    r"^(?:#+ |[-*] |// ?|=+>? )?[*`\"' ]*(?:\d+\. )?(?:(?i:(?:new )?file(?:name)?|path)\**: ?)?[*`\"' ]*"
)
_LETTER = r"[^\s`*\"'<>|?;]"
_PATH = re.compile(rf"{_LETTER}*\.[A-Za-z]\w{{0,9}}|{_LETTER}*[/\\][\w.-]*\w")
# Only a folder at its start, or quotes, can tell a path with spaces from a sentence.
_PATH_WITH_SPACES = re.compile(rf"[\w.-]+/(?:{_LETTER}| )+\.[A-Za-z]\w{{0,9}}")
_NAMED_IN_FENCE = re.compile(r"""(?:title|file(?:name)?|path)=(?:"([^"]+)"|'?([^'\s]+))|(?:^\w+[: ] *|^)(\S+)$""")
_LONGEST_LABEL = 400


class Labels:
    def __init__(self, known: Collection[str], is_editable: Callable[[str], bool]) -> None:
        self.known, self._is_editable = known, is_editable
        self._suffixes = {PurePosixPath(name).suffix for name in known}

    def alone(self, line: str) -> str | None:
        """If the line is a path, with nothing around it but Markdown."""
        name = _DECORATION.sub("", line[:_LONGEST_LABEL].strip()).rstrip("*`\"':<= ").replace("\\_", "_")
        is_quoted = f"`{name}`" in line or f"**{name}**" in line
        with_spaces = _PATH_WITH_SPACES.fullmatch(f"./{name}" if is_quoted else name) and self._is_editable(name)
        is_one_path = len([word for word in name.split() if _PATH.fullmatch(word)]) < 2 or "." not in name.split()[0]
        return name if name in self.known or _PATH.fullmatch(name) or (with_spaces and is_one_path) else None

    def is_file(self, name: str | None) -> bool:
        return name is not None and (name in self.known or self._is_editable(name))

    def in_fence(self, info: str) -> str | None:
        found = _NAMED_IN_FENCE.search(info[:_LONGEST_LABEL])
        return self.alone(f"`{next(filter(None, found.groups()))}`") if found else None

    def files_in(self, text: str) -> list[str]:
        """The files that a sentence speaks of, of those that an answer may change or create."""
        words = (_unwrapped(word) for word in re.findall(r"`[^`\n]{1,400}`|[^\s`]{1,400}", text))
        return list(dict.fromkeys(word for word in words if word in self.known or self._is_new_file(word)))

    def mentioned(self, sentence: str) -> str | None:
        """The one file that a sentence gives a block to. A path just before its colon counts, editable or not."""
        last = _unwrapped(sentence.split()[-1]) if sentence.rstrip("*").endswith(":") else ""
        files = self.files_in(sentence[-_LONGEST_LABEL:])
        if len(files) == 1:
            return files[0]
        return last if not files and _PATH.fullmatch(last) else None

    def is_like_a_file(self, word: str) -> bool:
        """Unlike `math.sqrt` or "and/or"."""
        suffix = PurePosixPath(word).suffix
        return word in self.known or (bool(suffix) and ("/" in word or suffix in self._suffixes))

    def _is_new_file(self, word: str) -> bool:
        is_a_path = _PATH.fullmatch(word) or _PATH_WITH_SPACES.fullmatch(word)
        return self.is_like_a_file(word) and bool(is_a_path) and self._is_editable(word)


def _unwrapped(word: str) -> str:
    word = word.rstrip("*`\"'),:.!").lstrip("*`\"'")
    return (word[1:] if word.count("(") > word.count(")") and word[0] == "(" else word).removeprefix("./")
