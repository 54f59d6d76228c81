"""A system-call filter for what Landlock leaves open: sockets, other processes and files' metadata."""

from __future__ import annotations

import _thread
import errno
import fcntl
import os
import socket
import struct
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import NamedTuple

from . import kernel

# The column of each in the tables below, its id in a filter, and the number of its seccomp call.
_ARCHITECTURES = {"x86_64": (0, 0xC000003E, 317), "aarch64": (1, 0xC00000B7, 277)}

# Each call's number on x86-64 and on ARM64, where it exists.
# fmt: off
_REFUSED = {
    "socket": (41, 198), "connect": (42, 203), "bind": (49, 200),
    "setsid": (112, 157), "setpgid": (109, 154), "unshare": (272, 97), "setns": (308, 268),
    "ptrace": (101, 117), "process_vm_readv": (310, 270), "process_vm_writev": (311, 271),
    "setpriority": (141, 140), "ioprio_set": (251, 30), "migrate_pages": (256, 238), "move_pages": (279, 239),
    "sched_setparam": (142, 118), "sched_setscheduler": (144, 119), "sched_setattr": (314, 274),
    "keyctl": (250, 219), "add_key": (248, 217), "request_key": (249, 218), "syslog": (103, 116),
    "bpf": (321, 280), "perf_event_open": (298, 241), "userfaultfd": (323, 282),
    "open_by_handle_at": (304, 265), "truncate": (76, 45), "fallocate": (285, 47), "memfd_create": (319, 279),
    "inotify_add_watch": (254, 27), "fanotify_init": (300, 262),
    "shmget": (29, 194), "shmat": (30, 196), "shmctl": (31, 195),
    "mq_open": (240, 180), "mq_unlink": (241, 181),
    "semget": (64, 190), "semop": (65, 193), "semtimedop": (220, 192), "semctl": (66, 191),
    "msgget": (68, 186), "msgsnd": (69, 189), "msgrcv": (70, 188), "msgctl": (71, 187),
}
# Refusing these would break shutil.copy inside the scratch folder. A broker carries out the modes and times there.
_IGNORED = {
    "chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53),
    "chown": (92, None), "fchown": (93, 55), "lchown": (94, None), "fchownat": (260, 54),
    "utime": (132, None), "utimes": (235, None), "futimesat": (261, None), "utimensat": (280, 88),
    "setxattr": (188, 5), "lsetxattr": (189, 6), "fsetxattr": (190, 7),
    "removexattr": (197, 14), "lremovexattr": (198, 15), "fremovexattr": (199, 16),
}
STARTS = {"clone": (56, 220), "fork": (57, None), "vfork": (58, None)}
SIGNALS = {
    "kill": (62, 129), "tkill": (200, 130), "tgkill": (234, 131),
    "rt_sigqueueinfo": (129, 138), "rt_tgsigqueueinfo": (297, 240),
}
_ON_PATHS = {
    "creat": (85, None), "execve": (59, 221), "mkdir": (83, None), "mkdirat": (258, 34),
    "mknod": (133, None), "mknodat": (259, 33), "rmdir": (84, None), "unlink": (87, None), "unlinkat": (263, 35),
    "link": (86, None), "linkat": (265, 37), "symlink": (88, None), "symlinkat": (266, 36),
    "rename": (82, None), "renameat": (264, 38), "renameat2": (316, 276),
}
_JUDGED_BY_AN_ARGUMENT = {
    "prlimit64": (302, 261), "sched_setaffinity": (203, 122), "socketpair": (53, 199),
    "ioctl": (16, 29), "fcntl": (72, 25), "open": (2, None), "openat": (257, 56),
}
# fmt: on
_NUMBERS = {**_REFUSED, **_IGNORED, **STARTS, **SIGNALS, **_ON_PATHS, **_JUDGED_BY_AN_ARGUMENT}
_MODES_AND_TIMES = [name for name in _IGNORED if "chmod" in name or "utime" in name]
MOVES = ("rename", "renameat", "renameat2", "link", "linkat")
# A command's processes are found by their parents, and large files by their size, so none of these escapes a limit.
# A start that waits for consent would fail if a signal arrived, as they often do in a shell.
_ALLOWED_TO_COMMANDS = ("setsid", "setpgid", "fallocate", *STARTS)
# Landlock does not cover these, so the broker has them even when it notes no denials.
_BROKERED_FOR_COMMANDS = (*_MODES_AND_TIMES, "truncate", "socket", "bind", "connect")

