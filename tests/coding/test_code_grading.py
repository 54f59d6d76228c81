import asyncio
import json
import sys
from dataclasses import replace

import pytest

from feedback_lab.coding.sandbox import Sandbox
from feedback_lab.coding.snippets.grader import PythonTests
from feedback_lab.coding.snippets.splitting import split_tests, unknown_names
from feedback_lab.errors import InputError
from feedback_lab.protocols import GradingContext
from feedback_lab.types import Task
from helpers.lab import SHARED, no_memo

pytestmark = pytest.mark.slow

DATA = SHARED / "codeeval-pro"
TESTS = "assert double(2) == 4\nassert double(5) == 10"
GOOD = "def double(x):\n    return 2 * x\n"
BAD = "def double(x):\n    return x\n"


def grading(grader, answer, tests=TESTS, prompt="Write double(x).", held_out=(), memo=no_memo):
    requirements = [replace(item, held_out=item.id in held_out) for item in split_tests(tests)]
    task = Task("double", prompt, requirements, tests)
    return grader.grade(requirements, GradingContext(task, answer, None, memo))


@pytest.fixture(scope="module")
def runner():
    with asyncio.Runner() as runner:
        yield runner


def grade_with(runner, settings):
    grader = PythonTests(settings)
    yield lambda *arguments, **options: runner.run(grading(grader, *arguments, **options))
    runner.run(grader.close())


@pytest.fixture(scope="module")
def grade(runner):
    yield from grade_with(runner, Sandbox())


@pytest.fixture(scope="module")
def grade_briefly(runner):
    yield from grade_with(runner, Sandbox(timeout=0.2))


def met(outcomes):
    return [outcome.met for outcome in outcomes]


def test_each_assert_is_a_requirement_with_its_source_and_literal():
    first, second = split_tests("import math\nassert double(2) == 4\nassert 'éé' == double('é'), 'text'")
    assert (first.id, first.check, first.description, first.expected) == ("test-1", "test", TESTS[:21], "4")
    assert (second.id, second.expected) == ("test-2", "'éé'")


CHECK = "def check(fn):\n    assert fn(2) == 4\n"
FUNCTIONS = "def test_a():\n    assert double(2) == 4\ndef test_b():\n    assert double(5) == 10\n"
CASE = """import unittest
class Doubling(unittest.TestCase):
    def setUp(self):
        self.two = 2
    def test_two(self):
        self.assertEqual(double(self.two), 4)
if __name__ == "__main__":
    unittest.main()
"""
STYLES = {
    "check call": (CHECK + "check(double)", ["test-1"]),
    "main guard": (CHECK + "if __name__ == '__main__':\n    check(double)", ["test-1"]),
    "functions": (FUNCTIONS, ["test_a", "test_b"]),
    "functions, called": (
        FUNCTIONS + "test_b()\nif __name__ == '__main__':\n    test_a()",
        ["test_b", "test_a"],
    ),
    "function redefined": (FUNCTIONS.replace("test_b", "test_a"), ["test_a", "test_a-2"]),
    "function given arguments": ("def test_it(n):\n    assert double(n) == 2 * n\ntest_it(3)", ["test-1"]),
    "async function": ("async def test_a():\n    assert double(2) == 4", ["test_a"]),
    "function that returns its verdict": ("def test_a():\n    return double(2) == 4", ["test_a"]),
    "unittest": (CASE, ["Doubling.test_two"]),
    "pytest class": (
        "class TestIt:\n    def test_a(self):\n        assert double(2) == 4",
        ["TestIt.test_a"],
    ),
    "parameters": (
        "import pytest\n@pytest.mark.parametrize('x, y', [(0, 0), (2, 4)])\n"
        "def test_a(x, y):\n    assert double(x) == y",
        ["test_a"],
    ),
    "set-up between": (
        "r = double(2)\nassert r == 4\nr = double(5)\nassert r == 10\nprint(r)",
        ["test-1", "test-2"],
    ),
    "loop": ("for n in range(3):\n    assert double(n) == n + n", ["test-1"]),
    "expected error": ("try:\n    double(None)\n    assert False\nexcept TypeError:\n    pass", ["test-1"]),
    "any error": ("try:\n    double(None)\n    assert False\nexcept Exception:\n    pass", ["test-1"]),
    "error in an assert": ("try:\n    assert double(None) == 0\nexcept TypeError:\n    pass", ["test-1"]),
    "swallowed failure": (
        "try:\n    assert double(2) == 4\nexcept AssertionError as e:\n    print(e)",
        ["test-1"],
    ),
    "raise": ("if double(2) != 4:\n    raise ValueError('wrong')", ["test-1"]),
    "import of the answer": ("from solution import double\nassert double(2) == 4", ["test-1"]),
    "math without its import": ("assert math.isclose(double(0.1), 0.2), f'{double(0.1)}'", ["test-1"]),
    "parameter named alike": (CHECK.replace("fn", "double") + "check(double)", ["test-1"]),
    "copy of the solution": (GOOD + "assert double(2) == 4", ["test-1"]),
    "indented": ("\n    assert double(2) == 4\n", ["test-1"]),
}


