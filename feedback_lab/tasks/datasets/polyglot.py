"""Aider's polyglot benchmark: Exercism exercises, each a small repository with its own tests."""

import json
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from feedback_lab.coding.edits.diffs import file_diff
from feedback_lab.coding.edits.folder import walk
from feedback_lab.errors import InputError
from feedback_lab.support.cache_folder import cached_folder
from feedback_lab.support.files import Record
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.problems import Problems
from feedback_lab.support.values import Reader, as_choice, as_mapping, as_names
from feedback_lab.tasks.datasets.dataset import Rows, Settings, as_record
from feedback_lab.types import Task

_EXERCISES = "exercises/practice"
_PROMPT_FILES = ("introduction.md", "instructions.md", "instructions.append.md")
_NOTE = "Keep the names that the files already define, since the tests use them. No further package can be installed."
# Solutions and hints, and what a checkout gains when someone runs its tests.
_LEFT_OUT = (".meta", ".docs", ".approaches", ".articles", "node_modules", "target", "junit.xml")
_EXAMPLE_MANIFEST = ".meta/Cargo-example.toml"
_SWITCHED_OFF = re.compile(rb"(?<![\w.$])x(test|it|describe)(?=\s*[(.])")


@dataclass
class _Exercise:
    folder: Path
    files: dict[str, bytes]
    """The workspace. A language may change it."""
    tests: list[str]
    reference: dict[str, str]


_Run = dict[str, Any]
"""The keys of a task that say how its tests are run."""


