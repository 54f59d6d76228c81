"""Test the feedback and history designs of language-model revision loops."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from feedback_lab.version import __version__ as __version__

if TYPE_CHECKING:
    from feedback_lab.agents.instructor_client import Instructor
    from feedback_lab.agents.pydantic_agent import PydanticAI
    from feedback_lab.api import arun, improve, load, run
    from feedback_lab.calls.own.loopback import gateway
    from feedback_lab.checks.check import Check, ModelCheck
    from feedback_lab.errors import InputError
    from feedback_lab.experiment.definition import Experiment
    from feedback_lab.models.model import Model, Provider
    from feedback_lab.production import Loop, LoopError, LoopOutcome
    from feedback_lab.protocols import CriticContext, HistoryContext
    from feedback_lab.results.improvement import Improvement
    from feedback_lab.results.result import Result
    from feedback_lab.types import Message, Outcome, Reply, Requirement, Task

# Loaded on first use, so that `--help` and pytest's start-up stay quick.
_HOMES = {
    "api": ("arun", "improve", "load", "run"),
    "errors": ("InputError",),
    "experiment.definition": ("Experiment",),
    "models.model": ("Model", "Provider"),
    "agents.pydantic_agent": ("PydanticAI",),
    "agents.instructor_client": ("Instructor",),
    "calls.own.loopback": ("gateway",),
    "checks.check": ("Check", "ModelCheck"),
    "production": ("Loop", "LoopError", "LoopOutcome"),
    "protocols": ("CriticContext", "HistoryContext"),
    "results.improvement": ("Improvement",),
    "results.result": ("Result",),
    "types": ("Message", "Outcome", "Reply", "Requirement", "Task"),
}
__all__ = [
    "Check",
    "CriticContext",
    "Experiment",
    "HistoryContext",
    "Improvement",
    "InputError",
    "Instructor",
    "Loop",
    "LoopError",
    "LoopOutcome",
    "Message",
    "Model",
    "ModelCheck",
    "Outcome",
    "Provider",
    "PydanticAI",
    "Reply",
    "Requirement",
    "Result",
    "Task",
    "arun",
    "gateway",
    "improve",
    "load",
    "run",
]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
