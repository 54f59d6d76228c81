"""The feedback-lab command."""

import atexit
import gc
import io
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import fields
from importlib import import_module
from typing import Any

from feedback_lab.cli.parser import build_parser
from feedback_lab.errors import InputError, LabError
from feedback_lab.support.garbage import collecting_seldom
from feedback_lab.support.text import printable

# Exit statuses.
DONE, GATE_FAILED, BAD_INPUT, INCOMPLETE, INTERRUPTED = 0, 1, 2, 3, 130


@collecting_seldom()
def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    # By default, numpy's idle threads each spin for a tenth of a second as they start.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    # The last collection would only free memory that the system is about to take back.
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A redirected report is UTF-8 everywhere, and a terminal shows an escape for what it cannot draw.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    try:
        module, _, function = arguments.handler.partition(":")
        status: int = getattr(import_module(f"{__name__}.{module}"), function)(arguments)
        sys.stdout.flush()
    except LabError as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else INCOMPLETE
    except BrokenPipeError:
        # The reader has seen enough. Python would otherwise fail again on its last flush.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        print(f"error: {printable(str(error))}. Check the path, its permissions and free space.", file=sys.stderr)
        return INCOMPLETE
    except KeyboardInterrupt:
        resumable = arguments.handler.startswith(("run:", "demo:"))
        advice = " Every finished call is stored. Run the same command to continue." if resumable else ""
        print(f"\nInterrupted.{advice}", file=sys.stderr, flush=True)
        # A local model's threads would hold up, or crash, an orderly exit.
        os._exit(INTERRUPTED)
    return status


def given_flags(arguments: Namespace, settings: type) -> dict[str, Any]:
    """Those that set a field of this dataclass."""
    return {each.name: value for each in fields(settings) if (value := getattr(arguments, each.name, None)) is not None}
