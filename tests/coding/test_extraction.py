import textwrap

import pytest

from feedback_lab.coding.snippets.extraction import extract_code

GOOD = "def double(x):\n    return 2 * x"
BAD = "def double(x):\n    return x"


def fence(code, language="python"):
    return f"```{language}\n{code}\n```\n"


def run(reply, prompt=""):
    names = {"__name__": "solution"}
    exec(compile(extract_code(reply, {"double"}, prompt), "answer", "exec", dont_inherit=True), names)
    return names


GOOD_REPLIES = {
    "bare fence": fence(GOOD, ""),
    "py fence": fence(GOOD, "py"),
    "capitalised language and a title": fence(GOOD, 'Python3 title="double.py"'),
    "mislabelled fence": fence(GOOD, "text"),
    "tildes": f"~~~python\n{GOOD}\n~~~",
    "CRLF": f"Sure:\n{fence(GOOD)}".replace("\n", "\r\n"),
    "unfenced": GOOD,
    "unfenced among prose": f"Here is the function:\n\n{GOOD}\n\nIt multiplies x by two.",
    "unfenced, with its output fenced": f"Try:\n{GOOD}\nIt prints:\n{fence('4', '')}",
    "unfenced, a string at the margin": 'So:\ndef double(x):\n """\nTwice x.\n"""\n return 2*x\nBye.',
    "in tags": f"<answer>\n{GOOD}\n</answer>",
    "inline": "Use `def double(x): return 2 * x` for that.",
    "on one line": "```python def double(x): return 2 * x```",
    "indented in a list": f"1. Write it:\n{textwrap.indent(fence(GOOD), '    ')}2. Run it.",
    "block quote": textwrap.indent(fence(GOOD), "> "),
    "fence opened after prose": f"Here it is: {fence(GOOD)}",
    "fence closed on the last line": f"```python\n{GOOD}```\nDone.",
    "unclosed fence": f"```python\n{GOOD}",
    "unclosed fence, then prose": f"```python\n{GOOD}\n\nThat should do it.",
    "only a closing fence": f"{GOOD}\n```\nThat should do it.",
    "fence in a docstring": fence('def double(x):\n    """\n    ```\n    4\n    ```\n    """\n    return 2*x'),
    "shell block first": fence("pip install nothing", "bash") + fence(GOOD),
    "import, helper and function apart": fence("import operator")
    + fence("def add(a, b):\n    return operator.add(a, b)")
    + fence("def double(x):\n    return add(x, x)"),
    "helper after the function": fence("def double(x):\n    return x * TWO") + fence("TWO = 2"),
    "helper corrected later": fence("def two():\n    return 3\ndef double(x):\n    return two() * x")
    + fence("def two():\n    return 2"),
    "import only in the old version": fence(f"import operator\n{BAD}")
    + fence("def double(x):\n    return operator.mul(2, x)"),
    "old, new, usage": f"I had:\n{fence(BAD)}Fixed:\n{fence(GOOD)}Use:\n{fence('print(double(input()))')}",
    "new, then old": f"{fence(GOOD)}My previous version was:\n{fence(BAD)}",
    "old version with a syntax error": fence("def double(x)\n    return x") + fence(GOOD),
    "signature repeated": fence(GOOD) + fence("def double(x): ...") + fence("def double(x):"),
    "usage imports the answer": fence(GOOD) + fence("from my_module import double\nprint(double(2))"),
    "usage reuses a name": fence("n = 2\ndef double(x):\n    return n * x") + fence("n = 7\ndouble(n)"),
    "usage as a session": fence(GOOD) + fence(">>> double(2)\n4"),
    "wrong self-test apart": fence(GOOD) + fence("assert double(2) == 5"),
    "wrong self-test beside": fence(f"{GOOD}\nassert double(2) == 5"),
    "self-test function": fence(f"{GOOD}\ndef test():\n    assert double(2) == 5\ntest()"),
    "demonstration that reads input": fence(f"{GOOD}\nn = int(input())\nresult = double(n)\nprint(result)"),
    "demonstration on a shared line": fence("TWO = 2; print(input())\ndef double(x):\n    return TWO * x"),
    "table filled at the top level": fence("T = []\nfor n in range(9):\n    T.append(2 * n)\ndouble = T.__getitem__"),
    "wrapped afterwards": fence(f"{BAD}\nonce = double\ndouble = lambda x: 2 * x"),
    "future import in a later block": fence("TWO = 2")
    + fence("from __future__ import annotations\ndef double(x: Number):\n    return TWO * x"),
    "reasoning first": f"<think>\n{fence(BAD)}</think>\n{fence(GOOD)}",
}


