"""`improve`, through the command line and the real SDK. Every model is scripted."""

import hashlib
import json
import re
import signal
import threading
from pathlib import Path

import pytest

import feedback_lab
from helpers.forked import Forked
from helpers.lab import wait_until
from helpers.server import Say, error

SEED = "CRITIC {{ task }} {{ answer }} {% for each in failed %}{{ each.description }} {% endfor %}\nBe brief.\n"
BETTER = f"{SEED}Name each fault.\n"
PROPOSER = "openai/gpt-6-sol"


def roll(text):
    """It depends on the text alone, so that a resumed search meets the same luck."""
    return hashlib.sha256(text.encode()).digest()[0] / 256


def tasks(count):
    requirements = [
        {"id": "sign", "contains": "Zanzibar", "description": "Signs off with the name of the island office"},
        {"id": "plain", "not_contains": "wow"},
        {"id": "hidden", "contains": "Quokka", "held_out": True, "description": "Mentions the mascot"},
    ]
    prompts = [f"Reply to ticket {n} about the late delivery of a kettle." for n in range(count)]
    return [
        {"id": f"t{n}", "prompt": p, "reference": "Golden Zanzibar Quokka", "requirements": requirements}
        for n, p in enumerate(prompts)
    ]


class World:
    """Feedback helps only if the critic's prompt says to name each fault. The proposer gives its templates in turn."""

    def __init__(self, *templates, good="Zanzibar Quokka"):
        self.templates, self.good, self.proposals = templates, good, []

    def __call__(self, seen):
        if "<current_prompt>" in seen.text:
            self.proposals.append(seen.text)
            template = self.templates[min(len(self.proposals), len(self.templates)) - 1]
            return f"I see a pattern. <template>{template}</template>"
        if "CRITIC" in seen.text:
            return f"{'Sign it.' if 'Name each fault' in seen.text else 'No.'} {roll(seen.text)}"
        told = "Sign it" in seen.messages[-1]["content"]
        if roll(seen.messages[0]["content"] + "again" * (len(seen.messages) > 1)) < (0.95 if told else 0.2):
            return self.good if told else "Zanzibar Quokka"
        return "Quokka"


@pytest.fixture
def improve(lab, server):
    lab.write("coach.j2", SEED)
    lab.experiment(tasks(30), critics=["coach.j2"], k=2, independent=False)

    def run(*flags, expect=0, out="out", target=("--critic", "coach"), form="json"):
        output = lab.cli("improve", "experiment.toml", *target, "--out", out, "--format", form, *flags)
        assert output.status == expect, output.words
        return output.json if form == "json" and expect != 2 else output

    return run


