"""Runs model-written code where it cannot reach the user's files, keys or network."""

from feedback_lab.coding.sandbox.settings import Sandbox

__all__ = ["Sandbox"]
