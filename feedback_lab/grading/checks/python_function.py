"""The `python` check: a function of the user's."""

import inspect
import re
from collections.abc import Callable
from contextlib import suppress

from feedback_lab.errors import EpisodeError, InputError
from feedback_lab.grading.check import Check
from feedback_lab.support.text import shortened
from feedback_lab.support.user_code import describe_exception, name_of
from feedback_lab.support.values import shown
from feedback_lab.types import Outcome, Task

Function = Callable[..., object]

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


class PythonFunction(Check[Function]):
    names_code = runs_users_code = True

    def read(self, value: object) -> Function:
        if not callable(value):
            raise InputError(f'must name a function, as in "checks.py:is_polite", not {shown(value)}.')
        if inspect.iscoroutinefunction(value):
            raise InputError(f"{name_of(value)} is async. Write it with a plain def: it runs in a thread.")
        if _argument_count(value) is None:
            raise InputError(f"{name_of(value)} must take (answer) or (answer, task).")
        return value

    def describe(self, value: Function) -> str:
        return (inspect.getdoc(getattr(value, "func", value)) or "").partition("\n")[0] or name_of(value)

    def default_id(self, value: Function) -> str:
        return name_of(value) if name_of(value).isidentifier() else ""

    def check(self, value: Function, answer: str, task: Task) -> Outcome:
        name = name_of(value)
        try:
            result = value(answer, task) if _argument_count(value) == 2 else value(answer)
        except AssertionError as error:
            return Outcome(False, _ADDRESS.sub("", str(error)))
        except (Exception, SystemExit) as error:
            cause = shortened(" ".join(describe_exception(error).split()), 300)
            fix = f"If that means a wrong answer, catch {type(error).__name__} and return (False, str(error))"
            raise EpisodeError(f"the check {name} raised {cause}. {fix}, which makes it a failed attempt.") from error
        met, detail = result if isinstance(result, tuple) and len(result) == 2 else (result, "")
        is_numpy_bool = type(met).__module__ == "numpy" and type(met).__name__ == "bool"
        if not (isinstance(met, bool) or is_numpy_bool) or not isinstance(detail, str):
            fix = "Return True, False, or a pair: (False, 'why')."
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
