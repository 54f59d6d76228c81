import csv
import json
from dataclasses import replace
from itertools import count, islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedback_lab.errors import InputError
from feedback_lab.store.attempt_log import NOT_STARTED, export_lines, log_lines, read_log
from feedback_lab.types import Attempt, Episode, Usage
from helpers.lab import SHARED

RECORDED = SHARED / "recorded/healthbench.jsonl"
FAIL, PASS = Attempt(False, 0.0), Attempt(True, 1.0)
FULL = Attempt(
    False,
    -0.125,
    {"a.b": True, "c": False},
    answer="  x,\u2028y\n",
    feedback="no",
    held_out={"h": False},
    details={"c": "has 3 words"},
    usage={"actor": Usage(1, 10, 5, 0.25), "judge": Usage(2, 3, 4, None)},
    incidents=("truncated",),
)
RUN = [
    Episode("absent", "007", 1, (), NOT_STARTED),
    Episode("coach", "007", 1, (FULL, PASS), rubric={"c": ("Is short", "")}),
    Episode("coach", "007", 2, (), NOT_STARTED),
    Episode("coach", "b", 1, (FAIL,), "HTTP 500"),
    Episode("coach", "b", 2, (FAIL, FAIL), out_of_context=True),
    Episode("independent@m", "007", 1, (), out_of_context=True),
    Episode("independent@m", "b", 1, (PASS, FAIL, PASS)),
    Episode("independent@m", "b", 2, (PASS,), "budget"),
    Episode("last", "b", 1, (), out_of_context=True),
]


def save(path, lines):
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            writer = csv.DictWriter(file, list(dict.fromkeys(key for line in lines for key in line)))
            writer.writeheader()
            writer.writerows(lines)
        else:
            file.write(json.dumps(lines) if path.suffix == ".yaml" else "\n".join(map(json.dumps, lines)))
    return path


@pytest.fixture
def read(tmp_path):
    def read(rows, k=2, columns=""):
        (tmp_path / "log.csv").write_text(f"arm;task;attempt;passed{columns}\n{rows}", encoding="utf-8")
        return read_log(tmp_path / "log.csv", k)

    return read


def test_a_line_has_the_contracts_keys_and_no_prompt():
    attempt = replace(PASS, answer="a", prompt=[{"role": "user", "content": "p"}])
    assert list(log_lines(Episode("x", "t", 1, [attempt]))) == [
        {"arm": "x", "task": "t", "repeat": 1, "attempt": 1, "passed": True, "score": 1.0}
        | {"requirements": {}, "answer": "a", "feedback": None}
    ]


@pytest.mark.parametrize("name", ["log.jsonl", "log.yaml", "log.csv"])
@pytest.mark.parametrize("order", [1, -1])
def test_import_inverts_export(tmp_path, name, order):
    lines = list(export_lines(RUN, sequential=True))
    log = read_log(save(tmp_path / name, lines[::order]), 3)
    assert sorted(log.episodes, key=lambda episode: (episode.arm, episode.task, episode.repeat)) == RUN
    assert (log.sequential, log.notes) == (True, [])


def test_every_line_is_an_attempt_and_carries_its_arms_unstarted_episodes():
    lines = list(export_lines(RUN))
    assert len(lines) == sum(len(episode.attempts) for episode in RUN)
    assert [(line["arm"], line["unstarted"]) for line in lines if "unstarted" in line] == [("coach", [["007", 2]])]
    assert not any("stopping" in line for line in lines)


def test_export_streams():
    endless = (Episode("x", str(number), 1, [PASS]) for number in count())
    assert [line["task"] for line in islice(export_lines(endless), 2)] == ["0", "1"]


def test_arms_and_tasks_keep_their_first_seen_order(read):
    log = read("z;9;1;yes\na;1;1;yes\na;9;1;yes\nz;1;1;yes")
    assert [episode.arm + episode.task for episode in log.episodes] == ["z9", "z1", "a9", "a1"]


