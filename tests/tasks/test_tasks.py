import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedback_lab.errors import InputError
from feedback_lab.store.attempt_log import read_log
from feedback_lab.support.files import read_answers
from feedback_lab.tasks import load_tasks
from feedback_lab.types import Requirement, Task
from helpers.lab import ROOT, run_check

HERE = Path(__file__).parent
TESTS = "assert f(1) == 2\ndef test_zero():\n    assert f(0) == 0"


def load_one(**fields):
    return load_tasks([{"id": "t", "prompt": "p", **fields}], HERE).tasks[0]


def load_file(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return load_tasks(name, folder).tasks


def test_requirements_get_ids_descriptions_and_expected_values():
    task = load_one(
        requirements=[
            {"contains": "30 days"},
            {"id": "contains-2", "max_words": 1},
            {"contains": "receipt", "description": "Asks for proof", "weight": -2, "critical": True},
            {"rubric": "Is kind", "held_out": True},
        ]
    )
    assert task.requirements == (
        Requirement("contains", "contains", "30 days", description='Contains "30 days"', expected="30 days"),
        Requirement("contains-2", "max_words", 1, description="Has at most 1 word"),
        Requirement("contains-3", "contains", "receipt", -2, False, True, "Asks for proof", "receipt"),
        Requirement("rubric", "rubric", "Is kind", held_out=True, description="Is kind"),
    )


def test_tests_become_requirements_that_can_be_held_out():
    task = load_one(tests=TESTS, held_out=["test_zero"])
    assert [(r.id, r.check, r.held_out) for r in task.requirements] == [
        ("test-1", "test", False),
        ("test_zero", "test", True),
    ]


def test_tests_that_run_nothing_load_so_that_they_can_be_flagged():
    assert load_one(tests="def check(f):\n    assert f(1) == 2").requirements == ()


def test_a_loaded_task_loads_unchanged():
    task = load_one(tests=TESTS, held_out="test-1", contains="def", python=str.isascii, threshold=0.5)
    assert load_tasks([task], HERE).tasks == (task,)


def test_task_objects_are_checked_too():
    tasks = [
        Task("a", "p", [Requirement("r", "contain", "x")]),
        Task("b", "p", [Requirement("r", "regex", "(")]),
    ]
    with pytest.raises(InputError, match=r"(?s)tasks\[0\].*Did you mean 'contains'.*tasks\[1\].*not a valid"):
        load_tasks(tasks, HERE)


def test_functions_as_requirements():
    def polite(answer):
        """Says please

        More words."""

    def brief(answer, task): ...

    task = load_one(requirements=[polite, brief, {"id": "own", "python": polite, "description": "Mine"}])
    assert [(r.id, r.description, r.value) for r in task.requirements] == [
        ("polite", "Says please", polite),
        ("brief", "brief", brief),
        ("own", "Mine", polite),
    ]


def test_python_checks_are_found_beside_the_task_file(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/mine.py").write_text("def loud(answer): return answer.isupper()")
    [task] = load_file(tmp_path, "data/t.csv", "id,prompt,python\nt,p,mine.py:loud")
    assert run_check(task.requirements[0], "HI", task).met
    assert load_tasks("data/t.csv", tmp_path).name == "t.csv"


def test_every_format_gives_the_same_tasks(tmp_path):
    chat = [{"role": "user", "content": "{{ 3*3 }}"}]
    schema = {"type": "array", "minItems": 2, "uniqueItems": True}
    record = {"id": "007", "prompt": chat, "contains": ["no", "1.10"], "max_words": 9, "json_schema": schema}
    expected = load_file(tmp_path, "t.jsonl", json.dumps({**record, "threshold": 0.75, "metadata": {"a": 1}}))
    yaml = """
    - id: 007
      prompt: [{role: user, content: "{{ 3*3 }}"}]
      threshold: .75
      requirements:
      - contains: no
      - contains: 1.10
      - max_words: 9
      - json_schema: {type: array, minItems: 2, uniqueItems: true}
    """
    header = "\ufeffID;Prompt;Contains;Contains 2;Max Words;JSON schema;Threshold;metadata.owner"
    table = f"{header}\n007;{json.dumps(chat)};no ;1.10;9;{json.dumps(schema)};0,75;me\n"
    assert load_file(tmp_path, "t.yaml", yaml) == load_file(tmp_path, "t.csv", table) == expected
    assert expected[0].messages == tuple(chat)


def test_all_faults_are_reported_together_by_line(tmp_path):
    records = [
        {"id": "a", "prompt": "p", "contains": "x"},
        {"id": "a", "prompt": "p", "contains": "x"},
        {"id": "b", "promt": "p", "contains": "x"},
        {"id": "c", "prompt": "p", "requirements": [{"regex": "("}, {"json_schema": {"type": "text"}}]},
    ]
    with pytest.raises(InputError) as refusal:
        load_file(tmp_path, "t.jsonl", "\n".join([*map(json.dumps, records), "{oops"]))
    expected = [
        "line 2: the id 'a' is a duplicate of t.jsonl, line 1",
        "line 3: unknown key 'promt'. Did you mean 'prompt'?",
        "line 3: prompt is missing",
        "line 4, requirement 1: regex '(' is not a valid pattern",
        "line 4, requirement 2: json_schema is not a valid schema at $.type",
        "line 5: not valid JSON",
    ]
    for problem, start in zip(refusal.value.problems, expected, strict=True):
        assert problem.startswith(f"t.jsonl, {start}")


def test_an_unknown_column_is_reported_once(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'max_words'") as refusal:
        load_file(tmp_path, "t.csv", "id,prompt,contains,max word\na,p,x,1\nb,p,x,2")
    assert len(refusal.value.problems) == 1


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "nothing checks the answer"),
        ({"requirements": [{"contains": "x", "held_out": True}]}, "every requirement is held out"),
        ({"requirements": [{"id": "a", "contains": "x"}, {"id": "a", "equals": "x"}]}, "'a' is a duplicate"),
        ({"requirements": [{"contains": "x", "max_words": 3}]}, "a requirement of its own"),
        ({"requirements": [{"id": "a"}]}, "has no check"),
        ({"requirements": ["Is kind"]}, "names no check"),
        ({"requirements": [{"contains": "x", "weight": float("nan")}]}, "weight must be a finite number"),
        ({"requirements": [{"contains": "x", "held_out": "maybe"}]}, "must be true or false"),
        ({"contains": ""}, "is empty"),
        ({"max_words": "1,200"}, "could be 1200 or 1.2"),
        ({"max_words": 2.5}, "whole number"),
        ({"max_words": True}, "finite number"),
        ({"regex": "\bword\b"}, "backspace"),
        ({"regex": "((a{999}){999}){999}"}, "over the limit"),
        ({"json_schema": {"type": "object", "requird": ["a"]}}, "Did you mean 'required'"),
        ({"json_schema": {"name": "string"}}, "any JSON would pass"),
        ({"json_schema": {"items": {"pattern": "("}}}, "not a valid pattern"),
        ({"json_schema": {"$ref": "#/$defs/absent"}}, "no schema inside it"),
        ({"python": "absent.py:f"}, "does not exist"),
        ({"python": lambda: True}, r"must take \(answer\)"),
        ({"ifeval": {"kind": "keywords:existence"}}, "takes keywords"),
        ({"tests": "assert f(1 == 2"}, "syntax error"),
        ({"tests": TESTS, "held_out": ["test-one"]}, "held_out names no requirement"),
        ({"contains": "x", "threshold": 75}, "at most 1"),
        ({"contains": "x", "scoring": "point"}, "Did you mean 'points'"),
        ({"contains": "x", "prompt": [{"role": "assistant", "content": "a"}]}, "end with a user message"),
        ({"contains": "x", "prompt": [{"role": "user", "content": " "}]}, "message 1 is empty"),
    ],
)
def test_faulty_tasks(fields, cause):
    with pytest.raises(InputError, match=cause):
        load_one(**fields)


