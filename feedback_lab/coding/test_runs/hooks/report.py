"""Writes the results of one run of a test runner, for `reports.py` to read."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent
WORKSPACE, *EDITED = json.loads((FOLDER / "files.json").read_bytes())
"""The copy's path, and those of the files that the answer has changed."""

_WANTED = "FEEDBACK_LAB_REPORT"
_WORST_FIRST = ("not loaded", "failed", "skipped", "passed")


def is_wanted() -> bool:
    """Not from a runner that a test has started: its failures may be what that test expects."""
    return bool(os.environ.get(_WANTED))


def is_of_the_project(file: str) -> bool:
    return file.startswith(WORKSPACE) and "/site-packages/" not in file


def came_from_the_answer(error: BaseException | None) -> bool:
    while error:
        step = error.__traceback__
        while step:
            if step.tb_frame.f_code.co_filename in EDITED:
                return True
            step = step.tb_next
        # A test that skips because the code raised something else has decided that itself.
        error = error.__context__ if type(error.__context__).__name__ in ("Skipped", "SkipTest") else None
    return False


class Report:
    def __init__(self, runner: str) -> None:
        self._wanted = os.environ.pop(_WANTED)
        self._cases: dict[str, dict[str, Any]] = {}
        self._process = os.getpid()
        # It stays empty if the process ends before the runner does.
        self._file = FOLDER / "results" / f"{len(list((FOLDER / 'results').iterdir())):04}-{os.getpid()}.{runner}"
        self._file.touch()

    def add(self, name: str, status: str, **fields: object) -> None:
        """Of a test's set-up, subtests and clean-up, the worst result counts."""
        if name not in self._cases or _WORST_FIRST.index(status) < _WORST_FIRST.index(self._cases[name]["status"]):
            self._cases[name] = {"name": name, "status": status, **fields}

    def finish(self) -> None:
        if os.getpid() == self._process:
            self._file.write_text(json.dumps(list(self._cases.values())))
            os.environ[_WANTED] = self._wanted
