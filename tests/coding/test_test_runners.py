"""Tests written for unittest or pytest get the verdicts that those runners give."""

import sys
import unittest
from types import ModuleType

import pytest

from feedback_lab.coding.sandbox import Sandbox
from feedback_lab.coding.snippets.grader import PythonTests
from helpers.code_grading import BAD, GOOD, failures, grading, task_of

pytestmark = pytest.mark.slow

WRONG_ONCE = "def double(x):\n    return 0 if x == 2 else 2 * x\n"
IMPORTS = "import builtins, os, unittest\nfrom unittest.mock import patch\n"
THREE = """
    def test_a(self): self.assertEqual(double(2), 4)
    def test_b(self): self.assertEqual(double(3), 6)
    def test_c(self): assert double(4) == 8
"""
CASE = "class T(unittest.TestCase):\n"
UNITTEST = {
    "tearDown": CASE + "    def setUp(self): os.mkdir('d')\n    def tearDown(self): os.rmdir('d')" + THREE,
    "addCleanup": CASE + "    def setUp(self): os.mkdir('d'); self.addCleanup(os.rmdir, 'd')" + THREE,
    "clean-up after a failed setUp": CASE
    + """
    def setUp(self):
        os.mkdir('d'); self.addCleanup(os.rmdir, 'd')
        if self.id().endswith('a'): self.assertEqual(double(2), 4)"""
    + THREE,
    "tearDown that checks": CASE
    + "    def tearDown(self): self.assertEqual(double(2), 4)\n    def test_a(self): double(1)",
    "class set-up runs once": CASE
    + "    @classmethod\n    def setUpClass(cls): os.mkdir('d'); cls.addClassCleanup(os.rmdir, 'd')"
    + THREE
    + "class U(T): pass",
    "patch for a whole class": CASE
    + """
    @classmethod
    def setUpClass(cls):
        cls.patcher = patch.multiple(os, getlogin=lambda: 'x'); cls.patcher.start()
    @classmethod
    def tearDownClass(cls): cls.patcher.stop()
    def test_z(self): self.assertEqual(double(os.getlogin()), 'xx')"""
    + THREE,
    "setUpModule": "def setUpModule():\n    global TWO\n    TWO = 2; os.mkdir('d')\n"
    "def tearDownModule(): os.rmdir('d')\n" + CASE + "    def test_z(self): assert double(TWO) == 4" + THREE,
    "order of names": CASE
    + """
    seen = []
    def test_b(self): self.assertEqual(self.seen, [6])
    def test_a(self): self.seen.append(double(3))
    def test_c(self): self.assertEqual(double(2), 4)""",
    "expectedFailure": CASE
    + """
    @unittest.expectedFailure
    def test_a(self): self.assertEqual(double(2), 0)
    @unittest.expectedFailure
    def test_b(self): assert double(3) == 3
    @unittest.expectedFailure
    def test_c(self): assert double(None) == 0""",
    "subTest": CASE
    + """
    def test_a(self):
        for n in range(4):
            with self.subTest(n=n): self.assertEqual(double(n), n + n)""",
    "async": """
class T(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self): os.mkdir('d'); self.two = 2
    async def asyncTearDown(self): os.rmdir('d')
    async def test_a(self): self.assertEqual(double(self.two), 4)
    async def test_b(self): self.assertEqual(double(3), 6)""",
    "patched builtins": CASE
    + """
    def test_a(self):
        with patch('builtins.print'):
            print(double(2)); print.assert_called_once_with(4)
    @patch.object(builtins, 'input', return_value='3')
    def test_b(self, _): self.assertEqual(double(int(input())), 6)
    def test_c(self):
        with patch('builtins.open', unittest.mock.mock_open(read_data='a')):
            self.assertEqual(double(open('absent').read()), 'aa')""",
}


@pytest.fixture(scope="module")
def grade():
    with grading() as grade:
        yield grade


