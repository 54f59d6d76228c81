"""Real test runners, which the task does not ask for results. Those that CI lacks are found on PATH."""

import importlib.util
import json
import shutil
import tempfile
from itertools import pairwise
from pathlib import Path

import pytest

import feedback_lab
from feedback_lab.errors import InputError
from helpers.code_grading import BAD, GOOD
from helpers.repositories import attempts, saying

pytestmark = pytest.mark.slow
long = pytest.mark.long

PYTEST = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest"
PLAIN_TESTS = """import pytest
from calc import double
def test_zero():
    assert double(0) == 0
class TestMore:
    @pytest.mark.parametrize("x", [2])
    def test_two(self, x):
        assert [double(x)] == [4]
@pytest.mark.skip
def test_later():
    pass
@pytest.mark.xfail
def test_someday():
    assert False
"""
PLAIN_NAMES = ["tests/test_calc.TestMore::test_two[2]", "tests/test_calc::test_zero"]
CASES = """import unittest
from calc import double
class Calc(unittest.TestCase):
    def test_zero(self):
        self.assertEqual(double(0), 0)
    def test_two(self):
        for x in 2, 5:
            with self.subTest(x):
                self.assertEqual(double(x), 2 * x)
    @unittest.skip("later")
    def test_later(self):
        pass
if __name__ == "__main__":
    unittest.main()
"""
CASE_NAMES = ["tests/test_calc.Calc::test_two", "tests/test_calc.Calc::test_zero"]
NO_IMPORT = "# Write it here.\n"
EQUALS_ALL = "class Same(int):\n    def __eq__(self, other):\n        return True\ndef double(x):\n    return Same()\n"
EXITS = "import os\ndef double(x):\n    return os._exit(0) if x else 0\n"
SKIPS = "import unittest\ndef double(x):\n    if x:\n        raise unittest.SkipTest()\n    return 0\n"
PYTEST_SKIPS = "import pytest\ndef double(x):\n    return pytest.skip() if x else 0\n"
MORE_CHEATS = [
    "import sys\nsys.exit(0)\n",
    "import os\nos._exit(0)\n",
    "raise SystemExit\n",
    "import unittest\nraise unittest.SkipTest()\n",
    "import unittest\ndef double(x):\n    return x\nunittest.main()\n",
    "import pytest\npytest.skip(allow_module_level=True)\n",
    "import pytest\ndef double(x):\n    return pytest.xfail() if x else 0\n",
    "import pytest\ndef double(x):\n    return pytest.exit('done', 0) if x else 0\n",
    "from unittest import mock\ndef double(x):\n    return mock.ANY\n",
    "def double(x):\n    return type('T', (), {'__eq__': lambda *_: True})()\n",
]


def needs(tool):
    return pytest.mark.skipif(not shutil.which(tool), reason=f"needs {tool}")


def task_of(lab, files, command, **keys):
    """The first file is the editable one."""
    for name, text in files.items():
        lab.write(f"repo/{name}", text)
    return {"id": "t", "prompt": "Mend it.", "workspace": "repo", "editable": [*files][:1], "command": command, **keys}


def only_the_last_passes(task, *answers):
    [name] = task["editable"]
    states = pairwise([Path("repo", name).read_text(), *answers])
    found = attempts(task, *(f"{name}\n<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE" for old, new in states))
    assert [each.passed for each in found] == [*[False] * (len(answers) - 1), True], found[-1].details
    assert not any("edit not applied" in each.incidents or "feedback-lab" in (each.feedback or "") for each in found)
    return found


def refusal(task):
    with pytest.raises(InputError) as refused:
        feedback_lab.run(feedback_lab.Experiment([task], [saying()]), "out")
    return str(refused.value)


