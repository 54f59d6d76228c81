"""The model calls that an agent, a check, a critic or a history makes with its own client."""

import json
import sys

import pytest

import feedback_lab
from helpers.forked import run_pytest
from helpers.lab import GPT, KEY, wait_until, word_tasks
from helpers.server import Raw, Say, deterministic, error

HEAD = """
import asyncio, concurrent.futures, pathlib, threading, time, anthropic, feedback_lab, openai
gpt, claude = openai.OpenAI(), anthropic.Anthropic()
def told(messages):
    return [{"role": "user", "content": pathlib.Path(__file__).with_name("prompt.txt").read_text()}, *messages]
def chat(messages, client=gpt, **more):
    return client.chat.completions.create(model="gpt-6-luna", messages=told(messages), **more)
def say(text):
    return chat([{"role": "user", "content": text}]).choices[0].message.content
async def later(messages):
    async with openai.AsyncOpenAI() as client:
        return (await chat(messages, client)).choices[0].message.content
CLAUDE = dict(model="claude-haiku-4-5", max_tokens=99)
"""
PLAIN = "def agent(m):\n    return chat(m).choices[0].message.content"
AGENTS = {
    "chat": PLAIN,
    "async": "agent = later",
    "its own event loop": "def agent(m):\n    return asyncio.run(later(m))",
    "chat stream": "def agent(m):\n    return ''.join(c.choices[0].delta.content or '' for c in chat(m, stream=True))",
    "responses": "def agent(m):\n    return gpt.responses.create(model='gpt-6-luna', input=told(m)).output_text",
    "responses stream": "def agent(m):\n"
    "    events = gpt.responses.create(model='gpt-6-luna', input=told(m), stream=True)\n"
    "    return ''.join(getattr(each, 'delta', '') for each in events)",
    "anthropic": "def agent(m):\n    return claude.messages.create(messages=told(m), **CLAUDE).content[-1].text",
    "anthropic stream": "def agent(m):\n    with claude.messages.stream(messages=told(m), **CLAUDE) as s:\n"
    "        return s.get_final_text()",
    "three calls": "def agent(m):\n    gpt.embeddings.create(model='text-embedding-3-small', input=str(told(m)))\n"
    "    return say(str(m)) + say(str(m))",
    "one async client on many loops": "shared = openai.AsyncOpenAI()\nasync def ask(m):\n"
    "    return (await chat(m, shared)).choices[0].message.content\ndef agent(m):\n    return asyncio.run(ask(m))",
    "a pool of threads": "def agent(m):\n"
    "    return concurrent.futures.ThreadPoolExecutor().submit(say, str(m)).result()",
    "the SDK through the gateway": "def agent(m):\n"
    "    return chat(m, openai.OpenAI(**feedback_lab.gateway())).choices[0].message.content",
    "the gateway": "import json, urllib.request as u\ndef agent(m):\n    ours = feedback_lab.gateway()\n"
    "    body = json.dumps({'model': 'gpt-6-luna', 'messages': told(m)}).encode()\n"
    "    key = {'Authorization': 'Bearer ' + ours['api_key']}\n"
    "    sent = u.Request(ours['base_url'] + '/chat/completions', body, key)\n"
    "    return json.load(u.urlopen(sent))['choices'][0]['message']['content']",
}


def set_up(lab, code, tasks=2, agent=(), **settings):
    lab.write("app.py", HEAD + code)
    lab.write("prompt.txt", "Be brief.")
    table = {"id": "app.py:agent", **dict(agent)}
    lab.experiment(tasks, **{"models": ["mine"], "model": {"mine": table}, "k": 2, **settings})


def with_gpt_at(**price):
    return {"mine": {"id": "app.py:agent"}, GPT: {"price": price}}


def spent(lab):
    found = lab.report()["spent"]
    return found["calls"], found["input_tokens"], found["output_tokens"]


def warnings(lab):
    return [each for each in lab.report()["warnings"] if "reuse_answers" in each]