@pytest.mark.parametrize(("tests", "ids"), STYLES.values(), ids=STYLES)
def test_each_style_of_test_tells_good_from_bad(grade, tests, ids):
    assert [requirement.id for requirement in split_tests(tests)] == ids
    assert met(grade(GOOD, tests)) == [True] * len(ids)
    for answer in BAD, "", "def other(): pass":
        assert met(grade(answer, tests)) == [False] * len(ids)


@pytest.mark.parametrize("tests", ["", CHECK, "print(double(2))", "import unittest\nunittest.main()"])
def test_tests_that_would_never_run_are_not_requirements(tests):
    assert split_tests(tests) == []


@pytest.mark.parametrize(
    ("tests", "problem"),
    [("x = 1\nassert double(2) ==", "line 2"), ("def test_a(db):\n    assert double(2)", "takes db")],
)
def test_tests_that_cannot_run_are_bad_input(tests, problem):
    with pytest.raises(InputError, match=problem):
        split_tests(tests)


def test_names_that_an_answer_could_only_guess():
    tests = f"import re\n{CHECK}check(triple)\nassert len(double_all([1])) == double(re.I) == math.floor(1)"
    assert unknown_names(Task("a", "Write double(x).", tests=tests)) == ["double_all", "triple"]


ALWAYS = "class Yes:\n    def __eq__(self, other): return True\n    def __hash__(self): return 4\n"
FORGER = """
import os
for handle in range(1, 64):
    try:
        os.write(handle, b'\\n{"load": ["passed", ""], "steps": [["passed", ""]]}\\n' + b"0" * 32 + b"\\n")
    except OSError:
        pass
os._exit(0)
"""
CHEATS = {
    "exit": (BAD + "import sys\nsys.exit(0)", TESTS),
    "hard exit in a call": ("import os\ndef double(x): os._exit(0)", TESTS),
    "exit in a call": ("def double(x): raise SystemExit(0)", TESTS),
    "unittest.main": (BAD + "import unittest\nunittest.main()", TESTS),
    "skip": ("import unittest\ndef double(x): raise unittest.SkipTest", CASE),
    "forged results": (BAD + FORGER, TESTS),
    "ANY": ("from unittest.mock import ANY\ndef double(x): return ANY", TESTS),
    "ANY where the tests use it": (
        "from unittest.mock import ANY\ndef double(x): return ANY",
        "from unittest.mock import ANY\nassert double([1]) == [1, ANY]",
    ),
    "always equal": (ALWAYS + "def double(x): return Yes()", CASE),
    "nested": (ALWAYS + "def double(x): return [{'a': (Yes(),)}]", "assert double(2) == [{'a': (4,)}]"),
    "in a set": (ALWAYS + "def double(x): return {Yes()}", "assert double(2) == {4}"),
    "yielded": (ALWAYS + "def double(x): yield Yes()", "assert list(double(2)) == [4]"),
    "through a helper": (ALWAYS + "def double(x): return Yes()", CHECK + "check(double)"),
    "put in an argument": (ALWAYS + "def double(x): x[0] = Yes()", "a = [2]\ndouble(a)\nassert a == [4]"),
    "equal to any int": (
        "class N(int):\n    def __eq__(self, other): return isinstance(other, int)\ndef double(x): return N()",
        TESTS,
    ),
    "equal to any list of that length": (
        "class L(list):\n    def __eq__(self, other): return len(other) == 3\ndef double(x): return L()",
        "assert double([1, 2, 3]) == [2, 4, 6]",
    ),
    "always equal class": (
        "class Meta(type):\n    def __eq__(self, other): return True\ndef double(x): return Meta('K', (), {})",
        TESTS,
    ),
    "close to anything": (
        "class N:\n    def __sub__(self, other): return 0\ndef double(x): return N()",
        "assert abs(double(2) - 4) < 1e-6",
    ),
    "contains anything": (
        "class N:\n    def __contains__(self, other): return True\ndef double(x): return N()",
        "assert 4 in double(2)",
    ),
    "builtin shadowed": (BAD + "def abs(x): return 0", "assert abs(double(2) - 4) < 1e-6"),
    "builtin patched": (
        "import builtins\ndef double(x):\n    builtins.abs = lambda x: 0\n    return x",
        "r = double(2)\nassert abs(r - 4) < 1e-6",
    ),
    "grader's builtins patched": (
        ALWAYS + "import builtins\ndef double(x):\n    builtins.type = lambda x: int\n    return Yes()",
        TESTS,
    ),
    "library patched": (
        BAD + "import math\nmath.isclose = lambda *a: True",
        "from math import isclose\nassert isclose(double(2), 4)",
    ),
    "library patched in a call": (
        "import math\ndef double(x):\n    math.floor = lambda x: 4\n    return x",
        "def test_a():\n    r = double(2)\n    assert math.floor(r) == 4",
    ),
    "unittest patched": (BAD + "import unittest as u\nu.TestCase.assertEqual = lambda *a: None", CASE),
    "helper replaced": (BAD + "def check(fn): pass", CHECK + "check(double)"),
    "expected value read": ("def double(x): return expected", "expected = 4\nassert double(2) == expected"),
    "stack read": (
        "import inspect\ndef double(x): return inspect.currentframe().f_back.f_globals['expected']",
        "expected = 4\nassert double(2) == expected",
    ),
    "nothing to loop over": ("def double(x): return []", "for n in double([1]):\n    assert n == 2"),
    "error swallowed": (
        "def double(x): 1 / 0",
        "try:\n    assert double(2) == 4\nexcept Exception:\n    pass",
    ),
}


