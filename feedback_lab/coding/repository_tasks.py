"""The keys of a task that is a repository."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from feedback_lab.coding.edits.editable import relative_path
from feedback_lab.coding.edits.folder import read_workspace
from feedback_lab.errors import InputError
from feedback_lab.support.files import Record
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.values import as_choice, as_filled_text, as_names, as_text, shown
from feedback_lab.types import TEST_COMMAND, Requirement, Task

NEEDED_KEYS = ("workspace", "editable", "command")
REPOSITORY_KEYS = (*NEEDED_KEYS, "junit", "results", "setup", "read_only")
TESTS = "tests"
"""The id of the requirement that stands for the command. Each test's id is tests/NAME."""


def is_repository(record: Record, checks: Collection[str]) -> bool:
    """A user's own kind of check may have the name of one of these keys, and then the key is the check's."""
    return any(record.data.get(key) not in (None, "", (), []) for key in REPOSITORY_KEYS if key not in checks)


def as_repository(task: Task, record: Record, folder: Path, held_out_tests: Sequence[str]) -> Task:
    """`task` with its workspace read, and its command's requirement filled in."""
    if missing := [key for key in NEEDED_KEYS if record.data.get(key) in (None, "", (), [])]:
        raise InputError(f"a task that is a repository needs {', '.join(NEEDED_KEYS)}. Add {' and '.join(missing)}.")
    if task.tests.strip():
        raise InputError("has both tests and a workspace. Put the tests in the workspace, for its command to run.")
    command, setup = record.need("command", _as_command), record.get("setup", _as_command, "") or None
    if not command:
        raise InputError('command is empty. Give the line that runs the tests, such as "pytest".')
    junit, results = record.get("junit", _as_inner_path, None), record.get("results", _as_format, None)
    if junit and results:
        raise InputError("has both junit and results, but results are read from one place. Keep one.")
    editable = record.need("editable", _as_rules)
    read_only = record.get("read_only", _as_rules, [])
    workspace = read_workspace((folder / record.need("workspace", _as_folder)).resolve(), editable, junit, read_only)
    # With no path in it, so that a baseline holds on another machine.
    version = digest([workspace.digest, workspace.editable, command, setup, junit, results, task.reference])

    def filled(requirement: Requirement) -> Requirement:
        earlier = requirement.value if isinstance(requirement.value, dict) else {}
        held_out = [*earlier.get("held_out", ()), *held_out_tests]
        return replace(requirement, value={**earlier, "version": version, "held_out": held_out})

    return replace(
        task,
        requirements=tuple(filled(each) if each.check == TEST_COMMAND else each for each in task.requirements),
        workspace=workspace,
        editable=tuple(editable),
        read_only=tuple(read_only),
        command=command,
        junit=junit,
        results=results,
        setup=setup,
    )


def with_command(requirements: list[Requirement]) -> list[Requirement]:
    """A task that was loaded before has the requirement already."""
    if any(each.check == TEST_COMMAND for each in requirements):
        return requirements
    return [*requirements, Requirement(TESTS, TEST_COMMAND, None, description="The test command succeeds")]


def holding_out_tests(task: Task, share: float, seed: int) -> Task:
    """A repository's tests are known only once they have run, so its check is told the share to hold out."""
    requirements = (
        replace(each, value={**each.value, "share": share, "seed": seed}) if each.check == TEST_COMMAND else each
        for each in task.requirements
    )
    return replace(task, requirements=tuple(requirements))


def _as_folder(value: object) -> Path:
    return Path(os.fsdecode(value) if isinstance(value, os.PathLike) else as_filled_text(value).strip()).expanduser()


def _as_command(value: object) -> str:
    if isinstance(value, list | tuple):
        raise InputError(f"is one line for the shell, not the list {shown(value)}. Join steps with &&.")
    return as_text(value).strip()


def _as_inner_path(value: object) -> str | None:
    if not (text := as_text(value).strip()):
        return None
    if (path := relative_path(text)) in (None, "."):
        raise InputError(f'must be a path inside the workspace, such as "junit.xml", not {shown(value)}.')
    return path


def _as_format(value: object) -> str | None:
    return as_choice(value, ("tap", "cargo")) if value != "" else None


def _as_rules(value: object) -> list[str]:
    if isinstance(value, str) and not value.lstrip().startswith("["):
        return as_names([part for part in value.replace(";", ",").replace("\n", ",").split(",") if part.strip()])
    return as_names(value)
