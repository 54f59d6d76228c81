"""The errors that we expect. Each class says how much it ends: one call, one episode or the run."""

import shlex
import sys
from collections.abc import Iterable
from difflib import get_close_matches

from feedback_lab.types import Reply


class LabError(Exception):
    """A fault whose message is all the user needs: it is shown without a traceback."""


class InputError(LabError):
    """Bad input. Each problem names the file, the place and the fix."""

    SHOWN = 30

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        hidden = len(self.problems) - self.SHOWN
        return "\n".join([*self.problems[: self.SHOWN], *([f"... and {hidden} more"] if hidden > 0 else [])])


class InvalidSetting(InputError, ValueError):
    """A setting outside its range, found as the object was made."""


class TransientError(LabError):
    """A call that failed, and is worth trying again. `pushback` means that the server wants less traffic."""

    def __init__(self, message: str, *, pushback: bool = False, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.pushback = pushback
        self.retry_after = retry_after
        self.billed: Reply | None = None
        self.provoked = False
        """We were testing the server's limit, so the refusal uses up none of the call's retries."""


class Unreachable(TransientError):
    """No connection could be made."""


class TimedOut(TransientError):
    """No reply came in time. The provider may still charge for one."""


class EpisodeError(LabError):
    """A provider, judge, sandbox or plug-in fault. It is neither a pass nor a failed attempt."""


class UnusableReplies(EpisodeError):
    """Replies that were paid for but cannot be read. A later run asks again instead of reusing them."""

    def __init__(self, message: str, keys: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.keys = tuple(keys)


class NoSecondOpinion(LabError):
    """A recording does not hold the call that grades a pass again, so that pass stands as it is."""


class RunStopped(LabError):
    """A fault that would repeat on every call, such as an empty account or a spent budget."""


class BudgetSpent(RunStopped):
    """A limit on cost or calls does not cover the next call."""


class CannotWrite(RunStopped):
    """A run's results cannot be saved, most often because the disk is full."""


class SetupError(RunStopped):
    """A stop that the experiment's settings caused, such as a rejected key or an unknown model."""


class OutOfContext(LabError):
    """A prompt is too long for the model. The design made that prompt, so the episode counts as unsolved."""


class LimitReached(LabError):
    """An episode's deadline or cost limit, named by its incident. The attempts so far stand."""


class Deferred(BaseException):
    """The call waits for the next batch. Not an Exception, so that a plug-in's handler cannot swallow it."""


def suggestion(name: object, valid: Iterable[str]) -> str:
    """The fix for an unknown name: the nearest valid one, or else the choices."""
    choices = list(valid)
    if nearest := get_close_matches(str(name), choices, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from: {', '.join(choices[:20])}{', ...' if len(choices) > 20 else ''}."


def missing_extra(feature: str, extra: str) -> InputError:
    # With this interpreter, pip finds the package installed and fetches only what the extra adds.
    command = f'{shlex.quote(sys.executable)} -m pip install "feedback-lab[{extra}]"'
    return InputError(f'{feature} needs the "{extra}" extra. Run: {command}')
