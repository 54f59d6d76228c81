"""The built-in history strategies.

A strategy's optional `verbatim_turns` says up to how many earlier attempts it is the same as `Full`. Its optional
`goes_back_to(turns)` gives the turn that the next answer revises, and puts a repository's files back as that left them.
"""

from feedback_lab.history_strategies.against_regressions import Changes, Ledger, Rollback
from feedback_lab.history_strategies.selective import BestSoFar, FeedbackOnly, Masked, Reflections
from feedback_lab.history_strategies.summarized import Hybrid, Summarized
from feedback_lab.history_strategies.verbatim import Full, Truncated

__all__ = [
    "BUILT_IN",
    "BestSoFar",
    "Changes",
    "FeedbackOnly",
    "Full",
    "Hybrid",
    "Ledger",
    "Masked",
    "Reflections",
    "Rollback",
    "Summarized",
    "Truncated",
]

BUILT_IN: dict[str, type] = {
    "full": Full,
    "truncated": Truncated,
    "feedback-only": FeedbackOnly,
    "masked": Masked,
    "best-so-far": BestSoFar,
    "reflections": Reflections,
    "ledger": Ledger,
    "changes": Changes,
    "rollback": Rollback,
    "hybrid": Hybrid,
    "summarized": Summarized,
}
