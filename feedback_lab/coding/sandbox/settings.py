"""The experiment file's [sandbox] table."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from feedback_lab.errors import InputError, InvalidSetting
from feedback_lab.support.settings import POSITIVE, Range, check_settings
from feedback_lab.support.values import as_filled_text, shown

Guard = Literal["files", "network", "processes", "memory"]
GUARDS: dict[Guard, str] = {
    "files": "read and change your files, keys included",
    "network": "use the network and local sockets",
    "processes": "start processes without limit, leave them running and signal yours",
    "memory": "use any amount of memory",
}
"""The guards that a platform may lack, and what an answer can do without each."""


def _as_image(value: object) -> str:
    if (name := as_filled_text(value)).startswith("-") or len(name.split()) > 1:
        raise InputError(f'is {shown(value)}. Give the name of an image, such as "python:3.12".')
    return name


@dataclass(frozen=True, slots=True)
class Sandbox:
    python: Annotated[str | None, as_filled_text] = None
    """The interpreter whose packages the tests see. By default, the one that is running."""
    timeout: Annotated[float, POSITIVE] = 10.0
    """Seconds of processor time for each test."""
    memory_mb: Annotated[int, Range(64)] = 1024
    """Memory for all of an answer's processes together."""
    workers: Annotated[int | None, Range(1)] = None
    """How many answers are graded at once. By default, one for each core."""
    allow_missing: tuple[Guard, ...] = ()
    """Guards to go without, on a platform that lacks them. A guard that is available always applies."""
    disk_mb: Annotated[int, Range(1)] = 64
    """The size of the scratch folder."""
    output_mb: Annotated[int, Range(1)] = 16
    """How much a test or a command may print."""
    processes: Annotated[int, Range(1)] = 64
    """Processes and threads alive at once, the answer's own included."""
    readable: tuple[str, ...] = ()
    """More files and folders that tests may read, such as the source of an editable install."""
    command_timeout: Annotated[float | None, POSITIVE] = None
    """Seconds that a task's `command` may take. By default, 180."""
    command_memory_mb: Annotated[int | None, Range(64)] = None
    """Resident memory of all of a command's processes together. By default, 4096."""
    command_disk_mb: Annotated[int | None, Range(1)] = None
    """How much a command may add to its copy and scratch folder. By default, 4096."""
    container: Literal["docker", "podman"] | None = None
    """With "docker" or "podman", a task's `command` and `setup` run in a container of `image`."""
    image: Annotated[str | None, _as_image] = None
    """The container's image, which has your project's tools."""

    def __post_init__(self) -> None:
        check_settings(self)
        if self.container and not self.image:
            raise InvalidSetting('container needs an image that has your tools. Add one, such as image = "node:22".')
        if self.image and not self.container:
            raise InvalidSetting('image needs an engine to run it. Add container = "docker" or container = "podman".')
        for name in "allow_missing", "readable":
            object.__setattr__(self, name, tuple(getattr(self, name)))


def require_guards(sandbox: Sandbox, missing: Mapping[str, str], advice: str = "") -> None:
    """`missing` gives the reason for each guard that this machine lacks."""
    lacking = [guard for guard in GUARDS if guard in missing]
    if dangers := [
        f'the sandbox has no "{guard}" guard here ({missing[guard]}): an answer could {GUARDS[guard]}.'
        for guard in lacking
        if guard not in sandbox.allow_missing
    ]:
        fix = f"{advice}To go on anyway, set allow_missing = {json.dumps(lacking)} under [sandbox]."
        raise InputError(*dangers, fix)


def guards_in_words(missing: Collection[str]) -> str:
    in_force = ", ".join(guard for guard in GUARDS if guard not in missing) or "none"
    lacking = ", ".join(guard for guard in GUARDS if guard in missing)
    return f"guards: {in_force}" + (f"; missing: {lacking}" if lacking else "")


def readable_paths(sandbox: Sandbox) -> list[Path]:
    paths = [Path(path).expanduser().resolve() for path in sandbox.readable]
    if absent := [path for path in paths if not path.exists()]:
        raise InputError(
            *(f"the readable setting under [sandbox] names {path}, which does not exist." for path in absent)
        )
    return paths
