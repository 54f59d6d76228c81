"""The `python` check: a function of the user's."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from feedback_lab.checks.check import Check, checked_outcome
from feedback_lab.errors import EpisodeError, InputError
from feedback_lab.protocols import GradingContext
from feedback_lab.support.text import shortened
from feedback_lab.support.user_code import call_plugin, describe_exception, name_of
from feedback_lab.support.values import shown
from feedback_lab.types import Outcome, Requirement, Task

Function = Callable[..., object]

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


class PythonFunction(Check[Function]):
    names_code = runs_users_code = True

    def read(self, value: object) -> Function:
        if not callable(value):
            raise InputError(f'must name a function, as in "checks.py:is_polite", not {shown(value)}.')
        if _argument_count(value) is None:
            given = ", and then " + ", ".join(value.keywords) if isinstance(value, partial) and value.keywords else ""
            raise InputError(f"{name_of(value)} must take (answer) or (answer, task){given}.")
        return value

    def describe(self, value: Function) -> str:
        return (inspect.getdoc(getattr(value, "func", value)) or "").partition("\n")[0] or name_of(value)

    def default_id(self, value: Function) -> str:
        return name_of(value) if name_of(value).isidentifier() else ""

    def code_given_the_task(self, value: Function) -> object:
        return value if _argument_count(value) == 2 else None

    async def grade(self, requirements: Sequence[Requirement], context: GradingContext) -> list[Outcome]:
        async def check_each() -> list[Outcome]:
            return [checked_outcome(await self._run(each.value, context.answer, context.task)) for each in requirements]

        ids = [each.id for each in requirements]
        return await context.memo(["python", ids, context.answer], check_each, keep=False)

    async def _run(self, function: Function, answer: str, task: Task) -> Outcome:
        name = name_of(function)
        try:
            result = await call_plugin(function, answer, *[task] * (_argument_count(function) == 2))
        except AssertionError as error:
            return Outcome(False, _ADDRESS.sub("", str(error)))
        except (Exception, SystemExit) as error:
            cause = shortened(" ".join(describe_exception(error).split()), 300)
            fix = f"If that means a wrong answer, catch {type(error).__name__} and return (False, str(error))"
            raise EpisodeError(f"the check {name} raised {cause}. {fix}, which makes it a failed attempt.") from error
        if not isinstance(result, Mapping):
            return _as_outcome(result, name)
        parts = {str(key): _as_outcome(item, f"{name}, for {shown(key)},") for key, item in result.items()}
        return Outcome(all(part.met for part in parts.values()), parts=parts)


def _as_outcome(result: object, name: str) -> Outcome:
    met, detail = result if isinstance(result, tuple) and len(result) == 2 else (result, "")
    is_numpy_bool = type(met).__module__ == "numpy" and type(met).__name__ == "bool"
    if not (isinstance(met, bool) or is_numpy_bool) or not isinstance(detail, str):
        fix = "Return True, False, or a pair: (False, 'why'). For several findings, return a dict of those."
        raise EpisodeError(f"the check {name} returned {shown(result)}. {fix}")
    return Outcome(bool(met), _ADDRESS.sub("", detail))


def _argument_count(function: Function) -> int | None:
    """1 for f(answer), 2 for f(answer, task), None if it can be called in neither way."""
    try:
        signature = inspect.signature(function)
    except ValueError:
        return 1
    # An optional second parameter is the function's own setting, unless its name asks for the task.
    wants_task = list(signature.parameters)[1:2] == ["task"]
    for count in (2, 1) if wants_task else (1, 2):
        with suppress(TypeError):
            signature.bind(*[None] * count)
            return count
    return None
