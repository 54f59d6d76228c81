"""An Instructor client as the actor, through the real SDKs."""

import asyncio
import inspect
import json
import runpy

import pytest

import feedback_lab
from helpers.lab import GPT
from helpers.media import png
from helpers.server import Say

pytestmark = pytest.mark.slow

PROMPT = "How many are in stock?"
APP = """
import anthropic, instructor, openai
from instructor import Mode
from pydantic import BaseModel, Field, field_validator
from feedback_lab import Instructor
class Count(BaseModel):
    n: int = Field(ge=0)
    @field_validator("n")
    @classmethod
    def enough(cls, n):
        if n != 7:
            raise ValueError('Look again, {{ not }} a "template".')
        return n
client, keywords = CLIENT, {"model": "gpt-6-luna", "max_tokens": 99, "context": {"shop": "Juniper"}}
count = Instructor(client, Count, **keywords)
"""
TEXTS = ['{"n": -1}', '{"n": "few"}', '{"n": 1}', '{"n": 7}']
CALLS = [Say(None, calls=[("Count", text)]) for text in TEXTS]
SCRIPTS = {
    "tools": ("instructor.from_openai(openai.OpenAI())", CALLS),
    "async": ("instructor.from_openai(openai.AsyncOpenAI())", CALLS),
    "text and broken JSON": (
        "instructor.from_openai(openai.OpenAI())",
        ["Seven.", Say(None, calls=[("Count", '{"n": ')]), CALLS[-1]],
    ),
    "json": ("instructor.from_openai(openai.OpenAI(), mode=Mode.JSON)", TEXTS),
    "markdown": ("instructor.from_openai(openai.OpenAI(), mode=Mode.MD_JSON)", [f"```json\n{t}\n```" for t in TEXTS]),
    "responses": ("instructor.from_openai(openai.OpenAI(), mode=Mode.RESPONSES_TOOLS)", CALLS),
    "anthropic": ("instructor.from_anthropic(anthropic.Anthropic())", CALLS),
}


def set_up(lab, server, script="tools", task=(), **settings):
    client, replies = SCRIPTS[script]
    server.respond = lambda seen: replies[min(len(server.seen), len(replies)) - 1]
    lab.write("app.py", APP.replace("CLIENT", client))
    tasks = [{"id": "t", "prompt": PROMPT, "instructor": "app.py:count", **dict(task)}]
    lab.experiment(tasks, **{"models": ["app.py:count"], "critics": ["raw"], "independent": False, "k": 4, **settings})


def attempts():
    return next(feedback_lab.load("out").episodes()).attempts


@pytest.mark.parametrize("script", SCRIPTS)
def test_our_requests_are_those_of_its_own_retries(lab, server, script, caplog):
    set_up(lab, server, script)
    lab.run()
    assert not caplog.records
    assert [each.passed for each in attempts()] == [False] * (len(SCRIPTS[script][1]) - 1) + [True]
    assert attempts()[-1].answer == '{"n":7}' and "n" in attempts()[0].answer
    assert lab.report()["spent"]["input_tokens"] == server.tokens()[0]
    ours, server.seen = [seen.body for seen in server.seen], []
    lab.run()
    assert not server.seen
    app = runpy.run_path("app.py")
    client, model, keywords = app["client"], app["Count"], app["keywords"]
    made = client.create(
        response_model=model, messages=[{"role": "user", "content": PROMPT}], max_retries=5, **keywords
    )
    assert (asyncio.run(made) if inspect.iscoroutine(made) else made).n == 7
    assert ours == [seen.body for seen in server.seen]


def test_another_critics_feedback_takes_the_errors_place_though_the_library_accepted(lab, server):
    set_up(lab, server, task={"contains": "pens"}, critics=["diagnostics"], k=2)
    server.respond = lambda seen: CALLS[-1]
    lab.run()
    assert attempts()[0].requirements == {"contains": False, "instructor": True}
    told = server.seen[1].items[-1]
    assert told["role"] == "tool" and attempts()[0].feedback in told["content"]


def test_it_grades_another_models_answers_with_no_call(lab, server):
    set_up(lab, server, "markdown", models=[GPT])
    lab.run()
    assert [each.passed for each in attempts()] == [False, False, False, True]
    assert "Look again" in attempts()[2].details["instructor"] and len(server.seen) == 4


def test_a_recorded_answer_and_an_image_reach_it(lab, server):
    (lab.folder / "shelf.png").write_bytes(png(1))
    lab.write("answers.jsonl", [{"task": "t", "answer": TEXTS[2]}])
    set_up(lab, server, task={"attachments": "shelf.png"}, first_answers="answers.jsonl", k=2)
    lab.run()
    assert [each["role"] for each in server.seen[0].items] == ["user", "assistant", "user"]
    assert "data:image/png;base64" in json.dumps(server.seen[0].items[0]) and "Look again" in server.seen[0].text


def test_a_reply_that_is_cut_off_is_a_failed_attempt(lab, server):
    set_up(lab, server, k=1)
    server.respond = lambda seen: Say(None, "length", calls=[("Count", '{"n')])
    lab.run()
    assert attempts()[0].incidents == ("truncated",)


def test_a_check_that_names_something_else(lab, server):
    set_up(lab, server, task={"instructor": "app.py:Count"})
    assert "must name a feedback_lab.Instructor" in lab.run(expect=2).words
