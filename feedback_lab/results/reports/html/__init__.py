"""The report as an HTML page that works offline."""

from feedback_lab.results.reports.html.folder import write_folder
from feedback_lab.results.reports.html.page import render

__all__ = ["render", "write_folder"]
