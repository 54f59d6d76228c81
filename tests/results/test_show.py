import json

import pytest

import feedback_lab
from feedback_lab.cli import main

ESCAPES = "\x1b[2J\x1b]0;title\x07\x9b31m\r\u202e"
TASK = {
    "id": "refund",
    "prompt": "Reply to the customer.",
    "requirements": [
        {"id": "window", "contains": "30 days"},
        {"id": "apology", "contains": "Sorry"},
        {"id": "no-promise", "not_contains": "guarantee", "held_out": True},
    ],
}


def trades_one_for_the_other(messages):
    return "Hello.\nSorry about that." if len(messages) == 1 else "Hello.\nYou have 30 days."


@pytest.fixture(autouse=True)
def plain_terminal(monkeypatch):
    for name in ("FORCE_COLOR", "NO_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    critics = {"coach": lambda context: "Name the window.", "verdict": "verdict"}
    experiment = feedback_lab.Experiment([TASK], {"m": trades_one_for_the_other}, critics=critics, k=3)
    feedback_lab.run(experiment, out)
    return out


@pytest.fixture
def show(capsys):
    def output(*arguments):
        capsys.readouterr()
        assert main(["show", *map(str, arguments)]) == 0
        return capsys.readouterr().out

    return output


def imported(folder, attempts):
    log = folder / "log.jsonl"
    lines = [{"arm": "a", "task": "t", "attempt": n, "passed": False} | each for n, each in enumerate(attempts, 1)]
    log.write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert main(["import", str(log), "--k", str(len(attempts)), "--out", str(folder / "run")]) == 0
    return folder / "run"


def rows(output):
    return [line.split() for line in output.splitlines()]


def test_the_grid_names_repairs_and_regressions_and_keeps_held_out_requirements_apart(lab, show):
    found = rows(show(lab, "refund", "--arm", "coach"))
    start = found.index(["attempt", "1", "2", "3"])
    assert found[start + 1 : start + 6] == [
        ["window", "no", "fixed", "ok"],
        ["apology", "ok", "BROKE", "no"],
        ["score", "0.50", "0.50", "0.50"],
        ["held", "out"],
        ["no-promise", "ok", "ok", "ok"],
    ]


def test_feedback_comes_before_the_change_that_it_caused(lab, show):
    output = show(lab, "refund", "--arm", "coach")
    story = [
        "| Name the window.",
        "Attempt 2: failed, broke apology",
        "    Hello.\n  - Sorry about that.\n  + You have 30 days.\n",
        "Answer: unchanged.",
    ]
    places = [output.index(part) for part in story]
    assert places == sorted(places)


def test_a_first_answer_that_arms_share_is_printed_once(lab, show):
    output = show(lab, "refund")
    assert output.count("\n== ") == 3
    assert output.count("| Sorry about that.") == 1
    assert output.count("Answer: the same as under") == 2


def test_prompts_are_shown_only_when_asked_for(lab, show):
    assert "Reply to the customer." not in show(lab, "refund", "--arm", "coach")
    assert show(lab, "refund", "--arm", "coach", "--prompts").count("Prompt, user:\n  | Reply to the customer.") == 3


def test_the_prompts_of_the_judge_critic_and_summary_stand_beside_their_replies(tmp_path, show):
    def model(messages):
        text = messages[0]["content"]
        return '{"met": false}' if "<criterion" in text else "Be kind." if "<results>" in text else "Hello."

    task = {"id": "t", "prompt": "Greet.", "requirements": [{"rubric": "Is kind"}, {"rubric": "Is clear"}]}
    design = {"critics": ["llm-rubric"], "histories": ["summarized"], "judge": {"model": model}}
    feedback_lab.run(feedback_lab.Experiment([task], {"m": model}, **design, k=2, independent=False), tmp_path)
    output = show(tmp_path, "t", "--prompts")
    story = [
        "Judge's prompt 1 of 2, user:",
        'Judge\'s reply 2 of 2:\n  | {"met": false}',
        "Critic's prompt, user:\n  | <task>",
        "Critic's reply:\n  | Be kind.",
        "Feedback:",
        "History's reply:\n  | Hello.",
        "Attempt 2",
    ]
    places = [output.index(part) for part in story]
    assert places == sorted(places)
    assert "Critic's" not in show(tmp_path, "t")


def test_an_unfinished_episode_is_not_called_unsolved(tmp_path, show):
    def broken(messages):
        raise RuntimeError("the agent fell over")

    feedback_lab.run(feedback_lab.Experiment([TASK], {"m": broken}, independent=False), tmp_path)
    output = show(tmp_path, "refund")
    assert "unfinished" in output
    assert "the agent fell over" in output
    assert "unsolved" not in output


def test_a_log_without_text_shows_its_grid_alone(tmp_path, show):
    output = show(imported(tmp_path, [{"requirements": {"r1": True}}, {"requirements": {"r1": False}}]), "t")
    assert ["r1", "ok", "BROKE"] in rows(output)
    assert "Answer" not in output


@pytest.mark.parametrize("colour", [False, True])
def test_escape_sequences_and_markup_stay_text(tmp_path, show, monkeypatch, colour):
    text = f"[bold]x[/bold]:smile:{ESCAPES}"
    attempts = [
        {"arm": f"arm{text}", "answer": f"first{text}", "feedback": f"note{text}", "requirements": {f"r{text}": True}},
        {"arm": f"arm{text}", "answer": f"second{text}", "requirements": {f"r{text}": False}},
    ]
    directory = imported(tmp_path, attempts)
    if colour:
        monkeypatch.setenv("FORCE_COLOR", "1")
        monkeypatch.setenv("TERM", "xterm")
    output = show(directory, "t")
    for place in ("arm", "first", "note", "second", "r"):
        assert place + r"[bold]x[/bold]:smile:\x1b[2J\x1b]0;title\x07\x9b31m\r\u202e" in output
    assert not any(part in output for part in ("\x1b[2J", "\x1b]", "\x07", "\x9b", "\r", "\u202e"))
    assert ("\x1b[" in output) == colour


def test_an_answer_cannot_pass_for_a_heading(tmp_path, show):
    output = show(imported(tmp_path, [{"answer": "x\n== a: solved at attempt 1"}]), "t")
    assert [line for line in output.splitlines() if line.startswith("==")] == ["== a: unsolved"]