def test_a_better_prompt_is_found_proved_on_sealed_tasks_and_written_to_a_new_file(lab, server, improve):
    server.respond = world = World(BETTER)
    found = improve("--proposer", PROPOSER, "--candidates", 2)
    assert (found["verdict"], found["comparison"]["verdict"], found["comparison"]["tasks"]) == (
        "improved",
        "better",
        15,
    )
    comment, prompt = Path(found["prompt"]).read_text().split("\n", 1)
    assert (
        comment.startswith("{# From feedback-lab improve")
        and prompt == BETTER
        and (lab.folder / "coach.j2").read_text() == SEED
    )
    assert found["spent"]["calls"] == len(server.seen) and found["spent"]["cost"] > 0 and not found["trades"]
    assert {seen.model for seen in server.seen if "<current_prompt>" in seen.text} == {"gpt-6-sol"}

    read = "\n".join(world.proposals)
    shown = {f"t{number}" for number in re.findall(r"ticket (\d+)", read)}
    assert shown and shown.isdisjoint(found["sealed"]["tasks"])
    assert "island office): a fault was never repaired" in read and "mascot" not in read and "Golden" not in read
    revised = {re.search(r"ticket \d+", seen.text)[0] for seen in server.seen if "CRITIC" in seen.text}
    assert all(roll(f"Reply to {ticket} about the late delivery of a kettle.") >= 0.2 for ticket in revised)

    paid = len(server.seen)
    printed = improve("--proposer", PROPOSER, "--candidates", 2, form="table")
    assert (
        len(server.seen) == paid and printed.out.startswith("Improved.") and "Candidate 1: took the lead" in printed.err
    )
    added = "<ins>Name each fault.</ins>"
    texts = printed.out, lab.cli("report", "out").out, (lab.folder / "out" / "report.html").read_text()
    for text, line in zip(texts, ("+Name each fault.", "+Name each fault.", added), strict=True):
        assert line in text and "it has been tried already" in text and "were sealed: they were kept" in text
        assert "@@" not in text

    assert (lab.folder / "out" / "report.html").read_text().startswith("<!doctype html>")
    lab.experiment(tasks(30), critics=["coach.j2", found["prompt"]], k=2, independent=False)
    lab.run()
    assert lab.report()["recommendation"]["arm"].startswith("coach-new") and lab.report()["improvement"] == found
    assert added in (lab.folder / "out" / "report.html").read_text()
    assert not any("{#" in seen.text or seen.text.startswith("\n") for seen in server.seen)

    # A review leads with the sealed figure, since the other tasks are those that the prompt was tuned on.
    for version, (edit, opening) in enumerate((("", "**The"), ("Be kind.", "**Before it was edited, the")), 2):
        lab.write("coach.j2", Path(found["prompt"]).read_text() + edit)
        lab.run()
        review = lab.cli("compare", "out", f"coach:v{version}", "coach:v1", "--format", "markdown").out
        assert review.split("\n\n")[1].startswith(
            f"{opening} prompt from improve solved 100% of 15 tasks that the search"
        )


@pytest.mark.parametrize("rows", [tasks(4), tasks(18), [tasks(4)[n % 4] | {"id": n} for n in range(40)]])
def test_with_too_few_tasks_to_show_a_gain_it_stops_first_and_says_how_many_it_needs(lab, server, rows):
    lab.write("coach.j2", SEED)
    lab.experiment(rows, critics=["coach.j2"], k=2)
    refused = lab.cli("improve", "experiment.toml", "--critic", "coach")
    assert refused.status == 2 and "needs at least 20 different tasks" in refused.words and not server.seen


def test_keep_says_what_gain_is_ruled_out_and_each_use_of_the_sealed_tasks_is_counted(lab, server, improve):
    for use, remark in enumerate(("Be kind.", "Be firm."), 1):
        server.respond = World(SEED + remark)
        lab.write("mine.j2", f"{remark}<current_prompt>{{{{ prompt }}}}")
        found = improve("--candidates", 1, "--max-calls", 220, "--proposer-prompt", "mine.j2")
        assert (found["verdict"], found["prompt"], found["sealed"]["use"]) == ("keep", None, use)
        assert f"more than {found['comparison']['high'] * 100:.1f} points is ruled out" in found["text"]
    assert found["comparison"]["look"] >= 2 and "on these sealed tasks 2 times" in lab.cli("report", "out").words
    renumbered = [task | {"id": f"t{39 - number}"} for number, task in enumerate(tasks(40))]
    lab.experiment(renumbered, critics=["coach.j2"], k=2, seed=7)
    later = {f"t{39 - int(task[1:])}" for task in improve("--max-calls", 0)["sealed"]["tasks"]}
    assert {task for task in later if int(task[1:]) < 30} == set(found["sealed"]["tasks"])


