"""The report as one HTML file that works offline."""

from feedback_lab.reports.html.page import render

__all__ = ["render"]