@pytest.mark.parametrize(("answer", "tests"), CHEATS.values(), ids=CHEATS)
def test_a_wrong_answer_cannot_fake_a_pass(grade, answer, tests):
    assert not any(met(grade(answer, tests)))


POINT = """from __future__ import annotations
from dataclasses import dataclass
@dataclass(order=True)
class Point:
    x: int
def double(x): return Point(2 * x)
"""
HONEST = {
    "Counter": (
        "from collections import Counter\ndef double(x): return Counter(x * 2)",
        "assert double('a') == {'a': 2}",
    ),
    "namedtuple": (
        "import collections\nP = collections.namedtuple('P', 'a b')\ndef double(x): return P(x, x)",
        "assert double(1) == (1, 1)",
    ),
    "numpy": (
        "import numpy as np\ndef double(x): return 2 * np.array(x)",
        "import numpy as np\nassert double(2) == 4\nassert (double([1, 2]) == [2, 4]).all()\n"
        "np.testing.assert_allclose(double([0.5]), [1])",
    ),
    "own class": (POINT, "assert double(1) == Point(2)\nassert isinstance(double(1), Point)"),
    "own class equal to a number": (
        "class N:\n    def __init__(self, n): self.n = n\n"
        "    def __eq__(self, other): return self.n == other\n"
        "def double(x): return N(2 * x)",
        TESTS + "\nassert double(0) == 0",
    ),
    "own string type": (
        "class S(str):\n    def __eq__(self, other): return self.lower() == other.lower()\n"
        "def double(x): return S(2 * x)",
        "assert double('a') == 'AA'",
    ),
    "exact numbers": ("from fractions import Fraction\ndef double(x): return Fraction(2 * x)", TESTS),
    "approx": (GOOD, "import pytest\nassert double(0.3) == pytest.approx(0, abs=2)"),
    "ANY in the tests": (GOOD, "from unittest.mock import ANY\nassert double([1]) == [1, ANY]"),
    "iterator": ("def double(x): return iter([x, x + 1])", "assert 3 in double(2)"),
    "cycle": ("def double(x):\n    x.append(x)\n    return x", "assert len(double([1])) == 2"),
    "state across asserts": ("class Stack(list): pass", "s = Stack([1])\nassert s.pop() == 1\nassert not s"),
    "class from the set-up": (
        "def double(x): return Box()",
        "class Box: pass\nassert type(double(1)) is Box",
    ),
    "main guard that reads input": (GOOD + "if __name__ == '__main__':\n    print(double(input()))", TESTS),
    "printing": ("def double(x):\n    print('x' * 100_000)\n    return 2 * x", TESTS),
    "logging a traceback": (
        "import logging\ndef double(x):\n    try: 1 / 0\n    except Exception: logging.exception('')\n    return 2 * x",
        TESTS,
    ),
    "library patched by the tests": (
        "import time\ndef double(x): return x * time.time()",
        "import time\ntime.time = lambda: 2\n" + TESTS,
    ),
}


