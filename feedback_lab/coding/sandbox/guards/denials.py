"""The things that sandboxed code can be denied, in the words of an incident."""

import re

FILES, NETWORK, PROCESSES, OTHER = "a file", "the network", "a process", "a system call"
SOCKET, SHARED_MEMORY = "a socket", "shared memory"
MORE_MEMORY, MORE_DISK, MORE_OUTPUT = "more memory", "more disk space", "more output"
NEED_NAMESPACES = (SOCKET, SHARED_MEMORY)
"""Only a machine that allows no namespaces denies these, so an answer is never to blame for them."""

# How programs word the two errors that the guards give.
NOT_PERMITTED = "[Oo]peration not permitted|EPERM"
PERMISSION_DENIED = "[Pp]ermission ?[Dd]enied|EACCES|AccessDenied|out of pty devices"
ADDRESS = r"\w+://[\w.:-]+|\b\d+\.\d+\.\d+\.\d+\b|\blocalhost\b"

_ALLOW_NAMESPACES = (
    "This machine does not let the sandbox make Linux namespaces, which servers and multiprocessing need. "
    'Allow them, as docs/sandbox.md shows under "A network of its own"'
)
_FIXES = {
    FILES: "To read a file, add it to readable under [sandbox]. Tests can write only to their working folder or TMPDIR",
    NETWORK: "Tests can reach only the servers that they start themselves",
    SOCKET: _ALLOW_NAMESPACES,
    SHARED_MEMORY: _ALLOW_NAMESPACES,
}


def named_in_errors(paths: list[str], output: str) -> list[str]:
    """Programs try many files unasked and do without them, so only these can be why a test failed."""
    errors = "\n".join(line for line in output.splitlines() if re.search(PERMISSION_DENIED, line))
    # The error for a new terminal does not name its device.
    names = {*re.findall(r"[\w.-]+", errors), "ptmx"} if errors else set()
    return [path for path in paths if names.issuperset(re.findall(r"[\w.-]+", path.rpartition("/")[2]) or [""])]


def in_words(kinds: list[str], paths: list[str]) -> str:
    """What was denied and what to do about it, with no full stop at the end."""
    named = [f"{kind} ({', '.join(paths[:3])})" if kind == FILES and paths else kind for kind in kinds]
    fixes = dict.fromkeys(_FIXES[kind] for kind in kinds if kind in _FIXES)
    return ". ".join([f"the sandbox denies {' and '.join(named)} to its tests", *fixes])
