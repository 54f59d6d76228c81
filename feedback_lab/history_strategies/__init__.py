"""The built-in history strategies.

A strategy's optional `verbatim_turns` says up to how many earlier attempts it is the same as `Full`.
"""

from feedback_lab.history_strategies.selective import BestSoFar, FeedbackOnly, Masked, Reflections
from feedback_lab.history_strategies.summarized import Summarized
from feedback_lab.history_strategies.verbatim import Full, Truncated

__all__ = ["BUILT_IN", "BestSoFar", "FeedbackOnly", "Full", "Masked", "Reflections", "Summarized", "Truncated"]

BUILT_IN: dict[str, type] = {
    "full": Full,
    "truncated": Truncated,
    "feedback-only": FeedbackOnly,
    "masked": Masked,
    "best-so-far": BestSoFar,
    "reflections": Reflections,
    "summarized": Summarized,
}