def test_bad_candidates_are_refused_before_any_call_is_made_with_them(server, improve):
    bad = {
        "does not render": f"{SEED}BAD {{% if",
        "cannot see 'rubric'": f"{SEED}BAD {{{{ rubric }}}}",
        "does not render (line 3": f"{SEED}BAD {{{{ earlier[-1].answer }}}}",
        "no longer shows the answer": SEED.replace("{{ answer }}", "BAD {% if false %}{{ answer }}{% endif %}"),
        "no longer shows the failed requirements": "BAD {{ task }} {{ answer }}",
        "from a task": f"{SEED}BAD Ask about the LATE delivery of a kettle!",
        "from a requirement": f"{SEED}BAD {{{{ 'zanzibar' }}}}",
        '"golden zanzibar quokka" from a reference': f"{SEED}BAD Say golden Zanzibar Quokka.",
        "reads the reference": f"{SEED}BAD {{{{ reference }}}}",
        "the limit is": f"{SEED}BAD {'and so on ' * 200}",
    }
    server.respond = world = World(*bad.values())
    found = improve("--candidates", len(bad))
    for reason, candidate in zip(bad, found["candidates"], strict=True):
        assert candidate["outcome"].startswith("refused") and reason in candidate["outcome"]
    assert (found["verdict"], found["comparison"], found["sealed"]["use"]) == ("keep", None, 0)
    assert "golden" not in world.proposals[-1].lower() and "copied wording" in world.proposals[-1]
    assert not any("BAD" in seen.text and "<current_prompt>" not in seen.text for seen in server.seen)


def test_a_candidate_may_do_what_the_users_prompt_does_and_no_more(lab, server, improve):
    seed = "CRITIC {{ answer }} {{ metadata.tone }} {% if attempt > 1 %}{{ failed }}{% endif %}"
    lab.write("coach.j2", seed)
    lab.experiment([task | {"metadata": {"tone": "x", "gold": "y"}} for task in tasks(30)], critics=["coach.j2"], k=2)
    peeks = [seed + each for each in ("{{ metadata.gold }}", "{{ metadata.get('gold') }}", "{{ metadata }}")]
    server.respond = World(*peeks, seed.replace("answer", "answer | upper | tojson"))
    outcomes = [each["outcome"] for each in improve("--candidates", 4, "--max-calls", 120)["candidates"]]
    assert outcomes[:3] == ["refused: it reads metadata that your prompt does not"] * 3 and "refused" not in outcomes[3]


def test_a_candidate_that_always_meets_errors_stops_the_search_only_once(server, improve):
    world = World(f"{SEED}BOOM", BETTER)
    server.respond = lambda seen: error(400, "no") if seen.text.rstrip().endswith("BOOM") else world(seen)
    assert improve("--candidates", 2, expect=3)["stopped"]
    found = improve("--candidates", 2)
    assert (found["verdict"], found["candidates"][0]["outcome"]) == (
        "improved",
        "refused: every episode with it met an error",
    )


def test_a_blind_critic_stays_blind(lab, server, improve):
    lab.write("coach.j2", "CRITIC {{ task }} {{ answer }}")
    lab.experiment(tasks(30), critics=["coach"], critic={"coach": {"type": "llm-blind", "prompt": "coach.j2"}}, k=2)
    server.respond = world = World(SEED)
    assert "cannot see 'failed'" in improve("--candidates", 1)["candidates"][0]["outcome"]
    assert "a fault was never repaired" in world.proposals[0] and "island" not in world.proposals[0]


def test_a_candidate_that_loses_held_out_requirements_gives_way_to_one_that_does_not(server, improve):
    world = World(f"{BETTER}Drop the rest.", f"{BETTER}Be kind to the author.")

    def respond(seen):
        if "Drop the rest" in seen.text and "<current_prompt>" not in seen.text:
            return "Zanzibar" if len(seen.messages) > 1 else "Drop the rest."
        return world(seen)

    server.respond = respond
    found = improve("--candidates", 2)
    assert found["candidates"][0]["outcome"] == "refused: it loses held-out requirements"
    assert (found["verdict"], found["finalist"]) == ("improved", 2) and "mascot" not in world.proposals[1]


@pytest.mark.parametrize("losing", [15, 2], ids=["shown", "beyond the margin"])
def test_a_gain_that_costs_the_sealed_tasks_held_out_requirements_is_not_accepted(lab, server, improve, losing):
    sealed = improve("--max-calls", 0, out="first")["sealed"]["tasks"][:losing]
    fair, lossy = World(BETTER), World(BETTER, good="Zanzibar")
    server.respond = lambda seen: (lossy if any(f"ticket {id[1:]} " in seen.text for id in sealed) else fair)(seen)
    found = improve("--candidates", 1)
    assert (found["verdict"], found["prompt"], found["comparison"]["verdict"]) == ("keep", None, "better")
    assert (found["besides"]["held_out"]["high"] < 0) == (losing == 15)
    said = "But it loses held-out requirements" if losing == 15 else "more than the margin"
    assert said in found["text"] and not (lab.folder / "out" / "prompts").exists()


