import hashlib
import json
import os
import re
import subprocess
import sys
import threading
import tomllib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedback_lab.checks.scoring import score
from feedback_lab.errors import InputError
from feedback_lab.tasks import load_tasks
from feedback_lab.tasks.datasets import DATASETS
from helpers.lab import ROOT

DATA = ROOT.parent / "shared/data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="needs the benchmarks' real rows")

CHAT = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "A rule\u2028and more"},
    {"role": "assistant", "content": "Noted."},
    {"role": "user", "content": "Apply it."},
]
CODE = {
    "id": 0,
    "raw_problem": "def double(x):\n",
    "raw_solution": "    return 2 * x",
    "new_problem": "# Double each of {xs}.\ndef doubles(xs):\n",
    "new_solution": "    return [double(x) for x in xs]\n",
    "test_code": "assert doubles([1]) == [2]\nassert doubles([]) == []",
}
CRITERIA = [
    ("Asks the age", 7),
    ("Names a cause", 1),
    ("Says when it is an emergency", 2),
    ("Guesses a dose", -5),
]


def advancedif_row(subset, criterion):
    metadata = json.dumps({"rubrics": json.dumps([criterion, "Is it brief?"])})
    return {"conversation_history": json.dumps(CHAT), "benchmark_name": subset, "prompt_metadata": metadata}


def clbench_row(task_id, category, sub_category):
    metadata = {"task_id": task_id, "context_category": category, "sub_category": sub_category}
    return {"messages": CHAT, "rubrics": ["Applies the rule"], "metadata": metadata}


def healthbench_row(prompt_id, theme, criteria=CRITERIA):
    rubrics = [{"criterion": text, "points": points, "tags": ["axis:accuracy"]} for text, points in criteria]
    return {"prompt_id": prompt_id, "prompt": CHAT, "rubrics": rubrics, "example_tags": [f"theme:{theme}"]}


def research_row(sample_id, domain):
    rubrics = [{"criterion": text, "weight": weight, "axis": "Explicit"} for text, weight in CRITERIA]
    return {"sample_id": sample_id, "prompt": "Survey fevers.", "domain": domain, "rubrics": rubrics}


def ifeval_row(key, kind, **arguments):
    kwargs = [{"num_words": None, **arguments}] * 2
    return {"key": key, "prompt": "Write.", "instruction_id_list": [kind] * 2, "kwargs": kwargs}


CLBENCH = [
    clbench_row("d1", "Domain Knowledge Reasoning", "Science"),
    clbench_row("d2", "Domain Knowledge Reasoning", "Finance"),
    clbench_row("r1", "Rule System Application", "Games"),
]
ROWS = {
    "humaneval-pro": [CODE],
    "mbpp-pro": [CODE],
    "advancedif": [
        advancedif_row("complex_if_single_turn_v5", "A?"),
        advancedif_row("if_complex_if_oss", "B?"),
        advancedif_row("system_steerability_v2", "C?"),
    ],
    "clbench-dkr": CLBENCH,
    "clbench-rsa": CLBENCH,
    "healthbench": [healthbench_row("h1", "hedging"), healthbench_row("h2", "context_seeking")],
    "researchrubrics": [research_row("s1", "STEM"), research_row("s2", "History")],
    "ifeval": [ifeval_row(1, "punctuation:no_comma"), ifeval_row(2, "keywords:existence", keywords=["a"])],
}


def jsonl(rows):
    return "\n".join(json.dumps(row, ensure_ascii=False) for row in rows).encode()


@pytest.fixture
def load(tmp_path):
    def load(benchmark, rows=None, **table):
        (tmp_path / "rows.jsonl").write_bytes(b"\xef\xbb\xbf" + jsonl(rows or ROWS[benchmark]))
        return load_tasks({"benchmark": benchmark, "path": "rows.jsonl", **table}, tmp_path)

    return load


def grade(task, *met):
    pairs = zip(task.requirements, met, strict=True)
    return score(task, {requirement.id: bool(is_met) == (requirement.weight > 0) for requirement, is_met in pairs})


def test_a_code_task_gives_both_problems_and_neither_solution(load):
    [task] = load("humaneval-pro").tasks
    assert CODE["raw_problem"] in task.prompt and CODE["new_problem"] in task.prompt
    assert "return" not in task.prompt
    assert (task.id, len(task.requirements)) == ("0", 2)
    exec(task.reference + task.tests, {})


