"""Answers the system calls that depend on a path, which a filter cannot read, and notes what is denied.

A caller can change a path after it has been read here. So Landlock still decides every call that is let through, and
whatever is done on a caller's behalf is done to an open handle, after checking where that handle leads.
"""

from __future__ import annotations

import errno
import os
import re
import stat
import struct
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from . import kernel, processes
from .seccomp import PROCEED, Call, Reply

FILES, NETWORK, PROCESSES, OTHER = "a file", "the network", "a process", "a system call"

_HERE, _NO_FOLLOW, _EMPTY_PATH = -100, 0x100, 0x1000
_LONGEST_PATH = 4096
_OWN_ENTRY = re.compile(r"/proc/(?:self|thread-self)(?=/|$)")
_PROCESS_FACTS = re.compile(
    r"/proc/(\d+)(?:/task/\d+)?/(?:maps|smaps|smaps_rollup|stat|statm|status|cmdline|comm|cgroup|limits|io|fd|task)"
)
# Libraries try these unasked, and do without them. A test can miss the first kind without an error that says so.
_ROUTINE_PATHS = re.compile(r"/etc/(?:passwd|group)|/proc/(?:stat|\d+/mounts|\d+/mountinfo)")
_OPTIONAL_PATHS = re.compile(
    r"/etc/(?:nsswitch\.conf|inputrc|locale\.alias|timezone|(?:ssl|pki|terminfo|python[\d.]*)/.*|.*mime\.types)"
    r"|/proc/(?:filesystems|sys/.*)|/sys/.*|/dev/tty|.*/openssl\.cnf|/dev/shm/sem\..*|.*/__pycache__(?:/.*)?"
)
_SIGN_OF_DENIAL = re.compile("Permission|ModuleNotFoundError")
_UNIX, _IPV6 = 1, 10


class _Place(NamedTuple):
    """Which of a call's arguments name a file."""

    folder: int | None
    path: int | None
    flags: int | None = None


_PLAIN, _AT = _Place(None, 0), _Place(0, 1)
_OPENS = {"open": _Place(None, 0, 1), "openat": _Place(0, 1, 2)}
_CREATES = {
    **dict.fromkeys(("mkdir", "mknod", "creat"), _PLAIN),
    **dict.fromkeys(("mkdirat", "mknodat"), _AT),
    **dict.fromkeys(("link", "symlink", "rename"), _Place(None, 1)),
    **dict.fromkeys(("linkat", "renameat", "renameat2"), _Place(2, 3)),
    "symlinkat": _Place(1, 2),
}
_TAKES = {
    **dict.fromkeys(("unlink", "rmdir", "rename", "link"), _PLAIN),
    **dict.fromkeys(("unlinkat", "renameat", "renameat2", "linkat"), _AT),
}
# In each of these, the new value follows the file.
_CHANGES = {
    **dict.fromkeys(("chmod", "truncate", "utime", "utimes"), _PLAIN),
    **dict.fromkeys(("fchmodat", "futimesat"), _AT),
    "fchmod": _Place(0, None),
    "utimensat": _Place(0, 1, 3),
}


