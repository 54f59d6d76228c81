"""The digest of a user's check, critic or provider changes if it is edited, and only then.

Each function below holds the word OLD, or the number 111, once. An edit replaces it.
"""

import json
import shutil
import subprocess
import sys

import pytest

from feedback_lab.support.fingerprint.snapshots import code_digest

pytestmark = pytest.mark.slow

PYDANTIC_AI = """
from pydantic import BaseModel, Field
from pydantic_ai import Agent
from pydantic_ai.models.test import TestModel
class Answer(BaseModel):
    city: str = Field(description="{field}")
bot = Agent(TestModel(), instructions="{instructions}", output_type=Answer, model_settings={{"max_tokens": {cap}}})
@bot.tool_plain
def weather(city: str) -> str:
    '''{docstring}'''
    return "{body}"
@bot.system_prompt
def mood() -> str:
    return "{dynamic}"
@bot.output_validator
def tidy(answer: Answer) -> Answer:
    return Answer(city="{validator}")
async def agent(m):
    return (await bot.run(m[-1]["content"])).output.city
"""
PARTS = dict.fromkeys(("field", "instructions", "docstring", "body", "dynamic", "validator"), "text") | {"cap": 5}
CALL = "def agent(m):\n    return str({})"


def using(definitions, expression):
    return f"{definitions}\n{CALL.format(expression)}"


AGENTS = {
    "body": CALL.format("'OLD'"),
    "async body": "async def agent(m):\n    return 'OLD'",
    "lambda": "agent = lambda m: 'OLD'",
    "constant": using("WORD = 'OLD'", "WORD"),
    "nested dict": using("STYLE = {'a': [{'b': 'OLD'}]}", "STYLE"),
    "set": using("WORDS = {'OLD', 'b', 'c'}", "sorted(WORDS)"),
    "helper": using("def helper():\n    return 'OLD'", "helper()"),
    "table of functions": using("STEPS = {'a': lambda: 'OLD'}", "STEPS['a']()"),
    "default": "def agent(m, *, word='OLD'):\n    return word",
    "closure": "def make(word):\n    return lambda m: word\nagent = make('OLD')",
    "partial": "import functools\nagent = functools.partial(lambda word, m: word, 'OLD')",
    "function attribute": using("def helper():\n    pass\nhelper.word = 'OLD'", "helper.word"),
    "own decorator": "def loud(f):\n    return lambda m: f(m) + 'OLD'\n@loud\ndef agent(m):\n    return 'a'",
    "cached": using("import functools\n@functools.cache\ndef word():\n    return 'OLD'", "word()"),
    "context manager": "import contextlib\n@contextlib.contextmanager\ndef word():\n    yield 'OLD'\n"
    "def agent(m):\n    with word() as w:\n        return w",
    "single dispatch": using(
        "import functools\n@functools.singledispatch\ndef say(x):\n    pass\n"
        "@say.register\ndef _(x: int):\n    return 'OLD'",
        "say(1)",
    ),
    "constructor": using("class Bot:\n    def __init__(self):\n        self.word = 'OLD'", "Bot().word"),
    "special method": using("class Bot:\n    def __str__(self):\n        return 'OLD'", "Bot()"),
    "class attribute": using("class Bot:\n    word = 'OLD'", "Bot.word"),
    "class docstring": using("class Bot:\n    'OLD'", "Bot.__doc__"),
    "base class": using("class A:\n    def go(self):\n        return 'OLD'\nclass B(A):\n    pass", "B().go()"),
    "property": using("class A:\n    @property\n    def word(self):\n        return 'OLD'", "A().word"),
    "class method": using("class A:\n    @classmethod\n    def word(cls):\n        return 'OLD'", "A.word()"),
    "callable object": "class A:\n    def __init__(self, w):\n        self._w = w\n"
    "    def __call__(self, m):\n        return self._w\nagent = A('OLD')",
    "bound method": "class A:\n    def go(self, m):\n        return self.word\na = A()\na.word = 'OLD'\nagent = a.go",
    "slots": using("class A:\n    __slots__ = ('w',)\nclass B(A):\n    __slots__ = ()\nb = B()\nb.w = 'OLD'", "b.w"),
    "dataclass default": using("import dataclasses as d\n@d.dataclass\nclass C:\n    word: str = 'OLD'", "C()"),
    "dataclass factory": using(
        "import dataclasses as d\n@d.dataclass\nclass C:\n    w: list = d.field(default_factory=lambda: ['OLD'])", "C()"
    ),
    "named tuple": using("import typing\nclass C(typing.NamedTuple):\n    word: str = 'OLD'", "C()"),
    "enum": using("import enum\nclass Tone(enum.Enum):\n    KIND = 'OLD'", "Tone.KIND.value"),
    "literal type": using("import typing\nTone = typing.Literal['OLD']", "typing.get_args(Tone)"),
    "typed dict": using(
        "import typing as t\nclass C(t.TypedDict):\n    w: t.Annotated[str, 'OLD']", "C.__annotations__"
    ),
    "pydantic default": using("import pydantic as p\nclass C(p.BaseModel):\n    word: str = 'OLD'", "C()"),
    "pydantic description": using(
        "import pydantic as p\nclass C(p.BaseModel):\n    w: str = p.Field(description='OLD')", "C.model_json_schema()"
    ),
    "pydantic bound": using(
        "import pydantic as p\nclass C(p.BaseModel):\n    n: int = p.Field(le=111)", "C.model_json_schema()"
    ),
    "pydantic instance": using("import pydantic as p\nclass C(p.BaseModel):\n    word: str\nc = C(word='OLD')", "c"),
    "pydantic adapter": using(
        "import pydantic as p, typing as t\na = p.TypeAdapter(t.Literal['OLD'])", "a.json_schema()"
    ),
    "numpy array": using("import numpy\nW = numpy.array([1, 111])", "W"),
    "date": using("import datetime\nDAY = datetime.date(111, 1, 1)", "DAY"),
    "time span": using("import datetime\nSPAN = datetime.timedelta(days=111)", "SPAN"),
    "decimal": using("import decimal\nPRICE = decimal.Decimal('1.111')", "PRICE"),
    "fraction": using("import fractions\nSHARE = fractions.Fraction(1, 111)", "SHARE"),
    "bound format": using("say = 'OLD {}'.format", "say(1)"),
    "string template": using("import string\nT = string.Template('OLD')", "T.substitute()"),
    "jinja template": using("import jinja2\nT = jinja2.Template('OLD')", "T.render()"),
    "jinja loader": using(
        "import jinja2\nE = jinja2.Environment(loader=jinja2.DictLoader({'a': 'OLD'}))", "E.get_template('a').render()"
    ),
    "pattern": using("import re\nP = re.compile('OLD')", "P.pattern"),
    "item getter": using("import operator\nget = operator.itemgetter('OLD')", "get"),
    "seeded generator": using("import random\nR = random.Random(111)", "R.random()"),
    "default dict": using("import collections\nD = collections.defaultdict(lambda: 'OLD')", "D[1]"),
    "namespace": using("import types\nC = types.SimpleNamespace(inner=types.SimpleNamespace(w=['OLD']))", "C"),
    "config parser": using(
        "import configparser\nC = configparser.ConfigParser()\nC.read_string('[a]\\nw = OLD')", "C['a']['w']"
    ),
    "mock": using("from unittest.mock import Mock\nsay = Mock(return_value='OLD')", "say()"),
    "SDK client": using(
        "import openai\nC = openai.OpenAI(api_key='k', base_url='http://127.0.0.1:111/v1')", "C.base_url"
    ),
    "named like a key": using("PROMPT_KEY = 'OLD'", "PROMPT_KEY"),
    "globals()": using("WORD = 'OLD'", "globals()['WO' + 'RD']"),
    "getattr on its module": using("import sys\nWORD = 'OLD'", "getattr(sys.modules[__name__], 'WORD')"),
    "logger and lock": using(
        "import logging, threading\nL, K, W = logging.getLogger(__name__), threading.Lock(), 'OLD'", "[L, K, W][2]"
    ),
    "module's constant": {"agent.py": using("import words", "words.WORD"), "words.py": "WORD = 'OLD'"},
    "getattr on a module": {"agent.py": using("import words", "getattr(words, 'WORD')"), "words.py": "WORD = 'OLD'"},
    "package": {"agent.py": using("import kit.words", "kit.words.WORD"), "kit/words.py": "WORD = 'OLD'"},
    "late import": {
        "agent.py": "def agent(m):\n    from words import WORD\n    return WORD",
        "words.py": "WORD = 'OLD'",
    },
    "import by name": {
        "agent.py": using("import importlib", "importlib.import_module('words').W"),
        "words.py": "W = 'OLD'",
    },
    "file read at import": {
        "agent.py": using("import pathlib\nW = pathlib.Path(__file__).with_name('w.txt').read_text()", "W"),
        "w.txt": "OLD",
    },
    **{
        f"pydantic-ai {part}": PYDANTIC_AI.format_map(PARTS | {part: 111 if part == "cap" else "OLD"}) for part in PARTS
    },
}
RUN_ALL = """
import json, pathlib, sys
from feedback_lab.support.fingerprint.snapshots import code_digest
from feedback_lab.support.plugins import load_object
folders = sorted(pathlib.Path(sys.argv[1]).iterdir())
found = {folder.name: code_digest(load_object("agent.py:agent", folder)) for folder in folders}
print(json.dumps(found))
"""