# Newer calls (io_uring, clone3, openat2...) would get round the rules, and libraries do without them.
_FIRST_NEW_CALL = 424
_HARMLESS_NEW_CALLS = {"close_range": 436, "faccessat2": 439, "epoll_pwait2": 441}
_HARMLESS_IOCTLS = {"TCGETS": 0x5401, "FIONREAD": 0x541B, "FIONBIO": 0x5421, "FIONCLEX": 0x5450, "FIOCLEX": 0x5451}
_SIGNALLING_FCNTLS = {"F_SETOWN": 8, "F_SETOWN_EX": 15, "F_SETLEASE": 1024}

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_ALLOW, _ASK, _ERROR, _KILL = 0x7FFF0000, 0x7FC00000, 0x00050000, 0x80000000
_REFUSE = _ERROR | errno.EPERM
_RECEIVE, _REPLY, _ADD_FILE = 0xC0502100, 0xC0182101, 0x40182103
_SET_FILTER, _NEW_LISTENER, _UNINTERRUPTED, _CONTINUE = 1, 8, 32, 1


class Call(NamedTuple):
    name: str
    caller: int
    arguments: tuple[int, ...]


class Reply(NamedTuple):
    """By default, the call succeeds without the kernel running it."""

    error: int = 0
    proceed: bool = False
    file: int | None = None
    """An open file to hand over as the call's result."""
    later: Callable[[], Reply] | None = None
    """Gives the real reply, and may have to wait for the caller's other threads."""


PROCEED = Reply(proceed=True)


def _instruction(code: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, if_true, if_false, value)


def _return(action: int) -> list[bytes]:
    return [_instruction(_RETURN, action)]


def _any_of(values: Collection[int], action: int) -> list[bytes]:
    last = len(values) - 1
    return [_instruction(_IF_EQUAL, value, last - at, at == last) for at, value in enumerate(values)] + _return(action)


def _by_argument(
    call: int, index: int, values: Collection[int], then: int, otherwise: int, mask: int = 0xFFFFFFFF
) -> list[bytes]:
    body = [_instruction(_LOAD, 16 + 8 * index), _instruction(_AND, mask), *_any_of(values, then), *_return(otherwise)]
    return [_instruction(_IF_EQUAL, call, 0, len(body)), *body]