@pytest.fixture
def choose(tmp_path):
    def choose(order=range(30), **table):
        (tmp_path / "t.csv").write_text("id,prompt,contains\n" + "".join(f"{n},p,x\n" for n in order))
        return load_tasks({"path": "t.csv", **table}, tmp_path)

    return choose


def ids(task_set):
    return [task.id for task in task_set.tasks]


def test_a_sample_depends_only_on_the_seed_and_grows_by_adding(choose):
    five = ids(choose(sample=5))
    assert len(five) == 5
    assert five == ids(choose(range(29, -1, -1), sample=5))[::-1] != ids(choose(sample=5, seed=1))
    assert set(five) < set(ids(choose(sample=10)))


def test_selection_is_recorded(choose):
    chosen = choose(ids=[1, 2, 3, 4], exclude=["1"], limit=2, keep_flagged=True)
    assert ids(chosen) == ["2", "3"]
    assert chosen.settings == {"ids": ["1", "2", "3", "4"], "exclude": ["1"], "limit": 2}
    assert (chosen.keep_flagged, chosen.rule, choose(sample=1).settings["seed"]) == (True, None, 0)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"limt": 1}, "Did you mean 'limit'"),
        ({"limit": 0}, "leaves no task"),
        ({"ids": ["x"]}, "has no task"),
    ],
)
def test_faulty_selection(choose, table, cause):
    with pytest.raises(InputError, match=cause):
        choose(**table)