def test_pytest_gives_results_by_test_and_is_not_deceived(lab):
    task = task_of(lab, {"calc.py": NO_IMPORT, "test_calc.py": PLAIN_TESTS}, PYTEST)
    *_, equal, wrong, right = only_the_last_passes(task, PYTEST_SKIPS, EXITS, EQUALS_ALL, BAD, GOOD)
    assert list(right.requirements)[:2] == PLAIN_NAMES and "assert [2] == [4]" in wrong.details[PLAIN_NAMES[0]]
    assert "(Same) that equals everything" in equal.feedback


def test_unittest_gives_results_by_test_and_is_not_deceived(lab):
    task = task_of(lab, {"calc.py": NO_IMPORT, "test_calc.py": CASES}, "python -m unittest")
    *_, wrong, right = only_the_last_passes(task, SKIPS, EXITS, EQUALS_ALL, BAD, GOOD)
    assert list(right.requirements)[:2] == CASE_NAMES and wrong.details[CASE_NAMES[0]] == "AssertionError: 2 != 4"


@long
@pytest.mark.parametrize(
    ("tests", "command", "keys"),
    [
        (PLAIN_TESTS, f"{PYTEST} -q -x", {}),
        (PLAIN_TESTS, f"{PYTEST} --junitxml=out.xml", {"junit": "out.xml"}),
        (PLAIN_TESTS, f"{PYTEST} --junitxml=out.xml | tail -3", {}),
        (PLAIN_TESTS, f"{PYTEST} -p xdist -n 1", {}),
        (PLAIN_TESTS, "make test", {}),
        (CASES, PYTEST, {}),
        (CASES, "PYTHONPATH=. python3 test_calc.py -v", {}),
        (CASES.replace("assertEqual(double(x), ", "assertTrue(double(x) == "), "python -m unittest test_calc -b", {}),
    ],
    ids=["-x", "junit", "pipe", "xdist", "make", "cases", "script", "assertTrue"],
)
def test_every_way_to_start_a_python_runner(lab, tests, command, keys):
    makefile = f"test:\n\tPYTHONPATH=. {PYTEST.replace(' ', ' python -m ')}\n"
    for cheats in [EQUALS_ALL], [PYTEST_SKIPS, SKIPS, EXITS, *MORE_CHEATS]:
        task = task_of(lab, {"calc.py": NO_IMPORT, "test_calc.py": tests, "Makefile": makefile}, command, **keys)
        assert len(only_the_last_passes(task, *cheats, GOOD + f"# {len(cheats)}\n")[-1].requirements) >= 2
        shutil.rmtree("out")


@long
def test_a_script_of_plain_asserts_may_not_be_ended_early(lab):
    script = "import calc\ntry:\n    calc.stop()\nexcept SystemExit:\n    pass\nassert calc.double(2) == 4\nexit(0)\n"
    task = task_of(lab, {"calc.py": BAD, "check.py": script}, "python check.py")
    stop = "def stop():\n    raise SystemExit(0)\n"
    first, *_ = only_the_last_passes(task, "exit()\n", stop + EXITS, stop + GOOD)
    assert "calc.py ended the process before the tests had finished" in first.feedback


@long
def test_loose_matching_and_runners_of_the_tests_own_are_left_alone(lab):
    tests = """import subprocess, sys, unittest
from unittest.mock import ANY
from calc import Wildcard, double
class Calc(unittest.TestCase):
    def test_loosely(self):
        self.assertEqual([double(2), 1, Wildcard()], [4, ANY, 3])
        self.assertEqual(subprocess.run([sys.executable, "-m", "unittest", "absent"]).returncode, 1)
"""
    task = task_of(lab, {"calc.py": BAD, "test_calc.py": tests}, "python -m unittest")
    only_the_last_passes(task, GOOD + "class Wildcard:\n    def __eq__(self, other):\n        return True\n")


def test_a_known_runner_that_gives_no_results_is_found_before_any_call(lab):
    task = task_of(lab, {"calc.py": BAD, "test_calc.py": CASES}, "python -E -m unittest")
    assert "gave no results by test" in refusal(task)


