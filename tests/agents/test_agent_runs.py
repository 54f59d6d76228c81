"""An agent runs each time, so no edit can leave a stale answer."""

import shutil

import feedback_lab
from feedback_lab import Experiment, Model
from helpers.lab import ROOT, word_tasks


def answers(models, **settings):
    result = feedback_lab.run(Experiment(word_tasks(1), models, k=1, independent=False, **settings), "out")
    return [line["answer"] for line in result.rows("attempts")]


def test_what_it_reads_during_a_call_counts(lab, monkeypatch):
    lab.write("agent.py", "import os\ndef agent(m):\n    return os.environ['WORD']")
    for word in ("old", "new"):
        monkeypatch.setenv("WORD", word)
        assert answers(["agent.py:agent"]) == [word]


def test_arms_share_its_first_answer(lab):
    words = iter(["one", "two"])
    assert answers([lambda m: next(words)], critics=["verdict", "diagnostics"]) == ["one", "one"]


def test_two_agents_with_one_name_do_not_share_answers(lab):
    models = {word: Model("agent", function=lambda m, word=word: word, reuse_answers=True) for word in ("a", "b")}
    assert answers(models) == answers(models) == ["a", "b"]


def test_the_first_releases_answers_still_open_and_its_agent_is_called_again(lab):
    shutil.copytree(ROOT / "tests/stored/format-1-agent", lab.folder, dirs_exist_ok=True)
    assert lab.log("run")[0]["answer"] == "OLD"
    lab.write("agent.py", (lab.folder / "agent.py").read_text().replace("OLD", "NEW"))
    lab.run(out="run")
    assert (lab.log("run")[0]["answer"], lab.report("run")["spent"]["calls"]) == ("NEW", 2)
