"""A pydantic-ai agent as the actor, through the real OpenAI SDK."""

import asyncio
import json
import pickle
import re
import subprocess
import sys

import pytest

import feedback_lab
from feedback_lab import Experiment, Model, Task
from feedback_lab.agents.pydantic_agent import PydanticAI
from feedback_lab.errors import EpisodeError
from feedback_lab.support.plugins import load_object
from helpers.lab import GPT
from helpers.server import Raw, Say, error
from helpers.suites import text_of

pytestmark = pytest.mark.slow

PROMPT = "How many are in stock?"
APP = """
from pydantic import BaseModel, Field
from pydantic_ai import Agent, ModelRetry, NativeOutput, PromptedOutput, RunContext
class Count(BaseModel):
    n: int = Field(ge=0)
class Apology(BaseModel):
    why: str
agent = Agent(
    "openai-chat:gpt-4.1-mini", output_type=OUTPUT, instructions="Count.", system_prompt="Be exact.", retries=5
)
@agent.system_prompt
def shop() -> str:
    return "The shop is open."
@agent.tool_plain
def stock(item: str) -> dict:
    if item == "?":
        raise ModelRetry("Name the item.")
    return {"item": item, "count": 7, "note": None}
@agent.output_validator
def enough(ctx: RunContext, output):
    if "7" not in str(output):
        raise ModelRetry(f"Look again: {ctx.prompt} " + "It is more. " * 60)
    return output
"""
OWN_RETRY = {"critics": ["raw"], "histories": ["full"], "revise_note": "", "independent": False, "k": 4}


def final(arguments):
    return [("final_result", arguments)]


LOOK = [("stock", '{"item": "pens"}')]
RIGHT, WRONG = '{"n": 7}', '{"n": 1}'
SCRIPTS = {
    "tool output": ("Count", [LOOK, final(WRONG), LOOK, final('{"n": 2}'), final(RIGHT)]),
    "text output": ("str", [LOOK, "One.", LOOK, "Two.", "It is 7."]),
    "schema failure": ("Count", [LOOK, final('{"n": "few"}'), final('{"n": -1}'), final(RIGHT)]),
    "broken JSON": ("Count", [LOOK, final('{"n": '), final(RIGHT)]),
    "text in place of the tool": ("Count", [LOOK, "Seven.", final(RIGHT)]),
    "native output": ("NativeOutput(Count)", [LOOK, '{"n": -1}', "few", WRONG, RIGHT]),
    "prompted output": ("PromptedOutput(Count)", [LOOK, '{"n": "few"}', WRONG, RIGHT]),
    "a list": ("list[int]", [LOOK, final('{"response": [1]}'), final('{"response": [7]}')]),
    "a tool's own retry": ("Count", [[("stock", '{"item": "?"}')], LOOK, final(WRONG), final(RIGHT)]),
    "a tool beside the output": ("Count", [LOOK + final(WRONG), final(RIGHT)]),
}


def scripted(steps):
    """Each step is a text, or a list of tool calls. The step is chosen by the length of the conversation."""

    def respond(seen):
        turn = sum(each["role"] == "assistant" for each in seen.body["messages"])
        step = steps[min(turn, len(steps) - 1)]
        message = {"role": "assistant", "content": step}
        if isinstance(step, list):
            calls = [
                {"id": f"call_{turn}_{n}", "type": "function", "function": {"name": name, "arguments": arguments}}
                for n, (name, arguments) in enumerate(step)
            ]
            message = {"role": "assistant", "content": None, "tool_calls": calls}
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if isinstance(step, list) else "stop"}
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        head = {"id": "c", "object": "chat.completion", "created": 1, "model": "gpt-4.1-mini"}
        return Raw(200, {**head, "choices": [choice], "usage": usage})

    return respond


def set_up(lab, server, output, steps, task=None, **settings):
    server.respond = scripted(steps)
    lab.write("app.py", APP.replace("OUTPUT", output))
    tasks = [{"id": "t", "prompt": PROMPT, "pydantic_ai": "app.py:agent", **(task or {})}]
    lab.experiment(tasks, **{"models": ["app.py:agent"], **OWN_RETRY, **settings})


def bodies(server):
    sent, server.seen = [each.body for each in server.seen], []
    return sent


def by_itself(lab, server):
    asyncio.run(load_object("app.py:agent", lab.folder).run(PROMPT))
    return bodies(server)


