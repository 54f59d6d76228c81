"""Searches for a better prompt, and tests the finalist on tasks that the search never saw."""

from feedback_lab.improving.improving import improve
from feedback_lab.improving.settings import SearchSettings

__all__ = ["SearchSettings", "improve"]
