"""The built-in designs: loops that people run, each as a critic, a history and prompt settings."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    table: Mapping[str, object]
    """As a user would write it under `[design.NAME]`. It reaches prompts, so it never changes."""
    summary: str
    departs: str
    """Where the design differs from its source."""


DESIGNS: dict[str, Entry] = {
    "own-retry": Entry(
        {"critic": "raw", "history": "full", "revise_note": ""},
        "An agent framework's own retry: the checks' messages as they are, and the whole conversation.",
        "It has no paper. The words are a framework's own only where its validators are the checks.",
    ),
    "self-refine": Entry(
        {"critic": "self-critique", "history": "full", "layout": "single"},
        "The actor criticises its own answer, and revises with every answer and critique in one prompt.",
        "In Madaan et al. (2023), the prompts hold examples for each kind of task, and the model decides when to stop. "
        "Here there are no examples, and the checks decide. So the actor learns that its answer failed, and never "
        "revises one that passed, which flatters the design.",
    ),
    "reflexion": Entry(
        {"critic": "reflection", "history": "reflections"},
        "The actor draws a lesson from the checks' results, and retries with its last answer and last three lessons.",
        "In Shinn et al. (2023), the prompts hold examples, and for code the model writes its own tests and keeps one "
        "reflection. Here there are no examples, the results come from your checks, and each of three reflections is "
        "kept with the results that led to it. A reflection is written without sight of the earlier ones.",
    ),
    "self-debug": Entry(
        {"critic": "explanation", "history": "full"},
        "For code: the actor gets the test results and its own line-by-line explanation of what it wrote.",
        "In Chen et al. (2023), the prompts hold examples, and the model judges its own code where tests are lacking. "
        "Here there are no examples, and the checks decide. Only the variant with test results and an explanation is "
        "built, not the one that traces execution. The explanation is a call of its own, made from the code alone.",
    ),
}