def test_simple_tasks_need_no_heavy_library():
    script = (
        "import sys, pathlib, feedback_lab.tasks as t\n"
        "t.load_tasks([{'id': 't', 'prompt': 'p', 'contains': 'x'}], pathlib.Path())\n"
        "print(sys.modules.keys() & {'jsonschema', 'yaml', 'huggingface_hub', 'langdetect', 'pyarrow',"
        " 'regex', 'feedback_lab.checks.ifeval.rules'})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_the_manuals_examples_load(tmp_path):
    page = (ROOT / "docs/tasks.md").read_text(encoding="utf-8")
    names = ["tasks.jsonl", "checks.py", "t.yaml", "t.csv", "e.toml", "answers.jsonl", "log.csv"]
    for name, example in zip(names, re.findall(r"(?s)```\w+\n(.*?)```", page), strict=True):
        (tmp_path / name).write_text(example, encoding="utf-8")
    assert [len(task.requirements) for task in load_tasks("tasks.jsonl", tmp_path).tasks] == [4, 2]
    assert [len(task.requirements) for task in load_tasks("t.csv", tmp_path).tasks] == [3, 1]
    [order] = load_tasks("t.yaml", tmp_path).tasks
    answer = '{"loaves": 2, "note": "Thank you"}'
    assert [run_check(r, answer, order).met for r in order.requirements] == [True, True, True, False]
    assert ids(load_tasks(tomllib.loads((tmp_path / "e.toml").read_text())["tasks"], tmp_path)) == ["refund"]
    assert read_answers(tmp_path / "answers.jsonl")[0][1] == "refund"
    assert read_log(tmp_path / "log.csv", 2).episodes[0].attempts[1].passed


WORDS = """id prompt requirements tests reference threshold scoring held_out contains equals regex max_words
json_schema rubric ifeval kind weight critical role content user type $ref $id $schema # pattern items
punctuation:no_comma [ { ( \ud800""".split()  # noqa: SIM905
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.sampled_from(WORDS)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=2),
)


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(st.sampled_from(WORDS[:15]), VALUES)
def test_any_value_loads_or_is_refused(key, value):
    try:
        assert load_one(**{"min_words": 1, key: value}).requirements
    except InputError as error:
        assert str(error).encode().startswith(b"tasks[0]")
