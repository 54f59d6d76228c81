"""Reasons to refuse a candidate prompt before any call is made with it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from feedback_lab.critics import Templated
from feedback_lab.critics.model import variables_with_findings
from feedback_lab.errors import EpisodeError, InputError
from feedback_lab.history_strategies import Summarized
from feedback_lab.improving.settings import Target
from feedback_lab.prompts import AnyMetadata, Template
from feedback_lab.protocols import Ask, CriticContext, Turn
from feedback_lab.support.gold import gold_values, reads_gold
from feedback_lab.support.text import estimate_tokens
from feedback_lab.types import Finding, Task, as_messages

# Chinese and Japanese have no spaces, so each of their characters is a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")
_CODE = re.compile(r"\{[{%#].*?[}%#]\}", re.DOTALL)
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")
_WORDS_IN_A_COPY = 6
_SHORTEST_VALUE = 3
_ROOM_TO_GROW = 300

# A template is tried out with these marks as its values, to see which of them it shows.
_MARKS = {
    "task": ("zqtaskqz", "the task"),
    "answer": ("zqanswerqz", "the answer"),
    "failed": ("zqfailedqz", "the failed requirements"),
    "output": ("zqoutputqz", "the tests' output"),
    "reference": ("zqreferenceqz", "the reference"),
    "feedback": ("zqfeedbackqz", "the feedback"),
}
_OTHER = "zqotherqz"
_NEEDED = {"critic": ("task", "answer", "failed", "output", "reference"), "history": ("feedback",)}
COPIES = "it copies"
_PRIVATE = ("reference", "metadata")


class Refusals:
    def __init__(self, target: Target, tasks: Sequence[Task], max_tokens: int | None, familiar: str) -> None:
        """Words in the `familiar` text are not taken for copies, since the proposer is given them in any case."""
        self._sources, seed = _Sources(tasks), target.component.template
        size = estimate_tokens(seed.source)
        self.max_tokens = max_tokens or max(2 * size, size + _ROOM_TO_GROW)
        # With no model in between, whatever a template makes of a gold value reaches the actor.
        self._tasks_with_gold = [] if target.has_model else [task for task in tasks if gold_values(task)]
        self._samples = [_sample(target, attempt) for attempt in (3, 1)]
        self.variables = [name for name in self._samples[0] if name not in _PRIVATE or seed.uses(name)]
        try:
            shown = [seed.render(sample).lower() for sample in self._samples]
        except EpisodeError as error:
            raise InputError(f"{error}. At attempt 1 there is no earlier attempt. Correct the template.") from error
        self._familiar = _runs("\n".join([seed.source, familiar, *shown]))
        # A model needs these to do its job. What the actor is best told is the very thing to search for.
        needed = _NEEDED[target.part] if target.has_model else ()
        self._needed = [[name for name in needed if _MARKS[name][0] in text] for text in shown]
        self._metadata_keys, self._any_metadata = seed.metadata_keys(), seed.reads_metadata_freely()
        self._most_rendered = 2 * estimate_tokens(shown[0]) + 4 * self.max_tokens

    def of(self, prompt: str) -> str | None:
        if (size := estimate_tokens(prompt)) > self.max_tokens:
            return f"it is about {size:,} tokens long, and the limit is {self.max_tokens:,}"
        try:
            template = Template.checked("candidate", prompt, self._samples[0])
            shown = [template.render(sample).lower() for sample in self._samples]
        except (InputError, EpisodeError) as error:
            return f"it does not render ({str(error).splitlines()[0].removeprefix('candidate').strip(',: .')})"
        if estimate_tokens(shown[0]) > self._most_rendered:
            return "it renders to far more than the limit on its length"
        if private := [name for name in _PRIVATE if template.uses(name) and name not in self.variables]:
            return f"it reads the {private[0]}, which your prompt does not"
        if any(reads_gold(template.names, task) for task in self._tasks_with_gold):
            return "it would give the actor a gold value"
        if not self._any_metadata and (
            template.metadata_keys() - self._metadata_keys or template.reads_metadata_freely()
        ):
            return "it reads metadata that your prompt does not"
        pairs = zip(self._needed, shown, strict=True)
        if lost := [_MARKS[name][1] for needed, text in pairs for name in needed if _MARKS[name][0] not in text]:
            return f"it no longer shows {' or '.join(dict.fromkeys(lost))}"
        return self._copied(prompt, shown)

    def _copied(self, prompt: str, rendered: Sequence[str]) -> str | None:
        """A branch that the samples do not reach shows only in the source, and joined pieces only when rendered."""
        text = _CODE.sub(lambda code: " ".join(["", *_QUOTED.findall(code[0]), ""]), prompt)
        for run in sorted(_runs(text).union(*map(_runs, rendered)) - self._familiar):
            if source := self._sources.of(run):
                return f'{COPIES} "{" ".join(run)}" from {source}'
        return None


class _Sources:
    """A copy is six words in a row, or the whole of a shorter text. One or two words count only if they are a value."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        texts = {(source, text, fewest) for task in tasks for source, text, fewest in _texts_of(task)}
        self._short: dict[tuple[str, ...], str] = {}
        long: dict[str, list[str]] = {}
        for source, text, fewest in sorted(texts):
            if len(words := _words(text)) >= _WORDS_IN_A_COPY:
                long.setdefault(source, []).append(f" {' '.join(words)} ")
            elif len(words) >= fewest and len("".join(words)) >= _SHORTEST_VALUE:
                self._short[words] = source
        self._long = {source: "\n".join(found) for source, found in long.items()}

    def of(self, run: tuple[str, ...]) -> str | None:
        if len(run) < _WORDS_IN_A_COPY:
            return self._short.get(run)
        return next((source for source, text in self._long.items() if f" {' '.join(run)} " in text), None)


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))


def _runs(text: str) -> set[tuple[str, ...]]:
    words, lengths = _words(text), range(1, _WORDS_IN_A_COPY + 1)
    return {words[start : start + length] for length in lengths for start in range(len(words) - length + 1)}


def _texts_of(task: Task) -> Iterator[tuple[str, str, int]]:
    """Each with what it is, and the fewest words that it needs to be told from chance."""
    yield from (("a task", message["content"], 3) for message in task.messages)
    yield from (("a task's tests", task.tests, 3), ("a reference", task.reference or "", 1))
    yield from (("a gold value", value, 1) for value in gold_values(task) if value != task.reference)
    for each in task.requirements:
        yield from (("a requirement", each.description, 3), ("a requirement", each.expected, 1))


def _sample(target: Target, attempt: int) -> dict[str, object]:
    """At attempt 1 there is no earlier turn, and here no satisfied requirement either."""
    task, answer, failed, output, reference, feedback = (mark for mark, _ in _MARKS.values())
    findings = (Finding(failed, failed, False, failed), *[Finding(_OTHER, _OTHER, True)] * (attempt > 1))
    turns = tuple(Turn(number, _OTHER, feedback, 0.5, findings) for number in range(1, attempt + 1))
    if isinstance(target.component, Summarized):
        return target.component.variables(task, turns)
    messages, ask = as_messages(task), cast(Ask, None)
    context = CriticContext(messages, answer, attempt, 0.5, findings, turns[:-1], ask, reference, AnyMetadata())
    context = replace(context, output=output)
    if isinstance(target.component, Templated):
        return variables_with_findings(context)
    return target.component.variables(context)