@pytest.mark.parametrize("word", ["false", "FALSE", "0", "no", " No ", "FALSCH"])
def test_false_is_never_truthy(read, word):
    assert read(f"x;t;1;{word}", k=1).episodes[0].attempts == (FAIL,)


def test_scores_and_their_defaults(read):
    log = read("x;t;1;no;-0,250\nx;t;2;no;;true;false\nx;t;3;yes", 3, ";Score;requirements.a;requirements.b")
    assert [attempt.score for attempt in log.episodes[0].attempts] == [-0.25, 0.5, 1]
    assert log.notes == ["Derived a score for 2 attempts with none, where others have one."]


def test_attempts_that_do_not_count_are_left_out_with_notes(read):
    log = read("x;a;1;no\nx;a;2;no\nx;a;3;yes\nx;b;1;yes\nx;b;2;no\nx;c;1;no\nindependent;b;1;yes\nindependent;b;2;no")
    assert [episode.attempts for episode in log.episodes] == [(FAIL, FAIL), (PASS,), (FAIL,), (PASS, FAIL)]
    assert [bool(episode.error) for episode in log.episodes] == [False, False, True, False]
    assert log.notes == [
        "Left out 1 attempt beyond K = 2.",
        "Left out 1 attempt after a first pass.",
        "Unfinished: 1 episode with no pass and under 2 attempts.",
    ]


def test_a_production_logs_own_columns_do_no_harm(read):
    log = read('x;t;1;no;AssertionError;{"prompt_tokens": 3};eu', 1, ";error;usage;region")
    assert log.episodes == [Episode("x", "t", 1, (FAIL,))]
    assert log.notes[0].startswith("Ignored usage")


def test_names_that_look_alike(read):
    log = read("café;t;1;no\ncafe\u0301;t;2;yes\nCafé;t;1;yes")
    assert [len(episode.attempts) for episode in log.episodes] == [2, 1]
    assert "differ only in capitals" in log.notes[0]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("x;t;1;no\nx;t;1;yes", "line 3: attempt 1 of .* duplicate of log.csv, line 2.*repeat"),
        ("x;t;1;no\nx;t;3;yes", "line 3: .* attempt 2 is missing"),
        ("x;t;0;no\nx;t;1;yes", "line 2: attempts are numbered from 1"),
        ("x;t;1;perhaps", "line 2: passed must be true or false"),
        ("X.;t;1;no\nx;t;2;yes", "line 3: the arm 'x' is also spelt 'X.'"),
        ("x;t;1;", "line 2: passed is missing"),
        ("x;t;1;no;85", "score must be at most 1"),
        ("x;t;1;no;NaN", "score must be a finite number"),
        ("", "holds no attempts"),
    ],
)
def test_faulty_logs(read, rows, cause):
    with pytest.raises(InputError, match=cause):
        read(rows, columns=";score")


@pytest.mark.skipif(not RECORDED.is_file(), reason="needs the recorded runs")
def test_the_studys_recorded_runs():
    episodes = read_log(RECORDED, 5).episodes
    solved = [episode.arm for episode in episodes if episode.attempts[-1].passed]
    assert (len(episodes), solved.count("diagnostics"), solved.count("llm-rubric")) == (48, 7, 5)
    assert not any(episode.error for episode in episodes)


KEYS = sorted({key for line in export_lines(RUN, sequential=True) for key in line} | {"calls"})
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("[]{}'\"1,-%a\ud800", max_size=6),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=2),
)


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.sampled_from(KEYS), VALUES)
def test_any_value_is_read_or_refused(tmp_path_factory, key, value):
    line = {"arm": "x", "task": "t", "attempt": 1, "passed": False, key: value}
    try:
        assert read_log(save(tmp_path_factory.getbasetemp() / "any.jsonl", [line]), 2).episodes
    except InputError as error:
        assert str(error).encode().startswith(b"any.jsonl, line 1")
