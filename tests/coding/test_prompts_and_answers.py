"""What a prompt, its tests and an answer each bring to the program that is graded."""

import pytest

from feedback_lab.coding.sandbox import Sandbox
from feedback_lab.coding.snippets.grader import PythonTests
from helpers.code_grading import BAD, GOOD, PROMPT, failures, grading, task_of

pytestmark = pytest.mark.slow

TEST = "assert double(2) == 4"
STUB = 'def double(x):\n    """Twice x."""\n'
ADD = "def add(a, b):\n    return a + b\n"
TRIPLE = "def triple(x):\n    return 3 * x\n"


@pytest.fixture(scope="module")
def grade():
    with grading() as grade:
        yield grade


def flaw(tests, prompt=PROMPT):
    return PythonTests(Sandbox()).flaw(task_of(tests, prompt))


COPIES = {
    "a library from the prompt": ("import numpy as np\n" + STUB, GOOD + "assert np.isclose(double(2), 4)"),
    "a function from the prompt": ("from math import isclose\n" + STUB, GOOD + "assert isclose(double(2), 4)"),
    "a helper from the prompt": (ADD + STUB, GOOD + "assert double(2) == add(2, 2)"),
    "a helper that is copied too": (ADD + STUB, ADD + GOOD + "assert double(2) == add(2, 2)"),
    "beside another function": ("Write double(x) and triple(x).", f"{GOOD}{TEST}\nassert triple(1) == 3"),
    "after an import of the answer": (PROMPT, f"from solution import double\n{GOOD}{TEST}"),
    "a lambda": (PROMPT, f"double = lambda x: 2 * x\n{TEST}"),
    "an import": ("Write neg(x), and double(x).", f"from their_module import double\n{TEST}"),
    "asked for in other words": ("Please create the function double, which doubles.", GOOD + TEST),
    "handed to a check": (
        "import operator\n" + STUB,
        GOOD + "def check(f):\n  assert operator.eq(f(2), 4)\ncheck(double)",
    ),
}


@pytest.mark.parametrize(("prompt", "tests"), COPIES.values(), ids=COPIES)
def test_the_answer_is_graded_and_not_the_tests_own_copy(grade, prompt, tests):
    assert flaw(tests, prompt) is None
    assert not failures(grade(GOOD + TRIPLE, tests, prompt))
    for answer in BAD + TRIPLE, TRIPLE:
        assert "test-1" in failures(grade(answer, tests, prompt))


@pytest.mark.parametrize(
    ("prompt", "tests"),
    [
        ("Make numbers twice as large.", f"# The solution\n{GOOD}{TEST}"),
        (ADD + "\nWe need double(x).", GOOD + "assert double(2) == add(2, 2)"),
        (PROMPT, f"def test_a():\n    def double(x): return 2 * x\n    {TEST}"),
    ],
)
def test_tests_that_never_use_the_answer_are_flagged(prompt, tests):
    assert "check their own double" in flaw(tests, prompt)


def test_the_tests_keep_a_function_that_they_compare_the_answer_with(grade):
    tests, prompt = GOOD + "assert triple(2) == double(2) + 2", "Write double(x) and triple(x)."
    assert not failures(grade(BAD + TRIPLE, tests, prompt))


@pytest.mark.parametrize(
    "tests",
    [
        f"import solution\n{GOOD}assert solution.double(2) == double(2)",
        f"import solution as theirs\n{GOOD}assert theirs.double(2) == double(2)",
        f"from solution import double as theirs\n{GOOD}assert theirs(2) == double(2)",
    ],
)
def test_an_answer_is_not_compared_with_itself(grade, tests):
    assert flaw(tests) is None
    assert not failures(grade(GOOD, tests))
    assert failures(grade(BAD, tests))


