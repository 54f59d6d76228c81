"""The built-in critics."""

from feedback_lab.critics.against_regressions import KeepPassing, LLMKeepPassing, OneAtATime
from feedback_lab.critics.combined import Combined
from feedback_lab.critics.introspective import Explanation, Reflection, SelfCritique
from feedback_lab.critics.mechanical import Diagnostics, Raw, VerdictOnly
from feedback_lab.critics.model import LLMBlind, LLMRubric
from feedback_lab.critics.output import RawOutput, TrimmedOutput
from feedback_lab.critics.template import Templated

__all__ = [
    "BUILT_IN",
    "Combined",
    "Diagnostics",
    "Explanation",
    "KeepPassing",
    "LLMBlind",
    "LLMKeepPassing",
    "LLMRubric",
    "OneAtATime",
    "Raw",
    "RawOutput",
    "Reflection",
    "SelfCritique",
    "Templated",
    "TrimmedOutput",
    "VerdictOnly",
]

BUILT_IN: dict[str, type] = {
    "verdict": VerdictOnly,
    "diagnostics": Diagnostics,
    "raw": Raw,
    "keep-passing": KeepPassing,
    "one-at-a-time": OneAtATime,
    "template": Templated,
    "combined": Combined,
    "raw-output": RawOutput,
    "trimmed-output": TrimmedOutput,
    "self-critique": SelfCritique,
    "reflection": Reflection,
    "explanation": Explanation,
    "llm-keep-passing": LLMKeepPassing,
    "llm-blind": LLMBlind,
    "llm-rubric": LLMRubric,
}
