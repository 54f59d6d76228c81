"""Reaches what a waiting system call refers to: its caller's memory, files and sockets."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import kernel

_OPEN_PROCESS, _COPY_DESCRIPTOR = 434, 438


def signed(value: int, size: int) -> int:
    return int.from_bytes(value.to_bytes(8, "little")[:size], "little", signed=True)


def memory(caller: int, address: int, size: int) -> bytes:
    handle = os.open(f"/proc/{caller}/mem", os.O_RDONLY)
    try:
        return os.pread(handle, size, signed(address, 8))
    finally:
        os.close(handle)


def descriptor(caller: int, number: int) -> int:
    """Our own copy of one of the caller's descriptors."""
    [leader] = re.findall(rb"\nTgid:\s*(\d+)", Path(f"/proc/{caller}/status").read_bytes())
    process = kernel.call("syscall", _OPEN_PROCESS, int(leader), 0)
    try:
        return kernel.call("syscall", _COPY_DESCRIPTOR, process, signed(number, 4), 0)
    finally:
        os.close(process)


@contextmanager
def pinned(path: str, follow: bool = True) -> Iterator[Path]:
    """A name for a file that leads to that same file whatever becomes of `path`."""
    number = os.open(path, os.O_PATH | (0 if follow else os.O_NOFOLLOW))
    try:
        yield Path(f"/proc/self/fd/{number}")
    finally:
        os.close(number)