def attempts(lab):
    return next(feedback_lab.load(lab.folder / "out").episodes()).attempts


@pytest.mark.parametrize("script", SCRIPTS)
def test_our_requests_are_those_of_the_agents_own_retries(lab, server, script):
    output, steps = SCRIPTS[script]
    set_up(lab, server, output, steps)
    lab.run()
    ours = bodies(server)
    assert len(ours) == len(steps)
    assert ours == by_itself(lab, server)
    assert [each.passed for each in attempts(lab)][-2:] == [False, True]
    assert sum(each.usage["actor"].input_tokens for each in attempts(lab)) == 100 * len(steps)


@pytest.mark.parametrize(("output", "step", "role"), [("Count", final(RIGHT), "tool"), ("str", "7", "user")])
def test_another_checks_feedback_goes_back_though_the_library_accepted(lab, server, output, step, role):
    set_up(lab, server, output, [LOOK, step], {"contains": "pens"}, critics=["diagnostics"], k=2)
    lab.run()
    *_, looked, answered, told = [each for each in bodies(server)[-1]["messages"] if each["role"] != "system"]
    assert (looked["role"], answered["role"], told["role"]) == ("tool", "assistant", role)
    assert "pens" in told["content"]
    assert attempts(lab)[0].requirements == {"contains": False, "pydantic_ai": True}


@pytest.mark.parametrize("script", ["tool output", "text output", "schema failure", "native output"])
def test_another_critic_replaces_the_librarys_message(lab, server, script):
    set_up(lab, server, *SCRIPTS[script], critics=["verdict"], k=2)
    lab.run()
    sent = json.dumps(bodies(server)[-1]["messages"])
    assert attempts(lab)[0].feedback in sent
    assert not re.search("Look again|Input should", sent)


@pytest.mark.parametrize(
    ("output", "recorded", "steps"),
    [
        ("Count", WRONG, [final(WRONG), final(RIGHT)]),
        ("Count", '{"n": -1}', [final('{"n": -1}'), final(WRONG), final(RIGHT)]),
        ("str", "One.", ["One.", "Two.", "7"]),
        ("list[int]", "[1]", [final('{"response":[1]}'), final('{"response":[7]}')]),
    ],
)
def test_a_recorded_answer_is_revised_as_if_the_agent_had_given_it(lab, server, output, recorded, steps):
    set_up(lab, server, output, steps, first_answers="answers.jsonl")
    lab.write("answers.jsonl", [{"task": "t", "answer": recorded}])
    lab.run()
    ours, own = (re.sub(r"call_\w+", "id", json.dumps(each)) for each in (bodies(server), by_itself(lab, server)[1:]))
    assert ours == own


def test_a_turn_of_the_task_is_not_taken_for_an_answer(lab, server):
    chat = [{"role": "user", "content": "Hi."}, {"role": "assistant", "content": "Hello."}]
    chat += [{"role": "user", "content": PROMPT}]
    set_up(lab, server, "str", ["", "One.", "7"], {"prompt": chat})
    lab.run()
    sent = [[each for each in body["messages"] if each["role"] in ("user", "assistant")] for body in bodies(server)]
    assert [each[:3] for each in sent] == [chat, chat]


def test_a_turn_of_the_task_stays_one_when_the_prompt_holds_no_answer(lab, server):
    chat = [{"role": "user", "content": "Hi."}, {"role": "assistant", "content": "Hello."}]
    chat += [{"role": "user", "content": PROMPT}]
    set_up(lab, server, "str", ["One."], {"prompt": chat}, histories=["feedback-only"], independent=True, k=2)
    lab.run()
    sent = [[each for each in body["messages"] if each["role"] in ("user", "assistant")] for body in bodies(server)]
    assert [each[:2] for each in sent] == [chat[:2]] * 3
    assert all(each[2]["content"].startswith(PROMPT) for each in sent)