def with_a_template(lab, rows, text="No.", **settings):
    critic = {"coach": {"type": "template", "text": text, **settings.pop("critic", {})}}
    lab.experiment(rows, critics=["coach"], critic=critic, k=2, independent=False, **settings)


def test_a_template_with_no_model_is_improved_by_the_actors_model(lab, server, improve):
    with_a_template(lab, tasks(30), "No. {{ answer }}")
    server.respond = world = World("Sign it.")
    found = improve("--candidates", 1)
    assert found["verdict"] == "improved" and "with no model in between" in world.proposals[0]
    lab.experiment(tasks(30), critics=["new"], critic={"new": {"type": "template", "prompt": found["prompt"]}}, k=2)
    lab.run()
    assert {line["feedback"] for line in lab.log()} == {"Sign it.", None}


def test_the_proposer_sees_both_outcomes_the_verdicts_the_critics_prompt_and_whole_edits(server, improve):
    long_edit = f"{SEED}{'Take care. ' * 30}And so to the end."
    server.respond = world = World(long_edit, BETTER, SEED)
    improve("--candidates", 2, "--max-calls", 200)
    first, second = world.proposals
    assert '<episode outcome="solved">' in first and '<episode outcome="unsolved">' in first
    assert "- failed: sign (Signs off" in first and "- met: sign (Signs off" in first and "- met: plain" in first
    assert re.search(r"<critic_was_shown>\nCRITIC Reply to ticket \d+ .* Quokka Signs off", first)
    assert f"\n+{long_edit.splitlines()[-1]}\n" in second and re.search(r"It solved \d+ of \d+ cases, against", second)


def codes(**more):
    return [{"id": f"t{n}", "prompt": f"Give code {n}.", "equals": f"XK{n}Z{n * 7}", **more} for n in range(24)]


def repeats_a_code(world):
    return lambda seen: world(seen) if "<current_prompt>" in seen.text else [*re.findall(r"XK\w+", seen.text), "?"][0]


@pytest.mark.parametrize(
    ("seed", "candidate", "reason"),
    [
        ("No.", "{{ failed[0].description }}", "its feedback gives away a gold value"),
        ("No. {{ metadata.gold | length }}", "{{ metadata.gold | list | join('-') }}", "would give the actor a gold"),
        ("No.", "{{ 'XK3' ~ 'Z21' }}", 'copies "xk3z21"'),
    ],
)
def test_a_template_that_gives_the_answer_away_is_refused(lab, server, improve, seed, candidate, reason):
    rows = [row | {"metadata": {"gold": row["equals"]}} for row in codes()]
    with_a_template(lab, rows, seed, critic={"hide_reference": False})
    server.respond = repeats_a_code(world := World(candidate))
    found = improve("--candidates", 1)
    assert found["verdict"] == "keep" and reason in found["candidates"][0]["outcome"]
    assert "XK" not in world.proposals[0]


def test_a_critic_that_leaks_only_on_sealed_tasks_is_not_accepted(lab, server, improve):
    lab.write("coach.j2", seed := "CRITIC {{ task }} {{ reference }}")
    critic = {"coach": {"type": "llm-rubric", "prompt": "coach.j2", "hide_reference": False}}
    lab.experiment([row | {"reference": row["equals"]} for row in codes()], critics=["coach"], critic=critic, k=2)
    sealed, world = improve("--max-calls", 0, out="first")["sealed"]["tasks"], World(f"{seed} Spell it out.")

    def respond(seen):
        tells = "Spell it" in seen.text and any(f"code {id[1:]}." in seen.text for id in sealed)
        return "No." if seen.text.startswith("CRITIC") and not tells else repeats_a_code(world)(seen)

    server.respond = respond
    found = improve("--candidates", 1)
    assert (found["verdict"], found["comparison"]["verdict"]) == ("keep", "better") and "gives away" in found["text"]
    assert "[hidden]" in world.proposals[0] and "XK" not in world.proposals[0]


