"""The bill is forecast, true and capped. Each test keeps the server's own bill."""

import itertools
import threading

import pytest

import feedback_lab
from feedback_lab import Experiment, Model, Reply
from helpers.forked import run_pytest
from helpers.lab import CLAUDE, GPT, wait_until, word_tasks
from helpers.server import HANG_UP, Raw, Say, deterministic, error

pytestmark = pytest.mark.slow

GOOD = "alpha bravo charlie"


def priced(lab, tasks=60, price=10, table=None, **settings):
    table = {"id": GPT, "price": {"input": price, "output": price}, **(table or {})}
    lab.experiment(tasks, models=["m"], model={"m": table}, **settings)


def billing(server, *, hidden_input=0, thinking=0, output=10, price=10):
    bill = []

    def respond(seen):
        cap = seen.body.get("max_completion_tokens") or output
        given, produced = len(seen.text) // 4 + hidden_input, min(output, cap)
        bill.append((given + produced + thinking) * price / 1e6 / (2 if seen.batched else 1))
        usage = {"prompt_tokens": given, "completion_tokens": produced, "total_tokens": given + produced + thinking}
        return Say(deterministic(seen), "length" if cap < output else None, usage)

    server.respond = respond
    return bill


@pytest.mark.parametrize("flags", [(), ("--batch",), ("--until-decided",)], ids=str)
@pytest.mark.parametrize("hidden", [{"thinking": 900}, {"hidden_input": 1500}], ids=str)
def test_the_servers_own_bill_is_reported_and_within_the_limit(lab, server, flags, hidden):
    bill = billing(server, **hidden)
    priced(lab, 200, table={"max_tokens": 50})
    lab.run("--max-cost", 0.5, *flags, expect=3)
    assert 0.25 < sum(bill) <= 0.5
    assert lab.report()["spent"]["cost"] == pytest.approx(sum(bill))


def test_a_limit_for_this_command_stands_beside_the_directorys(lab, server):
    bill = billing(server, hidden_input=1000)
    priced(lab, table={"max_tokens": 20})
    for before in (0, 1):
        assert "--max-new-cost 0.3" in lab.run("--max-new-cost", 0.3, expect=3).words
        assert 0.25 * (before + 1) < sum(bill) <= 0.3 * (before + 1)
    assert "--max-cost 0.7" in lab.run("--max-new-cost", 0.3, "--max-cost", 0.7, expect=3).words
    assert sum(bill) <= 0.7


@pytest.mark.parametrize("price", [None, {"input": 1, "output": 1}])
def test_an_agents_own_cost_counts_and_overshoots_by_at_most_one_call(lab, price):
    bill, lock = [], threading.Lock()

    def agent(messages):
        with lock:
            bill.append(cost := 0.01 if len(bill) < 20 else 0.5)
        return Reply("no", input_tokens=3, output_tokens=3, cost=cost)

    experiment = Experiment(word_tasks(100), [Model("mine", function=agent, price=price)])
    for _ in range(2):
        assert feedback_lab.run(experiment, max_cost=2).data["spent"]["cost"] == pytest.approx(sum(bill))
    assert 1.5 <= sum(bill) <= 2.5 + 0.5 + 1e-9


def test_an_agent_with_no_price_and_no_cost_stops_after_one_call(lab):
    result = feedback_lab.run(Experiment(word_tasks(9), [lambda m: "no"]), max_cost=2)
    assert "Reply(text, cost=...)" in result.data["stopped"] and result.data["spent"]["calls"] == 1


def test_a_job_that_fits_its_budget_takes_few_waves_and_the_dry_run_says_how_many(lab, server):
    bill = billing(server, output=100, price=5)
    priced(lab, 120, 5)
    forecast = lab.run("--batch", "--max-cost", 1, "--dry-run", "--format", "json").json
    lab.run("--batch", "--max-cost", 1)
    assert 0.1 < sum(bill) < 0.25 and len(server.batches) <= forecast["waves"] == 4


def test_a_reply_that_a_waves_shared_cap_cuts_off_is_asked_for_again(lab, server):
    bill = billing(server, output=900, price=5)
    priced(lab, 40, 5, k=1)
    lab.run("--batch", "--max-cost", 0.2)
    assert lab.report()["arms"][0]["incidents"] == {} and sum(bill) <= 0.2


def test_waves_grow_again_after_the_queue_was_full_for_a_moment(lab, server):
    def refuse_the_first_few():
        if len(server.batches) <= 3:
            state = {"status": "failed", "errors": {"data": [{"code": "token_limit_exceeded", "message": "full"}]}}
            list(server.batches.values())[-1]["state"] = state

    server.after_batch_created = refuse_the_first_few
    lab.experiment(64, k=1)
    lab.run("--batch")
    assert [batch["size"] for batch in server.batches.values()] == [64, 32, 16, 8, 32, 24]


@pytest.mark.parametrize("model", [GPT, CLAUDE])
def test_a_batch_that_appears_late_is_paid_once(lab, server, model):
    def time_out():
        name, batch = server.batches.popitem()
        threading.Timer(1.5, server.batches.update, [{name: batch}]).start()
        return error(504)

    server.after_batch_created = time_out
    lab.experiment(3, models=[model], k=1)
    lab.run("--batch")
    assert len(server.seen) == 3


@pytest.mark.parametrize("model", [GPT, CLAUDE])
@pytest.mark.parametrize(
    "fault",
    [HANG_UP, error(503), error(429), Raw(200, {"id": "x" * 99}, cut=True), Raw(200, "<html>"), Raw(200, {})],
    ids=["dropped", "503", "429", "cut short", "a page", "no id"],
)
def test_a_batch_is_made_once_whatever_becomes_of_the_reply(lab, server, model, fault):
    server.after_batch_created = lambda: fault
    lab.experiment(2, models=[model], k=1)
    lab.run("--batch")
    assert len(server.batches) == 1 and lab.report()["spent"]["calls"] == 2


