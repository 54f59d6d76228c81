"""What is paid for once, through both real SDKs."""

import itertools
import threading
from collections import Counter

import pytest

from helpers.lab import CLAUDE, GPT, wait_until, word_tasks
from helpers.server import WORDS, Server, deterministic

pytestmark = pytest.mark.slow

both_sdks = pytest.mark.parametrize("model", [GPT, CLAUDE])
CRITICS = ["verdict", "diagnostics", "llm-blind", "llm-rubric"]


def never_twice_the_same(server):
    numbers = itertools.count()
    server.respond = lambda seen: f"sample {next(numbers)}"


def calls_made(server, action):
    before = len(server.seen)
    action()
    return server.seen[before:]


@both_sdks
def test_all_arms_revise_the_same_first_answer(lab, server, model):
    never_twice_the_same(server)
    lab.experiment(2, models=[model], critics=CRITICS, histories=["full", "truncated", "summarized"])
    lab.run()
    firsts = Counter((line["task"], line["answer"]) for line in lab.log() if line["attempt"] == 1)
    assert sorted(firsts.values()) == [13, 13]
    # The bare prompt goes out once for attempt 1, and twice more for the independent arm.
    assert sum(seen.text == "Task number 1." for seen in server.seen) == 3


@both_sdks
def test_repeats_are_distinct_samples_and_a_rerun_makes_no_call(lab, server, model):
    never_twice_the_same(server)
    lab.experiment(1, models=[model], k=1, repeats=3)
    lab.run()
    log = lab.log()
    assert len(server.seen) == len({line["answer"] for line in log}) == 3
    assert calls_made(server, lab.run) == []
    assert lab.log() == log


@both_sdks
@pytest.mark.parametrize("critic", CRITICS)
def test_only_sighted_critics_reveal_requirements(lab, server, model, critic):
    server.respond = lambda seen: "no idea"
    lab.experiment(1, models=[model], critics=[critic], histories=["full", "summarized"])
    lab.run()
    leaked = any(word in seen.text for seen in server.seen for word in WORDS)
    assert leaked == (critic in ("diagnostics", "llm-rubric"))


@both_sdks
def test_an_edited_prompt_pays_only_for_its_own_arm(lab, server, model):
    server.respond = lambda seen: "alpha bravo charlie" if "be kind" in seen.text else f"hmm {len(seen.text)}"
    lab.write("coach.j2", "Be harsh on {{ answer }}")
    lab.experiment(2, models=[model], critics=["verdict", "coach.j2"], k=2)
    lab.run()
    assert lab.report()["arms"][1]["seq"][-1]["value"] == 0
    server.respond = lambda seen: "be kind" if seen.text.startswith("Help") else "alpha bravo charlie"
    lab.write("coach.j2", "Help with {{ answer }}")
    assert len(calls_made(server, lab.run)) == 2 * 2
    assert [arm["seq"][-1]["value"] for arm in lab.report()["arms"]] == [0, 1, 0]


@both_sdks
def test_a_new_arm_or_a_larger_k_pays_only_for_what_is_new(lab, server, model):
    never_twice_the_same(server)
    lab.experiment(2, models=[model], critics=["verdict"], k=2)
    assert len(calls_made(server, lab.run)) == 2 * 3
    lab.experiment(2, models=[model], critics=["verdict", "diagnostics"], k=2)
    assert len(calls_made(server, lab.run)) == 2 * 1
    lab.experiment(2, models=[model], critics=["verdict", "diagnostics"], k=3)
    assert len(calls_made(server, lab.run)) == 2 * 3
    assert lab.report()["spent"]["calls"] == len(server.seen)


@both_sdks
def test_kill_9_loses_only_the_calls_in_flight(lab, server, model):
    release, numbers = threading.Event(), itertools.count()

    def stall_after_ten(seen):
        if next(numbers) >= 10:
            release.wait(60)
        return deterministic(seen)

    server.respond = stall_after_ten
    lab.experiment(8, models=[model], critics=["verdict", "diagnostics"])
    with lab.fork("--concurrency", 3) as process:
        wait_until(lambda: len(server.seen) == 13)
        process.kill()
    release.set()
    assert lab.report()["spent"]["calls"] == 10
    assert not lab.report()["complete"]
    lab.run()
    assert len(server.seen) == lab.report()["spent"]["calls"] + 3
    lab.run(out="undisturbed")
    assert lab.untimed_log() == lab.untimed_log("undisturbed")


def test_reordered_tasks_find_their_stored_calls(lab, server):
    tasks = word_tasks(3)
    lab.experiment(tasks[:1])
    lab.run()
    lab.experiment(tasks[::-1])
    assert {seen.messages[0]["content"] for seen in calls_made(server, lab.run)} == {"Task number 2.", "Task number 3."}


def test_effort_and_endpoint_get_their_own_calls_but_a_new_key_does_not(lab, server, monkeypatch):
    other = Server()
    tables = {
        "low": {"id": GPT, "effort": "low"},
        "high": {"id": GPT, "effort": "high"},
        "elsewhere": {"id": GPT, "effort": "high", "base_url": f"{other.url}/v1"},
    }
    lab.experiment(1, models=list(tables), model=tables, k=1)
    lab.run()
    monkeypatch.setenv("OPENAI_API_KEY", "sk-another-key-entirely")
    lab.run()
    other.stop()
    assert sorted(seen.body["reasoning_effort"] for seen in server.seen) == ["high", "low"]
    assert len(other.seen) == 1


def test_an_endpoint_from_the_environment_is_part_of_the_key(lab, server, monkeypatch):
    lab.experiment(1, k=1)
    lab.run()
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/other/v1")
    assert len(calls_made(server, lab.run)) == 1


def test_no_feedback_is_bought_after_the_last_attempt(lab, server):
    never_twice_the_same(server)
    lab.experiment(1, critics=["llm-rubric"], histories=["summarized"], independent=False, k=2)
    lab.run()
    assert len(server.seen) == 4
    assert [line["feedback"] is None for line in lab.log()] == [False, True]


@both_sdks
def test_template_syntax_in_text_reaches_the_model_unchanged(lab, server, model):
    text = "{{ 3*3 }} {% b <b>&"
    server.respond = lambda seen: f"reply {text}"
    task = {"id": "t", "prompt": f"task {text}", "requirements": [{"contains": f"needle {text}"}]}
    lab.experiment([task], models=[model], critics=["llm-rubric"], histories=["summarized"], independent=False, k=2)
    lab.run()
    _, critic, summariser, revision = (seen.text for seen in server.seen)
    assert all(f"{part} {text}" in critic for part in ("task", "reply", "needle"))
    assert summariser.count(text) == 3
    assert revision.count(text) == 2
