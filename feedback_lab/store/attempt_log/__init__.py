"""The attempt log, out and in: a line per attempt, which other programs can write too."""

from feedback_lab.store.attempt_log.reading import Log, read_log
from feedback_lab.store.attempt_log.writing import NOT_STARTED, export_lines, log_lines

__all__ = ["NOT_STARTED", "Log", "export_lines", "log_lines", "read_log"]