def test_the_validators_grade_another_models_answers_with_no_call(lab, server):
    set_up(lab, server, "[Apology, Count]", [], models=[GPT])
    answers = ["Seven.", WRONG, RIGHT]
    server.respond = lambda seen: answers[len(seen.messages) // 2]
    lab.run()
    first, second, third = attempts(lab)
    assert not first.passed and third.passed
    assert second.details["pydantic_ai"] == f"Look again: {PROMPT} " + "It is more. " * 60
    assert not any("tools" in body for body in bodies(server))


def test_another_agents_verdict_is_not_taken_from_the_state(lab, server):
    set_up(lab, server, "str", ["7"], {"pydantic_ai": "strict.py:agent"}, k=1)
    lab.write("strict.py", APP.replace("OUTPUT", "str").replace('"7" not in', '"8" not in'))
    lab.run()
    assert not attempts(lab)[0].passed


def test_only_an_edit_makes_new_calls(lab, server):
    def calls_in_a_new_process():
        done = subprocess.run([sys.executable, "-m", "feedback_lab", "run", "experiment.toml", "--out", "out"])
        assert done.returncode == 0
        return len(bodies(server))

    set_up(lab, server, *SCRIPTS["tool output"])
    assert [calls_in_a_new_process(), calls_in_a_new_process()] == [5, 0]
    lab.run()
    lab.run()
    assert not server.seen
    # Only the requests that an edit reaches are paid for again.
    for old, new, calls in [
        ("Count.", "Add.", 5),
        ('"count": 7', '"count": 8', 4),
        ("Look again", "No", 3),
        ("ge=0", "ge=1", 5),
    ]:
        lab.write("app.py", (lab.folder / "app.py").read_text().replace(old, new))
        lab.run()
        assert len(bodies(server)) == calls, old


def test_the_object_in_python_with_deps(lab, server):
    from pydantic_ai import Agent, ModelRetry

    agent = Agent("openai-chat:gpt-4.1-mini", deps_type=str)

    @agent.output_validator
    def says_the_word(context, output):
        if context.deps not in output:
            raise ModelRetry(f"Say {context.deps}.")
        return output.upper()

    def run(actor):
        tasks = [{"id": "t", "prompt": "Name pens", "pydantic_ai": actor}]
        [episode] = feedback_lab.run(Experiment(tasks=tasks, models=[actor], **OWN_RETRY), "out").episodes()
        return [each.feedback or each.answer for each in episode.attempts], len(bodies(server))

    server.respond = scripted(["ink", "pens"])
    assert run(PydanticAI(agent, "pens")) == (["Say pens.", "PENS"], 2)
    assert run(PydanticAI(agent, "pens")) == (["Say pens.", "PENS"], 0)
    assert run(PydanticAI(agent, "ink")) == (["INK"], 0)
    assert run(PydanticAI(agent, make_deps=lambda prompt: prompt.split()[-1])) == (["Say pens.", "PENS"], 0)
    agent = Agent("openai-chat:gpt-4.1-mini")
    assert run(agent) == (["ink"], 0)
    priced = Model("mine", function=agent, price={"input": 1e4, "output": 0})
    experiment = Experiment(tasks=[{"id": "t", "prompt": "Hi", "contains": "ink"}], models=[priced], **OWN_RETRY)
    [episode] = feedback_lab.run(experiment, "priced").episodes()
    assert episode.attempts[0].usage["actor"].cost == 1


def test_a_prompt_that_is_too_long_leaves_the_task_unsolved(lab, server):
    set_up(lab, server, "str", [])
    too_long = error(400, "This model's maximum context length is 8 tokens.", code="context_length_exceeded")
    server.respond = lambda seen: too_long if "One." in seen.text else scripted(["One."])(seen)
    lab.run()
    [episode] = feedback_lab.load("out").episodes()
    assert episode.out_of_context and not episode.error


def test_a_worker_reads_verdicts_from_states(lab, server):
    set_up(lab, server, "str", ["One."])
    adapter, task = PydanticAI(load_object("app.py:agent", lab.folder)), Task("t", PROMPT).messages
    shipped, reply = pickle.loads(pickle.dumps(adapter)), asyncio.run(adapter(task))
    assert asyncio.run(shipped.objection(task, reply.text, reply.state)).startswith("Look again")
    assert not re.search("timestamp|run_id", json.dumps(reply.state))
    with pytest.raises(EpisodeError, match="without --cluster"):
        asyncio.run(shipped.objection(task, "7", None))


def test_a_check_that_names_no_agent(lab, server):
    set_up(lab, server, "str", [], {"pydantic_ai": "app.py:Count"})
    assert "must name a pydantic-ai Agent" in lab.run(expect=2).words


def test_other_experiments_do_not_import_the_library(lab, server):
    lab.experiment(1)
    code = "import sys, feedback_lab; feedback_lab.run('experiment.toml'); assert 'pydantic_ai' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_cluster_gives_the_live_log(lab, server):
    from distributed import LocalCluster

    set_up(lab, server, *SCRIPTS["tool output"])
    lab.run(out="live")
    live = bodies(server)
    local_only = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=1, **local_only) as cluster:
        lab.run("--cluster", cluster.scheduler_address)
    assert bodies(server) == live
    assert lab.untimed_log() == lab.untimed_log("live")


