"""An experiment as the user wrote it, in a TOML file or in Python."""

import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from pathlib import Path
from typing import Annotated, Literal, Self

from feedback_lab.errors import InputError, suggestion
from feedback_lab.protocols import REVISE_NOTE
from feedback_lab.support.files import read_text
from feedback_lab.support.settings import POSITIVE, Range

Tables = Mapping[str, Mapping[str, object]]
Entries = Sequence[object] | Mapping[str, object]

_PASTED = {"```": "Remove any code fence (```) around it.", "\xa0": "Replace its no-break spaces with plain ones."}
_DEFAULT_CRITICS, _DEFAULT_HISTORIES = ("diagnostics",), ("full",)


@dataclass(frozen=True)
class Experiment:
    """Takes the keys of an experiment file. Objects and plain functions may stand in for names::

    Experiment(tasks="tasks.jsonl", models=[my_agent], critics={"terse": terse, "raw": "diagnostics"}, k=3)
    """

    tasks: object
    """A file of tasks, or a table that names a file or a public data set."""
    models: Entries
    """The models that answer the tasks: ids such as "openai/gpt-6-luna", or names of [model.NAME] tables."""
    _: KW_ONLY
    critics: Entries = _DEFAULT_CRITICS
    """Built-in critics, names of [critic.NAME] tables, .j2 prompts, or your own as "file.py:name"."""
    histories: Entries = _DEFAULT_HISTORIES
    """Built-in history strategies, names of [history.NAME] tables, or your own as "file.py:name"."""
    k: Annotated[int, Range(1, 100)] = 5
    """The most attempts in an episode."""
    repeats: Annotated[int, Range(1, 1000)] = 1
    """Episodes for each arm and task."""
    independent: bool = True
    """Adds an arm that answers each task K times with no feedback."""
    horizon: bool = False
    """Tells the actor which attempt it is making, and how many it has."""
    layout: Literal["chat", "single"] = "chat"
    """Whether the history is sent as the turns of a chat, or in a single user message."""
    revise_note: str = REVISE_NOTE
    """Text added after each piece of feedback."""
    hold_out: Annotated[float, Range(0, 0.9)] = 0.0
    """The share of each task's requirements that is graded, but kept out of feedback and of the pass."""
    seed: int = 0
    """Seeds the order of the tasks, `hold_out` and `--regrade`. It is not sent to the model."""
    judge: object = None
    """The model that grades rubrics, or a table of its settings."""
    sandbox: object = None
    """Limits for running answers' code."""
    limits: object = None
    """A table with the `deadline` and the `max_cost` of each episode, and of each request of a `Loop`."""
    critic: Tables = field(default_factory=dict)
    """A table of settings for each critic, by its name."""
    history: Tables = field(default_factory=dict)
    """A table of settings for each history strategy, by its name."""
    model: Tables = field(default_factory=dict)
    """A table of settings for each model, by its name."""
    checks: Mapping[str, object] = field(default_factory=dict)
    """Your own kinds of check, by the key that names each in a task."""
    providers: Mapping[str, object] = field(default_factory=dict)
    """Your own providers, by the prefix of their models' ids."""
    timeout: Annotated[float | None, POSITIVE] = None
    """Seconds that each of your own checks, critics and history strategies may take. By default, 600."""
    max_detail: Annotated[int | None, Range(20, 100_000)] = None
    """The characters of each check's detail that are kept."""
    designs: Sequence[str] = ()
    """Whole designs, from the catalogue or from `design`. Each is an arm beside the matrix."""
    design: Tables = field(default_factory=dict)
    """A table for each design, by its name: a critic, a history and the prompt's settings."""
    first_answers: str | os.PathLike[str] | None = None
    """A file of recorded answers, which every arm starts from."""
    confirmations: Annotated[int | None, Range(0, 10)] = None
    """How often a pass that a judge gave is graded again. By default twice, if there are arms to compare."""
    tools: object = None
    """A JSON file of the tools that every task offers, in OpenAI's, Anthropic's or MCP's form."""
    output: object = None
    """A table with the `schema` that every answer must fit, and the `mode` in which it is asked for."""
    name: str = "experiment"
    """Names the default run directory. In a file, it defaults to the file's name."""
    file: Path | None = None
    """The file it came from."""
    base: Path | None = None
    """The folder that paths are relative to: by default the file's, or else the working directory."""

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        experiment, problems = cls.read(Path(path))
        if problems:
            raise InputError(*problems)
        return experiment

    @classmethod
    def read(cls, path: Path) -> tuple[Self, list[str]]:
        """The experiment without its unknown keys, so that they can be reported with every other fault."""
        text = read_text(path)
        try:
            table = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            usual = "Text needs straight quotes, and paths forward slashes."
            fixes = [fix for mark, fix in _PASTED.items() if mark in text]
            raise InputError(" ".join([f"{path} is not valid TOML: {error}.", *fixes, usual])) from error
        keys = [each.name for each in fields(cls) if each.name not in ("file", "base")]
        problems = [
            f"{locate(path, key)}: unknown key {key!r}. {suggestion(key, keys)}" for key in table if key not in keys
        ]
        examples = {"tasks": '"tasks.jsonl"', "models": '["openai/gpt-6-luna"]'}
        if missing := [key for key in examples if key not in table]:
            advice = (f"{path}: {key} is missing. Add, above any [table]: {key} = {examples[key]}" for key in missing)
            raise InputError(*problems, *advice)
        known = {key: value for key, value in table.items() if key in keys}
        return cls(**{"name": path.stem, **known}, file=path), problems

    @property
    def has_matrix(self) -> bool:
        """Designs run alone unless critics or histories are given."""
        return not self.designs or self.critics is not _DEFAULT_CRITICS or self.histories is not _DEFAULT_HISTORIES

    @property
    def folder(self) -> Path:
        return Path(self.base or (self.file.parent if self.file else ""))

    def place(self, *keys: str) -> str:
        return locate(self.file, *keys) if self.file else f"Experiment, {'.'.join(keys)}"


def locate(path: Path, *keys: str) -> str:
    """The file and the line that comes nearest to setting `keys`. TOML parsers keep no positions."""
    table: list[str] = []
    best, matched = 0, 0
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if header := re.match(r"\s*\[+([^\[\]=,]+)\]+\s*(#|$)", line):
            here = table = _key_parts(header[1])
        elif "=" in line and not line.lstrip().startswith("#"):
            here = table + _key_parts(line.partition("=")[0])
        else:
            continue
        shared = min(len(here), len(keys))
        if here[:shared] == list(keys[:shared]) and shared > matched:
            best, matched = number, shared
    return f"{path}, line {best}" if best else str(path)


def _key_parts(text: str) -> list[str]:
    return ["".join(part) for part in re.findall(r"\"([^\"]*)\"|'([^']*)'|([\w-]+)", text)]
