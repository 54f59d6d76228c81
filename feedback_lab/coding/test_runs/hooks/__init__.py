"""Runs inside a project's own test runner, so that it reports on each test without being asked.

`reports.py` copies this folder into the sandbox. It runs on the project's Python, 3.7 or later, without feedback_lab.
"""