def test_a_recording_replays_with_no_key_and_can_be_reused(lab, server, monkeypatch):
    def run_pytest(*flags):
        done = subprocess.run([sys.executable, "-m", "pytest", *flags], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout

    set_up(lab, server, *SCRIPTS["schema failure"])
    lab.write("app.py", (lab.folder / "app.py").read_text().replace("retries=5", "defer_model_check=True"))
    lab.write("test_loop.py", "def test_it(ablation):\n    assert ablation('experiment.toml').complete\n")
    run_pytest("--feedback-record")
    [recording] = lab.folder.glob("__feedback__/*/*.calls")
    assert len(bodies(server)) == 4
    assert server.url not in text_of(recording)
    monkeypatch.delenv("OPENAI_API_KEY")
    run_pytest()
    lab.run("--reuse", recording)
    assert not server.seen and attempts(lab)[-1].passed


ESCALATING = """
@agent.output_validator
def patient(ctx: RunContext, output):
    if not ctx.last_attempt:
        raise ModelRetry(f"Try {ctx.retry} of {ctx.max_retries}.")
    return output
"""


@pytest.mark.parametrize(("output", "step"), [("Count", final(RIGHT)), ("str", "7")])
@pytest.mark.parametrize("history", ["full", "feedback-only"])
def test_a_validator_sees_the_retries_of_the_agents_own_loop(lab, server, output, step, history):
    set_up(lab, server, output, [step], histories=[history])
    lab.write("app.py", (lab.folder / "app.py").read_text().replace("retries=5", "retries=2") + ESCALATING)
    lab.run()
    assert [each.feedback for each in attempts(lab)] == ["Try 0 of 2.", "Try 1 of 2.", None]
    assert history != "full" or bodies(server) == by_itself(lab, server)


def test_k_may_pass_the_agents_own_limit(lab, server):
    set_up(lab, server, "str", ["One."])
    lab.write("app.py", (lab.folder / "app.py").read_text().replace("retries=5", "retries=0"))
    lab.run()
    assert ["Look again" in each.details["pydantic_ai"] for each in attempts(lab)] == [True] * 4


@pytest.mark.parametrize("output", ["NativeOutput(list[int])", "PromptedOutput(list[int])"])
def test_a_list_as_native_or_prompted_output(lab, server, output):
    set_up(lab, server, output, ['{"response": [1]}', '{"response": [7]}'])
    lab.run()
    assert [(each.answer, each.passed) for each in attempts(lab)] == [("[1]", False), ("[7]", True)]
    lab.write("answers.jsonl", [{"task": "t", "answer": "[7]"}])
    set_up(lab, server, output, [], first_answers="answers.jsonl")
    lab.run()
    assert attempts(lab)[0].passed


def test_a_run_that_waits_for_a_deferred_tool_is_no_pass(lab, server):
    set_up(lab, server, "[str, DeferredToolRequests]", [LOOK])
    code = (lab.folder / "app.py").read_text().replace("tool_plain", "tool_plain(requires_approval=True)")
    lab.write("app.py", f"from pydantic_ai import DeferredToolRequests\n{code}".replace('"7" not in str(output)', "0"))
    lab.cli("run", "experiment.toml", "--out", "out")
    [episode] = feedback_lab.load("out").episodes()
    assert not episode.solved and "deferred tool" in episode.error


def test_a_cut_off_reply_a_rate_limit_and_a_spent_quota(lab, server):
    set_up(lab, server, "str", [], k=1)
    faults = [error(429, "slow down", {"retry-after": "0"})] * 4
    server.respond = lambda seen: faults.pop() if faults else Say("It is 7, and", "length")
    lab.run()
    assert attempts(lab)[0].incidents == ("truncated",)
    server.respond = lambda seen: error(429, "No credit.", type="insufficient_quota")
    assert "out of credit" in lab.run(out="spent", expect=3).words
