"""Gives a process a network and shared memory of its own, which reach nothing of this machine's."""

from __future__ import annotations

import fcntl
import os
import socket
import struct
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from . import kernel

SHARED_MEMORY = "/dev/shm"

_NEW_MOUNTS, _NEW_HOST_NAME, _NEW_USER, _NEW_NETWORK = 0x20000, 0x4000000, 0x10000000, 0x40000000
_NO_SETUID_OR_DEVICES, _RECURSIVE, _RECEIVE_ONLY = 2 | 4, 1 << 14, 1 << 19
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


def enter(shared_mb: int, needed: Iterable[str]) -> list[str]:
    """Returns the new folders that may be written to. No path in `needed` is covered up."""
    kinds = _NEW_MOUNTS | _NEW_HOST_NAME | _NEW_NETWORK
    try:
        # Root needs no user namespace, and in one could not read an interpreter in another user's home.
        kernel.call("unshare", kinds)
    except PermissionError:
        user, group = os.geteuid(), os.getegid()
        kernel.call("unshare", kinds | _NEW_USER)
        for name, text in ("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1"):
            Path("/proc/self", name).write_bytes(text.encode())
    # Servers look up their own name, and this one needs no name server.
    kernel.call("sethostname", b"localhost", len(b"localhost"))
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    # It is a setting of the new network alone. A container may not let it be written.
    with suppress(OSError):
        Path("/proc/sys/net/ipv4/ip_unprivileged_port_start").write_bytes(b"0")
    if not Path(SHARED_MEMORY).is_dir() or any(f"{path}/".startswith(f"{SHARED_MEMORY}/") for path in needed):
        return []
    kernel.call("mount", 0, b"/", 0, _RECURSIVE | _RECEIVE_ONLY, 0)
    options = b"size=%dm,nr_inodes=16384" % shared_mb
    kernel.call("mount", b"tmpfs", SHARED_MEMORY.encode(), b"tmpfs", _NO_SETUID_OR_DEVICES, options)
    return [SHARED_MEMORY]


def has_own_shared_memory(pid: int) -> bool:
    return not Path(f"/proc/{pid}/root{SHARED_MEMORY}").samefile(SHARED_MEMORY)