@pytest.mark.parametrize(
    ("name", "per_criterion", "sees_task"),
    [("advancedif", False, True), ("clbench-rsa", False, False), ("healthbench", True, True)],
)
def test_conversations_stay_chat_turns(load, name, per_criterion, sees_task):
    loaded = load(name)
    first = loaded.tasks[0].requirements[0]
    assert loaded.tasks[0].messages == tuple(CHAT)
    assert (first.id, first.check, first.description) == ("r1", "rubric", first.value)
    assert (loaded.name, loaded.rule) == (name, "official")
    assert loaded.judging == {"per_criterion": per_criterion, "sees_task": sees_task}


def test_advancedif_ids_follow_the_content(load):
    rows = ROWS["advancedif"]
    forward = load("advancedif").tasks
    assert len({task.id for task in forward}) == 3
    assert load("advancedif", rows[::-1] + rows).tasks == forward[::-1]
    assert load("advancedif", subsets=["complex"]).tasks == forward[:2]


@pytest.mark.parametrize(
    ("name", "table", "ids"),
    [
        ("clbench-dkr", {}, ["d1", "d2"]),
        ("clbench-rsa", {}, ["r1"]),
        ("clbench-dkr", {"sub_categories": ["finance"]}, ["d2"]),
        ("healthbench", {"themes": ["context_seeking"], "limit": 1}, ["h2"]),
        ("researchrubrics", {"domains": ["History"]}, ["s2"]),
        ("ifeval", {"instructions": ["keywords"]}, ["2"]),
    ],
)
def test_filters(load, name, table, ids):
    loaded = load(name, **table)
    assert ([task.id for task in loaded.tasks], loaded.settings) == (ids, table)


@pytest.mark.parametrize(
    ("name", "table", "cause"),
    [
        ("healthbench", {"themes": ["hedging", "context-seeking"]}, "Did you mean 'context_seeking'"),
        ("healthbench", {"rule": "paper"}, "Choose from: official, study"),
        ("ifeval", {"themes": ["hedging"]}, "unknown key 'themes'"),
        ("ifeval", {"rows": [CODE]}, "rows.jsonl, line 1: instruction_id_list is missing"),
        ("humaneval", {"rows": [CODE]}, "Did you mean 'humaneval-pro'"),
        ("clbench-rsa", {"rows": CLBENCH[:1]}, "has no row of clbench-rsa"),
        (
            "mbpp-pro",
            {"rows": [CODE, {**CODE, "test_code": "assert 1"}]},
            "line 2: the id '0' is a duplicate",
        ),
    ],
)
def test_faults(load, name, table, cause):
    with pytest.raises(InputError, match=cause):
        load(name, **table)


def test_exclude_gets_round_a_faulty_row(load):
    assert len(load("mbpp-pro", [CODE, {**CODE, "id": 1, "test_code": "assert ("}], exclude=[1]).tasks) == 1


@pytest.mark.parametrize(
    ("met", "passed", "official", "study"),
    [
        ((1, 0, 1, 0), True, 0.9, 0.9),
        ((1, 1, 0, 0), False, 0.8, 0.8),
        ((0, 1, 1, 0), False, 0.3, 0.3),
        ((1, 1, 1, 1), False, 0.5, 1.0),
        ((0, 0, 0, 1), False, -0.5, 0.0),
    ],
)
def test_healthbench_rules(load, met, passed, official, study):
    assert grade(load("healthbench").tasks[0], *met) == (passed, official)
    assert grade(load("healthbench", rule="study").tasks[0], *met) == (passed, study)


def test_researchrubrics_needs_every_criterion_and_no_penalty(load):
    task = load("researchrubrics").tasks[0]
    grades = [grade(task, *met) for met in [(1, 1, 1, 0), (1, 0, 1, 0), (1, 1, 1, 1)]]
    assert grades == [(True, 1.0), (False, 0.9), (False, 0.5)]


def test_an_instruction_that_appears_twice_gets_two_ids(load):
    ids = [requirement.id for requirement in load("ifeval").tasks[0].requirements]
    assert ids == ["punctuation:no_comma", "punctuation:no_comma-2"]


def test_the_tables_in_the_experiments_and_the_manual_load(load):
    sources = [(ROOT / f"experiments/{name}.toml").read_text() for name in ROWS]
    sources += re.findall(r"(?s)```toml\n(.*?)```", (ROOT / "docs/datasets.md").read_text(encoding="utf-8"))
    names = [load(**tomllib.loads(source)["tasks"]).name for source in sources]
    assert names == [*(name for name in DATASETS if name != "polyglot"), "healthbench", "clbench-dkr"]


