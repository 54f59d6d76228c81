"""Makes a task of one live input, as the experiment makes one of a line or a row."""

import uuid
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from feedback_lab.checks.check import Kinds
from feedback_lab.checks.gold_checks import with_gold_marked, with_made_up_gold
from feedback_lab.checks.rubric.judge import Judge
from feedback_lab.errors import InputError
from feedback_lab.support.files import Record
from feedback_lab.support.gold import HOLD_IT_OUT
from feedback_lab.support.problems import Problems
from feedback_lab.support.values import as_mapping, read, shown
from feedback_lab.tasks.answer_form import AnswerForm
from feedback_lab.tasks.building import TaskBuilder, task_fields
from feedback_lab.tasks.each import Each
from feedback_lab.types import Requirement, Task


class LiveTasks:
    def __init__(self, source: object, base: Path, kinds: Kinds, form: AnswerForm, place: str = "the task") -> None:
        """`source` is the experiment's `tasks`. No file of it is read. Errors call the input `place`."""
        table = source if isinstance(source, Mapping) else {"path": source}
        path, each = table.get("path"), table.get("each")
        tasks_folder = (base / path).parent if isinstance(path, str | Path) else base
        self._builder = TaskBuilder(kinds, form, tasks_folder if each is None else base, tasks_folder)
        self._kinds, self._place, self.layout = kinds, place, self._builder.layout
        self._each = None if each is None else Each(read("tasks: each", each, as_mapping), self.layout)
        judge = kinds.get("rubric")
        self.expects_a_reference = bool(self._each and self._each.has_reference) or (
            isinstance(judge, Judge) and judge.template.uses("reference")
        )

    def __call__(self, given: Task | Mapping[str, object], default_id: str = "") -> Task:
        if not isinstance(given, Task | Mapping):
            example = '{"prompt": "...", "max_words": 60}'
            raise InputError(f"{shown(given)} is not a task. Give a prompt and its checks, as in {example}.")
        problems, fields = Problems(), task_fields(given) if isinstance(given, Task) else dict(given)
        each = None if isinstance(given, Task) else self._each
        if is_row := each and each.is_row(fields):
            with problems.at(self._place):
                fields = each.live_task(Record(self._place, fields))
            problems.raise_any()
        record = self.layout.record(self._place, {"id": default_id or uuid.uuid4().hex, **fields}, problems)
        try:
            [task] = self._builder.build_all([record] if record else [], self._place, problems)
        except InputError as error:
            if is_row or not each:
                raise
            raise InputError(f"{error} {each.how_to_give_a_row()}") from None
        return self._gradable(task)

    def _gradable(self, task: Task) -> Task:
        """Refuses a task that lacks a gold value for a check. A held-out check decides nothing, so it is left out."""
        tested = with_made_up_gold(task, self._kinds, reference=self.expects_a_reference)
        # Which criteria the judge sees the reference for depends on those that this row left out too.
        left_out = [Requirement("", "rubric", text) for text in self._each.criteria] if self._each else []
        tested = replace(tested, requirements=(*tested.requirements, *left_out))
        now, then = with_gold_marked([task, tested], self._kinds)
        pairs = zip(now.requirements, then.requirements, strict=False)
        lacking = [live for live, with_gold in pairs if with_gold.gold and not live.gold]
        if needed := [each.id for each in lacking if not each.held_out]:
            raise InputError(
                f"{self._place} has no gold answer, which its requirement {needed[0]} needs. {HOLD_IT_OUT}"
            )
        return replace(now, requirements=tuple(each for each in now.requirements if each not in lacking))