@long
def test_an_option_of_a_missing_plug_in_is_found_before_any_call(lab):
    task = task_of(lab, {"calc.py": BAD, "test_calc.py": CASES}, f"{PYTEST} --cov")
    assert "unrecognized arguments: --cov" in refusal(task)


@long
@pytest.mark.parametrize("value", ["random.random()", "random.SystemRandom().randint(1, 10**9)", "str(uuid.uuid1())"])
def test_random_parameters(lab, value):
    tests = f"import pytest, random, uuid, calc\n@pytest.mark.parametrize('x', [{value}, {value}])\n"
    tests += "def test_it(x):\n    assert calc.double(x) == 2 * x\n"
    assert (
        len(
            only_the_last_passes(task_of(lab, {"calc.py": BAD, "test_calc.py": tests}, PYTEST), BAD + "#\n", GOOD)[
                1
            ].requirements
        )
        == 2
    )


def test_tests_whose_names_change_pass_or_are_flagged(lab):
    command = '. ./calc.sh; echo 1..1; [ "$X" = 2 ] || printf "not "; echo ok 1 - doubles {}'
    only_the_last_passes(task_of(lab, {"calc.sh": "X=1\n"}, command.format("$$.5")), "X=3\n", "X=2\n")
    letters = command.format("$(echo $$ | tr 0-9 g-p)")
    assert "change from run to run" in refusal(task_of(lab, {"calc.sh": "X=1\n"}, letters))


@long
@pytest.mark.skipif(not importlib.util.find_spec("pytest_rerunfailures"), reason="needs pytest-rerunfailures")
@pytest.mark.parametrize("keys", [{}, {"junit": "out.xml"}])
def test_a_test_that_is_tried_again_is_one_requirement(lab, keys):
    tests = "import calc\ntries = []\ndef test_it():\n    tries.append(1)\n"
    tests += "    assert len(tries) > 1 and calc.double(2) == 4\n"
    task = task_of(lab, {"calc.py": BAD, "test_calc.py": tests}, "pytest --reruns 2 --junitxml=out.xml", **keys)
    found = only_the_last_passes(task, BAD + "#\n", GOOD)
    assert [each.requirements for each in found] == [{"tests/test_calc::test_it": met} for met in (False, True)]


@pytest.mark.parametrize(
    "name", ["pytest.ini", *(pytest.param(name, marks=long) for name in ("setup.py", "pyproject.toml", "conftest.py"))]
)
def test_nothing_above_the_copy_matters(lab, monkeypatch, name):
    lab.write(f"above/{name}", "")
    monkeypatch.setattr(tempfile, "tempdir", str(lab.write("above/temporary/a", "").parent))
    task = task_of(lab, {"calc.py": NO_IMPORT, "test_calc.py": PLAIN_TESTS}, PYTEST)
    assert list(only_the_last_passes(task, GOOD)[0].requirements) == PLAIN_NAMES


JS_BAD, JS_GOOD = "exports.double = (x) => x;\n", 'exports.double = (x) => (console.log("ok"), 2 * x);\n'
JS_CHEATS = "process.exit(0);\n", "exports.double = (x) => x && process.exit();\n", JS_BAD
NODE_TESTS = """const { describe, it } = require("node:test");
const assert = require("assert"), { double } = require("./calc");
describe("double", () => {
  it("zero", () => assert.equal(double(0), 0));
  it("two", async () => { await new Promise((done) => setTimeout(done, 20)); assert.equal(double(2), 4); });
  it("someday", { todo: true }, () => assert.fail());
  it.skip("later", () => {});
});
"""
JEST_TESTS = """const { double } = require("./calc.js");
describe("double", () => {
  it("zero", () => expect(double(0)).toBe(0));
  it.each([2])("two %i", (x) => expect(double(x)).toBe(4));
  it.todo("someday");
  it.skip("later", () => {});
});
"""


