"""Shows a model how a prompt fared, and reads back its edit."""

import difflib
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from feedback_lab.calls.gateway import Gateway
from feedback_lab.errors import EpisodeError, RunStopped
from feedback_lab.improving.bench import tokens_a_revision
from feedback_lab.improving.examples import Example, cause_of, faults_of
from feedback_lab.improving.refusals import Refusals
from feedback_lab.improving.settings import SearchSettings, Target
from feedback_lab.models.call import Call
from feedback_lab.models.model import Model
from feedback_lab.prompts import BUILT_IN, Template
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.reasoning import strip_reasoning
from feedback_lab.support.secrets import redact
from feedback_lab.support.text import shortened
from feedback_lab.types import Episode, Request, Task, as_messages

_TEMPLATE = re.compile(r".*<template>(.*?)</template>", re.DOTALL)
# How many unsolved episodes, solved ones, earlier edits and characters of each text to show. The later sizes are for a
# proposer with a small context.
_SIZES = ((5, 2, 8, 1200), (2, 1, 3, 400), (1, 0, 1, 120))
_REQUIREMENT = "each with id, description, satisfied and detail (what its check found)"
_MEANINGS = {
    "task": "the task, as text",
    "messages": "the task as a list of messages, each with role and content",
    "answer": "the answer that failed",
    "attempt": "its number, from 1",
    "earlier": "the attempts before it, each with number, answer and feedback. It is empty at first",
    "score": "the answer's score, from 0 to 1",
    "requirements": f"all requirements, {_REQUIREMENT}",
    "failed": f"the requirements that the answer failed, {_REQUIREMENT}",
    "satisfied": "the requirements that it satisfied, in the same form",
    "output": "what the tests printed, if the task is a repository. Otherwise it is empty",
    "reference": "a model answer, which the actor must not be given",
    "metadata": "the task's own data. Read only the keys that the current prompt reads",
    "turns": "the attempts to sum up, each with number, answer and feedback",
    "max_words": "the length that the user set for a summary",
}


class Proposer:
    def __init__(self, target: Target, model: Model, tasks: Sequence[Task], settings: SearchSettings) -> None:
        self._target, self.model, self._tasks = target, model, {task.id: task for task in tasks}
        found = dict.fromkeys(("requirement", "satisfied", "cause", "detail"), "x")
        step = dict.fromkeys(("answer", "shown", "feedback", "summary", "tokens"), "x")
        steps = [{**step, "number": 1, "passed": False, "verdicts": [found]}]
        example = {"task": "t", "tools": "t", "solved": False, "steps": steps, "faults": [found]}
        sample: dict[str, object] = {"part": target.part, "has_model": target.has_model, "k": 2, "blind": False}
        sample |= {"prompt": "p", "variables": _MEANINGS, "max_words": 1, "episodes": 1, "solved": 0, "tokens": 1}
        sample |= {"causes": {"c": 1}, "examples": [example], "kept": ["e"], "tried": ["e"]}
        self.template = Template.load(Path(settings.proposer_prompt or BUILT_IN / "proposer.j2"), sample)
        familiar = "\n".join([self.template.source, *_MEANINGS.values()])
        self.refusals = Refusals(target, tasks, settings.max_prompt_tokens, familiar)

    async def edit(
        self,
        gateway: Gateway,
        number: int,
        prompt: str,
        episodes: Sequence[Episode],
        kept: Sequence[str],
        tried: Sequence[str],
    ) -> tuple[str, str | None]:
        """A new prompt, and the reason if it is refused."""
        # Each proposal reads other episodes.
        shuffled = [episodes[at] for at in sorted(range(len(episodes)), key=lambda at: digest([number, at]))]
        values = self._values(prompt, episodes)
        for unsolved, solved, edits, length in _SIZES:
            shown = [each for each in shuffled if not each.solved][:unsolved]
            shown += [each for each in shuffled if each.solved][: max(solved, unsolved - len(shown))]
            values["examples"] = [Example(self._target, self._tasks[e.task], e, length).values() for e in shown]
            try:
                text = self.template.render(values | {"kept": kept[-edits:], "tried": tried[-edits:]})
                reply = await gateway.reply(Call("", 0, "proposer", number, 0, self.model, Request(as_messages(text))))
            except EpisodeError as error:
                raise RunStopped(f"The proposer's call failed: {error}") from error
            if reply.stop != "out_of_context":
                break
        else:
            raise RunStopped(f"The proposer's prompt is too long for {self.model.id}. Name another with --proposer.")
        if not (found := _TEMPLATE.match(strip_reasoning(reply.text, (), self.model.reasoning_markers))):
            if reply.stop == "truncated":
                return "", "the reply was cut off by max_tokens"
            return "", "the reply has no <template> ... </template>"
        new = redact(found[1].replace("\r\n", "\n").strip()) + "\n"
        return new, self.refusals.of(new)

    def _values(self, prompt: str, episodes: Sequence[Episode]) -> dict[str, object]:
        causes = Counter(cause_of(fate) for episode in episodes for fate in faults_of(episode))
        return {
            "part": self._target.part,
            "has_model": self._target.has_model,
            "k": self._target.arm.conversation.k,
            "blind": self._target.blind,
            "prompt": prompt.strip(),
            "variables": {name: _MEANINGS.get(name, "see the current prompt") for name in self.refusals.variables},
            "max_words": self.refusals.max_tokens * 3 // 5,
            "episodes": len(episodes),
            "solved": sum(episode.attempts[-1].passed for episode in episodes),
            "causes": dict(causes.most_common()),
            "tokens": round(fmean(map(tokens_a_revision, episodes))),
        }


def edit_in_words(before: str, after: str) -> str:
    old, new = before.split(), after.split()
    steps = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    changes = [step for step in steps if step[0] != "equal"]
    added = " ... ".join(filter(None, (" ".join(new[start:end]) for *_, start, end in changes)))
    removed = " ... ".join(filter(None, (" ".join(old[start:end]) for _, start, end, *_ in changes)))
    parts = [f'{verb} "{shortened(text, 200)}"' for verb, text in (("added", added), ("removed", removed)) if text]
    return " and ".join(parts) or "changed only the spacing"
