"""How an answer's edits are read and applied. No command runs here."""

import os
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedback_lab.coding.edits.applying import apply_answer
from feedback_lab.coding.edits.diffs import file_diff, files_between
from feedback_lab.errors import InputError
from feedback_lab.tasks import load_tasks
from feedback_lab.types import Edits, Workspace
from helpers.repositories import block

OLD = "def add(a, b):\n    return a - b\n\n\ndef neg(a):\n    return a\n"
NEW = OLD.replace("a - b", "a + b")
HUNK = " def add(a, b):\n-    return a - b\n+    return a + b\n"
SEARCH = "<<<<<<< SEARCH\n    return a - b\n=======\n    return a + b\n>>>>>>> REPLACE\n"


@pytest.fixture
def load(lab):
    for name, text in {"calc.py": OLD, "test_calc.py": "secret = 1\n", "src/a.py": "a = 1\n", "src/b.py": ""}.items():
        lab.write(f"tasks/repo/{name}", text)

    def load_(*editable, **keys):
        task = {"id": "t", "prompt": "Mend it.", "workspace": "repo", "editable": editable, "command": "true", **keys}
        return load_tasks(lab.write("tasks/tasks.jsonl", [task]), lab.folder).tasks[0]

    return load_


def applied(task, *answers):
    edits = Edits()
    for answer in answers:
        edits = apply_answer(task.workspace, edits, answer)
    return edits


@pytest.mark.parametrize(
    "answer",
    [
        block(NEW),
        block(NEW).replace("\n", "\r\n"),
        f"This passes the tests in `test_calc.py`:\n```python\n{NEW}```\nDone.",
        f"Save this as `solution.py`:\n```python\n{NEW}```",
        f"Here it is: ```python\n{NEW}```",
        f"~~~python\n{NEW}~~~",
        f"```python\n{NEW}```\nRun it:\n```sh\npytest\n```",
        f"The old code:\n```python\n{OLD}```\n\n**calc.py**\n```python\n{NEW}```\nUse:\n```python\nadd(1, 2)\n```",
        f"### File: `./calc.py`\n\n```python\n{NEW}```",
        f'```python title="calc.py"\n{NEW}```',
        f"```\ncalc.py\n{NEW}```",
        "1. Write this:\n" + "".join(f"   {line}\n" for line in block(NEW).split("\n")),
        f"--- a/calc.py\n+++ b/calc.py\n@@ -1,2 +1,2 @@\n{HUNK}",
        f"Like so.\n\n--- calc.py\t2024-01-01\n+++ calc.py\n@@ -90,7 +93,1 @@ def\n{HUNK}\nThat is all.\n- It adds.",
        f"```diff\n@@ ... @@\n{HUNK}```",
        f"```diff\n{HUNK.removeprefix(' ')}```",
        f"```\ndiff --git a/calc.py b/calc.py\nindex 12..34 100644\n--- a/calc.py\n+++ b/calc.py\n@@\n{HUNK}\n```",
        "```diff\n@@ -2 +2 @@\n-return a - b\n+return a + b\n```",
        SEARCH,
        f"calc.py\n```python\n{SEARCH}```",
        f"```python\ncalc.py\n{SEARCH}```",
        "<<<<<<< SEARCH\na - b\n=======\na + b\n>>>>>>> REPLACE",
    ],
)
def test_each_way_of_writing_an_edit_gives_the_same_file(load, answer):
    edits = applied(load("calc.py"), answer)
    assert (edits.refusal, edits.changes) == ("", {"calc.py": NEW})


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("", "holds no edit"),
        ("I would add them.", "holds no edit"),
        ("Create `conftest.py`:\n```python\nx = 1\n```", "conftest.py is refused"),
        ("```python\n# test_calc.py\nx = 1\n```", "test_calc.py is refused"),
        ("```python\ndef add(a, b):\n", "never closed"),
        (f"{block(NEW)}\n{block(NEW.replace('a + b', 'b + a'))}", "which file each one is"),
        (SEARCH.replace("a - b", "a * b"), "no line `return a * b`. The nearest is `return a - b`"),
        ("<<<<<<< SEARCH\nreturn a\n=======\nreturn\n>>>>>>> REPLACE".replace("return a", "def "), "occur 2 times"),
        (SEARCH.replace("=======\n", ""), "needs one line of ======="),
        ("@@ -1,2 +1,2 @@\n def neg(a):\n-    return a - b\n+    return -a\n", "not together"),
        (SEARCH + SEARCH, "does not match calc.py as it is now"),
    ],
)
def test_an_edit_that_does_not_apply_says_why_and_changes_nothing(load, answer, message):
    edits = applied(load("calc.py"), answer)
    assert message in edits.refusal
    assert (edits.changes, edits.patch) == ({}, "")