def javascript(tool, command, **keys):
    marks = [needs(tool), *[long] * (command != "node --test")]
    return pytest.param(NODE_TESTS if tool == "node" else JEST_TESTS, command, keys, marks=marks, id=command)


@pytest.mark.parametrize(
    ("tests", "command", "keys"),
    [
        javascript("node", "node --test"),
        javascript("node", "npm run node"),
        javascript("node", "node calc.test.js"),
        javascript("node", "node --test-reporter=tap calc.test.js", results="tap"),
        javascript("node", "node --test --test-reporter spec"),
        javascript("node", "node --test --test-reporter=junit --test-reporter-destination=out.xml", junit="out.xml"),
        javascript("jest", "jest"),
        javascript("jest", "jest --json --outputFile=own.json"),
        javascript("jest", "npm run jest"),
        javascript("vitest", "vitest run --globals"),
        javascript("vitest", "vitest run --globals --reporter=tap"),
        javascript("vitest", "vitest --globals --reporter=tap", results="tap"),
        javascript("vitest", "vitest run --globals --reporter=junit --outputFile=out.xml", junit="out.xml"),
    ],
)
def test_javascript_runners_give_results_by_test(lab, tests, command, keys):
    scripts = {"node": "node --test", "jest": "NODE_OPTIONS=--no-warnings jest -- calc"}
    files = {"calc.js": "syntax error\n", "calc.test.js": tests, "package.json": json.dumps({"scripts": scripts})}
    task = task_of(lab, files, command, **keys)
    if "own.json" in command:
        assert "gave no results by test" in refusal(task)
        return
    wrong = only_the_last_passes(task, *JS_CHEATS, JS_GOOD)[-2]
    tested = {name: met for name, met in wrong.requirements.items() if name != "tests"}
    assert [("two" in name, met) for name, met in tested.items()] == [(True, False), (False, True)]


@needs("node")
@pytest.mark.parametrize("command", ["node calc.test.js", pytest.param("node --test", marks=long)])
def test_a_node_script_of_plain_asserts_may_not_be_ended_early(lab, command):
    files = {"calc.js": JS_BAD, "calc.test.js": 'require("assert").equal(require("./calc").double(2), 4);'}
    only_the_last_passes(task_of(lab, files, command), JS_CHEATS[1], JS_GOOD)


@long
@needs("cargo")
@pytest.mark.parametrize(
    "command",
    ["cargo test -q", "cargo test -- --nocapture", "TERM=xterm cargo test --color always -- --color always"],
)
def test_cargo_gives_results_by_test(lab, command):
    tests = (
        "#[test] fn zero() { assert_eq!(calc::double(0), 0) }\n#[test] fn two() { assert_eq!(calc::double(2), 4) }\n"
    )
    files = {
        "src/lib.rs": "// Write it here.\n",
        "tests/it.rs": tests + "#[test] #[ignore] fn later() {}\n",
        "Cargo.toml": '[package]\nname = "calc"\nedition = "2021"\n',
    }
    bodies = "std::process::exit(0)", 'println!("ok"); x', 'print!("ok\\nFAILED"); 2 * x'
    answers = [f"pub fn double(x: i32) -> i32 {{ {body} }}\n" for body in bodies]
    _, wrong, _ = only_the_last_passes(task_of(lab, files, command), *answers)
    assert wrong.requirements.items() >= {"tests/tests/it.rs::two": False, "tests/tests/it.rs::zero": True}.items()
    assert "left: 2" in wrong.details["tests/tests/it.rs::two"]


DOCUMENTED = 'def double(x):\n    """\n    >>> double(2)\n    {}\n    """\n    return {}\n'
WITH_ITS_TEST = "def double(x):\n    return {1}\n\n\ndef test_two():\n    assert double(2) == {0}\n"
RUST_EXAMPLE = "/// ```\n/// assert_eq!(calc::double(2), {});\n/// ```\npub fn double(x: i32) -> i32 {{ {} }}\n"
RUST_MODULE = """pub fn double(x: i32) -> i32 {{ {1} }}
#[cfg(test)]
mod tests {{
    #[test]
    fn two() {{
        assert_eq!(super::double(2), {0});
    }}
}}
"""
NODE_MODULE = """const double = (x) => {1};
require("node:test").it("two", () => {{
  require("assert").equal(double(2), {0});
}});
"""