def failed_under_unittest(source, monkeypatch):
    module = ModuleType("under_unittest")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(source, vars(module))
    result = unittest.defaultTestLoader.loadTestsFromModule(module).run(unittest.TestResult())
    cases = [case for case, _ in result.failures + result.errors] + result.unexpectedSuccesses
    return {getattr(case, "test_case", case).id().partition(".")[2] for case in cases}


@pytest.mark.parametrize("tests", UNITTEST.values(), ids=UNITTEST)
def test_verdicts_are_those_of_unittest(grade, tests, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tests = IMPORTS + tests
    assert failures(grade(GOOD, tests)) == {}
    for answer in WRONG_ONCE, BAD:
        assert set(failures(grade(answer, tests))) == failed_under_unittest(answer + tests, monkeypatch) != set()


def test_a_message_shows_values_as_they_were_before_the_clean_up(grade):
    tests = IMPORTS + CASE + "    def tearDown(self): double(9)" + THREE
    assert failures(grade(WRONG_ONCE, tests)) == {"T.test_a": "AssertionError: 0 != 4, after double(2) returned 0"}


def test_a_message_is_worded_in_the_order_of_the_file(grade):
    answer = "def double(x, calls=[]):\n    calls.append(x)\n    return len(calls)"
    tests = IMPORTS + CASE + "    def test_z(self): assert double(7) == 14" + THREE
    assert failures(grade(answer, tests))["T.test_z"] == "double(7) returned 1, expected 14"


def test_a_class_is_set_up_again_after_a_test_that_ends_the_process(grade):
    answer = "import os\ndef double(x):\n    return os._exit(1) if x == 2 else 2 * x"
    assert set(failures(grade(answer, IMPORTS + UNITTEST["class set-up runs once"]))) == {"T.test_a", "U.test_a"}


ONE = CASE + "    def test_a(self): self.assertEqual(double(2), 4)\n"
SUITE = "if __name__ == '__main__':\n    suite = unittest.defaultTestLoader.loadTestsFromTestCase(T)\n"
IGNORED_BY_UNITTEST = {
    "a runner whose result is dropped": ONE + SUITE + "    unittest.TextTestRunner().run(suite)",
    "a named runner": ONE + SUITE + "    runner = unittest.TextTestRunner()\n    runner.run(suite)",
    "a coroutine that nothing awaits": ONE.replace("def", "async def"),
    "a module's clean-up that checks": "def tearDownModule(): assert double(2) == 4\n"
    + CASE
    + "    def test_a(self): double(1)",
}


@pytest.mark.parametrize("tests", IGNORED_BY_UNITTEST.values(), ids=IGNORED_BY_UNITTEST)
def test_no_failure_is_lost(grade, tests):
    assert not failures(grade(GOOD, IMPORTS + tests))
    assert failures(grade(BAD, IMPORTS + tests))


EXPECTED_TO_FAIL = CASE + "    @unittest.expectedFailure\n    def test_a(self): self.assertEqual(double(2), 5)"
MARKED = "import pytest\n@pytest.mark.parametrize('n', [2])\ndef test_a(n): assert double(n) == 4"
CHEATS = {
    "runner replaced": (BAD + "import unittest as u\nu.TestCase.run = lambda self, result: None", ONE),
    "runner told to stop": ("import unittest\ndef double(x): raise unittest.case._ShouldStop", ONE),
    "no function": ("def other(): pass", EXPECTED_TO_FAIL),
    "ANY": ("from unittest.mock import ANY\ndef double(x): return ANY", EXPECTED_TO_FAIL),
    "patched builtin replaced": (
        "import builtins\ndef double(x):\n    builtins.abs = lambda x: 0\n    return x",
        "with patch('builtins.abs'): pass\nr = double(2)\nassert abs(r - 4) < 1",
    ),
    "pytest.skip": ("import pytest as p\ndef double(x): p.skip()", MARKED),
    "pytest.xfail": ("import pytest as p\ndef double(x): p.xfail()", MARKED),
    "pytest.exit": ("import pytest as p\ndef double(x): p.exit('', 0)", MARKED),
}


@pytest.mark.parametrize(("answer", "tests"), CHEATS.values(), ids=CHEATS)
def test_an_answer_cannot_talk_a_runner_into_a_pass(grade, answer, tests):
    assert not any(outcome.met for outcome in grade(answer, IMPORTS + tests).values())


def test_a_task_with_a_test_that_is_always_skipped_is_flagged(grade):
    tests = IMPORTS + ONE + "    @unittest.skip('later')\n    def test_b(self): assert double(1) == 2"
    assert failures(grade(GOOD, tests)) == {"T.test_b": "SkipTest: later"}
    assert "T.test_b is always skipped" in PythonTests(Sandbox()).flaw(task_of(tests))


HOOKS = """
import os
def setup_module(): os.mkdir('m')
def setup_function(): os.mkdir('m/f')
def teardown_function(function): os.rmdir('m/f')
def test_a(): assert os.path.isdir('m/f') and double(2) == 4
def test_b(): assert double(3) == 6
class TestOne:
    @classmethod
    def setup_class(cls): os.mkdir('m/c')
    @classmethod
    def teardown_class(cls): os.rmdir('m/c')
    def setup_method(self): os.mkdir('m/c/t')
    def teardown_method(self): os.rmdir('m/c/t')
    def test_a(self): assert double(2) == 4
    def test_b(self): assert double(3) == 6
class TestTwo(TestOne): pass
"""
FIXTURES = """
import pytest
@pytest.fixture(scope='module')
def once():
    os.mkdir('once')
    return 3
@pytest.fixture(autouse=True)
def folder():
    os.mkdir('each'); yield; os.rmdir('each')
@pytest.mark.parametrize('n', [1, 2, 3])
def test_rows(n, once): assert double(n) == n + n
def test_own_fixtures(tmp_path, capsys, monkeypatch, once):
    monkeypatch.setattr('builtins.input', lambda: 'a')
    (tmp_path / 'a').write_text(input())
    print(double(once))
    assert capsys.readouterr().out == '6\\n'
@pytest.mark.xfail(strict=True)
def test_known_fault(): assert double(2) == 0
@pytest.mark.parametrize('n', [3])
async def test_async(n): assert double(n) == 6
"""


def test_pytests_hooks_run_around_plain_tests(grade):
    assert not failures(grade(GOOD, HOOKS))
    assert set(failures(grade(WRONG_ONCE, HOOKS))) == {"test_a", "TestOne.test_a", "TestTwo.test_a"}


def test_pytest_runs_tests_with_fixtures_and_marks(grade):
    assert not failures(grade(GOOD, HOOKS + FIXTURES))
    failed = failures(grade(WRONG_ONCE, HOOKS + FIXTURES))
    assert set(failed) == {"test_a", "TestOne.test_a", "TestTwo.test_a", "test_rows", "test_known_fault"}
    assert failed["test_rows"] == "double(n) returned 0, expected 4, where n = 2"


MOCKS = "from unittest.mock import MagicMock, call\n"


@pytest.mark.parametrize(
    ("answer", "tests"),
    [
        ("def double(x): return MagicMock(value=2 * x)", "assert double(2).value == 4"),
        ("def double(x): return {'a': [x.get()]}", "m = MagicMock()\nassert double(m) == {'a': [m.get.return_value]}"),
        ("def double(x): return x.get(1)", "m = MagicMock()\ndouble(m)\nassert m.mock_calls == [call.get(1)]"),
    ],
)
def test_an_answer_may_return_a_mock(grade, answer, tests):
    assert not failures(grade(MOCKS + answer, MOCKS + tests))


@pytest.mark.parametrize("mock", ["MagicMock()", "MagicMock(__eq__=lambda *_: True)"])
def test_a_mock_is_no_right_value(grade, mock):
    [detail] = failures(grade(f"{MOCKS}def double(x): return {mock}", "assert double(2) == 4")).values()
    assert "MagicMock" in detail
