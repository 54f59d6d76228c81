"""Assertions on a run. Too little evidence fails as inconclusive, and an incomplete run never passes."""

from feedback_lab.results.gates.arm import ArmResult
from feedback_lab.results.gates.comparison import Comparison
from feedback_lab.results.gates.outcomes import GateFailed

__all__ = ["ArmResult", "Comparison", "GateFailed"]
