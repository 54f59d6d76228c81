"""Bad input, and the first five minutes."""

import contextlib
import os
import pty
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from helpers.lab import GPT

pytestmark = pytest.mark.slow


def test_every_fault_is_reported_together_by_file_and_line(lab, server):
    lab.write("tasks.jsonl", [{"id": "a", "prompt": "x", "contains": "y"}, {"id": "a", "prompt": "x", "regex": "("}])
    lab.write("coach.j2", "Fine\n{{ anwser }}")
    lab.write("blind.j2", "{{ requirements }}")
    lab.write("broken.j2", "\n\n{% if %}")
    lab.write(
        "experiment.toml",
        'tasks = "tasks.jsonl"\nmodels = ["m"]\ncritics = ["diagnostcs", "coach.j2", "broken.j2", "llm-blind"]\n'
        'repeat = 2\nk = "5"\n[critic.llm-blind]\nprompt = "blind.j2"\n'
        f'[model.m]\nid = "{GPT}"\nmax_token = 5\nhorizon = true\nprice = {{ input = 1, ouput = 2 }}\n',
    )
    err = lab.run(expect=2).err
    for fault in (
        "experiment.toml, line 3: unknown critic 'diagnostcs'. Did you mean 'diagnostics'?",
        "experiment.toml, line 4: unknown key 'repeat'. Did you mean 'repeats'?",
        "experiment.toml, line 5: k is '5'. Make it a whole number.",
        "experiment.toml, line 10: model.m has no setting 'max_token'. Did you mean 'max_tokens'?",
        "experiment.toml, line 11: model.m has no setting 'horizon'. Move it above",
        "experiment.toml, line 12: price.",
        "coach.j2, line 2: this prompt cannot see 'anwser'. Did you mean 'answer'?",
        "blind.j2, line 1: this prompt cannot see 'requirements'",
        "broken.j2, line 3:",
        "tasks.jsonl, line 2: the id",
        "regex",
    ):
        assert fault in err
    assert not server.seen and not (lab.folder / "out").exists()


@pytest.mark.parametrize(
    "template", ["{{ task.__class__.__mro__ }}", "{{ failed[0].nothing }}", "{% include 'x' %}", "Review {answer}", ""]
)
def test_templates_are_sandboxed_and_strict(lab, server, template):
    lab.write("coach.j2", template)
    lab.experiment(critics=["coach.j2"])
    assert "coach.j2" in lab.run(expect=2).err


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"k": 0}, "Keep it from 1 to 100"),
        ({"models": GPT}, "models must be a list"),
        ({"models": ["gpt-6-luna"]}, "does not start with anthropic/, openai/ or local/"),
        ({"models": [f"openai/m{n}" for n in range(501)]}, "exceed the limit of 1,000 arms"),
        ({"models": ["m"], "model": {"m": {"id": "claude-haiku-5-5"}}}, "Did you mean 'anthropic/claude-haiku-5-5'?"),
        ({"critics": ["verdict", "verdict"]}, "has 'verdict' twice"),
        ({"critic": ["verdict"]}, "Did you mean critics"),
        ({"history": {"truncate": {"last": 2}}}, "Did you mean 'truncated'?"),
        ({"histories": ["truncated"], "history": {"truncated": {"last": 0}}}, "last is 0. Make it 1 or more"),
        ({"critics": ["missing.py:Mine"]}, "missing.py does not exist"),
        ({"critics": ["no_such_package:Mine"]}, "cannot load no_such_package"),
        ({"sandbox": {"timeout": -1}}, "timeout is -1"),
    ],
)
def test_bad_settings(lab, server, settings, complaint):
    lab.experiment(**settings)
    assert complaint in lab.run(expect=2).err


VALUES = st.recursive(
    st.sampled_from([GPT, "verdict", "full", "tasks.jsonl", "", "a:b", "x.j2", "local/", 0, -1, 2, 0.5, True]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["id", "type", "model", "prompt", "price", "verdict", "truncated", "last", "extra", GPT]),
            inner,
            max_size=2,
        )
    ),
    max_leaves=5,
)
KEYS = [
    "models",
    "critics",
    "histories",
    "critic",
    "history",
    "model",
    "judge",
    "sandbox",
    "k",
    "layout",
    "name",
    "seed",
    "hold_out",
]