HELPERS = {
    "function": (ADD + STUB, "def double(x): return add(x, x)"),
    "fenced, in prose": (f"Given\n```python\n{ADD}```\nwrite double(x).", "def double(x): return add(x, x)"),
    "chain": (
        "from operator import (mul,\n  sub)\nfactor = 2\ndef scale(x): return mul(factor, x)\ndef double(x):",
        "def double(x): return scale(x)",
    ),
    "class in an annotation": ("class Box:\n    n = 2\n" + STUB, "def double(x: Box): return Box.n * x"),
    "star import": ("from typing import *\n" + STUB, "def double(x: List): return 2 * x"),
    "replaced by the answer": (ADD.replace("+", "-") + STUB, ADD + "def double(x): return add(x, x)"),
    "body": (STUB, "    return 2 * x"),
    "body without its indent": (STUB, "return 2 * x"),
    "body without its first indent": (STUB, "y = 2 * x\n    return y"),
    "body in a fence": (STUB, "Sure:\n```python\n    if x:\n        return 2 * x\n    return 0\n```\nDone."),
    "body in prose": (STUB, "The body is:\n\n    y = 2 * x\n    return y\n\nThat is all."),
    "body that calls a helper": (ADD + STUB, "    return add(x, x)"),
    "body, then its own helper": (STUB, "    return add(x, x)\n\n" + ADD),
    "body with an inner function": (STUB, "    def inner():\n        return 2 * x\n    return inner()"),
    "body for a signature in words": (PROMPT, "```python\nreturn 2 * x\n```"),
}


@pytest.mark.parametrize(("prompt", "answer"), HELPERS.values(), ids=HELPERS)
def test_an_answer_need_not_repeat_the_prompt(grade, prompt, answer):
    assert not failures(grade(answer, TEST, prompt))
    assert failures(grade(answer, "assert double(2) == 5", prompt)) == {"test-1": "double(2) returned 4, expected 5"}


def test_a_body_completes_a_method(grade):
    prompt = "class Solution:\n    def double(self, x):\n"
    assert not failures(grade("        return 2 * x", "assert Solution().double(2) == 4", prompt))


def test_the_tests_class_comes_before_the_prompts(grade):
    box = "class Box:\n    n = 2\n"
    assert not failures(grade("def double(x: Box): return Box()", box + "assert type(double(1)) is Box", box + STUB))


@pytest.mark.parametrize(
    ("prompt", "answer"),
    [
        (f"Make this faster:\n```python\n{GOOD}```", "def other(): return double(1)"),
        (f"{PROMPT} For example:\n```python\nresult = 4\n```", "def double(x): return result"),
        (STUB, GOOD.replace("double", "twice")),
        (STUB, "```python\ndef twice(x): return 2 * x\n```\nThe point is:\n```python\nreturn 2 * x\n```"),
        (f"{GOOD}\nOptimise double, and write triple(x).", TRIPLE),
        ("from operator import neg as double\nMake your own.", "def other(): pass"),
    ],
)
def test_the_prompt_never_makes_up_for_a_missing_name(grade, prompt, answer):
    assert "NameError" in failures(grade(answer, TEST, prompt))["test-1"]


def in_process(statement):
    return f"""
import contextlib, importlib, io, runpy, sys
sys.stdin = io.StringIO('2')
with contextlib.redirect_stdout(io.StringIO()) as out:
    {statement}
assert out.getvalue() == '4\\n'"""


SCRIPT_TESTS = {
    "subprocess": "import subprocess, sys\n"
    "assert subprocess.check_output([sys.executable, 'solution.py'], input=b'2') == b'4\\n'",
    "runpy": in_process("runpy.run_module('solution', run_name='__main__')"),
    "import": in_process("import solution"),
    "reload": "import solution" + in_process("importlib.reload(solution)"),
}


@pytest.mark.parametrize("tests", SCRIPT_TESTS.values(), ids=SCRIPT_TESTS)
def test_tests_can_run_a_script_that_reads_standard_input(grade, tests):
    reply = "```python\nn = int(input())\nprint(2 * n)\n```\nIt prints:\n```\n4\n```"
    assert flaw(tests) is None
    assert not failures(grade(reply, tests))
    assert failures(grade(reply.replace("2 *", "3 *"), tests))
