"""Reads files however they were saved. A file gives what a clean copy would, or an error that says why not."""

from feedback_lab.support.files.answers import read_answers
from feedback_lab.support.files.decoding import read_text
from feedback_lab.support.files.formats import read_records
from feedback_lab.support.files.records import Layout, Record

__all__ = ["Layout", "Record", "read_answers", "read_records", "read_text"]
