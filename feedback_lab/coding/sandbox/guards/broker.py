"""Answers the system calls that a filter cannot judge, such as those on paths and processes, and notes what is denied.

A caller can change a path after it has been read here. So Landlock still decides every call that is let through, and
whatever is done on a caller's behalf is done to an open handle, after checking where that handle leads.
"""

from __future__ import annotations

import errno
import os
import re
import socket
import stat
import struct
import sys
import time
from contextlib import suppress
from typing import NamedTuple

from . import kernel, namespaces, processes
from .confinement import Guards
from .connections import Connections, address_of, socket_file, stays_inside
from .denials import FILES, NETWORK, NOT_PERMITTED, OTHER, PERMISSION_DENIED, PROCESSES, SHARED_MEMORY, SOCKET
from .kernel import memory, pinned, signed
from .seccomp import MOVES, PROCEED, SIGNALS, STARTS, Call, Reply

_NO_REPLACE, _EXCHANGE = 1, 2
_MOST_PATHS_KEPT = 1000
_HERE, _NO_FOLLOW, _EMPTY_PATH = -100, 0x100, 0x1000
_LONGEST_PATH = 4096
_OWN_ENTRY = re.compile(r"/proc/(?:self|thread-self)(?=/|$)")
_PROCESS_FACTS = re.compile(
    r"/proc/(\d+)(?:/task/\d+)?/(?:maps|smaps|smaps_rollup|stat|statm|status|cmdline|comm|cgroup|limits|io|fd|task)"
)
# Libraries try these unasked, and do without them. A test can miss the first kind without an error that says so.
_ROUTINE_PATHS = re.compile(r"/etc/(?:passwd|group)|/proc/(?:stat|\d+/mounts|\d+/mountinfo)")
_OPTIONAL_PATHS = re.compile(
    r"/etc/(?:inputrc|locale\.alias|timezone|(?:ssl|pki|terminfo|python[\d.]*)/.*|.*mime\.types)"
    r"|/proc/(?:filesystems|sys/.*)|/sys/.*|/dev/tty|.*/openssl\.cnf|.*/resolv\.conf|.*/__pycache__(?:/.*)?"
)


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
    def __init__(self, guards: Guards, group: int = 0) -> None:
        """`group` is the process group of a snippet's processes. A command has none."""
        self._guards, self._scratch, self._group = guards, f"{guards.folder}/", group
        readable = guards.real_readable
        self._readable = None if readable is None else (self._scratch, *(f"{path}/" for path in readable))
        self._connections = Connections(self._scratch) if guards.platform.has_namespaces else None
        self.denied: set[str] = set()
        self.denied_paths: set[str] = set()
        self.left_traces = False
        self.may_have_company = not guards.platform.has_notifications
        """Whether a snippet may have started or signalled another process or thread."""
        self._tasks = 1
        self._doubtful: set[tuple[str, str]] = set()

    def end_step(self, failure: str | None) -> None:
        """What libraries try unasked counts as denied only if it could be why a test failed."""
        if failure is not None:
            self.denied |= {kind for kind, sign in self._doubtful if re.search(sign, failure)}
        self._doubtful = set()

    def all_denied(self) -> set[str]:
        return self.denied | ({NETWORK} if self._connections and self._connections.denied else set())

    def __call__(self, call: Call) -> Reply:
        if call.name in STARTS:
            return PROCEED if call.caller == self._group else self._start()
        if call.name in SIGNALS:
            return self._signal(signed(call.arguments[0], 4))
        if call.name in _CHANGES:
            return self._change(call)
        if call.name in _OPENS or call.name in _CREATES or call.name in _TAKES or call.name == "execve":
            # A path that cannot be followed here is the kernel's to complain of.
            with suppress(OSError):
                if self._guards.platform.forbids_moves and call.name in MOVES and (moved := self._move(call)):
                    return moved
                # The group's leader only forks jobs, and runs none of an answer's code.
                if self._readable is not None and call.caller != self._group:
                    return self._inspect(call)
            return PROCEED
        if call.name == "socket":
            return self._socket(*(value & 0xFFFFFFFF for value in call.arguments[:3]))
        if self._connections and call.name == "bind":
            with suppress(OSError):
                if path := socket_file(call, address_of(call)):
                    self._note_write(call, _real_entry(path))
            return PROCEED
        if self._connections and call.name == "connect":
            try:
                return self._connections.connect(call)
            except OSError as error:
                return Reply(error.errno or errno.EPERM)
        return self._deny(NETWORK if call.name in ("socketpair", "connect", "bind") else OTHER)

    def _deny(self, kind: str, error: int = errno.EPERM) -> Reply:
        self.denied.add(kind)
        return Reply(error)

    def _start(self) -> Reply:
        """Only a snippet asks before it starts a process or a thread."""
        self.may_have_company, most = True, self._guards.settings["processes"]
        # Ends are not reported, so the tally is an upper bound until it is counted afresh.
        if self._tasks >= most:
            self._tasks = sum(process.threads for process in processes.members(self._group))
        if self._tasks >= most:
            return self._deny(PROCESSES, errno.EAGAIN)
        self._tasks += 1
        return PROCEED

    def _signal(self, target: int) -> Reply:
        if not self._group:
            return PROCEED if processes.is_within(target) else Reply(errno.EPERM)
        self.may_have_company = True
        return PROCEED if self._is_own(target) else self._deny(PROCESSES)

    def _socket(self, family: int, flags: int, protocol: int) -> Reply:
        if not stays_inside(family, flags & 0xF, protocol):
            self._doubtful.add((NETWORK, NOT_PERMITTED))
        elif self._connections:
            # A port stays taken for a minute after its last use.
            self.left_traces = self.left_traces or family != socket.AF_UNIX
            return PROCEED
        elif (family, flags & ~socket.SOCK_NONBLOCK) == (socket.AF_INET, socket.SOCK_STREAM | socket.SOCK_CLOEXEC):
            self.denied.add(SOCKET)
        else:
            # Looking up a user tries a Unix socket, importing urllib3 an IPv6 one, and starting Java one with no flags.
            self._doubtful.add((SOCKET, NOT_PERMITTED))
        return Reply(errno.EPERM)

    def _move(self, call: Call) -> Reply | None:
        """Renames or links within the scratch folder. Anything else is left to the kernel."""
        flags = call.arguments[4] if call.name in ("renameat2", "linkat") else 0
        paths = [_path(call, places[call.name]).rstrip("/").rpartition("/") for places in (_TAKES, _CREATES)]
        with pinned(paths[0][0]) as source, pinned(paths[1][0]) as target:
            inside = all(f"{folder.readlink()}/".startswith(self._scratch) for folder in (source, target))
            # A link that is followed could lead outside, and a whiteout is a device.
            if not inside or flags & ~(0 if "link" in call.name else _NO_REPLACE | _EXCHANGE):
                return None
            old, new = (os.fsencode(f"{folder}/{path[2]}") for folder, path in zip((source, target), paths))  # noqa: B905
            try:
                kernel.call("linkat" if "link" in call.name else "renameat2", _HERE, old, _HERE, new, flags)
            except OSError as error:
                return Reply(error.errno or errno.EPERM)
        return Reply()

    def _inspect(self, call: Call) -> Reply:
        if call.name in _OPENS:
            return self._open(call, _OPENS[call.name])
        if call.name == "execve":
            self._note_read(call, _real(_path(call, _PLAIN)))
        if call.name in _TAKES and os.path.lexists(path := _path(call, _TAKES[call.name])):
            self._note_write(call, _real_entry(path))
        if call.name in _CREATES:
            path = _path(call, _CREATES[call.name])
            if call.name.startswith(("rename", "creat")) or not os.path.lexists(path):
                self._note_write(call, _real_entry(path))
        return PROCEED

    def _open(self, call: Call, place: _Place) -> Reply:
        path, flags = _path(call, place), call.arguments[place.flags or 0]
        if flags & os.O_PATH:
            return PROCEED
        if flags & os.O_CREAT and not os.path.lexists(path):
            self._note_write(call, _real_entry(path))
            return PROCEED
        with pinned(path) as handle:
            real = str(handle.readlink())
            if flags & os.O_ACCMODE != os.O_RDONLY:
                self._note_write(call, real)
            # Landlock's rules were fixed before this process had an entry in /proc.
            elif (facts := _PROCESS_FACTS.fullmatch(real)) and self._is_own(int(facts[1])):
                return Reply(file=os.open(handle, os.O_RDONLY))
            else:
                self._note_read(call, real)
        return PROCEED

    def _is_own(self, pid: int) -> bool:
        return pid != self._group and processes.belongs(pid, self._group)

    def _note_read(self, call: Call, real: str) -> None:
        if not f"{real}/".startswith(self._readable or "/"):
            self._note(call, real)

    def _note_write(self, call: Call, real: str) -> None:
        if not f"{real}/".startswith(self._scratch) and real != os.devnull:
            self._note(call, real)

    def _note(self, call: Call, real: str) -> None:
        if f"{real}/".startswith(f"{namespaces.SHARED_MEMORY}/"):
            if namespaces.has_own_shared_memory(call.caller):
                self.left_traces = True
            else:
                self._doubtful.add((SHARED_MEMORY, PERMISSION_DENIED))
            return
        # A pipe has no path, and Landlock leaves it alone.
        if not real.startswith("/"):
            return
        if len(self.denied_paths) < _MOST_PATHS_KEPT:
            self.denied_paths.add(real)
        if real in sys.path or _OPTIONAL_PATHS.fullmatch(real):
            self._doubtful.add((FILES, "Permission|ModuleNotFoundError"))
        elif _ROUTINE_PATHS.fullmatch(real):
            self._doubtful.add((FILES, ""))
        else:
            self.denied.add(FILES)

    def _change(self, call: Call) -> Reply:
        place = _CHANGES[call.name]
        # Outside the scratch folder, a change of mode or times reports success and does nothing.
        refusal = errno.EPERM if call.name == "truncate" else 0
        flags = call.arguments[place.flags] if place.flags else 0
        value = call.arguments[(place.path or 0) + 1]
        try:
            path = _path(call, place, may_be_empty=bool(flags & _EMPTY_PATH))
            times = _times(call, value) if "utime" in call.name else b""
        except PermissionError:
            # The system does not let one process read another's memory.
            return self._deny(FILES, refusal)
        except OSError as error:
            return Reply(error.errno or errno.EFAULT)
        try:
            with pinned(path, os.O_NOFOLLOW if flags & _NO_FOLLOW else 0) as handle:
                if not f"{handle.readlink()}/".startswith(self._scratch):
                    return self._deny(FILES, refusal)
                self.left_traces = True
                if times:
                    kernel.call("utimensat", _HERE, bytes(handle), times, 0)
                elif call.name != "truncate":
                    handle.chmod(stat.S_IMODE(value & 0xFFFF) & ~(stat.S_ISUID | stat.S_ISGID))
                elif signed(value, 8) > self._guards.most_bytes:
                    return Reply(errno.EFBIG)
                else:
                    os.truncate(handle, signed(value, 8))
        except OSError as error:
            return Reply(error.errno or errno.EPERM)
        return Reply()


