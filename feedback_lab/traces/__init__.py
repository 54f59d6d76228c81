"""Reads what a product recorded, and finds in it tasks, their first answers and the retries."""

from feedback_lab.traces.conversation import Conversation, Skip
from feedback_lab.traces.reading import Traces, read_traces
from feedback_lab.traces.retries import Meaning
from feedback_lab.traces.rows import rows_of

__all__ = ["Conversation", "Meaning", "Skip", "Traces", "read_traces", "rows_of"]
