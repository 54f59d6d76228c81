"""What one run of a test command says about its tests, whatever format it said it in."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

Status = Literal["passed", "failed", "skipped", "not loaded"]
"""A runner reports a file that it could not build or import as if it were a test. That is "not loaded"."""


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
