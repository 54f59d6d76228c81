"""The things that sandboxed code can be denied, in the words of an incident."""

FILES, NETWORK, PROCESSES, OTHER = "a file", "the network", "a process", "a system call"
SOCKET, SHARED_MEMORY = "a socket", "shared memory"
NEED_NAMESPACES = (SOCKET, SHARED_MEMORY)
"""Only a machine that allows no namespaces denies these, so an answer is never to blame for them."""

# How programs word the two errors that the guards give.
NOT_PERMITTED, PERMISSION_DENIED = "[Oo]peration not permitted|EPERM", "[Pp]ermission ?[Dd]enied|EACCES|AccessDenied"
ADDRESS = r"\w+://[\w.:-]+|\b\d+\.\d+\.\d+\.\d+\b|\blocalhost\b"

_ALLOW_NAMESPACES = (
    "This machine does not let the sandbox make Linux namespaces, which servers and multiprocessing need. "
    'Allow them, as docs/sandbox.md shows under "A network of its own"'
)
_FIXES = {
    FILES: "Add a file that is only read to readable under [sandbox], and write only to the working folder or TMPDIR",
    NETWORK: "Tests can reach only the servers that they start themselves",
    SOCKET: _ALLOW_NAMESPACES,
    SHARED_MEMORY: _ALLOW_NAMESPACES,
}


def in_words(kinds: list[str], paths: list[str]) -> str:
    """What was denied and what to do about it, with no full stop at the end."""
    named = [f"{kind} ({', '.join(paths[:3])})" if kind == FILES and paths else kind for kind in kinds]
    fixes = dict.fromkeys(_FIXES[kind] for kind in kinds if kind in _FIXES)
    return ". ".join([f"the sandbox denies {' and '.join(named)} to its tests", *fixes])