@pytest.fixture(scope="module")
def digests_after(tmp_path_factory):
    """For each function, its digest after each step. Every step is a new process."""
    root, steps = tmp_path_factory.mktemp("agents"), {}
    for step in ("first run", "no edit", "edit"):
        labs = root / step
        if steps:
            shutil.move(root / list(steps)[-1], labs)
        for number, files in enumerate(AGENTS.values()):
            for name, text in (files if isinstance(files, dict) else {"agent.py": files}).items():
                text = text.replace("OLD", "NEW").replace("111", "222") if step == "edit" else text
                # The lab moves, and a comment and a critic are added. An agent that can read any global is spared that.
                aside = (
                    step != "first run" and name == "agent.py" and "globals" not in text and "sys.modules" not in text
                )
                (labs / str(number) / name).parent.mkdir(parents=True, exist_ok=True)
                (labs / str(number) / name).write_text(
                    f"# A note.\ndef critic(c):\n    return 'No.'\n{text}" if aside else text
                )
        steps[step] = json.loads(subprocess.check_output([sys.executable, "-c", RUN_ALL, labs], cwd=root))
    return {name: [found[str(number)] for found in steps.values()] for number, name in enumerate(AGENTS)}


def test_only_an_edit_changes_a_digest(digests_after):
    assert [name for name, (first, moved, edited) in digests_after.items() if not first == moved != edited] == []


def test_a_library_installed_into_a_folder_is_not_the_users_code(lab, monkeypatch):
    def check(answer):
        import made_up

        return made_up.A

    lab.write("vendor/made_up-1.0.dist-info/RECORD", "made_up/__init__.py,,\n")
    monkeypatch.syspath_prepend(lab.folder / "vendor")
    found = set()
    for text in ("A = 1", "A = 22"):
        lab.write("vendor/made_up/__init__.py", text)
        found.add(code_digest(check))
    assert len(found) == 1