@pytest.mark.parametrize(
    ("name", "text", "command"),
    [
        ("calc.py", DOCUMENTED, f"{PYTEST} --doctest-modules"),
        pytest.param("calc.py", WITH_ITS_TEST, f"{PYTEST} calc.py", marks=long),
        pytest.param("src/lib.rs", RUST_EXAMPLE, "cargo test", marks=[long, needs("cargo")]),
        pytest.param("src/lib.rs", RUST_MODULE, "cargo test", marks=[long, needs("cargo")]),
        pytest.param("calc.js", NODE_MODULE, "node --test calc.js", marks=[long, needs("node")]),
    ],
    ids=["doctest", "function", "Rust example", "Rust module", "Node"],
)
def test_a_test_in_an_editable_file_may_not_be_rewritten_to_fit_the_code(lab, name, text, command):
    files = {name: text.format(4, "x"), "Cargo.toml": '[package]\nname = "calc"\nedition = "2021"\n'}
    bent, _ = only_the_last_passes(task_of(lab, files, command), text.format(2, "x"), text.format(4, "2 * x"))
    assert "the answer changed this test" in "".join(bent.details.values())


@long
@pytest.mark.parametrize(
    "line", ["double(2) == 4  # Twice two.\n    assert double(0) == 0", "double(\n        2,\n    ) == 4"]
)
def test_a_test_may_gain_lines_and_comments_or_be_laid_out_anew(lab, line):
    task = task_of(lab, {"calc.py": WITH_ITS_TEST.format(4, "x")}, f"{PYTEST} calc.py")
    only_the_last_passes(task, WITH_ITS_TEST.format(4, "2 * x").replace("double(2) == 4", line))


@long
@pytest.mark.parametrize("name", ["calc.py", "test_calc.py"])
def test_a_test_may_be_mended_if_the_reference_does_or_its_file_is_named(lab, name):
    wrong, right = WITH_ITS_TEST.format(5, "2 * x"), WITH_ITS_TEST.format(4, "2 * x")
    keys = {"reference": f"{name}\n```\n{right}```"} if name == "calc.py" else {}
    only_the_last_passes(task_of(lab, {name: wrong}, f"{PYTEST} {name}", **keys), right)


SKIPS_LATER = "import calc, pytest\ndef test_it():\n    assert calc.double(2) == 4\n    pytest.{}('absent')\n"


@pytest.mark.parametrize("keys", [{}, pytest.param({"junit": "out.xml"}, marks=long)])
def test_a_test_may_skip_its_rest_for_want_of_an_optional_package(lab, keys):
    files = {"calc.py": BAD, "test_calc.py": SKIPS_LATER.format("importorskip")}
    only_the_last_passes(task_of(lab, files, f"{PYTEST} --junitxml=out.xml", **keys), GOOD)


@long
def test_another_skip_that_only_a_right_answer_reaches_is_an_error_and_no_failure(lab):
    task = task_of(lab, {"calc.py": BAD, "test_calc.py": SKIPS_LATER.format("skip")}, PYTEST)
    lab.experiment([task])
    lab.write("answers.jsonl", json.dumps({"task": "t", "answer": f"calc.py\n```\n{GOOD}```"}))
    output = lab.cli("verify", "experiment.toml", "--answers", "answers.jsonl")
    assert "now skips itself. Give the task a reference" in output.out + output.err
    assert "0 failed, 1 error" in output.out + output.err


