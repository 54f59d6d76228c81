"""Linux calls that the standard library does not wrap, and ways to reach a waiting caller's memory and files."""

from __future__ import annotations

import os
import re
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

_SET_DEATH_SIGNAL, _SET_SUBREAPER, _SET_NO_NEW_PRIVILEGES = 1, 36, 38
_OPEN_PROCESS, _COPY_DESCRIPTOR = 434, 438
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


def signed(value: int, size: int) -> int:
    return int.from_bytes(value.to_bytes(8, "little")[:size], "little", signed=True)


@contextmanager
def closing(handle: int) -> Iterator[int]:
    try:
        yield handle
    finally:
        os.close(handle)


def memory(caller: int, address: int, size: int) -> bytes:
    with closing(os.open(f"/proc/{caller}/mem", os.O_RDONLY)) as handle:
        return os.pread(handle, size, signed(address, 8))


def descriptor(caller: int, number: int) -> int:
    """Our own copy of one of the caller's descriptors."""
    [leader] = re.findall(rb"\nTgid:\s*(\d+)", Path(f"/proc/{caller}/status").read_bytes())
    with closing(call("syscall", _OPEN_PROCESS, int(leader), 0)) as process:
        return call("syscall", _COPY_DESCRIPTOR, process, signed(number, 4), 0)


@contextmanager
def pinned(path: str, flags: int = 0) -> Iterator[Path]:
    """A name for a file that leads to that same file whatever becomes of `path`."""
    with closing(os.open(path, os.O_PATH | flags)) as handle:
        yield Path(f"/proc/self/fd/{handle}")
