"""A live loop's requests, as an attempt log, and what was learnt about them later."""

import json
import logging
import math
import re
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from threading import Lock
from typing import SupportsFloat

from feedback_lab.errors import InputError
from feedback_lab.loop.transcript import unanswered
from feedback_lab.production.request import Ending
from feedback_lab.store.attempt_log import log_lines
from feedback_lab.support.files.writing import append_whole
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.secrets import redact
from feedback_lab.support.values import shown
from feedback_lab.types import JsonObject, Task


def _as_recorded(name: str, value: object) -> float:
    """Also from numpy's numbers, and decimals."""
    with suppress(TypeError, ValueError, OverflowError):
        if isinstance(value, SupportsFloat) and math.isfinite(value):
            return value if isinstance(value, int) else float(value)
    raise InputError(f"{name} is {shown(value)}. Record True, False or a number.")


class RequestLog:
    def __init__(self, path: Path, shares: Mapping[str, float]) -> None:
        self._path, self._lock, self._last = path.expanduser().absolute(), Lock(), 0
        self._split = dict(shares) if len(shares) > 1 else None
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.open("ab").close()
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}. Choose another log.") from error

    def add(self, request_id: str, task: Task, given: object, user: str | None, ending: Ending) -> None:
        self._append(request_id, partial(self._lines, task, given, user, ending))

    def _lines(self, task: Task, given: object, user: str | None, ending: Ending) -> list[JsonObject]:
        # The time stands for the repeat, so that one id can come again, also in another process.
        self._last = max(self._last + 1, time.time_ns() // 1000)
        episode = replace(ending.episode, repeat=self._last, attempts=ending.episode.attempts or [unanswered(task)])
        # A task that holds a function cannot be written, and so cannot be pinned from the log alone.
        with suppress(TypeError, ValueError):
            episode = replace(episode, input=json.loads(json.dumps(given, allow_nan=False)))
        lines = list(log_lines(episode))
        lines[0]["prompt"] = task.messages
        lines[-1] |= {"stopped": ending.stopped, "spent": asdict(ending.spent), "seconds": ending.seconds}
        lines[-1] |= {"user": digest(user)[:16]} if user is not None else {}
        lines[-1] |= {"split": self._split} if self._split else {}
        return lines

    def record(self, request_id: object, values: Mapping[str, object]) -> None:
        if not (isinstance(request_id, str) and re.fullmatch("[0-9a-f]{32}", request_id)):
            raise InputError(f"{shown(request_id)} is not a request's id. Give `outcome.id`.")
        if not values:
            raise InputError("Say what to record, as in record(outcome.id, accepted=False).")
        recorded = {name: _as_recorded(name, value) for name, value in values.items()}
        self._append(request_id, lambda: [{"recorded": recorded}])

    def _append(self, request_id: str, make_lines: Callable[[], Iterable[JsonObject]]) -> None:
        try:
            with self._lock:
                lines = ({"request": request_id, **line} for line in make_lines())
                text = "".join(redact(json.dumps(line, default=str, skipkeys=True)) + "\n" for line in lines)
                append_whole(self._path, text.encode())
        except Exception as error:
            # The answer is paid for, and its caller needs it more than the log does.
            message = "%s was not written, so a record of request %s is lost: %s"
            logging.getLogger("feedback_lab").warning(message, self._path, request_id, redact(str(error)))
