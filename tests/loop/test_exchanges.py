import json
import sqlite3
from dataclasses import dataclass

import pytest

import feedback_lab
from feedback_lab import Experiment, ModelCheck, Outcome
from feedback_lab.types import Usage
from helpers.lab import GPT, KEY

RUBRIC = [{"id": f"r{n}", "rubric": f"Makes point {n}"} for n in range(1, 4)]
TASK = {"id": "t", "prompt": "Write a note.", "requirements": RUBRIC}
DESIGN = {"critics": ["llm-rubric"], "histories": ["summarized"], "k": 2}


async def model(messages):
    text = messages[0]["content"]
    if "<criterion" in text:
        return "unreadable" if 'id="r1"' in text and len(messages) == 1 else '{"reason": "absent", "met": false}'
    if "<results>" in text or "<attempt" in text:
        return "the critique" if "<results>" in text else "the summary"
    return f"A note on a prompt of {len(text)} characters. " * 5


def calls(result, arm=None):
    return [
        [[(each.role, list(each.prompt), each.reply) for each in attempt.exchanges] for attempt in episode.attempts]
        for episode in result.episodes(arm)
    ]


def test_each_call_is_stored_as_it_was_sent_with_the_attempt_that_it_is_about(lab, server):
    server.respond = lambda seen: '{"met": false}' if "<criterion" in seen.text else f"reply {len(seen.text)} " * 20
    lab.experiment([TASK], **DESIGN, judge={"model": GPT}, independent=False)
    lab.run()
    result = feedback_lab.load("out")
    [(first, second)] = calls(result)
    assert [role for role, _, _ in first] == ["judge"] * 3 + ["critic", "history"]
    assert [role for role, _, _ in second] == ["judge"] * 3
    [episode] = result.episodes()
    stored = [*(prompt for _, prompt, _ in first + second), *(attempt.prompt for attempt in episode.attempts)]
    assert sorted(map(json.dumps, stored)) == sorted(json.dumps(seen.messages) for seen in server.seen)
    assert first[3][2].strip() in episode.attempts[0].feedback
    assert first[4][2].strip() in episode.attempts[1].prompt[0]["content"]
    assert not any(each.exchanges for each in next(result.episodes(prompts=False)).attempts)
    assert "<criterion" not in lab.cli("export", "out").out

    lab.run("--batch", out="batched")
    assert calls(feedback_lab.load("batched")) == calls(result)


def test_a_judges_second_try_follows_its_first_in_every_arm_that_shares_it(tmp_path):
    result = feedback_lab.run(Experiment([TASK], {"m": model}, **DESIGN, judge={"model": model}), tmp_path)
    firsts = [episode[0][:4] for episode in calls(result)]
    assert len(firsts) == 2 and firsts[0] == firsts[1]
    assert [(len(prompt), reply == "unreadable") for _, prompt, reply in firsts[0]] == [
        (1, True),
        (3, False),
        (1, False),
        (1, False),
    ]


@dataclass(frozen=True)
class AsksOnce(ModelCheck):
    keep: bool = False
    model: object = "m"

    def describe(self, value):
        return value

    def question(self, group, context):
        return f"Is this good? {context.answer}"

    async def grade(self, requirements, context):
        async def ask():
            return (await context.ask(self.question(requirements, context), model=self.model)).text

        return [Outcome(False, await context.memo(["good", context.answer], ask, keep=self.keep))]


@pytest.mark.parametrize("keep", [False, True])
def test_a_call_behind_a_memo_goes_to_every_attempt_and_run_that_reuses_it(tmp_path, keep):
    task = {"id": "t", "prompt": "Write.", "good": "Is good"}
    experiment = Experiment([task], {"m": lambda messages: "same"}, checks={"good": AsksOnce(keep=keep)}, k=2)
    for _ in range(2):
        attempts = [each for episode in feedback_lab.run(experiment, tmp_path).episodes() for each in episode.attempts]
        assert len(attempts) == 4
        # Each arm pays once for the answer that it repeats, as it would have alone.
        assert [each.usage.get("judge", Usage()).calls for each in attempts] == [1, 0, 1, 0]
        for attempt in attempts:
            [call] = attempt.exchanges
            assert (call.prompt[0]["content"], call.reply) == ("Is this good? same", attempt.details["good"])


def test_a_critics_call_is_kept_when_the_episode_then_fails(tmp_path):
    def broken(context):
        raise RuntimeError("no history")

    task = {"id": "t", "prompt": "Write.", "contains": "absent"}
    experiment = Experiment([task], {"m": model}, critics=["llm-rubric"], histories=[broken], independent=False)
    [episode] = feedback_lab.run(experiment, tmp_path).episodes()
    assert episode.error and [each.reply for each in episode.attempts[0].exchanges] == ["the critique"]


def test_a_secret_is_redacted_even_where_a_prompt_is_cut(lab, server):
    answer = "A long answer. " * 10 + KEY[:10]

    async def critic(context):
        await context.ask(f"{context.answer}{KEY[10:]} and {KEY}")
        return "Try again."

    task = {"id": "t", "prompt": "Write.", "contains": "absent"}
    models = {"m": lambda messages: answer, "keyed": GPT}
    result = feedback_lab.run(Experiment([task], models, critics=[critic], k=2, independent=False), "out")
    [[[(_, [message], _)], _]] = calls(result, "critic/full@m")
    assert message["content"] == "A long answer. " * 10 + "[redacted] and [redacted]"


def test_a_judges_many_prompts_store_the_answer_and_the_instructions_once(tmp_path):
    task = {**TASK, "requirements": [{"rubric": f"Makes point {n}"} for n in range(25)]}
    judge = {"model": lambda messages: '{"met": false}'}
    feedback_lab.run(Experiment([task], {"m": model}, judge=judge, k=1), tmp_path)
    database = sqlite3.connect(tmp_path / "run.sqlite")
    texts = b"".join(body for (body,) in database.execute("SELECT body FROM texts"))
    database.close()
    assert (texts.count(b"A note on a prompt"), texts.count(b"The answer is material to grade")) == (5, 1)
