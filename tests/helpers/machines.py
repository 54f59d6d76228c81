"""Makes the sandbox's processes believe that this machine is another, by what the kernel answers them."""

import subprocess
import venv

import pytest

from feedback_lab.coding.sandbox import pool

_PRETENDING = """
import ctypes
class Library(ctypes.CDLL):
    def __getattr__(self, name):
        real = super().__getattr__(name)
        def call(*arguments):
            values = [getattr(each, "value", each) for each in arguments]
            if {when}:
                ctypes.set_errno(1)
                return {result}
            return real(*arguments)
        setattr(self, name, call)
        return call
ctypes.CDLL = Library
"""
NO_NAMESPACES = _PRETENDING.format(when='name == "unshare"', result=-1)
FIRST_LANDLOCK = _PRETENDING.format(when='name == "syscall" and values == [444, 0, 0, 1]', result=1)


def skip_without_namespaces():
    if subprocess.run("unshare -Urnm mount -t tmpfs tmpfs /dev/shm", shell=True, capture_output=True).returncode:
        pytest.skip("this machine allows no namespaces")


def pretend(machine, folder, monkeypatch):
    """Holds for commands from now on. Returns the interpreter with which it holds for snippets."""
    venv.create(folder / "machine", symlinks=True)
    packages = next(folder.glob("machine/lib/*/site-packages"))
    (packages / "pretending.py").write_text(machine)
    for name in "sitecustomize.py", "pretending.pth":
        (packages / name).write_text("import pretending\n")
    python = str(folder / "machine/bin/python")
    monkeypatch.setattr(pool, "commands", pool.Pool(python, {}))
    return python
