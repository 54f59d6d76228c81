"""Linux calls that the standard library does not wrap."""

from __future__ import annotations

import os
import struct
import sys
from functools import cache
from typing import Any

_SET_DEATH_SIGNAL, _SET_SUBREAPER, _SET_NO_NEW_PRIVILEGES = 1, 36, 38
_CAPABILITY_VERSION = 0x20080522
_READ_SEARCH_CAPABILITY = 1 << 2


@cache
def _ctypes() -> tuple[Any, Any]:
    if not sys.platform.startswith("linux"):
        raise OSError(f"it needs Linux, and this is {sys.platform}")
    try:
        import ctypes
    except ImportError:
        raise OSError("the interpreter has no ctypes module") from None
    return ctypes, ctypes.CDLL(None, use_errno=True)


def buffer(content: bytes) -> Any:
    return _ctypes()[0].create_string_buffer(content, len(content))


def address(memory: Any) -> int:
    return int(_ctypes()[0].addressof(memory))


def call(function: str, *arguments: Any) -> int:
    ctypes, libc = _ctypes()
    result = getattr(libc, function)(
        *[ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    )
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return int(result)


def adopt_orphans() -> None:
    call("prctl", _SET_SUBREAPER, 1, 0, 0, 0)


def drop_privileges() -> None:
    """Keep nothing of root's powers but reading, which an interpreter in another user's home needs."""
    call("prctl", _SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    header, sets = buffer(struct.pack("Ii", _CAPABILITY_VERSION, 0)), buffer(bytes(24))
    call("capget", header, sets)
    # Any user has every power in a namespace that they made.
    kept = 0 if os.geteuid() else struct.unpack_from("I", sets)[0] & _READ_SEARCH_CAPABILITY
    call("capset", header, struct.pack("6I", kept, kept, 0, 0, 0, 0))


def die_with_parent() -> None:
    call("prctl", _SET_DEATH_SIGNAL, 9, 0, 0, 0)
