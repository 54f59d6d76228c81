"""`init`: a small lab that runs as it is, and its pull-request workflow."""

import json
import os
import shlex
import tomllib
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from feedback_lab.cli import DONE
from feedback_lab.cli.workflow import how_to_install, workflow_for
from feedback_lab.errors import InputError
from feedback_lab.experiment import schema
from feedback_lab.models.model import Model
from feedback_lab.models.model_rules import check_available
from feedback_lab.models.providers import BUILT_IN
from feedback_lab.support.files.writing import writing_to
from feedback_lab.support.text import printable
from feedback_lab.tasks import load_tasks
from feedback_lab.tasks.column_roles import BY_HAND, columns_of, roles_of, tasks_table

_LABS = Path(__file__).parent / "labs"
_TEST = "test_feedback.py"
_FILES = ("experiment.toml", "tasks.jsonl", "prompts/coach.j2", _TEST)
_FIRST_COMMANDS = (
    "feedback-lab run experiment.toml --dry-run",
    "feedback-lab run experiment.toml",
    "feedback-lab compare runs/experiment coach diagnostics",
)
_BY_KEY = {"ANTHROPIC_API_KEY": "anthropic/claude-haiku-5-5", "OPENAI_API_KEY": "openai/gpt-6-luna"}
_LOCAL = "local/HuggingFaceTB/SmolLM2-360M-Instruct"
# The tiny model solves none of the starter's tasks, so it gets the demo's.
_LOCAL_FILES = {"tasks.jsonl": "demo/demo-tasks.jsonl", "prompts/coach.j2": "demo/coach.j2"}
_LOCAL_TOP, _LOCAL_SETTINGS = 'revise_note = "Write a new slogan."\n', "temperature = 0.5\nmax_tokens = 200\n"


def init(arguments: Namespace) -> int:
    given: Path = arguments.directory
    guarded = given if arguments.github and given.is_file() else given / "experiment.toml"
    folder = guarded.parent
    if arguments.github and not arguments.source and guarded.exists():
        test = _starter(_TEST).replace('"experiment.toml"', json.dumps(guarded.name, ensure_ascii=False))
        texts = {} if (folder / _TEST).exists() else {_TEST: test}
        notes = [] if texts else [f"{_TEST} is left as it was. The workflow guards only what its tests assert."]
        commands = []
    elif arguments.github and not arguments.source and (others := _experiments_in(folder)):
        raise InputError(f"Name the experiment to guard, as in: feedback-lab init {shlex.quote(others[0])} --github")
    else:
        texts, notes = _new_lab(folder, arguments.source)
        commands = [*_FIRST_COMMANDS]
    if arguments.github:
        requirement, preparation = how_to_install()
        texts |= workflow_for(folder, requirement)
        run = Path("runs", guarded.stem)
        reuse = f" --feedback-reuse {shlex.quote(run.as_posix())}" * bool(commands or (folder / run).is_dir())
        commands += [*preparation, f"pytest --feedback-accept{reuse}    # then commit everything"]
    if taken := [name for name in texts if os.path.lexists(folder / name)]:
        raise InputError(
            f"{folder} already has {', '.join(taken)}, and nothing was changed. Move it, or name another folder."
        )
    lines = [f"Wrote {', '.join(texts)}.", *notes, "", "Next:"]
    with writing_to(folder, "Name another folder."):
        for name, text in texts.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        if _keep_out_of_git(folder / ".gitignore"):
            lines.insert(1, "Runs hold your prompts and answers, so .gitignore now lists runs/.")
    commands = [f"cd {shlex.quote(str(folder))}"] * (folder != Path()) + commands
    print(printable("\n".join([*lines, *(f"  {command}" for command in commands)])))
    return DONE


def _experiments_in(folder: Path) -> list[str]:
    """Those that have been run, each into the folder that is named after it."""
    return sorted(str(file) for file in folder.glob("*.toml") if (folder / "runs" / file.stem).is_dir())


def _keep_out_of_git(gitignore: Path) -> bool:
    """Returns whether runs had to be added to a file that was there."""
    before = gitignore.read_bytes() if gitignore.exists() else b""
    listed = {line.strip(b"/ ") for line in before.splitlines()}
    if missing := [name for name in (b"runs", b"__pycache__") if name not in listed]:
        with gitignore.open("ab") as file:
            file.write(b"\n" * (before[-1:] not in b"\n") + b"".join(name + b"/\n" for name in missing))
    return bool(before) and b"runs" in missing


def _starter(name: str) -> str:
    return (_LABS / "starter" / name).read_text(encoding="utf-8")


def _new_lab(folder: Path, source: Path | None) -> tuple[dict[str, str], list[str]]:
    """Its files, and what to tell the user of them."""
    model = next((model for variable, model in _BY_KEY.items() if os.environ.get(variable, "").strip()), _LOCAL)
    texts = {name: _starter(name) for name in _FILES if not (source and name == "tasks.jsonl")}
    texts["experiment.toml"] += f'id = "{model}"\n'
    notes = [f"The model is {model}."]
    if source:
        texts["experiment.toml"], of_columns = _with_own_tasks(source, folder, texts["experiment.toml"])
        notes += of_columns
    elif model == _LOCAL:
        texts |= {name: (_LABS / demo).read_text(encoding="utf-8") for name, demo in _LOCAL_FILES.items()}
        texts["experiment.toml"] = _LOCAL_TOP + texts["experiment.toml"] + _LOCAL_SETTINGS
    texts["experiment.toml"] = f"#:schema ./{schema.FILE_NAME}\n{texts['experiment.toml']}"
    texts[schema.FILE_NAME] = schema.schema_text()
    if model == _LOCAL:
        notes.append(f"Neither {' nor '.join(_BY_KEY)} is set. This tiny model is free, and takes minutes on a CPU.")
    try:
        check_available([Model(model, built_in_provider=BUILT_IN[model.partition("/")[0]])])
    except InputError as missing:
        notes.append(str(missing))
    return texts, notes


def _with_own_tasks(source: Path, folder: Path, experiment: str) -> tuple[str, list[str]]:
    """The starter experiment, with the user's file as its tasks, and what was made of the file's columns."""
    if not (columns := columns_of(source)):
        raise InputError(f"{source} has no rows. It needs a header, and a row for each task.")
    path = Path(os.path.relpath(source.absolute(), folder.absolute())).as_posix()
    with suppress(InputError):
        load_tasks(source, Path())
        return experiment.replace('"tasks.jsonl"', json.dumps(path, ensure_ascii=False)), []
    try:
        roles = roles_of(columns)
    except InputError as error:
        raise InputError(f"Cannot make tasks of {source.name}: {error} {BY_HAND}") from None
    table = tasks_table({"path": path}, roles)
    # No experiment is written that could not run.
    load_tasks({**tomllib.loads(table)["tasks"], "path": source.absolute()}, source.parent)
    notes = ["[tasks.each] in experiment.toml reads your columns like this. Check it, and add your requirements."]
    return experiment.replace('tasks = "tasks.jsonl"\n', "") + f"\n{table}\n", [*notes, *roles.in_words()]
