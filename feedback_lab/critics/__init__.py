"""The built-in critics."""

from feedback_lab.critics.mechanical import Diagnostics, VerdictOnly
from feedback_lab.critics.model import LLMBlind, LLMRubric

__all__ = ["BUILT_IN", "Diagnostics", "LLMBlind", "LLMRubric", "VerdictOnly"]

BUILT_IN: dict[str, type] = {
    "verdict": VerdictOnly,
    "diagnostics": Diagnostics,
    "llm-blind": LLMBlind,
    "llm-rubric": LLMRubric,
}
