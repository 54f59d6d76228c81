"""The report as one HTML file that works offline."""

from feedback_lab.results.reports.html.page import render

__all__ = ["render"]
