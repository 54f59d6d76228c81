"""Agents in the usual shapes. Their source is part of their calls' keys, so it must not be edited."""

import enum
import functools
import re
from dataclasses import dataclass
from pathlib import PurePosixPath

import stored_phrases

from feedback_lab import Experiment, Model, Reply, Requirement, Task
from feedback_lab.critics import Diagnostics
from feedback_lab.history_strategies import Truncated
from feedback_lab.testing import ScriptedModel
from feedback_lab.types import Usage, as_text


class Mood(enum.Enum):
    CALM = "calm"


SETTINGS = {"mood": Mood.CALM, "words": {"a", "b"}, "api_key": "unused", "folder": PurePosixPath("/data")}
CODE = re.compile(r"def (\w+)")
OURS = (
    Model("openai/gpt-6-luna", temperature=1, price={"input": 1, "output": 2}),
    Task("t", "A prompt.", [Requirement("r", "contains", "x")]),
    Experiment("tasks.jsonl", ["openai/gpt-6-luna"]),
    Reply("A reply."),
    Usage(1),
    Diagnostics(2),
    Truncated(2),
)


def _answer(messages, ending):
    if named := CODE.search(messages[0]["content"]):
        bodies = ["return x +", "return x / 0", "return x"]
        return f"```python\ndef {named[1]}(x):\n    {bodies[min(len(as_text(messages)) // 150, 2)]}\n```"
    return stored_phrases.numbered(stored_phrases.OPENING, len(as_text(messages))) + ending


def _closing(ending):
    def with_helpers(messages, tone=SETTINGS):
        return _answer(messages, f"{ending} {tone['mood'].value}")

    return with_helpers


with_helpers = _closing("!")


@dataclass
class Bot:
    ending: str

    @property
    def signature(self):
        return f"{self.ending} {len(OURS)}"

    async def __call__(self, messages):
        import stored_phrases as late

        return _answer(messages, late.numbered(self.signature, 1))


bot = Bot("?")
scripted = ScriptedModel('{"n": "two"}', rules={"did not pass": '"<<Title>> [a] *b* P.S. My answer is yes."'})


def _metered(ending, messages):
    return Reply(_answer(messages, ending), input_tokens=10, output_tokens=5)


metered = functools.partial(_metered, ".")