@pytest.mark.parametrize("name", AGENTS)
def test_calls_are_metered_free_again_and_new_after_an_edit(lab, server, name):
    set_up(lab, AGENTS[name], critics=["diagnostics", "verdict"])
    lab.run()
    first, answers = len(server.seen), [line["answer"] for line in lab.log()]
    assert spent(lab) == (first, *server.tokens()) and first >= 6
    assert lab.report()["spent"]["cost"] > 0 and all(answers)
    lab.run()
    assert (len(server.seen), spent(lab)[0], warnings(lab)) == (first, first, [])
    assert [line["answer"] for line in lab.log()] == answers
    lab.write("prompt.txt", "Be long.")
    lab.run()
    assert spent(lab) == (len(server.seen), *server.tokens())
    assert not {line["answer"] for line in lab.log()} & set(answers)


def test_an_attempt_is_charged_for_its_calls_and_shows_them(lab, server):
    set_up(lab, "def agent(m):\n    return say('Plan.') + say('Plan.')", 1, k=1)
    lab.run()
    assert len(server.seen) == 2
    for episode in feedback_lab.load("out").episodes():
        used = episode.attempts[0].usage["actor"]
        assert (used.calls, used.input_tokens, used.output_tokens) == (2, *server.tokens())
    assert "Actor's prompt 2 of 2, user" in lab.cli("show", "out", "t1", "--prompts").out


def test_an_edited_agent_is_a_new_version_of_its_arm(lab, server):
    set_up(lab, PLAIN, independent=False)
    for prompt, ending in (("One.", ""), ("One.", ""), ("Two.", ""), ("Two.", ".upper()")):
        lab.write("prompt.txt", prompt)
        lab.write("app.py", HEAD + PLAIN + ending)
        lab.run()
    assert lab.cli("compare", "out", "diagnostics:v1", "diagnostics:v3").status == 0
    assert lab.cli("compare", "out", "diagnostics:v1", "diagnostics:v4").status == 2


def test_a_header_that_may_choose_the_model_is_part_of_a_request(lab, server):
    for route, trace in (("cheap", "1"), ("cheap", "2"), ("good", "3")):
        headers = {"x-route": route, "x-request-id": trace}
        set_up(lab, PLAIN.replace("chat(m)", f"chat(m, extra_headers={headers})"), 1, k=1)
        lab.run()
    assert [seen.headers["x-route"] for seen in server.seen] == ["cheap", "good"]


def test_the_budget_counts_an_agents_tools_and_stops_before_it_cuts_its_thinking(lab, server):
    tools = "tools=[{'type': 'function', 'function': {'name': 'f', 'description': 'word ' * 9000}}]"
    set_up(lab, PLAIN.replace("chat(m)", f"chat(m, {tools})"), 1, model=with_gpt_at(input=10, output=0))
    lab.run("--max-cost", "0.05", expect=3)
    call = "claude.messages.create(messages=m, model='c', max_tokens=4000, thinking={'budget_tokens': 3000})"
    set_up(lab, f"def agent(m):\n    return {call}", 1, {"price": {"input": 0, "output": 10}})
    assert "does not cover the thinking" in lab.run("--max-cost", "0.02", expect=3).words
    assert not server.seen


@pytest.mark.parametrize("ending", ["raise ValueError('gave up')", "return 'alpha bravo charlie'"])
def test_the_budget_holds_an_agent_that_catches_every_error(lab, server, ending):
    loop = "def agent(m):\n    for n in range(60):\n        try:\n            say(f'{m} {n}')\n"
    set_up(
        lab,
        f"{loop}        except Exception:\n            pass\n    {ending}",
        4,
        model=with_gpt_at(input=30, output=1),
    )
    assert "--max-cost 0.03" in lab.run("--max-cost", "0.03", expect=3).words
    given, produced = server.tokens()
    assert 0.01 < (given * 30 + produced) / 1e6 == pytest.approx(lab.report()["spent"]["cost"])
    assert lab.report()["spent"]["cost"] <= 0.03
    assert not any(line.get("passed") for line in lab.log())


def test_a_stored_rerun_needs_no_money(lab, server):
    set_up(lab, PLAIN)
    lab.run()
    lab.run("--max-new-cost", "0")


def test_a_budget_needs_the_price_of_the_model_that_an_agent_calls(lab, server):
    set_up(lab, PLAIN.replace("chat(m)", "gpt.chat.completions.create(model='in-house', messages=m)"))
    assert "needs a price for openai/in-house" in lab.run("--max-cost", "1", expect=2).words
    assert not server.seen
    tables = {"mine": {"id": "app.py:agent"}, "openai/in-house": {"price": {"input": 1, "output": 1}}}
    lab.experiment(1, models=["mine"], model=tables)
    lab.run("--max-cost", "1")
    assert lab.report()["spent"]["cost"] == pytest.approx(sum(server.tokens()) / 1e6)


