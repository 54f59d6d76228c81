"""Makes the connections of code that has a network of its own, and notes those that were meant for another.

A namespace does not hide the machine's socket files, and a caller can change an address after it has been read. So no
connect call is let through: each is made here, on the caller's socket, to the address that was checked.
"""

from __future__ import annotations

import errno
import os
import socket
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from . import kernel
from .seccomp import Call, Reply

_LONGEST_ADDRESS = 128
_NETLINK, _NAME_SERVER_PORT, _LISTENING = 16, 53, "0A"
# The C library asks these daemons for users and hosts, and does without them.
_LOOK_UP_SERVICES = ("/run/nscd/", "/var/run/nscd/", "/run/systemd/", "/var/lib/sss/")


def stays_inside(family: int, kind: int, protocol: int) -> bool:
    """Whether such a socket can reach only its own network. A Unix datagram could go to any socket file."""
    if family == socket.AF_UNIX:
        return kind in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET)
    return family in (socket.AF_INET, socket.AF_INET6) or (family, protocol) == (_NETLINK, 0)


def address_of(call: Call) -> bytes:
    return kernel.memory(call.caller, call.arguments[1], min(call.arguments[2] & 0xFFFFFFFF, _LONGEST_ADDRESS))


def socket_file(call: Call, address: bytes) -> str:
    """The path in an address, if it has one, as this process can reach it."""
    name = os.fsdecode(address[2:].partition(b"\0")[0]) if _family(address) == socket.AF_UNIX else ""
    return name and str(Path(f"/proc/{call.caller}/cwd", name))


class Connections:
    def __init__(self, scratch: str) -> None:
        self._scratch = scratch
        self.denied: set[object] = set()
        """The places outside that the code has tried to reach."""

    def connect(self, call: Call) -> Reply:
        with ExitStack() as held:
            address = address_of(call)
            number = held.enter_context(kernel.closing(kernel.descriptor(call.caller, call.arguments[0])))
            if path := socket_file(call, address):
                file = held.enter_context(kernel.pinned(path))
                if not (real := str(file.readlink())).startswith(self._scratch):
                    self.denied |= set() if real.startswith(_LOOK_UP_SERVICES) else {real}
                    return Reply(errno.EPERM)
                address = address[:2] + bytes(file)
            still_held = held.pop_all()

        def finish() -> Reply:
            with still_held:
                error = 0
                try:
                    kernel.call("connect", number, address, len(address))
                except OSError as refusal:
                    error = refusal.errno or errno.EPERM
                if _family(address) in (socket.AF_INET, socket.AF_INET6):
                    self._note(number, int.from_bytes(address[2:4], "big"), error)
            return Reply(error)

        return Reply(later=finish) if os.get_blocking(number) else finish()

    def _note(self, number: int, port: int, error: int) -> None:
        # With port 0, the C library only asks which of its own addresses it would use.
        if port == _NAME_SERVER_PORT or (port and error == errno.ENETUNREACH):
            self.denied.add("another machine")
        elif _is_connected(number):
            # A test that waits for its own server is refused at first.
            self.denied.discard(port)
        elif port in _ports_of_this_machine():
            self.denied.add(port)


def _family(address: bytes) -> int:
    return int.from_bytes(address[:2], sys.byteorder)


def _is_connected(number: int) -> bool:
    with suppress(OSError):
        return kernel.call("getpeername", number, kernel.buffer(bytes(4)), kernel.buffer(bytes(4))) == 0
    return False


def _ports_of_this_machine() -> set[int]:
    ports = set()
    for table in "tcp", "tcp6":
        with suppress(OSError):
            rows = map(str.split, Path("/proc/self/net", table).read_text().splitlines())
            ports |= {int(row[1].rpartition(":")[2], 16) for row in rows if row[3] == _LISTENING}
    return ports
