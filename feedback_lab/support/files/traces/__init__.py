"""Reads what a product recorded, and finds in it tasks, their first answers and the retries."""

from feedback_lab.support.files.traces.conversation import Conversation, Skip
from feedback_lab.support.files.traces.reading import read_traces
from feedback_lab.support.files.traces.rows import rows_of

__all__ = ["Conversation", "Skip", "read_traces", "rows_of"]
