"""A model that follows a script. Its output is for tests, and says nothing about real models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from feedback_lab.types import Message


@dataclass
class ScriptedModel:
    """Gives the reply of the first rule whose text is in the last message, or else `default`::

    ScriptedModel("Too long an answer.", rules={"at most 2 words": "Short now."})

    It goes by the prompt and not by call order, which concurrency does not keep. `prompts` lists what it was sent.
    """

    calls_no_model: ClassVar[bool] = True

    default: str
    rules: Mapping[str, str] | None = None

    def __post_init__(self) -> None:
        self.prompts: list[Sequence[Message]] = []

    async def __call__(self, messages: Sequence[Message]) -> str:
        self.prompts.append(messages)
        matches = (reply for text, reply in (self.rules or {}).items() if text in messages[-1]["content"])
        return next(matches, self.default)