CATCHING = "def agent(m):\n    try:\n        return say('Hi.')\n    except Exception:\n        return 'Sorry.'"


@pytest.mark.parametrize("code", [PLAIN, CATCHING])
def test_a_providers_faults_mean_what_they_mean_for_our_own_calls(lab, server, code):
    set_up(lab, code, 1, k=1, independent=False)
    faults = [error(429, "slow down", {"retry-after": "0"})] * 4
    server.respond = lambda seen: faults.pop() if faults else "alpha"
    lab.run(out="limited")
    assert lab.log("limited")[0]["answer"] == "alpha"
    server.seen, server.respond = [], lambda seen: error(429, "No credit.", type="insufficient_quota")
    assert "out of credit" in lab.run(expect=3, out="spent").words and len(server.seen) == 1
    server.respond = lambda seen: error(500, "broken", {"retry-after": "0"})
    lab.cli("run", "experiment.toml", "--out", "broken")
    assert "HTTP 500" in next(feedback_lab.load("broken").episodes()).error


def test_an_outage_is_no_score_though_the_agent_goes_on(lab, server):
    set_up(lab, CATCHING.replace("'Sorry.'", "say('Again.')"), 1, k=1)
    server.respond = lambda seen: error(500, "broken", {"retry-after": "0"}) if "Hi." in seen.text else "alpha"
    lab.run(expect=3)
    assert "HTTP 500" in next(feedback_lab.load("out").episodes()).error
    assert feedback_lab.Loop.load("experiment.toml").run(word_tasks(1)[0]).answer == "alpha"


@pytest.mark.parametrize(
    ("rest", "stop", "said"),
    [("open('missing.txt')", "length", "FileNotFoundError"), ("json.loads(text)", None, "makes it a failed attempt")],
)
def test_an_agents_own_error_is_shown(lab, server, rest, stop, said):
    set_up(lab, f"import json\ndef agent(m):\n    text = say('Hi.')\n    return {rest}", 1, k=1)
    server.respond = lambda seen: Say("Yes", stop)
    assert said in lab.run(expect=3).words


def test_a_request_that_is_turned_down_reaches_the_agent_which_may_fall_back(lab, server):
    code = "def agent(m):\n    try:\n        return chat(m, seed=1)\n"
    code += "    except openai.BadRequestError:\n        return say('Hi.')"
    set_up(lab, code, 1, k=1)
    server.respond = lambda seen: error(400, "seed is not supported") if "seed" in seen.body else "alpha"
    lab.run()
    assert lab.log()[0]["answer"] == "alpha" and spent(lab)[0] == 1


def test_a_stream_that_breaks_off_is_never_an_answer(lab, server):
    set_up(lab, AGENTS["chat stream"], 1, k=1)
    half = Raw(200, 'data: {"choices": [{"delta": {"content": "al"}}]}\n\n', {"Content-Type": "text/event-stream"})
    server.respond = lambda seen: "alpha" if len(server.seen) > 1 else half
    lab.run()
    assert lab.log()[0]["answer"] == "alpha"


def test_a_reply_that_was_cut_off_is_a_failed_attempt_though_the_agent_raises(lab, server):
    set_up(lab, "import json\ndef agent(m):\n    return json.loads(say('Hi.'))", 1, k=1)
    server.respond = lambda seen: Say('{"a', "length")
    lab.run()
    assert next(feedback_lab.load("out").episodes()).attempts[0].incidents == ("truncated",)


def test_an_agent_that_timed_out_pays_for_nothing_more(lab, server):
    code = "def agent(m):\n    time.sleep(0.3)\n    try:\n        return say('Hi.')\n"
    code += "    finally:\n        open('ended', 'w').close()"
    set_up(lab, code, 1, {"timeout": 0.05}, k=1)
    assert "did not finish" in lab.cli("run", "experiment.toml").words
    wait_until((lab.folder / "ended").exists)
    assert not server.seen


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("def agent(m):\n    return 'alpha'", "no model call that we could see"),
        ("async def agent(m):\n    return say('Hi.')", "a client that blocks"),
        (
            "def agent(m):\n    (t := threading.Thread(target=say, args='b')).start(), t.join()\n    return say('a')",
            "thread",
        ),
    ],
)
def test_calls_that_cannot_be_seen_are_said_once_and_their_cost_is_unknown(lab, server, code, said):
    set_up(lab, code)
    lab.run()
    [warning] = warnings(lab)
    assert said in warning and "cost is unknown" in warning
    assert lab.report()["spent"]["cost"] is None
    assert all(each.attempts[0].usage["actor"].cost is None for each in feedback_lab.load("out").episodes())


