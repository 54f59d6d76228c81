"""Says which requirements of different tasks are the same one, so that their regressions can be added up."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from feedback_lab.loop.mentions import NUMBERED_ID
from feedback_lab.support.text import shortened
from feedback_lab.types import Episode

_WORDING_SHOWN = 60


class RequirementKey(NamedTuple):
    """An id that is only a number may mean something different in each task, so it comes with its wording and task."""

    id: str
    wording: str = ""
    task: str = ""


def requirement_key(episode: Episode, name: str) -> RequirementKey:
    return _key_by_name(name) or RequirementKey(name, next(iter(episode.rubric.get(name, ())), ""), episode.task)


@lru_cache(maxsize=1024)
def _key_by_name(name: str) -> RequirementKey | None:
    return None if NUMBERED_ID.fullmatch(name) else RequirementKey(name)


def requirement_labels(keys: Iterable[RequirementKey]) -> dict[RequirementKey, str]:
    """Requirements with the same label are the same one."""
    distinct = set(keys)
    tasks = Counter((key.id, key.wording) for key in distinct)
    wordings = Counter(name for name, _ in tasks)

    def label(key: RequirementKey) -> str:
        if key.task and not (key.wording and tasks[key.id, key.wording] > 1):
            return f"{key.task}: {key.id}"
        return key.id if wordings[key.id] == 1 else f"{key.id} ({shortened(key.wording, _WORDING_SHOWN)})"

    return {key: label(key) for key in distinct}
