"""Shows a model how a prompt failed, and reads back its edit."""

import difflib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from feedback_lab.analysis.causes import Fate, fates
from feedback_lab.calls.gateway import Gateway
from feedback_lab.errors import EpisodeError, RunStopped
from feedback_lab.improving.refusals import Refusals
from feedback_lab.improving.settings import SearchSettings, Target
from feedback_lab.models.call import Call
from feedback_lab.models.model import Model
from feedback_lab.prompts import BUILT_IN, Template
from feedback_lab.reports.failures import CAUSE_WORDS, STATUS_WORDS
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.reasoning import strip_reasoning
from feedback_lab.support.secrets import redact
from feedback_lab.support.text import shortened, start_and_end
from feedback_lab.types import Episode, Request, Task, as_messages, as_text

_TEMPLATE = re.compile(r".*<template>(.*?)</template>", re.DOTALL)
# The episodes and the characters of each text to show. The later sizes are for a proposer with a small context.
_SIZES = ((5, 1200), (2, 400), (1, 120))
_FAULTS_SHOWN, _EDITS_SHOWN = 8, 6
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
        step = {"number": 1, "answer": "a", "feedback": "f", "summary": "s"}
        example = {
            "task": "t",
            "solved": False,
            "steps": [step],
            "faults": [dict.fromkeys(("requirement", "cause", "detail"), "x")],
        }
        sample: dict[str, object] = {
            "part": target.part,
            "k": 2,
            "blind": False,
            "prompt": "p",
            "variables": _MEANINGS,
            "max_words": 1,
        }
        sample |= {"episodes": 1, "solved": 0, "causes": {"c": 1}, "examples": [example], "tried": ["e"]}
        self.template = Template.load(Path(settings.proposer_prompt or BUILT_IN / "proposer.j2"), sample)
        familiar = "\n".join([self.template.source, *_MEANINGS.values()])
        self.refusals = Refusals(target, tasks, settings.max_prompt_tokens, familiar)

    async def edit(
        self, gateway: Gateway, number: int, prompt: str, episodes: Sequence[Episode], tried: Sequence[str]
    ) -> tuple[str, str | None]:
        """A new prompt, and the reason if it is refused."""
        for examples, length in _SIZES:
            try:
                text = self.template.render(self._values(number, prompt, episodes, tried, examples, length))
                reply = await gateway.reply(Call("", 0, "proposer", number, 0, self.model, Request(as_messages(text))))
            except EpisodeError as error:
                raise RunStopped(f"The proposer's call failed: {error}") from error
            if reply.stop != "out_of_context":
                break
        else:
            raise RunStopped(f"The proposer's prompt is too long for {self.model.id}. Name another with --proposer.")
        if not (found := _TEMPLATE.match(strip_reasoning(reply.text, (), self.model.reasoning_markers))):
            cut_off = reply.stop == "truncated"
            return (
                "",
                "the reply was cut off by max_tokens" if cut_off else "the reply has no <template> ... </template>",
            )
        new = redact(found[1].replace("\r\n", "\n").strip()) + "\n"
        return new, self.refusals.of(new)

    def _values(
        self, number: int, prompt: str, episodes: Sequence[Episode], tried: Sequence[str], examples: int, length: int
    ) -> dict[str, object]:
        faults = [[fate for fate in fates(episode) if fate.outcome != "repaired"] for episode in episodes]
        causes = Counter(_cause(fate) for found in faults for fate in found)
        # Each proposal reads other episodes, those with faults first.
        order = sorted(range(len(episodes)), key=lambda at: (not faults[at], digest([number, at])))
        shown = [at for at in order if faults[at] or self._target.part == "history"][:examples] or order[:examples]
        return {
            "part": self._target.part,
            "k": self._target.arm.conversation.k,
            "blind": self._target.blind,
            "prompt": prompt.strip(),
            "variables": {name: _MEANINGS.get(name, "see the current prompt") for name in self.refusals.variables},
            "max_words": self.refusals.max_tokens * 3 // 5,
            "episodes": len(episodes),
            "solved": sum(episode.attempts[-1].passed for episode in episodes),
            "causes": dict(causes.most_common()),
            "examples": [self._example(episodes[at], faults[at], length) for at in shown],
            "tried": tried[-_EDITS_SHOWN:],
        }

    def _example(self, episode: Episode, faults: Sequence[Fate], length: int) -> Mapping[str, object]:
        def fault(fate: Fate) -> dict[str, str]:
            # A proposer that knew the requirements could write them into a blind critic's prompt.
            if self._target.blind:
                return {"requirement": "", "cause": _cause(fate), "detail": ""}
            name = fate.requirement
            wording = start_and_end(episode.rubric.get(name, [""])[0], length)
            detail = start_and_end(episode.attempts[-1].details.get(name, ""), length // 2)
            return {"requirement": f"{name} ({wording})", "cause": _cause(fate), "detail": detail}

        steps = [
            {
                "number": number,
                "answer": start_and_end(attempt.answer or "", length),
                "feedback": start_and_end(attempt.feedback or "", length),
                "summary": start_and_end("\n".join(e.reply for e in attempt.exchanges if e.role == "history"), length),
            }
            for number, attempt in enumerate(episode.attempts, 1)
        ]
        return {
            "task": start_and_end(as_text(self._tasks[episode.task].messages), length),
            "solved": episode.attempts[-1].passed,
            "steps": steps if len(steps) <= 4 else [*steps[:2], *steps[-2:]],
            "faults": [fault(fate) for fate in faults[:_FAULTS_SHOWN]],
        }


def _cause(fate: Fate) -> str:
    cause = CAUSE_WORDS["broken" if fate.outcome == "restored" else fate.outcome]
    return f"{cause}, and {STATUS_WORDS[fate.feedback]}" if fate.feedback else cause


def edit_in_words(before: str, after: str) -> str:
    old, new = before.split(), after.split()
    changes = [
        each for each in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if each[0] != "equal"
    ]
    added = " ... ".join(filter(None, (" ".join(new[start:end]) for *_, start, end in changes)))
    removed = " ... ".join(filter(None, (" ".join(old[start:end]) for _, start, end, *_ in changes)))
    parts = [f'{verb} "{shortened(text, 200)}"' for verb, text in (("added", added), ("removed", removed)) if text]
    return " and ".join(parts) or "changed only the spacing"
