"""What an agent keeps between attempts comes back to it, and is stored with its calls."""

import json
from dataclasses import replace

import pytest

from feedback_lab.models.call import Call
from feedback_lab.models.model import Model
from feedback_lab.store import Store
from feedback_lab.store.recording import Entry, Recording
from feedback_lab.types import Reply, Request, as_messages
from helpers.lab import GPT, KEY

AGENT = """
import json, os
from feedback_lab import Reply
def agent(messages):
    with open("calls.jsonl", "a") as log:
        print(json.dumps([each["state"] for each in messages if "state" in each]), file=log)
    for each in messages:
        each.get("state", {}).clear()
    return Reply(f"answer {len(messages)}", state=STATE)
"""
CALL = Call("t", 0, "actor", 2, 0, Model(GPT), Request(as_messages("Hi")))


def set_up(lab, state, **settings):
    lab.write("agent.py", AGENT.replace("STATE", state))
    table = {"agent.py:agent": {"reuse_answers": True}}
    lab.experiment(1, models=["agent.py:agent"], model=table, critics=["verdict"], independent=False, **settings)


def states_seen(lab):
    log = lab.folder / "calls.jsonl"
    lines = log.read_text().splitlines()
    log.write_text("")
    return [json.loads(line) for line in lines]


def test_states_come_back_also_from_the_store_and_from_another_run(lab):
    set_up(lab, "{'n': (len(messages),)}", k=2)
    lab.run()
    assert states_seen(lab) == [[], [{"n": [1]}]]
    set_up(lab, "{'n': (len(messages),)}", k=3)
    lab.run("--reuse", "out", out="other")
    lab.run()
    assert states_seen(lab) == [[{"n": [1]}, {"n": [3]}]] * 2
    lab.run(out="other")
    assert states_seen(lab) == []


def test_a_state_holds_no_secret(lab, server):
    set_up(lab, "{'seen': [os.environ['OPENAI_API_KEY'], '\\ud800']}", k=2)
    lab.run()
    assert states_seen(lab)[1] == [{"seen": ["[redacted]", "?"]}]
    assert not any(KEY.encode() in file.read_bytes() for file in (lab.folder / "out").iterdir())


@pytest.mark.parametrize("state", ["{1, 2}", "float('nan')"])
def test_a_state_that_is_not_json(lab, state):
    set_up(lab, state)
    assert "agent.py:agent returned a state that is not JSON" in lab.cli("run", "experiment.toml").words


def test_only_real_states_change_a_key():
    def key(*states):
        return replace(CALL, request=replace(CALL.request, states=states)).key

    assert key(None) == CALL.key
    assert len({CALL.key, key(0), key({"n": 1}), key({"n": 2})}) == 4


@pytest.mark.parametrize("state", [None, 0, "", {"key": "a\nb", "on": [1e20, "no", None, "2020-01-01"], "1": {}}])
def test_a_state_is_read_as_it_was_written(tmp_path, state):
    reply, path, store = Reply("text", key=CALL.key, state=state), tmp_path / "test_it", Store()
    Recording(path).add(Entry.of(CALL, reply))
    store.save_reply(reply, "model", 0)
    assert Recording(path).entries[CALL.key].reply == store.reply(CALL.key) == reply
    Recording(path).save()
    assert Recording(path).entries[CALL.key].reply == reply
    store.retire([CALL.key])
    store.save_reply(replace(reply, state=None), "model", 0)
    assert store.reply(CALL.key).state is None
    store.close()
