"""What a kind of check is. The built-in kinds and users' own are written alike."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Generic, TypeVar, cast

from feedback_lab.errors import EpisodeError
from feedback_lab.protocols import GradingContext
from feedback_lab.support.settings import field_values
from feedback_lab.support.text import start_and_end
from feedback_lab.support.user_code import in_thread, is_built_in
from feedback_lab.support.values import as_json, as_model_text, shown
from feedback_lab.types import Outcome, Requirement, Task

Value = TypeVar("Value")

_LONGEST_DETAIL_KEPT = 100_000


class Check(Generic[Value]):
    """A kind of check, such as `contains`. A new kind needs `describe` and `check`; the rest is optional."""

    instant: ClassVar[bool] = False
    """Quick and exact, so it needs no thread, and arms need not share its result."""
    runs_users_code: ClassVar[bool] = False
    """So it may hang, or give other text for the same answer. This is assumed of every kind that a user brings."""
    names_code: ClassVar[bool] = False
    """A value written as text names an object, as in "checks.py:is_polite". It is loaded before `read`."""
    max_detail: ClassVar[int | None] = 500
    """The characters of a detail that reach feedback, unless the experiment sets its own limit."""
    settings_key: ClassVar[str] = ""
    """Where a run's protocol records the settings. By default, under the kind's name."""

    def read(self, value: object) -> Value:
        """The value as a task gave it, checked. Raise InputError with the rest of a sentence: "must be text."."""
        return cast(Value, as_json(value))

    def describe(self, value: Value) -> str:
        """What the requirement demands, in words. Feedback quotes this."""
        raise NotImplementedError("a kind of check needs describe(value)")

    def check(self, value: Value, answer: str, task: Task) -> Outcome:
        """Whether the answer meets the requirement. Raise EpisodeError if there is no way to tell."""
        raise NotImplementedError("a kind of check needs check(value, answer, task)")

    def known_parts(self, value: Value) -> Sequence[str]:
        """The names of the findings that `check` always gives, if it gives several."""
        return ()

    def describe_part(self, requirement: Requirement, name: str) -> str:
        return f"{requirement.description}: {name}"

    def expected(self, value: Value) -> str:
        """Text that would give the answer away if feedback quoted it."""
        return ""

    def needs_gold(self, requirement: Requirement, task: Task) -> bool | None:
        """Whether grading it takes the right answer, which production lacks. None leaves that to the usual rules."""
        return None

    def code_given_the_task(self, value: Value) -> object:
        """Users' code that is handed the whole task, and so could read its reference."""
        return None if is_built_in(self) else self

    def default_id(self, value: Value) -> str:
        """The id of a requirement that was given none. By default, the kind's name."""
        return ""

    def with_answer_read(self, context: GradingContext) -> GradingContext:
        """What all of the task's checks grade. A kind may turn the reply into the answer, such as a patch."""
        return context

    def check_requirement(self, requirement: Requirement, context: GradingContext) -> Outcome:
        """`check`, for a kind that needs more than the value."""
        return self.check(requirement.value, context.answer, context.task)

    async def grade(self, requirements: Sequence[Requirement], context: GradingContext) -> list[Outcome]:
        """All of a task's requirements of this kind. Replace this, and not `check`, to grade them together."""

        def check_each() -> list[Outcome]:
            return [checked_outcome(self.check_requirement(each, context)) for each in requirements]

        if self.instant:
            return check_each()
        # A check may be slow or noisy, so arms share one result. It is not kept, since a check may read data.
        return await context.memo([requirements[0].check, context.answer], lambda: in_thread(check_each), keep=False)

    def flaw(self, task: Task) -> str | None:
        """Why this kind cannot grade the task fairly. Such a task is flagged before the run."""
        return None

    async def start(self) -> None:
        """Runs before any call is paid for. Raise InputError if something that grading needs is missing."""

    async def prepare(self, task: Task) -> None:
        """Runs after `start`, for each task that uses this kind. Raise InputError if the task lacks something."""

    async def close(self) -> None:
        """Runs after the last answer is graded."""

    def settings(self) -> Mapping[str, object]:
        """What shapes a verdict. Two runs that differ in these are not compared. By default, a dataclass's fields."""
        return field_values(self)

    def conditions(self) -> str | None:
        """A phrase for the report on how answers were graded, such as the sandbox's limits."""
        return None


class ModelCheck(Check[Value]):
    """A kind whose `grade` asks a model. It runs last, and its calls are priced and stored like any others."""

    max_detail: ClassVar[int | None] = None
    model: object = None

    def groups(self, requirements: Sequence[Requirement]) -> list[list[Requirement]]:
        """The requirements that each call asks about."""
        return [[requirement] for requirement in requirements]

    def schema(self, group: Sequence[Requirement]) -> Mapping[str, object] | None:
        """The JSON schema that `grade` asks for with this group, if any."""
        return None

    def question(self, group: Sequence[Requirement], context: GradingContext) -> str:
        """The prompt of one call. A dry run shows it and prices it."""
        raise NotImplementedError("a check that asks a model needs question(group, context)")


Kind = Check[Any]
Kinds = Mapping[str, Kind]


def checked_outcome(outcome: object) -> Outcome:
    if not isinstance(outcome, Outcome):
        raise EpisodeError(f"a check returned {shown(outcome)}. Return Outcome(met, detail).")
    parts = {as_model_text(name): checked_outcome(part) for name, part in outcome.parts.items()}
    detail = start_and_end(as_model_text(outcome.detail), _LONGEST_DETAIL_KEPT)
    output = start_and_end(as_model_text(outcome.output), _LONGEST_DETAIL_KEPT)
    if type(outcome.met) is bool and not parts and detail is outcome.detail and output is outcome.output:
        return outcome
    return replace(outcome, met=bool(outcome.met), detail=detail, parts=parts, output=output)
