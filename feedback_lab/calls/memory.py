"""What a run remembers besides its replies: results that took work, and the first wording of users' texts.

That wording keeps a check or a critic from changing a prompt between runs by a duration or a temporary path.
"""

import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, takewhile

from feedback_lab.protocols import Notes
from feedback_lab.store import Store
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.text import shortened

_TEMPORARY = "|".join(map(re.escape, dict.fromkeys([tempfile.gettempdir(), "/tmp", "/var/folders", "/var/tmp"])))
_VOLATILE = re.compile(
    rf"(?:{_TEMPORARY})[/\\][^\s'\":,)]+|\btmp\w{{8}}\b"
    r"|\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.+Z-]*|\b\d\d?:\d\d:\d\d(?:[.,]\d+)?"
    r"|\b\d{1,12}(?:\.\d+)?(?:e-\d+)? ?(?:[mnuµ]?s|m?secs?|(?:milli|micro|nano)?seconds?)\b"
    r"|\b\d{1,12}\.\d{4,}(?:e-\d+)?|(?i:\b(?:pid|port)[ =:]{1,2}\d+)"
    r"|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{32}\b|\b0x[0-9a-fA-F]{6,}"
)


class Memory(Notes):
    """This one remembers nothing."""

    def __init__(self, *, reruns: bool = True) -> None:
        self.reruns = reruns

    async def recall(self, key: str) -> object:
        return None

    async def remember(self, key: str, value: object) -> None:
        pass

    async def forget_replies(self, keys: Sequence[str], reason: str) -> None:
        pass

    async def first_timing(self, key: str, seconds: float, task: str | None = None) -> float:
        """The seconds that were first given for `key`.

        With a `task`, they are of work that every run does again, and hold until that task's checks are edited.
        Without one, they are of several stored calls together, and a recording keeps them with those calls.
        """
        return seconds


class StoredMemory(Memory):
    def __init__(self, store: Store, earlier: Sequence[Callable[[str], object]] = (), *, write: bool = True) -> None:
        """`earlier` looks up the texts that other run directories and recordings hold."""
        super().__init__()
        self._store, self.earlier, self._write = store, earlier, write
        self.warnings: dict[str, str] = {}
        self.volatile_texts: dict[str, str] = {}
        """The memos that a recording needs in order to give the same prompts and timings again."""
        self.grading: Mapping[str, str] = {}
        """By task, a digest of its checks."""

    async def recall(self, key: str) -> object:
        return self._store.memo(key)

    async def remember(self, key: str, value: object) -> None:
        if self._write:
            self._store.save_memo(key, value)

    async def forget_replies(self, keys: Sequence[str], reason: str) -> None:
        if self._write:
            self._store.retire(keys)

    async def first_timing(self, key: str, seconds: float, task: str | None = None) -> float:
        name = digest(["seconds", key, task and self.grading.get(task)])
        if not isinstance(first := self._store.memo(name), str):
            earlier = (memo(name) for memo in self.earlier)
            first = next((each for each in earlier if isinstance(each, str)), f"{seconds:.3f}")
            await self.remember(name, first)
        if task is None:
            self.volatile_texts[name] = first
        return float(first)

    async def first_wording(self, key: object, source: str, text: str) -> str:
        name = digest(["text", key])
        first = self._store.memo(name)
        known = chain([first], (memo(name) for memo in self.earlier))
        text = next((each for each in known if isinstance(each, str) and _differs_only_by_chance(each, text)), text)
        if text != first:
            await self.remember(name, text)
            if isinstance(first, str):
                await self.warn(source, _change_warning(source, first, text))
        if _VOLATILE.search(text):
            self.volatile_texts[name] = text
        return text

    async def warn(self, topic: str, warning: str) -> None:
        self.warnings.setdefault(topic, warning)


def _differs_only_by_chance(first: str, second: str) -> bool:
    return first == second or "" != _VOLATILE.sub("", first) == _VOLATILE.sub("", second)


def _change_warning(source: str, first: str, second: str) -> str:
    shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False)))
    start = max(0, shared - 30)
    was, now = (shortened(text[start:], 90) for text in (first, second))
    return (
        f"For the same answer, {source} gave {was!r} before, and {now!r} now. Each such change pays for new "
        "revisions, and can move the figures. Unless its data changed, make it give the same text each time."
    )
