"""How a test fails for a reason that the user can mend: with a message, and no traceback."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import pytest

from feedback_lab.errors import CannotWrite, InputError
from feedback_lab.support.text import printable

__tracebackhide__ = True


def refuse(message: str) -> NoReturn:
    raise pytest.fail.Exception(printable(message), pytrace=False) from None


@contextmanager
def failing_plainly(advice: str = "") -> Iterator[None]:
    try:
        yield
    except (InputError, CannotWrite) as error:
        refuse(f"{error} {advice}".strip())


def command(item: pytest.Item, flags: str) -> str:
    """It runs this one test again."""
    path = os.path.relpath(item.path, item.config.invocation_params.dir)
    test = f"{path}::{item.nodeid.partition('::')[2]}"
    return f"pytest {shlex.quote(test)} {flags}"
