"""Reads files as people really save them: each gives the clean file's result, or a message with the cause."""

from feedback_lab.support.files.answers import read_answers
from feedback_lab.support.files.decoding import read_text
from feedback_lab.support.files.formats import read_records
from feedback_lab.support.files.records import Layout, Problems, Record

__all__ = ["Layout", "Problems", "Record", "read_answers", "read_records", "read_text"]