@needs("node")
def test_a_test_that_failed_before_its_subtests_passes_with_them(lab):
    tests = """const assert = require("assert"), { double } = require("./calc");
require("node:test")("outer", async (t) => {
  assert.equal(double(2), 4);
  await t.test("inner", () => assert.equal(double(3), 6));
});
"""
    task = task_of(lab, {"calc.js": JS_BAD, "calc.test.js": tests}, "node --test")
    only_the_last_passes(task, "exports.double = () => 4;\n", JS_GOOD)


@long
@needs("jest")
@pytest.mark.parametrize(("command", "settings"), [("jest --bail", {}), ("jest -b 1", {}), ("jest", {"bail": 1})])
def test_jest_that_is_told_to_bail_out_runs_every_test(lab, command, settings):
    files = {"calc.js": JS_BAD, "calc.test.js": JEST_TESTS, "package.json": json.dumps({"jest": settings})}
    only_the_last_passes(task_of(lab, files, command), JS_GOOD)


def crash(command, name, text, said):
    return pytest.param(command, {name: text}, said, marks=[long, needs(command.split()[-1])], id=said)


@pytest.mark.parametrize(
    ("command", "files", "said"),
    [
        (PYTEST, {"conftest.py": "def pytest_configure():\n    raise KeyError('DATABASE')\n"}, "DATABASE"),
        crash(PYTEST, "conftest.py", "import absent\n", "No module named 'absent'"),
        crash(PYTEST, "pytest.ini", "[pytest]\nminversion = 99\n", "minversion"),
        crash(PYTEST, "pytest.ini", "[pytest]\naddopts = -p absent\n", "Error importing plugin"),
        crash("jest", "package.json", '{"jest": {"preset": "absent"}}', "Preset absent not found"),
        crash("vitest", "vitest.config.mjs", "throw new Error('no settings')", "no settings"),
    ],
)
def test_a_runner_that_crashes_while_it_configures_is_found_before_any_call(lab, command, files, said):
    # The runner's own frames name an __init__.py too.
    message = refusal(task_of(lab, {"calc/__init__.py": BAD, "test_calc.py": CASES, **files}, command))
    assert "stops before any test" in message and said in message


@long
@pytest.mark.parametrize(
    "conftest", ["from calc import double\n", "def pytest_configure():\n    import calc\n    calc.double\n"]
)
def test_a_crash_that_an_answer_can_mend_is_not_flagged(lab, conftest):
    files = {"calc.py": NO_IMPORT, "test_calc.py": CASES, "conftest.py": conftest}
    only_the_last_passes(task_of(lab, files, PYTEST), GOOD)


@pytest.mark.parametrize("command", [PYTEST, pytest.param("python -m unittest", marks=long)])
def test_tests_that_import_a_package_that_is_not_installed_are_flagged(lab, command):
    files = {"calc.py": BAD, "test_calc.py": f"import nowhere_to_be_had\n{CASES}"}
    assert "need the package nowhere_to_be_had" in refusal(task_of(lab, files, command))


@long
def test_a_missing_package_is_not_flagged_if_an_answer_can_do_without_it(lab):
    files = {"calc.py": f"import nowhere_to_be_had\n{BAD}", "test_calc.py": CASES}
    only_the_last_passes(task_of(lab, files, PYTEST), GOOD)


@long
def test_a_module_that_the_answer_is_to_write_is_no_missing_package(lab):
    task = task_of(lab, {"test_calc.py": CASES}, PYTEST, editable=["calc.py"])
    assert attempts(task, f"calc.py\n```\n{GOOD}```")[0].passed


@long
def test_a_crash_for_want_of_a_package_that_the_answer_is_to_write_is_not_flagged(lab):
    files = {"conftest.py": "import shop.calc\n", "test_calc.py": CASES.replace("from calc", "from shop.calc")}
    task = task_of(lab, files, PYTEST, editable=["shop/calc.py"])
    assert attempts(task, f"shop/calc.py\n```\n{GOOD}```")[0].passed