class Broker:
    def __init__(self, scratch: Path, readable: Iterable[str] | None, group: int, largest_file: int) -> None:
        """`readable` holds real paths, each ending in a slash. It is None where files are not guarded."""
        self._scratch, self._group, self._largest_file = f"{scratch}/", group, largest_file
        self._readable = None if readable is None else (self._scratch, *readable)
        self.denied: set[str] = set()
        self.changed_files = False
        self._routine: set[str] = set()
        self._optional: set[str] = set()

    def end_step(self, failure: str | None) -> None:
        """What libraries try unasked counts as denied only if it could be why a test failed."""
        if failure is not None:
            self.denied |= self._routine | (self._optional if _SIGN_OF_DENIAL.search(failure) else set())
        self._routine, self._optional = set(), set()

    def __call__(self, call: Call) -> Reply:
        if call.name in _CHANGES:
            return self._change(call)
        if call.name in _OPENS or call.name in _CREATES or call.name in _TAKES or call.name == "execve":
            # A path that cannot be followed here is the kernel's to complain of.
            with suppress(OSError):
                # The group's leader only forks jobs, and runs none of an answer's code.
                if self._readable is not None and call.caller != self._group:
                    return self._inspect(call)
            return PROCEED
        if call.name == "socket" and call.arguments[0] in (_UNIX, _IPV6):
            # Looking up a user tries the one, and importing urllib3 the other.
            self._routine.add(NETWORK)
        else:
            self.denied.add(NETWORK if call.name in ("socket", "socketpair", "connect", "bind") else OTHER)
        return Reply(errno.EPERM)

    def _inspect(self, call: Call) -> Reply:
        if call.name in _OPENS:
            return self._open(call, _OPENS[call.name])
        if call.name == "execve":
            self._note_read(_real(_path(call, _PLAIN)))
        if call.name in _TAKES and os.path.lexists(path := _path(call, _TAKES[call.name])):
            self._note_write(_real_entry(path))
        if call.name in _CREATES:
            path = _path(call, _CREATES[call.name])
            if call.name.startswith(("rename", "creat")) or not os.path.lexists(path):
                self._note_write(_real_entry(path))
        return PROCEED

    def _open(self, call: Call, place: _Place) -> Reply:
        path, flags = _path(call, place), call.arguments[place.flags or 0]
        if flags & os.O_PATH:
            return PROCEED
        if flags & os.O_CREAT and not os.path.lexists(path):
            self._note_write(_real_entry(path))
            return PROCEED
        with _handle(path) as handle:
            real = str(handle.readlink())
            if flags & os.O_ACCMODE != os.O_RDONLY:
                self._note_write(real)
            # Landlock's rules were fixed before this process had an entry in /proc.
            elif (facts := _PROCESS_FACTS.fullmatch(real)) and self._is_own(int(facts[1])):
                return Reply(file=os.open(handle, os.O_RDONLY))
            else:
                self._note_read(real)
        return PROCEED

    def _is_own(self, pid: int) -> bool:
        return pid != self._group and processes.belongs(pid, self._group)

    def _note_read(self, real: str) -> None:
        if not f"{real}/".startswith(self._readable or "/"):
            self._note(real)

    def _note_write(self, real: str) -> None:
        if not f"{real}/".startswith(self._scratch) and real != os.devnull:
            self._note(real)

    def _note(self, real: str) -> None:
        if real in sys.path or _OPTIONAL_PATHS.fullmatch(real):
            self._optional.add(FILES)
        # A pipe has no path, and Landlock leaves it alone.
        elif real.startswith("/"):
            (self._routine if _ROUTINE_PATHS.fullmatch(real) else self.denied).add(FILES)

    def _change(self, call: Call) -> Reply:
        place = _CHANGES[call.name]
        flags = call.arguments[place.flags] if place.flags else 0
        value = call.arguments[(place.path or 0) + 1]
        try:
            path = _path(call, place, may_be_empty=bool(flags & _EMPTY_PATH))
            times = _times(call, value) if "utime" in call.name else b""
        except PermissionError:
            # The system does not let one process read another's memory.
            return self._leave_unchanged(call)
        except OSError as error:
            return Reply(error.errno or errno.EFAULT)
        try:
            with _handle(path, follow=not flags & _NO_FOLLOW) as handle:
                if not f"{handle.readlink()}/".startswith(self._scratch):
                    return self._leave_unchanged(call)
                self.changed_files = True
                if times:
                    kernel.call("utimensat", _HERE, bytes(handle), times, 0)
                elif call.name != "truncate":
                    handle.chmod(stat.S_IMODE(value & 0xFFFF) & ~(stat.S_ISUID | stat.S_ISGID))
                elif _signed(value, 8) > self._largest_file:
                    return Reply(errno.EFBIG)
                else:
                    os.truncate(handle, _signed(value, 8))
        except OSError as error:
            return Reply(error.errno or errno.EPERM)
        return Reply()

    def _leave_unchanged(self, call: Call) -> Reply:
        self.denied.add(FILES)
        return Reply(errno.EPERM if call.name == "truncate" else 0)


def _signed(value: int, size: int) -> int:
    return int.from_bytes(value.to_bytes(8, "little")[:size], "little", signed=True)


def _memory(call: Call, address: int, size: int) -> bytes:
    handle = os.open(f"/proc/{call.caller}/mem", os.O_RDONLY)
    try:
        return os.pread(handle, size, _signed(address, 8))
    finally:
        os.close(handle)


def _path(call: Call, place: _Place, may_be_empty: bool = False) -> str:
    """The file that a call names, as this process can reach it."""
    own = f"/proc/{call.caller}"
    folder = _HERE if place.folder is None else _signed(call.arguments[place.folder], 4)
    start = f"{own}/cwd" if folder == _HERE else f"{own}/fd/{folder}"
    if place.path is None or not call.arguments[place.path]:
        return start
    path = os.fsdecode(_memory(call, call.arguments[place.path], _LONGEST_PATH).partition(b"\0")[0])
    if path.startswith("/"):
        return own + path[match.end() :] if (match := _OWN_ENTRY.match(path)) else path
    return f"{start}/{path}" if path else start if may_be_empty else ""


def _times(call: Call, address: int) -> bytes:
    """The two times that a call asks for, as utimensat takes them."""
    if not address:
        return struct.pack("4q", *divmod(time.time_ns(), 10**9) * 2)
    data = _memory(call, address, 32).ljust(32, b"\0")
    if call.name == "utimensat":
        return data
    first, second, third, fourth = struct.unpack("4q", data)
    if call.name == "utime":
        return struct.pack("4q", first, 0, second, 0)
    return struct.pack("4q", first, second % 10**6 * 1000, third, fourth % 10**6 * 1000)


@contextmanager
def _handle(path: str, follow: bool = True) -> Iterator[Path]:
    """A name for a file that leads to that same file whatever becomes of `path`."""
    number = os.open(path, os.O_PATH | (0 if follow else os.O_NOFOLLOW))
    try:
        yield Path(f"/proc/self/fd/{number}")
    finally:
        os.close(number)


def _real(path: str) -> str:
    with _handle(path) as handle:
        return str(handle.readlink())


def _real_entry(path: str) -> str:
    """For an entry of a folder, which may be a link or may not exist yet."""
    folder, _, name = path.rstrip("/").rpartition("/")
    return f"{_real(folder or '/')}/{name}"