@settings(max_examples=200, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.dictionaries(st.sampled_from(KEYS), VALUES, min_size=1, max_size=3))
def test_no_experiment_file_gives_a_traceback(lab, table):
    lab.experiment(1, **table)
    assert lab.cli("run", "experiment.toml", "--dry-run").status in (0, 2)


@settings(max_examples=50, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.binary(max_size=60) | st.text("[]{}=\"'\n.ak1", max_size=30).map(str.encode))
def test_arbitrary_bytes_are_refused_as_an_experiment(lab, content):
    (lab.folder / "experiment.toml").write_bytes(content)
    assert "experiment.toml" in lab.run(expect=2).err


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["reprot"], "Did you mean 'report'?"),
        (["run", "experiment.toml", "--dryrun"], "Did you mean '--dry-run'?"),
        (["run", "nowhere.toml"], "nowhere.toml"),
        (["run", "experiment.toml", "--concurrency", "0"], "--concurrency is 0"),
        (["run", "experiment.toml", "--max-cost", "nan"], "--max-cost is nan"),
        (["run", "experiment.toml", "--until-decided", "verdict"], "takes two arms"),
        (["run", "experiment.toml", "--out", "tasks.jsonl"], "Cannot write to tasks.jsonl"),
        (["report", "."], "is not a run directory"),
    ],
)
def test_bad_command_lines(lab, server, arguments, complaint):
    lab.experiment()
    output = lab.cli(*arguments)
    assert output.status == 2 and complaint in output.err


def test_help_has_examples_and_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "feedback_lab", "run", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "feedback-lab run experiment.toml --dry-run" in done.stdout
    assert not any(name in done.stderr for name in ("numpy", "openai", "pydantic", "rich", "asyncio"))


@pytest.mark.parametrize(("unset", "model"), [("OPENAI", "claude-haiku-5-5"), ("ANTHROPIC", "gpt-6-luna")])
def test_init_writes_a_lab_that_runs_on_whichever_key_is_set(lab, server, monkeypatch, unset, model):
    monkeypatch.delenv(f"{unset}_API_KEY")
    assert lab.cli("init").status == 0
    assert lab.cli("run", "experiment.toml", "--max-cost", 1).status == 0
    assert {seen.model for seen in server.seen} == {model}
    assert lab.cli("compare", "runs/experiment", "coach", "diagnostics").status == 0
    assert (lab.folder / "runs" / "experiment" / "report.html").is_file()
    lab.write("tasks.jsonl", "mine")
    assert "nothing was changed" in lab.cli("init").err
    assert (lab.folder / "tasks.jsonl").read_text() == "mine"


def test_init_falls_back_to_the_local_model(lab):
    assert "local/" in lab.cli("init", "new lab").out
    assert "coach/full@actor" in lab.cli("run", "new lab/experiment.toml", "--dry-run").out


def test_init_writes_no_sample_to_guard_beside_an_experiment_of_another_name(lab, server):
    lab.experiment(2)
    (lab.folder / "experiment.toml").rename(lab.folder / "mine.toml")
    assert lab.cli("run", "mine.toml").status == 0
    assert "as in: feedback-lab init mine.toml --github" in lab.cli("init", "--github").words
    assert not (lab.folder / "test_feedback.py").exists()
    assert "--feedback-reuse runs/mine" in lab.cli("init", "mine.toml", "--github").words
    assert 'ablation("mine.toml")' in (lab.folder / "test_feedback.py").read_text()


def test_a_terminal_shows_live_progress_with_the_spend(lab, server):
    lab.experiment(5)
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "feedback_lab", "run", "experiment.toml"]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=theirs, env={**os.environ, "TERM": "xterm"}
    ) as process:
        os.close(theirs)
        drawn = b""
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 4096):
                drawn += chunk
    os.close(ours)
    assert process.returncode == 0
    assert b"10/10 episodes" in drawn and b" spent" in drawn and b"\x1b[" in drawn
