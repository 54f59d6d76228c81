"""Limits a process to reading the interpreter and the system's libraries, and writing one folder."""

from __future__ import annotations

import os
import site
import stat
import struct
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from . import kernel

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_FOLDER, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_FILE_RIGHTS = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_READ = _EXECUTE | _READ_FILE | _READ_FOLDER

# Not all of /usr or /etc: containers keep projects in /usr/src, and /etc holds secrets.
_PROGRAM_FOLDERS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec")
_SYSTEM = (
    *(f"{prefix}/{folder}" for prefix in ("", "/usr", "/usr/local") for folder in _PROGRAM_FOLDERS),
    *("/usr/share", "/nix/store", "/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types", "/etc/fonts"),
    *("/etc/hosts", "/etc/host.conf", "/etc/gai.conf", "/etc/nsswitch.conf", "/etc/services", "/etc/protocols"),
    *("/dev/zero", "/dev/random", "/dev/urandom", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu"),
)


def _interpreter_paths() -> list[str]:
    """Not all of sys.path, where an editable install puts the user's whole project."""
    parts = (*_PROGRAM_FOLDERS, "pyvenv.cfg", "share/zoneinfo", "share/terminfo", "ssl/cacert.pem", "ssl/cert.pem")
    paths = [f"{prefix}/{part}" for prefix in (sys.prefix, sys.base_prefix, sys.base_exec_prefix) for part in parts]
    paths += [sys.executable, str(Path(os.__file__).parent), *site.getsitepackages()]
    return [*paths, site.getusersitepackages()] if site.ENABLE_USER_SITE else paths


def version() -> int:
    try:
        return kernel.call("syscall", _CREATE_RULESET, 0, 0, 1)
    except OSError as error:
        reason = f"Landlock is off or older than Linux 5.13: {error.strerror}" if error.errno else error
        raise OSError(reason) from None


class Landlock:
    def __init__(self, version: int, readable: Iterable[str]) -> None:
        self._all_rights = (1 << {1: 13, 2: 14}.get(version, 15)) - 1
        self._readable = [*_SYSTEM, *_interpreter_paths(), *readable]

    def real_paths(self) -> list[str]:
        """What may be read outside the scratch folder, with links followed."""
        return sorted({os.devnull, *(os.path.realpath(path).rstrip("/") for path in self._readable)})

    def restrict(self, *writable: str) -> None:
        ruleset = kernel.call("syscall", _CREATE_RULESET, struct.pack("Q", self._all_rights), 8, 0)
        for folder in writable:
            self._allow(ruleset, folder, self._all_rights)
        self._allow(ruleset, os.devnull, _FILE_RIGHTS)
        for path in self._readable:
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                self._allow(ruleset, path, _READ)
        kernel.call("syscall", _RESTRICT_SELF, ruleset, 0)
        os.close(ruleset)

    def _allow(self, ruleset: int, path: str, rights: int) -> None:
        with kernel.closing(os.open(path, os.O_PATH)) as handle:
            if not stat.S_ISDIR(os.fstat(handle).st_mode):
                rights &= _FILE_RIGHTS
            rule = struct.pack("=Qi", rights & self._all_rights, handle)
            kernel.call("syscall", _ADD_RULE, ruleset, 1, rule, 0)
