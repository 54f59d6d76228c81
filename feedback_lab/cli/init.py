"""`init`: a small lab that runs as it is."""

import json
import os
import shlex
from argparse import Namespace
from pathlib import Path

from feedback_lab.calls.model import Model
from feedback_lab.calls.model_rules import check_available
from feedback_lab.cli.status import DONE
from feedback_lab.errors import InputError
from feedback_lab.grading.checks import built_in_checks
from feedback_lab.support.files.formats import read_records
from feedback_lab.support.text import printable
from feedback_lab.tasks.building import TASK_KEYS, task_layout
from feedback_lab.tasks.guessing import columns_of, has_other_columns, tasks_table
from feedback_lab.tasks.requirements import RequirementReader

_LABS = Path(__file__).parent / "labs"
_FILES = ("experiment.toml", "tasks.jsonl", "prompts/coach.j2", "test_feedback.py")
_BY_KEY = {"ANTHROPIC_API_KEY": "anthropic/claude-haiku-5-5", "OPENAI_API_KEY": "openai/gpt-6-luna"}
_LOCAL = "local/HuggingFaceTB/SmolLM2-360M-Instruct"
# The tiny model solves none of the starter's tasks, so it gets the demo's.
_LOCAL_FILES = {"tasks.jsonl": "demo/tasks.jsonl", "prompts/coach.j2": "demo/coach.j2"}
_LOCAL_TOP, _LOCAL_SETTINGS = 'revise_note = "Write a new slogan."\n', "temperature = 0.5\nmax_tokens = 200\n"


def init(arguments: Namespace) -> int:
    folder: Path = arguments.directory
    files = [name for name in _FILES if not (arguments.source and name == "tasks.jsonl")]
    if taken := [name for name in files if os.path.lexists(folder / name)]:
        raise InputError(f"{folder} already has {', '.join(taken)}, and nothing was changed. Name another folder.")
    model = next((model for variable, model in _BY_KEY.items() if os.environ.get(variable, "").strip()), _LOCAL)
    sources = {name: f"starter/{name}" for name in files} | (
        _LOCAL_FILES if model == _LOCAL and not arguments.source else {}
    )
    texts = {name: (_LABS / source).read_text(encoding="utf-8") for name, source in sources.items()}
    texts["experiment.toml"] += f'id = "{model}"\n'
    if arguments.source:
        texts["experiment.toml"] = _around(arguments.source, folder, texts["experiment.toml"])
    elif model == _LOCAL:
        texts["experiment.toml"] = _LOCAL_TOP + texts["experiment.toml"] + _LOCAL_SETTINGS
    if not (folder / ".gitignore").exists():
        texts[".gitignore"] = "runs/\n"
    try:
        for name, text in texts.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write to {folder} ({error.strerror}). Name another folder.") from error
    lines = [f"Wrote {', '.join(files)}.", f"The model is {model}."]
    if "[tasks.each]" in texts["experiment.toml"]:
        lines.append(
            "[tasks.each] in experiment.toml is a guess from your columns. Check it, and add your requirements."
        )
    if model == _LOCAL:
        lines.append(f"Neither {' nor '.join(_BY_KEY)} is set. This tiny model is free, and takes minutes on a CPU.")
    try:
        check_available([Model(model)])
    except InputError as missing:
        lines.append(str(missing))
    lines += ["", "Next:"] + [f"  cd {shlex.quote(str(folder))}"] * (folder != Path())
    lines += [
        "  feedback-lab run experiment.toml --dry-run",
        "  feedback-lab run experiment.toml",
        "  feedback-lab compare runs/experiment coach diagnostics",
    ]
    print(printable("\n".join(lines)))
    return DONE


def _around(source: Path, folder: Path, experiment: str) -> str:
    """The starter experiment, with the user's file as its tasks. The file stays where it is."""
    if not (columns := columns_of(source)):
        list(read_records(source))
        raise InputError(f"{source} has no rows. It needs a header, and a row for each task.")
    path = Path(os.path.relpath(source.absolute(), folder.absolute())).as_posix()
    if set(TASK_KEYS.required) <= columns.keys() and not has_other_columns(
        columns, task_layout(RequirementReader(built_in_checks(), folder))
    ):
        return experiment.replace('"tasks.jsonl"', json.dumps(path, ensure_ascii=False))
    return experiment.replace('tasks = "tasks.jsonl"\n', "") + f"\n{tasks_table(path, columns)}\n"