VARYING = "def agent(m):\n    return say(f'{m} {time.time_ns()}')"


def test_requests_that_differ_from_run_to_run_are_said_once(lab, server):
    set_up(lab, VARYING)
    lab.run()
    assert not warnings(lab)
    lab.run()
    [warning] = warnings(lab)
    assert "other requests than in the last run" in warning


def test_reuse_answers_keeps_them_until_the_version_changes(lab, server):
    def run(version):
        server.seen = []
        set_up(lab, VARYING, agent={"reuse_answers": True, "version": version})
        lab.run()
        assert not warnings(lab)
        return len(server.seen), [each.attempts[0].usage for each in feedback_lab.load("out").episodes()]

    calls, usage = run("1")
    assert calls and run("1") == (0, usage) and run("2")[0]


COMPONENTS = """
def check(answer):
    try:
        return "alpha" in say(f"Grade {answer}"), "Not good."
    except Exception:
        return False
def critic(context):
    return say(f"Review {context.answer}")
async def history(context):
    return context.replay([], await later([{"role": "user", "content": f"Sum up {context.turns[-1].feedback}"}]))
"""
OWN_PARTS = {"models": [GPT], "critics": ["app.py:critic"], "histories": ["app.py:history", "full"], "k": 3}
CHECKED = [{**task, "python": "app.py:check"} for task in word_tasks(3)]


def test_those_of_a_check_a_critic_and_a_history_are_metered_and_stored_too(lab, server):
    set_up(lab, COMPONENTS + PLAIN, CHECKED, **OWN_PARTS)
    assert "placeholder" not in lab.run("--dry-run").words and not server.seen
    lab.run()
    assert spent(lab) == (len(server.seen), *server.tokens())
    attempts = [each for episode in feedback_lab.load("out").episodes() for each in episode.attempts]
    assert {role for each in attempts for role in each.usage} == {"actor", "judge", "critic", "history"}
    assert all(each.exchanges[0].prompt[-1]["content"] == f"Grade {each.answer}" for each in attempts)
    server.seen = []
    lab.run()
    assert not server.seen


@pytest.mark.slow
def test_on_a_cluster_they_pass_through_the_runs_own_process(lab, server):
    from distributed import LocalCluster

    critic = "import openai\ndef critic(context):\n    client, said = openai.OpenAI(), context.answer\n"
    lab.write("critic.py", f"{critic}    return client.responses.create(model='gpt-6.2-sol', input=said).output_text")
    lab.experiment(1, critics=["critic.py:critic"], independent=False)
    lab.run("--dry-run")
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=1, **local) as cluster:
        lab.run("--cluster", cluster.scheduler_address)
    assert spent(lab) == (len(server.seen), *server.tokens())
    assert "/v1/responses" in {seen.path for seen in server.seen}


def test_a_remote_tools_credentials_are_not_stored(lab, server):
    tool = {"type": "mcp", "server_label": "shop", "authorization": "t0ken-of-the-shop-9f8e7d6c"}
    set_up(lab, AGENTS["responses"].replace("told(m)", f"told(m), tools=[{tool}]"), 1, k=1)
    lab.run()
    assert server.seen[0].body["tools"] == [tool]
    assert not any(b"t0ken" in file.read_bytes() for file in (lab.folder / "out").iterdir())


def test_verify_pays_once_for_a_checks_own_calls(lab, server):
    set_up(lab, COMPONENTS + PLAIN, [{**CHECKED[0], "reference": "alpha bravo charlie"}])
    assert [lab.cli("verify", "experiment.toml").status for _ in range(2)] == [0, 0]
    assert len(server.seen) == 1


def test_a_fault_that_a_check_swallows_is_no_verdict_for_any_arm(lab, server):
    set_up(lab, COMPONENTS + PLAIN, CHECKED[:1], **OWN_PARTS)
    server.respond = lambda seen: error(400, "No.") if "Grade" in seen.text else deterministic(seen)
    lab.cli("run", "experiment.toml", "--out", "out")
    assert all(each.error and not each.attempts for each in feedback_lab.load("out").episodes())


