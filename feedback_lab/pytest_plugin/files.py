"""Where a test's recording and baseline live, and which of those files have lost their test."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import pytest

from feedback_lab.types import BASELINE_ENDINGS, RECORDING_ENDINGS

FOLDER = "__feedback__"

_LONGEST_NAME = 100
# It must never change, since two branches can add one file without a conflict only if their copies are the same.
_ATTRIBUTES = """\
# Written by feedback-lab. Reviews fold these generated files away, and git leaves their bytes alone.
*/* linguist-generated gitlab-generated -diff
*.calls -text
*.baseline -text
"""


def module_of(file: Path) -> Path:
    """The test file that a recording or a baseline belongs to."""
    return file.parents[2] / f"{file.parent.name}.py"


def stem_of(item: pytest.Item) -> Path:
    """The path that a test's files start with."""
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    name = "-".join([*classes, item.name])
    safe = re.sub(r"[^A-Za-z0-9_-]+", "-", name).strip("-")[:_LONGEST_NAME]
    # The digest keeps apart names that differ only in punctuation or, on some disks, in case.
    plain = safe == name and item.name.islower()
    mark = "" if plain else f"-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    return item.path.parent / FOLDER / item.path.stem / f"{safe}{mark}"


def stem_of_file(file: Path) -> Path:
    return file.with_name(file.name.partition(".")[0])


def mark_as_generated(item: pytest.Item) -> None:
    attributes = item.path.parent / FOLDER / ".gitattributes"
    if attributes.parent.is_dir() and not attributes.exists():
        attributes.write_text(_ATTRIBUTES, newline="\n")


def orphans(config: pytest.Config, collected: Iterable[pytest.Item]) -> list[str]:
    """Only what is certain: a test that was merely left out of this session still owns its files."""
    if any("::" in argument for argument in config.args) or config.getoption("lf", False):
        return []
    modules: dict[Path, list[pytest.Item]] = {}
    for item in collected:
        modules.setdefault(item.path, []).append(item)
    found = []
    for root in {module.parent / FOLDER for module in modules}:
        if not root.is_dir() or _may_await_calls(config, root, modules):
            continue
        owned = {stem_of(item) for module, items in modules.items() if module.parent == root.parent for item in items}
        for file in root.glob("*/*"):
            module = module_of(file)
            ours = file.name.endswith((*RECORDING_ENDINGS, *BASELINE_ENDINGS))
            if ours and stem_of_file(file) not in owned and (module in modules or not module.exists()):
                found.append(str(file))
    return found


def _may_await_calls(config: pytest.Config, root: Path, modules: Mapping[Path, list[pytest.Item]]) -> bool:
    """Whether some test has no files yet. It may have been renamed, and would then copy the calls of its old name."""
    for module in {file for pattern in config.getini("python_files") for file in root.parent.glob(pattern)}:
        if module not in modules and not (root / module.stem).exists() and b"ablation" in module.read_bytes():
            return True
    items = (item for module, each in modules.items() if module.parent == root.parent for item in each)
    stems = (stem_of(item) for item in items if "ablation" in getattr(item, "fixturenames", ()))
    return not all(any(stem.parent.glob(f"{stem.name}.*")) for stem in stems)