@pytest.mark.parametrize(
    "answer",
    [
        *(block("x = 1\n", path) for path in ("test_calc.py", "conftest.py", "src/conftest.py", "src/.pytest.ini")),
        *(block("x = 1\n", path) for path in ("src/../test_calc.py", "../calc.py", "..\\calc.py", "~/calc.py")),
        *(block("x = 1\n", path) for path in ("FOLDER/calc.py", "src/link.py", "src/out/new.py", "src/a.py/new.py")),
        *(
            block("x = 1\n", path)
            for path in ("src/junit.xml", "src/keep.py", "src/blob.bin", "src/" + "x" * 300 + ".py")
        ),
        f"```python\n{NEW}```\nAnd add this to `conftest.py`:\n```python\nx = 1\n```",
        "--- a/test_calc.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-secret = 1\n",
        "diff --git a/test_calc.py b/src/t.py\nrename from test_calc.py\nrename to src/t.py\n",
        "diff --git a/calc.py b/conftest.py\nrename from calc.py\nrename to conftest.py\n",
        "diff --git a/src/l.py b/src/l.py\nnew file mode 120000\n--- /dev/null\n+++ b/src/l.py\n@@ -0,0 +1 @@\n+../x\n",
        f"test_calc.py\n{SEARCH}",
    ],
)
def test_an_edit_outside_editable_refuses_the_whole_answer(lab, load, answer):
    repo = lab.folder / "tasks/repo"
    (repo / "src/link.py").symlink_to("../test_calc.py")
    (repo / "src/out").symlink_to(lab.folder)
    (repo / "src/blob.bin").write_bytes(b"\xff\0")
    task = load("calc.py", "src/**", "!src/keep.py", junit="src/junit.xml")
    edits = applied(task, f"{block(NEW, 'calc.py')}\n\n{answer.replace('FOLDER', str(repo))}")
    assert "is refused" in edits.refusal
    assert edits.changes == {}


def test_the_actor_sees_the_editable_files_and_no_others(load):
    [message] = load("src/*.py", "new.py").messages
    assert "src/a.py\n```\na = 1\n```" in message["content"] and "new.py does not exist" in message["content"]
    assert "secret" not in message["content"] and "def add" not in message["content"]


@pytest.mark.parametrize("key", ["editable", "read_only"])
def test_a_file_of_keys_is_shown_only_if_it_is_named(lab, load, key):
    lab.write("tasks/repo/src/.env", "KEY=hunter2\n")
    for rule in "src", "**", "src/.env":
        task = load("calc.py", rule) if key == "editable" else load("calc.py", read_only=[rule])
        assert ("hunter2" in task.messages[0]["content"]) == (rule == "src/.env")


def test_edits_build_on_each_other_across_files_and_formats(load):
    task = load("calc.py", "src")
    answers = [
        f"calc.py\n{SEARCH}\n{block('c = 3' + chr(10), 'src/deep/c.py')}",
        block("x\n", "test_calc.py"),
        "--- calc.py\n+++ calc.py\n@@ @@\n-    return a + b\n+    return b + a\n--- a/src/b.py\n+++ /dev/null\n@@\n",
        "diff --git a/src/a.py b/src/z.py\nrename from src/a.py\nrename to src/z.py\n",
    ]
    edits = applied(task, *answers)
    files = {"src/a.py": None, "src/b.py": None, "src/deep/c.py": "c = 3\n", "src/z.py": "a = 1\n"}
    assert edits.changes == {"calc.py": OLD.replace("a - b", "b + a"), **files}
    assert applied(task, edits.patch) == applied(task, answers[0], edits.patch) == edits
    assert "which file" in applied(task, block(NEW)).refusal


def test_only_an_exact_line_number_chooses_between_equal_places(lab, load):
    lab.write("tasks/repo/calc.py", "x\n" + "y\n" * 8 + "x\n")
    assert applied(load("calc.py"), "@@ -10 +10 @@\n-x\n+z\n").changes["calc.py"] == "x\n" + "y\n" * 8 + "z\n"
    assert "occur 2 times" in applied(load("calc.py"), "@@ -7 +7 @@\n-x\n+z\n").refusal


