"""One recorded call, and how a call that is missing differs from those that are recorded."""

import difflib
import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

from feedback_lab.models.call import Call
from feedback_lab.store.state import storable
from feedback_lab.support.secrets import redact
from feedback_lab.types import Reply

_DIFF_LINES = 60
_IF_IT_VARIES = "\nIf the agent's requests differ in every run, set reuse_answers = true in its [model] table."


@dataclass(frozen=True, slots=True)
class Entry:
    task: str
    repeat: int
    role: str
    attempt: int
    model: str
    identity: str
    prompt: tuple[tuple[str, str], ...]
    reply: Reply
    sample: int = 0
    settings: str = ""
    """The rest of the request as JSON, such as the model's settings and the schema. Empty if it is not known."""

    @classmethod
    def of(cls, call: Call, reply: Reply) -> Self:
        prompt = tuple((message["role"], redact(message["content"])) for message in call.request.messages)
        model, request = call.model, call.request
        extras = [storable(each) for each in [request.extras()] if each]
        settings = json.dumps(
            [json.loads(model.storable_parts), request.schema, storable(list(request.states)), *extras]
        )
        place = call.task, call.repeat, call.role, call.attempt
        return cls(*place, model.id, model.identity, prompt, reply, call.sample, settings)

    @property
    def place(self) -> tuple[str, int, int, str]:
        return self.task, self.repeat, self.attempt, self.role

    def prompt_lines(self) -> list[str]:
        return [line for role, text in self.prompt for line in (f"[{role}]", *text.split("\n"))]


def explain_absence(call: Call, recorded: Collection[Entry], used: Collection[str]) -> str:
    wanted = Entry.of(call, Reply(""))
    attempt = f", attempt {call.attempt}" if call.attempt else ""
    repeat = f", repeat {call.repeat}" if call.repeat > 1 else ""
    lead = f"The {call.role}'s call for task {call.task}{repeat}{attempt} is not recorded."
    nearby = [entry for entry in recorded if entry.place == wanted.place]
    nearby = [entry for entry in nearby if entry.reply.key not in used] or nearby
    if not nearby:
        return lead if recorded else "This test has no recording yet."
    lines = wanted.prompt_lines()
    nearest = max(nearby, key=lambda entry: difflib.SequenceMatcher(None, entry.prompt_lines(), lines).ratio())
    if nearest.prompt == wanted.prompt:
        change = f"was {nearest.model}" if nearest.model != wanted.model else "had other settings, tools, files or code"
        return f"{lead} The prompt is the same, but the recorded model {change}."
    diff = list(difflib.unified_diff(nearest.prompt_lines(), lines, "recorded prompt", "new prompt", lineterm=""))
    varies = [_IF_IT_VARIES] * bool(call.request.http and call.role == "actor")
    return "\n".join([lead, "", *diff[:_DIFF_LINES], *["..."] * (len(diff) > _DIFF_LINES), *varies])
