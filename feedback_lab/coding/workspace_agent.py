"""An agent that edits a copy of a repository itself. What it changed there is its answer, as a diff."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from feedback_lab.coding.edits.diffs import binary_diff, file_diff
from feedback_lab.coding.edits.editable import matches
from feedback_lab.coding.edits.folder import content_digest, text_of, walk, write_changes
from feedback_lab.errors import EpisodeError
from feedback_lab.support.user_code import call_plugin, in_thread
from feedback_lab.types import Reply, WorkingCopy


def works_in_a_copy(function: Callable[..., object] | None) -> bool:
    """Whether it is a function of (messages, workspace). With any other default, that is a setting of its own."""
    with suppress(TypeError, ValueError):
        second = list(inspect.signature(function).parameters.values())[1:2] if function else []
        return any(each.name == "workspace" and each.default in (each.empty, None) for each in second)
    return False


def needs_a_copy(function: Callable[..., object]) -> bool:
    return works_in_a_copy(function) and inspect.signature(function).parameters["workspace"].default is not None


async def reply_from_a_copy(function: Callable[..., object], messages: object, start: WorkingCopy) -> Reply:
    """A Reply that the agent returns gives its usage and state. Any text that it returns is not its answer."""
    async with start.make() as copy:
        write_changes(copy, start.changes)
        before = await in_thread(lambda: _digests(copy))
        said = await call_plugin(partial(function, workspace=copy), messages)
        try:
            diff = await in_thread(lambda: "".join(_diffs(copy, before, start)))
        except OSError as error:
            raise EpisodeError(f"the agent left a file that cannot be read: {error.strerror}") from None
    return replace(said, text=diff) if isinstance(said, Reply) else Reply(diff)


def _digests(copy: Path) -> dict[str, str]:
    # Without the file's mode, which a diff of ours cannot change.
    return {name: content_digest(path, with_mode=False) for name, path in walk(copy)}


def _diffs(copy: Path, before: dict[str, str], start: WorkingCopy) -> Iterator[str]:
    # Imported here, since pathspec is slow to load and few runs need it.
    from feedback_lab.coding.edits.ignored import Ignored

    workspace, after = start.workspace, _digests(copy)
    files = {**workspace.files, **start.changes}
    ignored = Ignored(Path(workspace.folder), workspace.editable)
    for name in sorted(name for name in before.keys() | after.keys() if before.get(name) != after.get(name)):
        original = Path(workspace.folder, name)
        asked_for = name in files or name in workspace.editable
        is_results = bool(workspace.junit) and matches(name, [workspace.junit])
        is_new = not (asked_for or original.exists() or original.is_symlink())
        made_by_setup = is_new and name in before and not matches(name, workspace.editable)
        if is_results or made_by_setup or (is_new and name in ignored):
            continue
        text = text_of(copy / name) if name in after else None
        old = files.get(name) if name in files or not original.is_file() else text_of(original)
        # A change that may not be made still goes into the diff, so that the answer is refused for it.
        is_text = (text is not None or name not in after) and (old is not None or name not in before)
        yield file_diff(name, old, text) if is_text else binary_diff(name)
