"""A live loop's episodes, as an attempt log."""

import json
import logging
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Lock

from feedback_lab.errors import InputError
from feedback_lab.store.attempt_log import log_lines
from feedback_lab.support.files.writing import append_whole
from feedback_lab.support.secrets import redact
from feedback_lab.types import Episode, Task


class EpisodeLog:
    def __init__(self, path: Path) -> None:
        self._path, self._lock, self._last = path.expanduser().absolute(), Lock(), 0
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.open("ab").close()
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}. Choose another log.") from error

    def add(self, task: Task, given: object, episode: Episode) -> None:
        # A task that holds a function cannot be written, and so cannot be pinned from the log alone.
        with suppress(TypeError, ValueError):
            episode = replace(episode, input=json.loads(json.dumps(given, allow_nan=False)))
        with self._lock:
            # The time stands for the repeat, so that one id can come again, also in another process.
            self._last = max(self._last + 1, time.time_ns() // 1000)
            if not (lines := list(log_lines(replace(episode, repeat=self._last)))):
                return
            lines[0]["prompt"] = task.messages
            text = "".join(redact(json.dumps(line, default=str, skipkeys=True)) + "\n" for line in lines)
            try:
                append_whole(self._path, text.encode())
            except OSError as error:
                # The answer is paid for, and its caller needs it more than the log does.
                logging.getLogger("feedback_lab").warning("%s was not written: %s", self._path, error)