def test_the_wording_of_a_tools_error_is_improved(lab, server, improve):
    tools = [{"name": "refund", "parameters": {"type": "object", "properties": {"amount": {"type": "number"}}}}]
    calls = [{"name": "refund", "arguments": {"amount": 43210 + n}} for n in range(24)]
    rows = [{"id": f"t{n}", "prompt": f"Order {n} came broken.", "tool_call": call} for n, call in enumerate(calls)]
    with_a_template(lab, rows, tools=str(lab.write("tools.json", json.dumps(tools))), critic={"hide_reference": False})
    world = World("Look the price up. {{ failed[0].description | upper }}", "Look the price up.")

    def respond(seen):
        if "tools" not in seen.body:
            return world(seen)
        amount = 43210 + int(re.search(r"Order (\d+)", seen.text)[1]) if "Look the price up" in seen.text else 1
        return Say(None, calls=[("refund", json.dumps({"amount": amount}))])

    server.respond = respond
    found = improve("--candidates", 2)
    assert found["verdict"] == "improved" and "gives away" in found["candidates"][0]["outcome"]
    assert 'calling these tools: [{"name": "refund"' in world.proposals[0] and "432" not in world.proposals[0]


def test_an_agent_is_never_asked_to_propose_for_a_template(lab, server, improve):
    lab.write("app.py", "def agent(messages):\n    return 'Zanzibar' * ('Sign it' in messages[-1]['content']) or 'Hi'")
    with_a_template(lab, tasks(24), models=["app.py:agent"])
    assert "--proposer MODEL" in improve(expect=2).err
    server.respond = World("Sign it.")
    assert improve("--candidates", 1, "--proposer", PROPOSER)["verdict"] == "improved" and len(server.seen) == 1


@pytest.mark.parametrize(("flag", "limit"), [("--max-calls", 7), ("--max-calls", 90), ("--max-cost", 0.002)])
def test_the_budget_is_hard_over_all_reruns(lab, server, improve, flag, limit):
    server.respond = World(*(f"{BETTER}{'Truly. ' * n}" for n in range(30)))
    found = improve(flag, limit)
    assert improve(flag, limit) == found
    for allowed in (limit, limit * 2):
        spent = improve(flag, allowed)["spent"]
        assert 0 < (len(server.seen) if flag == "--max-calls" else spent["cost"]) <= allowed
        assert spent["calls"] == len(server.seen)


@pytest.mark.slow
def test_a_killed_and_resumed_search_equals_an_unbroken_one(lab, server, improve):
    lab.experiment(tasks(50), critics=["coach.j2"], k=2, independent=False)
    world, release, flags = World(BETTER), threading.Event(), ("--max-calls", "320", "--candidates", "2")
    server.respond = world
    unbroken = improve(*flags, out="unbroken")
    assert unbroken["verdict"] == "improved"
    server.respond = lambda seen: (len(server.seen) <= stall_at or release.wait(60)) and world(seen)
    for calls in (30, unbroken["spent"]["calls"] - 50):
        stall_at = len(server.seen) + calls
        with Forked(
            "-m", "feedback_lab", "improve", "experiment.toml", "--critic", "coach", "--out", "out", *flags
        ) as run:
            wait_until(lambda limit=stall_at: len(server.seen) > limit)
            run.send_signal(signal.SIGKILL)
    release.set()
    resumed = improve(*flags)
    assert resumed | {"prompt": None} == unbroken | {"prompt": None}
    assert Path(resumed["prompt"]).read_text() == Path(unbroken["prompt"]).read_text()


def test_an_error_is_never_a_score(lab, server, improve):
    world = World(SEED + "Be kind.")

    def failing_for_the_users_prompt(seen):
        fails = "CRITIC" in seen.text and "<current" not in seen.text and "Be kind" not in seen.text
        return error(400, "no") if fails and roll(seen.text) < 0.5 else world(seen)

    server.respond = failing_for_the_users_prompt
    found = improve("--candidates", 1, "--max-calls", 200, expect=3)
    assert (found["verdict"], found["complete"]) == ("keep", False) and found["errors"] > 5
    assert 0 < found["candidates"][0]["cases"] < 12 and found["comparison"]["low"] < -0.3


