import json
import re

import pytest

from feedback_lab import Loop
from helpers.forked import run_python
from helpers.lab import GPT, KEY, ROOT

PROMPT = [{"role": "system", "content": "Keep {{ braces }}."}, {"role": "user", "content": "Greet Zoë."}]
CHAT = [*PROMPT, {"role": "assistant", "content": "word " * 90 + "end"}]


def test_the_printed_lines_make_an_experiment(lab, server):
    lab.write("log.jsonl", [CHAT, CHAT, PROMPT])
    output = lab.cli("traces", "log.jsonl", "--out", "made")
    assert "Read 2 conversations, 0 with retries. Skipped 1 conversation with no answer." in output.words
    assert not list(lab.folder.rglob("*.toml"))
    lab.write("experiment.toml", f'models = ["{GPT}"]\nk = 2\n{output.out[output.out.index("first_answers") :]}')
    assert "repeats = 2" in output.out
    lab.run()
    assert CHAT in [seen.messages[:3] for seen in server.seen]


def test_nothing_is_replaced_without_force(lab):
    lab.write("log.jsonl", [CHAT])
    mine = lab.write("answers.jsonl", [CHAT])
    assert "add --force" in lab.cli("traces", "log.jsonl").words
    assert "itself" in lab.cli("traces", "answers.jsonl", "--force").words
    assert json.loads(mine.read_text()) == CHAT and not (lab.folder / "tasks.jsonl").exists()
    assert "Cannot write" in lab.cli("traces", "log.jsonl", "--out", "log.jsonl").words
    assert lab.cli("traces", "log.jsonl", "--force").status == 0
    assert json.loads(mine.read_text())["attempt"] == 1


def test_secrets_are_removed(lab, server):
    lab.write("log.jsonl", [[{"role": role, "content": f"Use {KEY} \ud83d"} for role in ("user", "assistant")]])
    assert lab.cli("traces", "log.jsonl").status == 0
    for name in ("tasks.jsonl", "answers.jsonl"):
        assert "Use [redacted] \ufffd" in (lab.folder / name).read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_guides_new_critic_beats_the_recorded_retries(lab, server):
    server.respond = lambda seen: "Sorry. Team Juniper" if "Juniper" in seen.text else "Thanks."
    guide = (ROOT / "docs/guide-production.md").read_text(encoding="utf-8")
    for language, title, text in re.findall(r'(?ms)^```(\w+)(?: title="(\S+)")?\n(.*?)^```$', guide):
        if title:
            lab.write(title, text)
        elif language == "python":
            printed = run_python("-c", text)
        else:
            output = lab.cli(*text.split()[1:])
            assert output.status == 0, output.words
    log = lab.log("runs/experiment")
    for arm, passes in (("recorded", [False] * 3), ("editor", [False, True])):
        assert [line["passed"] for line in log if line["arm"].startswith(arm)] == passes * 2
    assert printed == "Sorry. Team Juniper\n"
    assert "Read 1 conversation, 1 with retries." in lab.cli("traces", "live.jsonl", "--out", "next").words


def test_a_loops_checks_and_columns_go_on_to_the_next_round(lab, server):
    server.respond = lambda seen: "Order A1."
    loop = Loop(GPT, k=1, log="live.jsonl")
    for order in ("A1", "B2"):
        loop.run({"id": "same", "system": "Be brief.", "prompt": "Name my order.", "contains": order})
    printed = lab.cli("traces", "live.jsonl", "--out", "next").out
    lab.write("experiment.toml", f'models = ["{GPT}"]\nk = 2\n{printed[printed.index("first_answers") :]}')
    lab.run()
    assert sorted(line["passed"] for line in lab.log() if "independent" in line["arm"]) == [False, False, True]


def test_a_column_that_filled_the_prompt_does_not_become_a_check(lab, server):
    lab.experiment({"path": "gone.csv", "each": {"prompt": "Sell {{ name }}, of {{ contains }}.", "max_words": 500}})
    Loop.load("experiment.toml", log="live.jsonl").run({"name": "Bar", "contains": "oats"})
    assert lab.cli("traces", "live.jsonl", "--out", "next").status == 0
    task = json.loads((lab.folder / "next/tasks.jsonl").read_text())
    assert task == {"id": task["id"], "prompt": "Sell Bar, of oats.", "name": "Bar"}


def test_a_chat_needs_an_option_and_what_is_not_read_is_named(lab):
    more = [{"role": "user", "content": "And Al."}, {"role": "assistant", "content": "Hi.", "reasoning": "Hm."}]
    lab.write("log.jsonl", [{"messages": CHAT + more, "critique": "Too long."}])
    output = lab.cli("traces", "log.jsonl")
    assert output.status == 2 and "--follow-ups feedback" in output.words and not (lab.folder / "tasks.jsonl").exists()
    output = lab.cli("traces", "log.jsonl", "--follow-ups", "tasks")
    assert 'Not read: the key "critique" (1), content of type "reasoning" (1).' in output.words
    assert "Wrote 2 tasks" in output.words
    for option in (["--follow-ups", "feedback"], ["--feedback-has", "And"]):
        assert "Read 1 conversation, 1 with retries." in lab.cli("traces", "log.jsonl", "--force", *option).words
    assert "Wrote 1 task " in lab.cli("traces", "log.jsonl", "--force", "--examples", "1").words
