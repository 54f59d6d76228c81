"""The report as an HTML page that works offline."""

from feedback_lab.reports.html.folder import write_folder
from feedback_lab.reports.html.page import render, render_improvement

__all__ = ["render", "render_improvement", "write_folder"]