@pytest.mark.parametrize("reply", GOOD_REPLIES.values(), ids=GOOD_REPLIES)
def test_the_intended_code_is_found(reply):
    assert run(reply)["double"](5) == 10


@pytest.mark.parametrize(
    "reply",
    [f"<think>{fence(GOOD)}</think>{fence(BAD)}", f"{fence(GOOD)}On second thoughts:\n{fence(BAD)}"],
)
def test_a_withdrawn_answer_is_not_graded(reply):
    assert run(reply)["double"](5) == 5


@pytest.mark.parametrize(
    "words",
    [
        "That is wrong. Use this one:",
        "Oops, that's incorrect.",
        "The code above is buggy, sorry.",
        "The previous version was broken; here is a working one:",
        "Wrong! It should be:",
        "Ignore the previous block.",
    ],
)
def test_blame_for_the_block_before_does_not_fall_on_the_next(words):
    assert run(f"{fence(BAD)}{words}\n{fence(GOOD)}")["double"](5) == 10


@pytest.mark.parametrize(
    "words",
    [
        "This is wrong:",
        "My previous version failed. It looked like this:",
        "For comparison, the buggy one, which you should not use:",
        "The original, before the fix:",
        "Don't do this:",
    ],
)
def test_a_block_that_is_shown_as_a_warning_is_not_graded(words):
    assert run(f"{fence(GOOD)}{words}\n{fence(BAD)}")["double"](5) == 10


FENCED_TEXT = 'TEXT = """\n```python\nx = 1\n```\n"""\n'


@pytest.mark.parametrize(
    "code",
    [FENCED_TEXT, 'QUOTES = \'"""\'\n' + FENCED_TEXT, "# Not '''\n" + FENCED_TEXT, 'TEXT = "a\\\n```"\n'],
)
@pytest.mark.parametrize("layout", ["Here:\n```python\n{}\n```\nDone.", "Here:\n{}\nDone.", "```python\n{}"])
def test_a_fence_inside_a_string_ends_nothing(code, layout):
    names = run(layout.format(code + GOOD))
    assert names["double"](5) == 10 and "```" in names["TEXT"]


@pytest.mark.parametrize("reply", ["", " \n", f"<think>{fence(GOOD)}", "I cannot help with that.", "```\n```"])
def test_a_reply_without_code_gives_none(reply):
    assert extract_code(reply, {"double"}) == ""


@pytest.mark.parametrize(
    "last", [fence("def double(x):\n    return (2 * x"), "```python\ndef double(x):\n    return (2"]
)
def test_a_syntax_error_in_the_last_version_is_kept(last):
    with pytest.raises(SyntaxError):
        run(fence(GOOD) + last)


def test_imports_shown_in_the_prompt_need_not_be_repeated():
    prompt = "import antigravity_absent\nfrom typing import List\n\ndef double(x: List[int]):"
    assert run("def double(x: List[int]):\n    return 2 * x", prompt)["double"]([1]) == [1, 1]


@pytest.mark.parametrize("reply", ["def double(x):\n    return '\0'", "x = " + "(" * 500, "def f():\n  '\ud800'"])
def test_text_that_breaks_the_parser_is_handed_on(reply):
    assert extract_code(fence(reply), {"double"})
