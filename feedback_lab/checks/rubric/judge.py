"""The `rubric` check: a model, the judge, says whether the answer meets a criterion."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import ClassVar

from feedback_lab.checks.check import ModelCheck
from feedback_lab.checks.rubric.replies import Unreadable, read_verdicts, reply_schema
from feedback_lab.errors import EpisodeError, InputError, OutOfContext, UnusableReplies
from feedback_lab.prompts import BUILT_IN, AnyMetadata, Template
from feedback_lab.protocols import GradingContext
from feedback_lab.support.gold import gold_keys, reads_gold
from feedback_lab.support.values import as_filled_text
from feedback_lab.types import CACHE_FROM_CHARACTERS, Message, Outcome, Requirement, Task, as_messages, as_text

_ASKS = 2
_THE_REFERENCE = re.compile(
    r"(?i)\b((the|its|with|to|match(es)?) (reference|gold)(?! (number|code|id|no|card|plan|tier)\b)|ground.truth"
    r"|(reference|gold|expected|ideal|correct|right|model) (answer|output|response|reply|solution))\b"
)


@dataclass(frozen=True)
class Judge(ModelCheck[str]):
    """Unset options take the data set's own value, or else true."""

    settings_key: ClassVar[str] = "judge"

    model: object = None
    """The model that judges. By default the actor, if there is only one."""
    per_criterion: bool | None = None
    """True makes a call for each criterion, and false asks about all of them in one."""
    sees_task: bool | None = None
    """Whether the judge sees the task's prompt as well as the answer."""
    prompt: str | Path | None = None
    """The path of your own prompt."""
    sees_reference: bool | None = None
    """Whether the built-in prompt shows the task's reference."""
    template: Template = field(init=False, repr=False)

    def __post_init__(self) -> None:
        sample = {"task": "sample", "answer": "sample", "criteria": [{"id": "a", "text": "sample"}]}
        path = self.prompt or BUILT_IN / ("judge_with_reference.j2" if self.sees_reference else "judge.j2")
        template = Template.load(path, {**sample, "reference": "sample", "metadata": AnyMetadata()})
        if self.sees_reference and not template.uses("reference"):
            raise InputError(f"{path}: sees_reference is set, but this prompt never shows it. Add {{{{ reference }}}}.")
        object.__setattr__(self, "template", template)

    def read(self, value: object) -> str:
        return as_filled_text(value)

    def describe(self, value: str) -> str:
        return value

    def needs_gold(self, requirement: Requirement, task: Task) -> bool | None:
        """The built-in prompt shows the reference to held-out criteria, and to those that mention it or else to all."""
        if not (reads_gold(self.template.names, task) or (gold_keys(task) and self.template.reads_metadata_freely())):
            return None
        asking = self.asking_for_the_reference(task)
        return not asking or requirement in asking or requirement.held_out

    def asking_for_the_reference(self, task: Task) -> list[Requirement]:
        criteria = (each for each in task.requirements if each.check == "rubric" and each.gold is not False)
        built_in = self.sees_reference and not self.prompt
        return [each for each in criteria if _THE_REFERENCE.search(each.value)] if built_in else []

    def groups(self, requirements: Sequence[Requirement]) -> list[list[Requirement]]:
        if self.per_criterion is not False:
            return super().groups(requirements)
        # Apart, because the reasons for shown criteria reach the critic, and could give the others away.
        kinds = ((held, gold) for held in (False, True) for gold in (False, True))
        groups = ([each for each in requirements if (each.held_out, bool(each.gold)) == kind] for kind in kinds)
        return [group for group in groups if group]

    def schema(self, group: Sequence[Requirement]) -> Mapping[str, object]:
        return reply_schema(len(group))

    def question(self, group: Sequence[Requirement], context: GradingContext) -> str:
        task = "" if self.sees_task is False else as_text(context.task.messages)
        criteria = [{"id": requirement.id, "text": requirement.value} for requirement in group]
        reference = "" if group[0].gold is False else context.task.reference or ""
        seen = {"task": task, "answer": context.answer, "criteria": criteria}
        return self.template.render({**seen, "reference": reference, "metadata": context.task.metadata})

    async def grade(self, requirements: Sequence[Requirement], context: GradingContext) -> list[Outcome]:
        groups = self.groups(requirements)
        questions = [self.question(group, context) for group in groups]
        shared = _shared_length(questions)
        calls = list(zip(groups, questions, strict=True))
        results: list[dict[str, Outcome] | BaseException] = []
        # One call goes ahead, so that the rest find the answer in the provider's cache.
        for batch in (calls[:1], calls[1:]) if shared else (calls,):
            # Every call is awaited even if one fails, so that none is paid for and then lost.
            results += await asyncio.gather(
                *(self._grade(*each, shared, context) for each in batch), return_exceptions=True
            )
        for result in results:
            if isinstance(result, BaseException) and not isinstance(result, UnusableReplies):
                raise result
        if unusable := [result for result in results if isinstance(result, UnusableReplies)]:
            raise UnusableReplies(str(unusable[0]), [key for error in unusable for key in error.keys])
        outcomes = {name: each for result in results if isinstance(result, dict) for name, each in result.items()}
        return [outcomes[requirement.id] for requirement in requirements]

    async def _grade(
        self, group: list[Requirement], question: str, shared: Sequence[int], context: GradingContext
    ) -> dict[str, Outcome]:
        ids = [requirement.id for requirement in group]
        messages: list[Message] = list(as_messages(question))
        keys = []
        for _ in range(_ASKS):
            try:
                reply = await context.ask(messages, model=self.model, schema=self.schema(group), shared=shared)
            except OutOfContext:
                raise EpisodeError("the judge's prompt is too long for its context. Choose a larger judge.") from None
            keys.append(reply.key)
            if reply.stop == "truncated":
                raise UnusableReplies(
                    f"the judge's reply was cut off by its token cap after {reply.output_tokens} tokens. "
                    "Raise max_tokens in the judge's [model] table.",
                    keys,
                )
            try:
                return read_verdicts(reply.text, ids, context.answer)
            except Unreadable as error:
                problem = "it refused" if reply.stop == "refused" else str(error)
            messages.append({"role": "assistant", "content": reply.text.strip() or "(no reply)"})
            correction = f"That reply cannot be used: {problem}. Reply again with the whole JSON object alone."
            messages.append({"role": "user", "content": correction})
        raise UnusableReplies(f"the judge was asked {_ASKS} times and gave no usable reply: {problem}", keys)


def _shared_length(questions: Sequence[str]) -> list[int]:
    """The length of the lines that all the questions start with, if that is worth caching."""
    lines = zip(*(question.splitlines(keepends=True) for question in questions), strict=False)
    length = len("".join(same[0] for same in takewhile(lambda same: len(set(same)) == 1, lines)).rstrip())
    return [length] if len(questions) > 1 and length >= CACHE_FROM_CHARACTERS else []
