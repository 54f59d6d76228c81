"""What one run of a test command says about its tests, whatever format it said it in."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

Status = Literal["passed", "failed", "skipped", "not loaded"]
"""A runner reports a file that it could not build or import as if it were a test. That is "not loaded"."""

_LARGEST_FILE = 64 * 2**20
_PARAMETERS = re.compile(r"(?<=\w)\[.*\]$|<\w+>|-?\b(?=[a-f]*\d)[0-9a-f]+(?:\.\d+)?(?:e-\d+)?\b")


class Unreadable(Exception):
    """The results are missing or incomplete. The message says so to the actor."""


@dataclass(frozen=True)
class CaseResult:
    name: str
    status: Status
    message: str = ""
    """Why it failed, with none of the test's source."""
    trace: str = ""
    file: str = ""
    """Where the test is defined, if the results tell."""
    word: str = ""
    """What the test is called in that file. A documentation test has no name of its own."""
    switched_off: bool = False
    """It is skipped because the tests say so, and not because the code under test did."""
    passed_at_last: bool = False
    """The results hold a failure and then a pass. That is a retry, or two tests of one name."""


def files_within(folder: Path, paths: Iterable[Path]) -> list[Path]:
    """The tests may have left a link or a pipe, and we are outside the sandbox."""
    inside = (path for path in paths if path.parent.resolve().is_relative_to(folder.resolve()))
    return [path for path in inside if path.is_file() and not path.is_symlink()]


def content_of(file: Path, name: str) -> bytes:
    try:
        if file.stat().st_size > _LARGEST_FILE:
            raise Unreadable(f"{name} is too large to read")
        return file.read_bytes()
    except OSError as error:
        raise Unreadable(f"{name} cannot be read ({error.strerror})") from None


def before_the_stack(text: str) -> str:
    return re.split(r"\n\s+at |\n\s*>? *\d+ \|", text.strip())[0].strip()


def has_word(text: str, word: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text))


def without_parameters(name: str) -> str:
    """The part of a test's name that is the same on every run, even if its values are random."""
    return _PARAMETERS.sub("", name)


def is_script(name: str) -> bool:
    """Node reports a file as one test if it did not load, or ended before any test of its own ran."""
    return bool(re.fullmatch(r"\S+\.[cm]?[jt]sx?", name))


def with_unique_names(cases: Iterable[CaseResult]) -> list[CaseResult]:
    """Otherwise a pass could hide a failure of the same name."""
    uses: Counter[str] = Counter()
    unique = []
    for case in cases:
        name = stem = " ".join(case.name.split()) or "unnamed"
        while uses[name]:
            uses[stem] += 1
            name = f"{stem} #{uses[stem]}"
        uses[name] = 1
        unique.append(replace(case, name=name))
    return unique