def _python(exercise: _Exercise) -> _Run:
    # The user's own plug-ins would change the output, and slow each attempt.
    words = ["pytest", "-p", "no:cacheprovider", "--junitxml=junit.xml", *exercise.tests]
    return {"command": f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {shlex.join(words)}", "junit": "junit.xml"}


def _javascript(exercise: _Exercise) -> _Run:
    for name in exercise.tests:
        exercise.files[name] = _SWITCHED_OFF.sub(rb"\1", exercise.files[name])
    # An example is written to run from .meta, one folder further down.
    exercise.reference = {
        name: re.sub(r"""(from +['"])\.\./""", r"\1./", text) for name, text in exercise.reference.items()
    }
    # Without its name and its linter, every exercise's manifest is the same, and they share one installation.
    given = as_mapping(json.loads(exercise.files["package.json"]))
    manifest = {key: given[key] for key in ("type", "babel", "jest", "dependencies") if given.get(key)}
    tools = as_mapping(given.get("devDependencies", {}))
    tools = {name: version for name, version in tools.items() if not re.search("eslint|^@types/", name)}
    manifest["devDependencies"] = {**tools, "jest-junit": "16.0.0"}
    manifest["jest-junit"] = {
        "classNameTemplate": "{classname}",
        "titleTemplate": "{title}",
        "ancestorSeparator": " > ",
    }
    exercise.files["package.json"] = json.dumps(manifest, indent=2, sort_keys=True).encode()
    exercise.files.pop("package-lock.json", None)
    # Jest's own limit of 5 s would fail right answers on a busy machine.
    words = ["jest", "--runInBand", "--testTimeout=60000", "--reporters=default", "--reporters=jest-junit"]
    words += ["--runTestsByPath", *exercise.tests]
    setup = "npm install --ignore-scripts --no-audit --no-fund"
    return {"command": shlex.join(words), "junit": "junit.xml", "setup": setup}


def _rust(exercise: _Exercise) -> _Run:
    # Only the exercise's tests count, not those in an answer. One thread keeps the output in one order.
    command = "cargo test --no-fail-fast --test '*' -- --include-ignored --test-threads=1"
    # A stub need not compile, but the crates that it uses will have been built by then.
    build = "cargo fetch && { cargo test --no-run || true; }"
    steps = [build]
    if example := exercise.reference.get("Cargo.toml"):
        # The reference may use crates that the stub does not.
        swap = f"mv Cargo.toml Cargo.stub && printf %s {shlex.quote(example)} > Cargo.toml"
        steps = [swap, build, "mv Cargo.stub Cargo.toml", build]
    return {"command": command, "results": "cargo", "setup": " && ".join(steps)}


_LANGUAGES: dict[str, Callable[[_Exercise], _Run]] = {"python": _python, "javascript": _javascript, "rust": _rust}


def _as_languages(value: object) -> list[str]:
    return [as_choice(name, tuple(_LANGUAGES)) for name in as_names(value)]


class Polyglot:
    """Unlike a `Dataset`, it is a tree of folders in a Git repository, which the user clones."""

    repository = "Aider-AI/polyglot-benchmark"
    options: ClassVar[dict[str, Reader]] = {"languages": _as_languages}
    judging: ClassVar[dict[str, bool]] = {}

    def read(self, name: str, path: Path | None, settings: Settings) -> Rows:
        if path is None:
            fix = f'Clone {self.repository} from GitHub, and add path = "FOLDER".'
            raise InputError(f"tasks: {name} is read from a folder. {fix}")
        present = [language for language in _LANGUAGES if (path / language / _EXERCISES).is_dir()]
        wanted = settings.get("languages") or present or ["python"]
        if absent := [language for language in wanted if language not in present]:
            fix = f"Set path to a checkout of {self.repository}."
            raise InputError(f"tasks: {path} has no folder {absent[0]}/{_EXERCISES}. {fix}")
        problems, rows = Problems(), []
        for language in dict.fromkeys(wanted):
            for folder in sorted(entry for entry in (path / language / _EXERCISES).glob("[!.]*") if entry.is_dir()):
                place, task_id = folder.relative_to(path).as_posix(), f"{language}/{folder.name}"
                try:
                    with problems.at(place):
                        # It may be left out because it is faulty, so only its id is read.
                        excluded = task_id in settings.get("exclude", ())
                        rows.append((place, Task(task_id, "") if excluded else _task(language, folder)))
                except (OSError, ValueError, KeyError) as error:
                    fault = f"{error} is missing" if isinstance(error, KeyError) else error
                    problems.add(place, f"cannot be read: {fault}. Restore it, or exclude {task_id}.")
        problems.raise_any()
        return rows


def _task(language: str, folder: Path) -> Task:
    listed = Record("", as_mapping(json.loads((folder / ".meta/config.json").read_bytes()))).need("files", as_record)
    stubs, tests = listed.need("solution", as_names), listed.need("test", as_names)
    examples = listed.get("example", as_names, None) or listed.get("exemplar", as_names, [])
    examples += [_EXAMPLE_MANIFEST] * (_EXAMPLE_MANIFEST not in examples and (folder / _EXAMPLE_MANIFEST).exists())
    files = {name: file.read_bytes() for name, file in walk(folder) if name.partition("/")[0] not in _LEFT_OUT}
    reference = {name: _text(folder / example) for name, example in _match(stubs, examples).items()}
    exercise = _Exercise(folder, files, tests, reference)
    run = _LANGUAGES[language](exercise)
    parts = [_text(file).strip() for name in _PROMPT_FILES if (file := folder / ".docs" / name).exists()]
    if not parts:
        raise KeyError(".docs/instructions.md")
    # As a diff, since an example that lacks one of the stub's functions would be taken for a part of the file.
    before = {name: files[name].decode() for name in exercise.reference if name in files}
    return Task(
        f"{language}/{folder.name}",
        "\n\n".join([*parts, _NOTE]),
        (),
        reference="".join(file_diff(name, before.get(name), text) for name, text in exercise.reference.items()) or None,
        metadata={"language": language},
        workspace=_stored(exercise),
        editable=tuple(dict.fromkeys([*stubs, *reference])),
        **run,
    )


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig")


def _match(stubs: list[str], examples: list[str]) -> dict[str, str]:
    """By the file that it stands for, each example. They are matched by name, and failing that in order."""
    names = {
        example: re.sub(r"(example|exemplar)[-_]|[-_.](example|exemplar)", "", Path(example).name)
        for example in examples
    }
    matched = {stub: example for example, name in names.items() for stub in stubs if Path(stub).name == name}
    for example in (example for example in examples if example not in matched.values()):
        free = (stub for stub in stubs if stub not in matched and Path(stub).suffix == Path(example).suffix)
        folder = "" if example == _EXAMPLE_MANIFEST else Path(stubs[0]).parent
        matched[next(free, Path(folder, names[example]).as_posix())] = example
    return matched


def _stored(exercise: _Exercise) -> Path:
    """The checkout is left as it is, so the workspace is a folder in the cache."""
    programs = [name for name in exercise.files if (exercise.folder / name).stat().st_mode & 0o100]

    def write(folder: Path) -> None:
        for name, content in exercise.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
            (folder / name).chmod(0o755 if name in programs else 0o644)

    version = digest([{name: content.hex() for name, content in exercise.files.items()}, programs])
    return cached_folder("polyglot", f"{exercise.folder.name.replace('.', '-')}-{version}", write)