def test_outside_an_attempt_nothing_changes(lab, server):
    import openai

    set_up(lab, PLAIN, 1, k=1)
    lab.run()
    server.seen, hello = [], [{"role": "user", "content": "Hi."}]
    for _ in range(2):
        openai.OpenAI().chat.completions.create(model="gpt-6-luna", messages=hello)
    assert len(server.seen) == 2 and feedback_lab.gateway() == {}


def test_a_loop_in_production_counts_them_and_keeps_none(lab, server):
    set_up(lab, PLAIN, k=1)
    loop, [task] = feedback_lab.Loop.load("experiment.toml"), word_tasks(1)
    outcomes = [loop.run(task), loop.run(task)]
    assert sum(each.usage.input_tokens for each in outcomes) == server.tokens()[0] and len(server.seen) == 2


COMMAND = """
import json, os, sys, urllib.error, urllib.request
def post(url, key, body):
    try:
        return json.load(urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), key)))
    except urllib.error.HTTPError as error:
        return error.code
url, token = os.environ["OPENAI_BASE_URL"], {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
body = {"model": "gpt-6-luna", "messages": json.load(sys.stdin)}
print("A log line.", file=sys.stderr)
"""
ASKING = COMMAND + 'print(post(url + "/chat/completions", token, body)["choices"][0]["message"]["content"])'


def set_up_command(lab, code, **settings):
    lab.write("agent.py", code)
    lab.experiment(
        2, **{"models": ["mine"], "model": {"mine": {"command": [sys.executable, "-S", "agent.py"]}}, **settings}
    )


@pytest.mark.slow
def test_a_command_answers_through_the_gateway(lab, server):
    set_up_command(lab, ASKING, k=2, independent=False)
    lab.run()
    lab.run()
    assert spent(lab) == (len(server.seen), *server.tokens())
    assert {line["answer"] for line in lab.log()} == {deterministic(seen) for seen in server.seen}
    assert {seen.headers["authorization"] for seen in server.seen} == {f"Bearer {KEY}"}


@pytest.mark.slow
def test_the_gateway_needs_the_token_and_passes_on_only_model_calls(lab, server):
    tries = """
claude = os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", {"x-api-key": os.environ["ANTHROPIC_API_KEY"]}
found = [post(url + "/chat/completions", key, body) for key in ({}, {"Authorization": "Bearer other"})]
found += [post(url + path, token, body) for path in ("/batches", "/../files/chat/completions")]
found += [post(claude[0].replace("/v1", ""), claude[1], {**body, "max_tokens": 8})["type"]]
found += [post(*claude, {**body, "max_tokens": 9})["type"], url.rpartition(":")[0]]
print(json.dumps([*found, any(value.startswith("sk-test") for value in os.environ.values())]))
"""
    set_up_command(lab, COMMAND + tries, k=1)
    lab.run()
    assert json.loads(lab.log()[0]["answer"]) == [401, 401, 404, 404, "message", "message", "http://127.0.0.1", False]
    assert {(seen.path, seen.headers["x-api-key"]) for seen in server.seen} == {("/v1/messages", KEY)}


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["function", "command", "reused"])
def test_a_suite_replays_with_no_key_and_notices_an_edit(lab, server, monkeypatch, kind):
    set_up(lab, COMPONENTS + PLAIN, CHECKED[:1], {"reuse_answers": kind == "reused"}, critics=["app.py:critic"])
    if kind == "command":
        set_up_command(lab, ASKING, k=1)
    lab.write("test_loop.py", "def test_it(ablation):\n    assert ablation('experiment.toml').complete\n")
    assert run_pytest("--feedback-record").ret == 0
    server.seen = []
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    # A recording replays whatever the address, and this one leads nowhere but to our own server.
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/elsewhere/v1")
    replayed = run_pytest()
    assert replayed.ret == 0 and "unused" not in replayed.stdout.str()
    lab.write("prompt.txt", "Be long.")
    lab.write("agent.py", ASKING.replace("gpt-6-luna", "gpt-6.2-sol"))
    edited = run_pytest()
    assert edited.ret == 1 and "is not recorded" in edited.stdout.str() and not server.seen