def test_a_stop_gives_no_verdict_and_the_search_resumes(server, improve):
    world = World(BETTER)
    server.respond = lambda seen: (
        error(429, "quota", type="insufficient_quota") if len(server.seen) > 40 else world(seen)
    )
    stopped = improve("--candidates", 1, expect=3)
    assert stopped["text"].startswith("No verdict yet") and stopped["comparison"] is None
    server.respond = world
    assert improve("--candidates", 1)["verdict"] == "improved"


@pytest.mark.parametrize(("keeps_the_point", "verdict"), [(True, "improved"), (False, "keep")])
def test_a_summarys_prompt_is_improved_only_if_it_saves_tokens_with_no_loss(lab, keeps_the_point, verdict):
    seed = "SUM {% for turn in turns %}{{ turn.feedback }}{% endfor %} at length"

    async def model(messages):
        text = messages[-1]["content"]
        if "<current_prompt>" in text:
            assert re.search(r"took \d+ tokens on average.*get it: \d+ by the actor, \d+ by the history", text, re.S)
            return f"<template>{seed.replace('at length', 'in short')}</template>"
        if text.startswith("SUM"):
            return "Sign it. " + "And so on. " * 40 if "at length" in text else "Sign it." if keeps_the_point else "No."
        return "Zanzibar" if "Sign it" in text else "Hello"

    histories = {"histories": ["summarized"], "history": {"summarized": {"prompt": str(lab.write("sum.j2", seed))}}}
    experiment = feedback_lab.Experiment(tasks(100), {"m": model}, k=2, **histories)
    found = feedback_lab.improve(experiment, history="summarized", candidates=1, max_calls=500)
    assert found.verdict == verdict and "fewer tokens" in str(found)
    assert found.prompt is None if verdict == "keep" else "in short" in found.prompt.read_text()


def test_a_combined_critic_is_refused_with_what_to_do(lab, server, improve):
    lab.experiment(tasks(30), critics=["coach"], critic={"coach": {"type": "combined", "parts": ["raw", "llm-blind"]}})
    assert "Improve one of its parts on its own" in improve(expect=2).words and not server.seen


def test_no_proposal_is_paid_for_if_no_summary_is_ever_written(lab, server, improve):
    lab.experiment(tasks(80), histories=["summarized"], history={"summarized": {"last": 1}}, k=3)
    server.respond = lambda seen: "Zanzibar" if len(seen.messages) > 1 else "Hello"
    assert "no episode needed a summary" in improve(target=("--history", "summarized"))["text"]
    assert not any("<current_prompt>" in seen.text for seen in server.seen)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ((), "Name one prompt to improve"),
        (("--critic", "cooch"), "Did you mean 'coach'"),
        (("--history", "full"), "has no prompt to improve"),
        (("--critic", "coach", "--proposer", "gpt-6-sol"), "Did you mean 'openai/gpt-6-sol'"),
        (("--critic", "coach", "--proposer-prompt", "coach.j2"), "coach.j2, line 1: this prompt cannot see"),
        (("--critic", "coach", "--seal", "1"), "--seal"),
        (("--critic", "coach", "--proposer", "openai/unlisted", "--max-cost", "1"), "price"),
    ],
)
def test_bad_input_is_refused_with_nothing_spent(server, improve, flags, said):
    assert said in improve(*flags, target=(), expect=2).err and not server.seen


def test_the_proposer_may_be_a_model_table_that_nothing_else_names(lab, server, improve):
    server.respond = World(SEED + "Name each fault.")
    lab.experiment(tasks(30), critics=["coach.j2"], k=2, independent=False, model={"big": {"id": PROPOSER}})
    improve("--proposer", "big", "--candidates", 1)
    assert {seen.body["model"] for seen in server.seen if "<current_prompt>" in seen.text} == {PROPOSER.split("/")[1]}
