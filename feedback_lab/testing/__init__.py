"""For people who write components: generated inputs, ready contract checks and a scripted model."""

from feedback_lab.errors import missing_extra

try:
    from feedback_lab.testing.contracts import check_critic, check_history_strategy
    from feedback_lab.testing.strategies import histories, tasks, verdicts
except ModuleNotFoundError:
    raise ImportError(missing_extra("feedback_lab.testing", "testing")) from None

from feedback_lab.testing.scripted import ScriptedModel

__all__ = ["ScriptedModel", "check_critic", "check_history_strategy", "histories", "tasks", "verdicts"]
