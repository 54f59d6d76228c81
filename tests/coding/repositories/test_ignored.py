"""Which of an agent's new files are dropped."""

import os
import shutil
import subprocess

import pytest

from feedback_lab.coding.edits.ignored import Ignored
from helpers.repositories import GOOD, calc_task, run


def test_a_new_file_that_gitignore_brings_back_is_kept(lab):
    def agent(messages, workspace):
        (workspace / "calc.sh").write_text(GOOD)
        for name in ("keep.log", "run.log", "keep.dat", "other.dat"):
            (workspace / name).write_text("x\n")

    lab.write("repo/.gitignore", "*.dat\n!keep.*\n")
    [episode] = run(calc_task(lab, editable=["calc.sh", "*.log", "*.dat"]), agent, k=1).episodes()
    names = [line[6:] for line in episode.attempts[0].answer.splitlines() if line.startswith("+++ ")]
    assert names == ["calc.sh", "keep.dat", "keep.log"]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize(
    ("top", "inner"),
    [
        ("*.dat\n!keep.dat\n", ""),
        ("!keep.dat\n*.dat\n", ""),
        ("gen/\n!gen/keep.dat\n", ""),
        ("gen/*\n!gen/keep.dat\n", ""),
        ("gen/**\n!gen/keep.dat\n", ""),
        ("gen/\n!src/\n", ""),
        ("*.dat\n", "!keep.dat\n/a.py\n"),
        ("*\n!*/\n!*.py\n", ""),
        ("\ufeff/a.py\r\n[k-m]eep.dat  \r\n", ""),
        ("out/\n\\#x\n# a.py\n!\nbad\\\n", ""),
        ("src/**/a.py\n", "gen\n"),
    ],
)
def test_gitignore_means_what_it_does_to_git(tmp_path, top, inner):
    folders = ("", "gen/", "src/", "src/gen/")
    names = {folder + name for folder in folders for name in ("a.py", "b.dat", "keep.dat", "out", "#x")}
    (tmp_path / "src").mkdir()
    (tmp_path / ".gitignore").write_bytes(top.encode())
    (tmp_path / "src/.gitignore").write_text(inner)
    settings = {"cwd": tmp_path, "env": {"PATH": os.environ["PATH"]}, "capture_output": True, "text": True}
    subprocess.run(["git", "init"], check=True, **settings)
    by_git = subprocess.run(["git", "check-ignore", *names], check=True, **settings).stdout.split()
    assert {name for name in names if name in Ignored(tmp_path, ["**"])} == set(by_git)


def test_what_tools_leave_is_dropped_unless_editable_names_its_folder(tmp_path):
    names = ["build/a.py", "build/a.pyc", "dist/a.py", "src/dist/a.py", "src/node_modules/a.js", ".venv/a.py"]
    assert [name for name in names if name not in Ignored(tmp_path, ["build/*", "src"])] == names[::3]