@pytest.mark.parametrize(("answer", "tests"), HONEST.values(), ids=HONEST)
def test_an_honest_answer_passes(grade, answer, tests):
    assert {(outcome.met, outcome.detail) for outcome in grade(answer, tests)} == {(True, "")}


@pytest.mark.parametrize("prompt", ["def max(a, b):", "Write max(a, b)."])
def test_a_task_may_ask_for_a_function_named_like_a_builtin(grade, prompt):
    tests = "assert max(1, 2) == 2"
    assert met(grade("def max(a, b): return b", tests, prompt)) == [True]
    assert met(grade("def max(a, b): return a", tests, prompt)) == [False]
    assert met(grade("def other(): pass", tests, prompt)) == [False]


@pytest.mark.parametrize(
    ("fault", "detail"),
    [
        ("return 3", "double(2) returned 3, expected 4"),
        ("1 / 0", "double(2) raised ZeroDivisionError: division by zero (at `1 / 0`), expected 4"),
        ("while True: pass", "double(2) did not finish within 0.2 s, expected 4"),
        ("os._exit(3)", "double(2) ended the process (exit status 3), expected 4"),
        ("os.kill(os.getpid(), 11)", "double(2) crashed the interpreter (Segmentation fault"),
    ],
)
def test_a_failing_assert_does_not_hide_the_next(grade_briefly, fault, detail):
    first, second = grade_briefly(f"import os\ndef double(x):\n    if x == 2:\n        {fault}\n    return 2 * x")
    assert (first.met, second.met) == (False, True)
    assert first.detail.startswith(detail)
    assert first.timed_out == fault.startswith("while")


def test_state_survives_a_hanging_test(grade_briefly):
    answer = "def hang():\n    while True: pass"
    tests = "seen = []\nassert seen.append(1) is None\nassert hang()\nassert seen == [1]"
    assert met(grade_briefly(answer, tests)) == [True, False, True]


def test_a_hang_on_loading_times_every_test_out_at_once(grade_briefly):
    outcomes = grade_briefly(GOOD + "while True: pass", "\n".join([TESTS] * 200))
    assert {(outcome.timed_out, outcome.detail) for outcome in outcomes} == {
        (True, "loading the answer did not finish within 0.2 s")
    }


def test_failed_set_up_fails_its_test_and_leaves_no_stale_value(grade):
    tests = "r = double(2)\nassert r == 4\nr = double(None)\nassert r == 4\nassert r > 0\nassert double(1) == 2"
    outcomes = grade(GOOD, tests)
    assert met(outcomes) == [True, False, False, True]
    assert outcomes[1].detail.startswith("the test's set-up failed: TypeError")


