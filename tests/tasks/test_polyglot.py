"""The polyglot benchmark, on exercises written for these tests and on real ones where they are present."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from feedback_lab.coding.edits.wording import fenced
from feedback_lab.errors import InputError
from feedback_lab.tasks import load_tasks
from helpers.lab import ROOT

DATA = ROOT.parent / "shared/data/polyglot"
MANIFEST = '[package]\nname = "double"\nversion = "0.1.0"\nedition = "2021"\n'
EXERCISES = {
    "python": (
        {
            "solution": ["double.py", "parts.py"],
            "test": ["double_test.py"],
            "example": [".meta/example_parts.py", ".meta/example.py"],
        },
        {
            "double.py": "def double(x):\n    pass\n",
            "parts.py": "",
            "double_test.py": "from double import double\ndef test_two(): assert double(2) == 4\n"
            "def test_five(): assert double(5) == 10\n",
            ".meta/example.py": "from parts import TWO\ndouble = lambda x: TWO * x\n",
            ".meta/example_parts.py": "TWO = 2\n",
        },
    ),
    "javascript": (
        {"solution": ["double.js"], "test": ["double.spec.js"], "example": [".meta/proof.ci.js"]},
        {
            "double.js": "",
            "double.spec.js": "xdescribe('a', () => { xtest('b', exit()); xit('c'); xtest.each([])('xtest'); });",
            "package.json": json.dumps({"name": "double", "devDependencies": {"jest": "^29", "eslint": "^8"}}),
            ".meta/proof.ci.js": "export { double } from '../lib/helper';",
        },
    ),
    "rust": (
        {"solution": ["src/lib.rs", "Cargo.toml"], "test": ["tests/double.rs"], "example": [".meta/example.rs"]},
        {
            "src/lib.rs": "",
            "Cargo.toml": MANIFEST,
            "tests/double.rs": "#[test]\nfn two() { assert_eq!(double::of(2), 4); }\n"
            "#[test]\n#[ignore]\nfn five() { assert_eq!(double::of(5), 10); }\n",
            ".meta/example.rs": "pub fn of(x: i32) -> i32 { two::TWO * x }\n#[test]\nfn its_own() {}\n",
            ".meta/Cargo-example.toml": MANIFEST + '[dependencies]\ntwo = { git = "CRATE" } # it\'s local\n',
        },
    ),
}


@pytest.fixture
def checkout(lab, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))
    for language, (listed, files) in EXERCISES.items():
        common = {".docs/introduction.md": "Numbers.", ".docs/instructions.md": "Double one.", ".approaches/a.md": ""}
        for name, text in {**files, **common, ".meta/config.json": json.dumps({"files": listed})}.items():
            lab.write(
                f"checkout/{language}/exercises/practice/double/{name}",
                text.replace("CRATE", Path("crate").resolve().as_uri()),
            )
    return Path("checkout").resolve()


def load(path, **table):
    return load_tasks({"benchmark": "polyglot", "path": path, **table}, Path()).tasks


def test_the_actor_and_the_workspace_get_no_solution(checkout):
    table = tomllib.loads((ROOT / "experiments/polyglot.toml").read_text())["tasks"]
    tasks = load_tasks({**table, "path": checkout}, Path()).tasks
    assert [task.id for task in tasks] == ["python/double", "javascript/double", "rust/double"]
    for task, (listed, files) in zip(tasks, EXERCISES.values(), strict=True):
        [message] = task.messages
        assert message["content"].startswith("Numbers.\n\nDouble one.") and list(task.editable) == listed["solution"]
        assert not any(files[name] in message["content"] for name in (*listed["test"], *listed["example"]))
        copied = {
            file.relative_to(task.workspace).as_posix() for file in Path(task.workspace).rglob("*") if file.is_file()
        }
        assert copied == {name for name in files if not name.startswith(".meta")}


def test_javascript_tests_are_switched_on_and_exercises_share_a_manifest(checkout):
    practice = checkout / "javascript/exercises/practice"
    manifest = shutil.copytree(practice / "double", practice / "other") / "package.json"
    manifest.write_text(manifest.read_text().replace("double", "other"))
    first, second = load(checkout, languages=["javascript"])
    switched_on = "describe('a', () => { test('b', exit()); it('c'); test.each([])('xtest'); });"
    assert Path(first.workspace, "double.spec.js").read_text() == switched_on
    assert Path(first.workspace, "package.json").read_text() == Path(second.workspace, "package.json").read_text()
    assert "'./lib/helper'" in first.reference and "xtest('b'" in (practice / "double/double.spec.js").read_text()


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"path": None}, "Clone Aider-AI/polyglot-benchmark"),
        ({"path": "checkout/python"}, "has no folder python/exercises/practice"),
        ({"languages": ["cobol"]}, "languages.*python"),
        ({}, "rust/exercises/practice/double: cannot be read.*exclude rust/double"),
    ],
)
def test_bad_input_names_the_fix(checkout, table, words):
    (checkout / "rust/exercises/practice/double/.meta/config.json").write_text("{")
    with pytest.raises(InputError, match=words):
        load(**{"path": checkout, **table})
    assert len(load(checkout, exclude=["rust/double"])) == 2


def verdicts(lab, path, language):
    """For each task, the verdicts on its reference and on its stub."""
    tasks = load(path, languages=[language])
    table = f'{{ benchmark = "polyglot", path = "{path}", languages = ["{language}"], keep_flagged = true }}'
    lab.write("experiment.toml", f'tasks = {table}\nmodels = ["openai/never-called"]')
    answers = []
    for task in tasks:
        stub = "\n\n".join(fenced(name, text) for name, text in task.workspace.files.items())
        answers += [{"task": task.id, "answer": answer} for answer in (task.reference, stub)]
    lab.write("answers.jsonl", answers)
    output = lab.cli("verify", "experiment.toml", "--answers", "answers.jsonl", "--format", "jsonl")
    rows = output.lines
    assert len(rows) == len(answers), output.words
    return zip(tasks, rows[::2], rows[1::2], strict=True)


def language(name, tool, *marks):
    missing = sys.platform != "linux" or (tool and not shutil.which(tool))
    return pytest.param(name, marks=[pytest.mark.slow, pytest.mark.skipif(bool(missing), reason="needs tools"), *marks])


@pytest.mark.parametrize("name", [language("python", None), language("rust", "cargo", pytest.mark.long)])
def test_several_files_and_an_examples_own_crates_work(lab, checkout, monkeypatch, name):
    if name == "rust":
        monkeypatch.setenv("CARGO_HOME", str(lab.folder / "cargo-home"))
        lab.write("crate/Cargo.toml", MANIFEST.replace("double", "two"))
        lab.write("crate/src/lib.rs", "pub const TWO: i32 = 2;")
        commit = "git init && git add . && git -c user.name=test -c user.email=test commit -m crate"
        subprocess.run(commit, shell=True, cwd="crate", check=True, capture_output=True)
    [(_, reference, stub)] = verdicts(lab, checkout, name)
    assert list(reference["requirements"].values()) == [True, True], json.dumps(reference)
    assert stub["requirements"] == dict.fromkeys(reference["requirements"], False)


TESTS_IN = {"python": r"def test\w*\(", "javascript": r"\bx?(?:test|it)\(", "rust": r"#\[test\]"}
# These ask for working code to be tidied, so their stubs pass by design. A run flags them and leaves them out.
ALREADY_WORKING = {"javascript/ledger"}


@pytest.mark.long
@pytest.mark.timeout(1800)
@pytest.mark.skipif(not DATA.is_dir(), reason="needs the benchmark's real exercises")
@pytest.mark.parametrize("name", [language("python", None), language("javascript", "npm"), language("rust", "cargo")])
def test_real_references_pass_with_a_requirement_for_each_test_and_stubs_fail(lab, checkout, name):
    for task, reference, stub in verdicts(lab, DATA, name):
        original = DATA / name / "exercises/practice" / task.id.partition("/")[2]
        files = [file for pattern in ("*_test.py", "*.spec.js", "tests/*.rs") for file in original.glob(pattern)]
        source = "".join(file.read_text() for file in files)
        written, found = len(re.findall(TESTS_IN[name], source)), len(reference["requirements"])
        print(task.id, written, found, reference["passed"], stub["passed"], sum(stub["requirements"].values()))
        assert reference["passed"] and all(reference["requirements"].values()), json.dumps(reference)
        assert 1 < found < written if "cfg(feature" in source else found == written, task.id
        assert stub["passed"] == (task.id in ALREADY_WORKING), task.id
        assert stub["requirements"].keys() == reference["requirements"].keys()
