"""Runs a tested design on live inputs."""

from feedback_lab.production.loop import Loop
from feedback_lab.production.outcome import LoopError, LoopOutcome

__all__ = ["Loop", "LoopError", "LoopOutcome"]
