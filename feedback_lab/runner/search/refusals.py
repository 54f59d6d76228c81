"""Reasons to refuse a candidate prompt before any call is made with it."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import cast

from feedback_lab.errors import EpisodeError, InputError
from feedback_lab.history_strategies import Summarized
from feedback_lab.prompts import AnyMetadata, Template
from feedback_lab.protocols import Ask, CriticContext, Turn
from feedback_lab.runner.search.target import Target
from feedback_lab.support.text import estimate_tokens
from feedback_lab.types import Finding, Task, as_text

# Chinese and Japanese have no spaces, so each of their characters is a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")
_CODE = re.compile(r"\{[{%#].*?[}%#]\}", re.DOTALL)
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")
_WORDS_IN_A_COPY = 6
_SHORTEST_VALUE = 3
_ROOM_TO_GROW = 300

# A template is tried out with these marks as its values, to see which of them it shows.
_MARKS = {
    "task": ("\0task", "the task"),
    "answer": ("\0answer", "the answer"),
    "failed": ("\0failed", "the failed requirements"),
    "reference": ("\0reference", "the reference"),
    "feedback": ("\0feedback", "the feedback"),
}
_NEEDED = {"critic": ("task", "answer", "failed", "reference"), "history": ("feedback",)}
_PRIVATE = ("reference", "metadata")


class Refusals:
    def __init__(self, target: Target, tasks: Sequence[Task], max_tokens: int | None, familiar: str) -> None:
        """Words in the `familiar` text are not taken for copies, since the proposer is given them in any case."""
        self._target, self._tasks, seed = target, tasks, target.component.template
        size = estimate_tokens(seed.source)
        self.max_tokens = max_tokens or max(2 * size, size + _ROOM_TO_GROW)
        self._familiar = _runs(f"{seed.source}\n{familiar}")
        self._samples = [_sample(target, attempt) for attempt in (3, 1)]
        self.variables = [name for name in self._samples[0] if name not in _PRIVATE or seed.uses(name)]
        shown = seed.render(self._samples[0])
        self._needed = [name for name in _NEEDED[target.part] if _MARKS[name][0] in shown]
        self._metadata_keys = seed.metadata_keys()
        self._most_rendered = 2 * estimate_tokens(shown) + 4 * self.max_tokens

    def of(self, prompt: str) -> str | None:
        if (size := estimate_tokens(prompt)) > self.max_tokens:
            return f"it is about {size:,} tokens long, and the limit is {self.max_tokens:,}"
        try:
            template = Template.checked("candidate", prompt, self._samples[0])
            shown = [template.render(sample) for sample in self._samples]
        except (InputError, EpisodeError) as error:
            return f"it does not render ({str(error).splitlines()[0].removeprefix('candidate').strip(',: .')})"
        if estimate_tokens(shown[0]) > self._most_rendered:
            return "it renders to far more than the limit on its length"
        if private := [name for name in _PRIVATE if template.uses(name) and name not in self.variables]:
            return f"it reads the {private[0]}, which your prompt does not"
        if keys := template.metadata_keys() - self._metadata_keys:
            return f"it reads the metadata {min(keys)!r}, which your prompt does not"
        if lost := [_MARKS[name][1] for name in self._needed if not all(_MARKS[name][0] in text for text in shown)]:
            return f"it no longer shows {' or '.join(lost)}"
        return self._copied(prompt)

    def _copied(self, prompt: str) -> str | None:
        text = _CODE.sub(lambda code: " ".join(["", *_QUOTED.findall(code[0]), ""]), prompt)
        if not (new := _runs(text) - self._familiar):
            return None
        for task in self._tasks:
            for source, run in _telling_runs(task):
                if run in new:
                    return f'it copies "{" ".join(run)}" from {source}'
        return None


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))


def _runs(text: str, lengths: Collection[int] = range(1, _WORDS_IN_A_COPY + 1)) -> set[tuple[str, ...]]:
    words = _words(text)
    return {words[start : start + length] for length in lengths for start in range(len(words) - length + 1)}


def _telling_runs(task: Task) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Six words in a row, or the whole of a shorter text. A single word counts only if it is a value to be matched."""
    texts = [("a task", as_text(task.messages), 3), ("a task's tests", task.tests, 3)]
    texts += [("a reference", task.reference or "", 1)]
    for each in task.requirements:
        texts += [("a requirement", each.description, 3), ("a requirement", each.expected, 1)]
    for source, text, fewest in texts:
        words = _words(text)
        if len(words) >= fewest and len("".join(words)) >= _SHORTEST_VALUE:
            yield from ((source, run) for run in sorted(_runs(text, [min(len(words), _WORDS_IN_A_COPY)])))


def _sample(target: Target, attempt: int) -> dict[str, object]:
    """At attempt 1 there is no earlier turn, and here no satisfied requirement either."""
    task, answer, failed, reference, feedback = (mark for mark, _ in _MARKS.values())
    findings = (Finding(failed, failed, False, failed), *[Finding("a", "sample", True)] * (attempt > 1))
    turns = tuple(Turn(number, "sample", feedback, 0.5, findings) for number in range(1, attempt + 1))
    if isinstance(target.component, Summarized):
        return target.component.variables(task, turns)
    context = CriticContext(
        ({"role": "user", "content": task},),
        answer,
        attempt,
        0.5,
        findings,
        turns[:-1],
        cast(Ask, None),
        reference,
        AnyMetadata(),
    )
    return target.component.variables(context)
