"""An agent's stored answers are reused if it is unchanged, and only then.

Each agent below holds the word OLD, or the number 111, once. An edit replaces it.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import feedback_lab
from feedback_lab import Experiment, Model
from helpers.lab import ROOT, word_tasks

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
import json, pathlib, sys, feedback_lab
found = {}
for folder in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    tasks = [{"id": "t", "prompt": "Go.", "contains": "x"}]
    experiment = feedback_lab.Experiment(tasks, ["agent.py:agent"], k=1, independent=False, base=folder)
    data = feedback_lab.run(experiment).data
    found[folder.name] = data["errors"] or data["spent"]["calls"]
print(json.dumps(found))
"""


@pytest.fixture(scope="module")
def calls_after(tmp_path_factory):
    """For each agent, the calls paid for after each step. Every step is a new process."""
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


def test_no_edit_makes_no_call_and_an_edit_makes_one(calls_after):
    assert {name: calls for name, calls in calls_after.items() if calls != [1, 1, 2]} == {}


def run(agent, label="m", **settings):
    return feedback_lab.run(Experiment(word_tasks(1), {label: agent}, k=1, independent=False, **settings), "out").data


def test_another_label_or_working_directory_is_no_edit(lab, monkeypatch):
    lab.write("agent.py", using("import pathlib\nP = pathlib.Path(__file__).parent / 'a.txt'", "P.name"))
    experiment = Experiment(word_tasks(1), {"first": "agent.py:agent"}, k=1, base=lab.folder)
    feedback_lab.run(experiment)
    monkeypatch.chdir(lab.folder.parent)
    assert feedback_lab.run(experiment).data["spent"]["calls"] == 1
    monkeypatch.chdir(lab.folder)
    assert [run(lambda m: "hi", label)["spent"]["calls"] for label in ("one", "other")] == [1, 1]


def test_two_agents_that_look_alike_do_not_share_answers(lab):
    def replying(words):
        return lambda m: next(words)

    models = {word: replying(each for each in [word]) for word in ("a", "b")}
    result = feedback_lab.run(Experiment(word_tasks(1), models, k=1, independent=False))
    assert [line["answer"] for line in result.rows("attempts")] == ["a", "b"]


def test_a_value_that_differs_at_each_import_is_named(lab):
    lab.write("agent.py", using("import uuid\nRUN_ID = uuid.uuid4()", "RUN_ID"))
    lab.experiment(1, models=["agent.py:agent"], k=1)
    said = [lab.spawn().communicate(timeout=60)[1] for _ in range(2)]
    assert "RUN_ID" not in said[0] and "has changed since its last run (RUN_ID)" in said[1]


@pytest.mark.parametrize(
    ("source", "named"),
    [
        (using("import sqlite3\nDB = sqlite3.connect(':memory:')", "bool(DB)"), "DB (a Connection)"),
        (using("import pathlib", "pathlib.Path(__file__).read_text()"), "the files that agent() reads"),
    ],
)
def test_what_cannot_be_digested_is_named_until_there_is_a_version(lab, source, named):
    lab.write("agent.py", source)
    [warning] = [each for each in run("agent.py:agent")["warnings"] if "`version`" in each]
    assert named in warning
    assert not any("unnoticed" in each for each in run(Model("agent.py:agent", version="1"))["warnings"])


def test_a_library_installed_into_a_folder_is_not_the_users_code(lab, monkeypatch):
    lab.write("vendor/made_up-1.0.dist-info/RECORD", "made_up/__init__.py,,\n")
    lab.write("agent.py", "def agent(m):\n    import made_up\n    return 'hi'")
    monkeypatch.syspath_prepend(lab.folder / "vendor")
    for text in ("A = 1", "A = 22"):
        lab.write("vendor/made_up/__init__.py", text)
        assert run("agent.py:agent")["spent"]["calls"] == 1


def test_the_first_releases_answers_still_open_and_its_agent_is_called_again(lab):
    shutil.copytree(Path(ROOT, "tests/stored/format-1-agent"), lab.folder, dirs_exist_ok=True)
    assert lab.log("run")[0]["answer"] == "OLD"
    # That release's digest would have missed this edit.
    lab.write("agent.py", (lab.folder / "agent.py").read_text().replace("OLD", "NEW"))
    lab.run(out="run")
    assert (lab.log("run")[0]["answer"], lab.report("run")["spent"]["calls"]) == ("NEW", 2)
