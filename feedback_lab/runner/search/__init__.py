"""Searches for a better prompt, and tests the finalist on tasks that the search never saw."""

from feedback_lab.runner.search.improving import improve
from feedback_lab.runner.search.settings import SearchSettings

__all__ = ["SearchSettings", "improve"]