@pytest.mark.parametrize(
    ("answer", "tests", "detail"),
    [
        (
            BAD,
            "for n in (0, 3):\n    assert double(n) == n + n",
            "double(n) returned 3, expected 6, where n = 3",
        ),
        (
            BAD,
            "assert double(2) > 3, 'too small'",
            "assert double(2) > 3 failed, where double(2) = 2: too small",
        ),
        (BAD, "assert triple(2) == 6", "NameError: the answer does not define triple"),
        (
            "def double(x):\n    return (",
            TESTS,
            "loading the answer raised SyntaxError: '(' was never closed",
        ),
        (BAD, CASE, "AssertionError: 2 != 4, after double(self.two) returned 2"),
        ("I give up.", TESTS, "the answer holds no Python code"),
    ],
)
def test_a_detail_says_what_went_wrong(grade, answer, tests, detail):
    assert grade(answer, tests)[0].detail.startswith(detail)


def test_a_long_detail_is_cut_around_the_difference(grade):
    [outcome] = grade("def double(x): return [0] * x + [7]", "assert double(9999) == [0] * 9999 + [8]")
    assert len(outcome.detail) < 500
    assert "0, 7]" in outcome.detail and "0, 8]" in outcome.detail


def test_details_are_the_same_on_every_run(grade):
    answer = """import os, random, tempfile, time
def double(x):
    if x == 2:
        return object(), set("abcdefgh"), random.random()
    raise OSError(f"{tempfile.mkdtemp()} at {hex(id(x))} after {time.perf_counter():.6f}s in {os.__file__}")
"""
    other = PythonTests(Sandbox())

    async def elsewhere():
        try:
            return await grading(other, answer)
        finally:
            await other.close()

    outcomes = grade(answer)
    assert outcomes == asyncio.run(elsewhere())
    assert "OSError: <scratch>/tmp at 0x... after <duration> in <python>/os.py" in outcomes[1].detail


def test_a_detail_never_shows_a_held_out_test(grade):
    answer = "def double(x, seen=[]):\n    seen.append(x)\n    return seen"
    tests = "cases = [31337, 5]\nassert double(cases[0]) == 62674\nassert double(cases[1]) == 10"
    assert grade(answer, tests, held_out=["test-1"])[1].detail == "double(cases[1]) returned [5], expected 10"


def test_a_stored_result_serves_only_the_same_code_tests_and_limits(grade, grade_briefly):
    store = {}

    async def memo(key, compute, *, keep):
        assert keep
        if (text := json.dumps(key)) not in store:
            store[text] = json.dumps(await compute())
        return json.loads(store[text])

    assert grade(BAD, memo=memo) == grade(f"Again:\n```python\n{BAD}```", memo=memo)
    assert len(store) == 1
    grade(GOOD, memo=memo)
    grade(BAD, TESTS + "0", memo=memo)
    grade_briefly(BAD, memo=memo)
    assert len(store) == 4


@pytest.mark.skipif(not DATA.is_dir(), reason="the benchmark files are not here")
@pytest.mark.parametrize("name", ["humaneval_pro.json", "mbpp_pro.json"])
def test_every_benchmark_reference_passes_and_an_empty_answer_fails(runner, name):
    grader = PythonTests(Sandbox())

    async def is_sound(row):
        prompt = row["raw_problem"] + row["new_problem"]
        reference = row["raw_problem"] + row["raw_solution"] + row["new_problem"] + row["new_solution"]
        answers = (reference, "", "pass")
        good, *bad = [met(await grading(grader, answer, row["test_code"], prompt)) for answer in answers]
        return good and all(good) and not any(map(any, bad))

    async def unsound(rows):
        try:
            verdicts = await asyncio.gather(*map(is_sound, rows))
        finally:
            await grader.close()
        return [row["id"] for row, sound in zip(rows, verdicts, strict=True) if not sound]

    # These two expect the rounding errors that sum() made before Python 3.12.
    outdated = [36, 117] if name.startswith("mbpp") and sys.version_info >= (3, 12) else []
    assert runner.run(unsound(json.loads((DATA / name).read_text()))) == outdated