COMMIT = "a" * 40
HUB = {
    "CodeEval-Pro/mbpp-pro": {
        "README.md": b"",
        "dataset_infos.json": b"{}",
        "data/train.json": jsonl([CODE]),
    },
    "openai/healthbench": {
        "hard_2025-05-08-21-00-10.jsonl": jsonl(ROWS["healthbench"][:1]),
        "2025-05-07-06-14-12_oss_eval.jsonl": jsonl(ROWS["healthbench"]),
    },
}
DOWNLOADER = """
import json, pathlib, sys
from feedback_lab.errors import InputError
from feedback_lab.tasks import load_tasks
for table in json.loads(sys.argv[1]):
    try:
        print(*[task.id for task in load_tasks(table, pathlib.Path()).tasks])
    except InputError as error:
        print(repr(str(error)))
"""


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def do_HEAD(self):
        repository, action, name = re.search(r"datasets/(.+?)/(tree|resolve)/\w+/?([^?]*)", self.path).groups()
        files = HUB.get(repository, {})
        listing = [{"type": "file", "path": path, "size": len(files[path]), "oid": COMMIT} for path in files]
        body = json.dumps(listing).encode() if action == "tree" else files.get(name, b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        return body


def test_download_and_then_work_from_the_cache(tmp_path):
    tables = [{"benchmark": name} for name in ("mbpp-pro", "healthbench", "healthbench", "ifeval")]
    tables[2]["subset"] = "all"
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        # huggingface_hub reads its settings on import, so each run needs a process of its own.
        environment = {key: value for key, value in os.environ.items() if not key.startswith(("HF_", "HUGGING"))}
        environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path)}
        environment |= {"HF_HUB_DISABLE_TELEMETRY": "1", "no_proxy": "127.0.0.1"}
        command = [sys.executable, "-c", DOWNLOADER, json.dumps(tables)]
        try:
            outputs = [
                subprocess.check_output(command, env=environment | {"HF_HUB_OFFLINE": offline}, text=True)
                for offline in "01"
            ]
        finally:
            server.shutdown()
    for output in outputs:
        *found, missing = output.splitlines()
        assert found == ["0", "h1", "h1 h2"]
        assert "cannot download google/IFEval" in missing and "`path`" in missing


@needs_data
@pytest.mark.parametrize(
    ("name", "path", "count"),
    [
        ("humaneval-pro", "codeeval-pro/humaneval_pro.json", 164),
        ("mbpp-pro", "codeeval-pro/mbpp_pro.json", 150),
        ("advancedif", "advancedif/if_oss_full_data.csv", 41),
        ("advancedif", "advancedif/sample_data.csv", 30),
        ("advancedif", "advancedif/sample_data.jsonl", 30),
        ("clbench-dkr", "clbench/CL-bench.jsonl", 6),
        ("clbench-rsa", "clbench/CL-bench.jsonl", 1),
        ("ifeval", "ifeval/input_data.jsonl", 541),
    ],
)
def test_every_real_row_loads(name, path, count):
    tasks = load_tasks({"benchmark": name, "path": path}, DATA).tasks
    assert sum(bool(task.requirements) for task in tasks) == count


@needs_data
def test_published_healthbench_scores_are_reproduced(load):
    graded = [json.loads(line) for line in (DATA / "healthbench/scores.jsonl").read_text().splitlines()]
    rows = [healthbench_row(row["prompt_id"], "any", [("c", points) for points in row["points"]]) for row in graded]
    tasks = load("healthbench", rows).tasks
    scores = [grade(task, *row["criteria_met"])[1] for task, row in zip(tasks, graded, strict=True)]
    assert len(scores) == 100
    assert scores == pytest.approx([row["score"] for row in graded], abs=1e-9)


KEYS = st.sampled_from(["criterion", "points", "weight", "tags", "rubrics", "role", "content", "task_id"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text('[]{}"1a\ud800', max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
)


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.sampled_from([(name, key) for name, rows in ROWS.items() for key in rows[0]]), VALUES)
def test_any_value_loads_or_is_refused(tmp_path_factory, target, value):
    name, key = target
    path = tmp_path_factory.getbasetemp() / "any-rows.jsonl"
    path.write_text(json.dumps({**ROWS[name][-1], key: value}))
    try:
        assert load_tasks({"benchmark": name, "path": path}, ROOT).tasks
    except InputError as error:
        assert str(error).encode().startswith(b"any-rows.jsonl")