def test_another_teams_batch_of_the_same_size_is_not_taken_for_ours(lab, server):
    def add_theirs():
        ours = server.batches["batch0"]
        server.batches["theirs"], server.files["theirs"] = (
            dict(ours),
            server.files["batch0"].replace('_id": "', '_id": "x'),
        )
        ours["at"] += 30
        return HANG_UP

    server.after_batch_created = add_theirs
    lab.experiment(2, models=[CLAUDE], k=1)
    lab.run("--batch")
    assert len(server.seen) == 2


@pytest.mark.parametrize("model", [GPT, CLAUDE])
@pytest.mark.parametrize("damage", ["not found", "in a line", "after a line"])
def test_results_that_are_missing_or_cut_short_are_fetched_again(lab, server, model, damage):
    def damaged(text):
        return {
            "not found": error(404),
            "in a line": Raw(200, text[:-40]),
            "after a line": Raw(200, text.split("\n")[0]),
        }[damage]

    fetches = itertools.count()
    server.serve_file = lambda text: Raw(200, text) if next(fetches) else damaged(text)
    lab.experiment(3, models=[model], k=1)
    lab.run("--batch")
    assert len(server.seen) == 3


@pytest.mark.parametrize("model", [GPT, CLAUDE])
def test_a_batch_that_the_provider_has_lost_is_dropped_with_a_notice(lab, server, model):
    server.batches_done = False
    lab.experiment(2, models=[model], k=1, independent=False)
    with lab.fork("--batch") as process:
        wait_until(lambda: "\n" in process.err)
        assert "You can stop now" in process.err.splitlines()[0]
        process.kill()
    server.batches.clear()
    assert "no longer has 2 results" in lab.run().err


@pytest.mark.parametrize(
    ("table", "fields", "cost"),
    [
        ({}, {}, 0.0006),
        ({"extra": {"service_tier": "priority"}}, {}, 0.0012),
        ({"extra": {"service_tier": "flex"}}, {}, 0.0003),
        ({"extra": {"service_tier": "priority"}}, {"service_tier": "default"}, 0.0006),
        ({"id": "openai/some/model"}, {"usage": {"prompt_tokens": 9, "completion_tokens": 9, "cost": 0.25}}, 0.25),
    ],
)
def test_the_price_is_that_of_the_tier_used_or_the_one_that_the_server_names(lab, server, table, fields, cost):
    body = {
        "choices": [{"message": {"content": GOOD}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 1000, "completion_tokens": 1000},
    }
    server.respond = lambda seen: Raw(200, body | fields)
    lab.experiment(1, models=["m"], model={"m": {"id": GPT, **table}}, k=1)
    for _ in range(2):
        lab.run()
        assert lab.report()["spent"]["cost"] == pytest.approx(cost)


@pytest.mark.parametrize("edit", ["prompt", "history", "k", "tasks"])
@pytest.mark.long
def test_after_an_edit_the_forecast_is_within_a_quarter_of_what_the_run_makes(lab, server, edit):
    def write(prompt="Coach {{ answer }}", tasks=150, k=4, histories=("full",)):
        lab.write("coach.j2", prompt)
        lab.experiment(tasks, critics=["diagnostics", "coach.j2"], k=k, histories=list(histories))

    def forecast():
        found = lab.run("--dry-run", "--format", "json").json
        return found["new_calls"], found["new_cost"]

    write()
    lab.run()
    assert forecast() == ({"value": 0, "low": 0, "high": 0},) * 2
    before = lab.report()["spent"]
    write(
        **{
            "prompt": {"prompt": "Help with {{ answer }}"},
            "history": {"histories": ["full", "summarized"]},
            "k": {"k": 6},
            "tasks": {"tasks": 220},
        }[edit]
    )
    calls, cost = forecast()
    lab.run()
    made, paid = (lab.report()["spent"][key] - before[key] for key in ("calls", "cost"))
    print(f"{edit}: {calls} against {made}; {cost} against {paid}")
    assert calls["low"] <= made <= calls["high"] and cost["low"] <= paid <= cost["high"]
    assert (calls["value"], cost["value"]) == pytest.approx((made, paid), rel=0.25)


def test_directories_and_recordings_reuse_each_others_calls_and_keep_their_own_bills(lab, server):
    lab.experiment(4)
    lab.run(out="first")
    paid = len(server.seen)
    suite = lab.write("test_it.py", "def test_it(ablation):\n    assert ablation('experiment.toml').complete")
    for flags in (["--feedback-record", "--feedback-reuse", lab.folder / "first"], []):
        run_pytest(suite, "--rootdir", lab.folder, *flags).assert_outcomes(passed=1)
    for out, source in (("second", "first"), ("third", "__feedback__")):
        assert (
            lab.run("--reuse", lab.folder / source, "--dry-run", "--format", "json", out=out).json["new_calls"]["high"]
            == 0
        )
        lab.run("--reuse", lab.folder / source, "--max-cost", 0, out=out)
        lab.run(out=out)
        assert lab.log(out) == lab.log("first")
        assert lab.report(out)["spent"] == {"calls": 0, "input_tokens": 0, "output_tokens": 0, "cost": 0}
    assert len(server.seen) == lab.report("first")["spent"]["calls"] == paid
    assert "Cannot reuse nowhere" in lab.run("--reuse", "nowhere", expect=2).err