def test_a_file_keeps_its_line_endings_and_its_inner_fences(lab, load):
    (lab.folder / "tasks/repo/calc.py").write_bytes(OLD.replace("\n", "\r\n").encode())
    assert applied(load("calc.py"), SEARCH).changes == {"calc.py": NEW.replace("\n", "\r\n")}
    assert applied(load("calc.py"), block(OLD)).changes == {}
    readme = "Use:\n```python\nadd(1, 2)\n```\n    ```\nEnd\n"
    assert applied(load("README"), block(readme, "README")).changes == {"README": readme}


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_applies_the_stored_patch(lab, load):
    repo = lab.folder / "tasks/repo"
    lab.write("tasks/repo/src/a.py", "a = 1")
    answer = "\n".join([block(NEW, "calc.py"), block("a = 2\n", "src/a.py"), block("n\n", "src/new.py")])
    edits = applied(load("calc.py", "src"), answer)
    alone = {**os.environ, "GIT_CEILING_DIRECTORIES": str(lab.folder)}
    subprocess.run(["git", "apply"], input=edits.patch.encode(), cwd=repo, check=True, env=alone)
    assert {name: (repo / name).read_text() for name in edits.changes} == edits.changes


LINES = st.lists(
    st.sampled_from(["a", "b", "", " ", "-- x", "++ y", "@@ z", "```", "\\ n", "\f", "======="]), max_size=14
)
TEXTS = st.builds(lambda lines, end: "\n".join(lines) + end, LINES, st.sampled_from(["", "\n"]))


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(TEXTS, TEXTS)
def test_an_agents_diff_gives_back_exactly_its_file(old, new):
    workspace = Workspace("absent", "", ("f",), "", {"f": old})
    assert apply_answer(workspace, Edits(), file_diff("f", old, new)).changes == ({} if old == new else {"f": new})


def test_two_patches_are_compared_on_the_lines_that_they_quote(lab, load):
    lines = [f"line {number}\n" for number in range(30)]
    lab.write("tasks/repo/calc.py", "".join(lines))
    task, first = load("calc.py"), block("".join(["top\n", *lines[1:]]))
    second = block("".join(["top\n", *lines[1:], "end\n"]))
    [(path, before, after)] = files_between(applied(task, first).patch, applied(task, second).patch)
    assert (path, after) == ("calc.py", [*before, "end"])
    assert before == ["top", "line 1", "line 2", "line 3", "...", "line 27", "line 28", "line 29"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"workspace": "nowhere"}, "names no folder"),
        ({"workspace": None}, "Add workspace"),
        ({"command": ["pytest", "-q"]}, "one line for the shell"),
        ({"editable": ["../calc.py"]}, "not inside the workspace"),
        ({"editable": ["*.rs"]}, "matches no text file"),
        ({"junit": "/tmp/junit.xml"}, "inside the workspace"),
        ({"results": "xml"}, "cannot be 'xml'"),
        ({"junit": "j.xml", "results": "tap"}, "Keep one"),
        ({"tests": "assert 1"}, "both tests and a workspace"),
    ],
)
def test_a_faulty_task_names_its_place_and_its_fix(load, keys, message):
    with pytest.raises(InputError, match=f"tasks.jsonl.*{message}"):
        load("calc.py", **keys)


def test_a_loaded_task_loads_again_unchanged(lab, load):
    task = load("calc.py", held_out=["test_neg"])
    assert load_tasks([task], lab.folder).tasks == (task,)


def test_a_table_gives_repositories_only_if_it_has_all_their_keys(lab, load):
    lab.write("tasks/rows.csv", "id,prompt,command,results,file\nt,Mend it.,true,tap,calc.py\n")
    table = {"path": "tasks/rows.csv", "each": {"contains": "x"}}
    [plain] = load_tasks(table, lab.folder).tasks
    [repository] = load_tasks(table | {"each": {"workspace": "repo", "editable": "{{ file }}"}}, lab.folder).tasks
    assert (plain.command, plain.metadata["results"]) == (None, "tap")
    assert (repository.results, list(repository.workspace.files)) == ("tap", ["calc.py"])