def _path(call: Call, place: _Place, may_be_empty: bool = False) -> str:
    """The file that a call names, as this process can reach it."""
    own = f"/proc/{call.caller}"
    folder = _HERE if place.folder is None else signed(call.arguments[place.folder], 4)
    start = f"{own}/cwd" if folder == _HERE else f"{own}/fd/{folder}"
    if place.path is None or not call.arguments[place.path]:
        return start
    path = os.fsdecode(memory(call.caller, call.arguments[place.path], _LONGEST_PATH).partition(b"\0")[0])
    if path.startswith("/"):
        return own + path[match.end() :] if (match := _OWN_ENTRY.match(path)) else path
    return f"{start}/{path}" if path else start if may_be_empty else ""


def _times(call: Call, address: int) -> bytes:
    """The two times that a call asks for, as utimensat takes them."""
    if not address:
        return struct.pack("4q", *divmod(time.time_ns(), 10**9) * 2)
    data = memory(call.caller, address, 32).ljust(32, b"\0")
    if call.name == "utimensat":
        return data
    first, second, third, fourth = struct.unpack("4q", data)
    if call.name == "utime":
        return struct.pack("4q", first, 0, second, 0)
    return struct.pack("4q", first, second % 10**6 * 1000, third, fourth % 10**6 * 1000)


def _real(path: str) -> str:
    with pinned(path) as handle:
        return str(handle.readlink())


def _real_entry(path: str) -> str:
    """For an entry of a folder, which may be a link or may not exist yet."""
    folder, _, name = path.rstrip("/").rpartition("/")
    return f"{_real(folder or '/')}/{name}"