class Filter:
    """With `supervised`, sending a signal waits for the listener's consent, and so does a snippet's starting a task.

    With `watched` as well, so do calls that name a path and calls that are refused, for the broker to note denials.
    A command gets room for what compilers and test runners do. With `brokers_moves`, its renames and links wait too.
    """

    def __init__(
        self, supervised: bool, watched: bool = False, for_command: bool = False, brokers_moves: bool = False
    ) -> None:
        machine = os.uname().machine
        if machine not in _ARCHITECTURES or sys.maxsize < 2**32:
            raise OSError(f"the filter needs a 64-bit interpreter on x86-64 or ARM64, and this is {machine}")
        column, architecture, self._call = _ARCHITECTURES[machine]
        numbers = {name: number for name, pair in _NUMBERS.items() if (number := pair[column]) is not None}
        self._names = {number: name for name, number in numbers.items()}
        self._supervised, watched = supervised, watched and supervised
        refuse, allow = (_ASK, _ASK) if watched else (_REFUSE, _ALLOW)

        def rule(action: int, *names: str) -> list[bytes]:
            return _any_of([numbers[name] for name in names if name in numbers], action)

        # The first rule that fits a call decides.
        program = [_instruction(_LOAD, 4), _instruction(_IF_EQUAL, architecture, 1), *_return(_KILL)]
        program += [_instruction(_LOAD, 0), *_any_of(_HARMLESS_NEW_CALLS.values(), _ALLOW)]
        program += [_instruction(_IF_AT_LEAST, _FIRST_NEW_CALL, 0, 1), *_return(_ERROR | errno.ENOSYS)]
        if for_command:
            program += rule(_ALLOW, *_ALLOWED_TO_COMMANDS)
            if supervised:
                program += rule(_ASK, *_BROKERED_FOR_COMMANDS, *(MOVES if brokers_moves else ()))
            # Rust starts programs with a pair for packets, which like a stream can reach only its other end.
            pairs = (socket.SOCK_STREAM, socket.SOCK_SEQPACKET)
            program += _by_argument(numbers["socketpair"], 1, pairs, _ALLOW, _REFUSE, mask=0xF)
        if watched:
            program += rule(_ASK, *_REFUSED, *_ON_PATHS, *_MODES_AND_TIMES)
        program += rule(_REFUSE, *_REFUSED) + rule(_ERROR, *_IGNORED)
        if supervised:
            program += rule(_ASK, *STARTS, *SIGNALS)
        # A process may change only its own limits and cores.
        for name in "prlimit64", "sched_setaffinity":
            program += _by_argument(numbers[name], 0, [0], _ALLOW, refuse)
        # asyncio needs a stream pair. A datagram pair could send to any socket file on the host.
        program += _by_argument(numbers["socketpair"], 1, [socket.SOCK_STREAM], _ALLOW, refuse, mask=0xF)
        program += _by_argument(numbers["ioctl"], 1, _HARMLESS_IOCTLS.values(), _ALLOW, _ERROR | errno.ENOTTY)
        program += _by_argument(numbers["fcntl"], 1, _SIGNALLING_FCNTLS.values(), refuse, _ALLOW)
        # Before Linux 6.2, Landlock lets a file that is opened without write access be truncated.
        truncating = (os.O_TRUNC, os.O_TRUNC | 3)
        for name, flags in ("open", 1), ("openat", 2):
            if name in numbers:
                program += _by_argument(numbers[name], flags, truncating, _REFUSE, allow, mask=os.O_TRUNC | 3)
        program += _return(_ALLOW)
        self._program = kernel.buffer(b"".join(program))
        self._header = struct.pack("HP", len(program), kernel.address(self._program))

    def install(self) -> list[int]:
        """Apply the filter to this process and its descendants. Returns the listener, if there is one."""
        if self._supervised:
            # Since Linux 5.19, a signal need not repeat a call that the broker has already carried out.
            with suppress(OSError):
                return [kernel.call("syscall", self._call, _SET_FILTER, _NEW_LISTENER | _UNINTERRUPTED, self._header)]
        listener = kernel.call("syscall", self._call, _SET_FILTER, _NEW_LISTENER * self._supervised, self._header)
        return [listener] if self._supervised else []

    def answer(self, listener: int, broker: Callable[[Call], Reply]) -> None:
        request = bytearray(80)
        # The caller can die at any point of this exchange.
        with suppress(FileNotFoundError, InterruptedError):
            fcntl.ioctl(listener, _RECEIVE, request)
            ticket, caller, number, *arguments = struct.unpack_from("=QI4xi12x6Q", request)
            reply = broker(Call(self._names[number], caller, tuple(arguments)))
            if reply.later:
                _thread.start_new_thread(_send_later, (os.dup(listener), ticket, reply.later))
            else:
                _send(listener, ticket, reply)


def _send_later(listener: int, ticket: int, reply: Callable[[], Reply]) -> None:
    with suppress(OSError):
        _send(listener, ticket, reply())
    os.close(listener)


def _send(listener: int, ticket: int, reply: Reply) -> None:
    result, error = 0, reply.error
    if reply.file is not None:
        try:
            addition = bytearray(struct.pack("=Q4I", ticket, 0, reply.file, 0, os.O_CLOEXEC))
            result = fcntl.ioctl(listener, _ADD_FILE, addition)
        except OSError as refusal:
            error = refusal.errno or errno.EACCES
        finally:
            os.close(reply.file)
    fcntl.ioctl(listener, _REPLY, struct.pack("=QqiI", ticket, result, -error, _CONTINUE * reply.proceed))
