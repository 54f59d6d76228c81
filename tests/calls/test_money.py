"""Prices, and a budget that holds."""

import time

import pytest

from helpers.lab import CLAUDE, GPT, word_tasks
from helpers.server import Say, deterministic, error

pytestmark = pytest.mark.slow

GOOD = "alpha bravo charlie"
A_DOLLAR_PER_THOUSAND = {"input": 1000, "output": 1000}


def priced(lab, tasks=20, table=None, **settings):
    table = {"id": GPT, "price": A_DOLLAR_PER_THOUSAND, "max_tokens": 20, **(table or {})}
    lab.experiment(tasks, models=["m"], model={"m": {k: v for k, v in table.items() if v is not None}}, **settings)


@pytest.mark.parametrize(
    ("model", "usage", "cost"),
    [
        (
            CLAUDE,
            {
                "input_tokens": 10,
                "cache_creation_input_tokens": 1000,
                "cache_read_input_tokens": 2000,
                "output_tokens": 100,
            },
            0.00196,
        ),
        (
            GPT,
            {
                "prompt_tokens": 3010,
                "prompt_tokens_details": {"cached_tokens": 2000, "cache_write_tokens": 1000},
                "completion_tokens": 100,
                "completion_tokens_details": {"reasoning_tokens": 60},
            },
            (10 * 0.1 + 2000 * 0.01 + 1000 * 0.125 + 100 * 0.5) / 1e6,
        ),
    ],
)
def test_cached_and_reasoning_tokens_are_counted_as_each_provider_does(lab, server, model, usage, cost):
    server.respond = lambda seen: Say(GOOD, usage=usage)
    lab.experiment(1, models=[model], k=1)
    lab.run()
    assert lab.report()["spent"] == {
        "calls": 1,
        "input_tokens": 3010,
        "output_tokens": 100,
        "cost": pytest.approx(cost),
    }


@pytest.mark.parametrize("model", ["openai/gpt-oss-20b", "openai/deepseek-r1:8b", "anthropic/claude-unheard-of"])
def test_an_unknown_price_is_unknown_until_the_user_gives_one(lab, server, model):
    priced(lab, 1, {"id": model, "price": None})
    assert "cost unknown" in lab.run().out
    assert lab.report()["spent"]["cost"] is None
    calls = len(server.seen)
    assert "needs a price" in lab.run("--max-cost", 1, expect=2).err
    priced(lab, 1, {"id": model})
    lab.run("--max-cost", 1)
    spent = lab.report()["spent"]
    assert spent["cost"] == pytest.approx((spent["input_tokens"] + spent["output_tokens"]) / 1000)
    assert lab.report()["arms"][0]["cost"][-1]["cost"] > 0
    assert len(server.seen) == calls


def test_missing_usage_makes_the_cost_unknown_and_still_counts_against_the_budget(lab, server):
    server.respond = lambda seen: Say("no", usage=False)
    priced(lab)
    assert "their tokens are estimated" in lab.run("--max-cost", 3, expect=3).words
    assert lab.report()["spent"]["cost"] is None
    assert len(server.seen) < 3 / 0.02


def test_spend_adds_up_over_resumes_in_the_report_and_against_the_budget(lab, server):
    server.respond = lambda seen: Say(GOOD, usage={"prompt_tokens": 90, "completion_tokens": 10})
    priced(lab, 12, k=1)
    lab.run("--max-cost", 0.75, expect=3)
    assert lab.report()["spent"]["cost"] == pytest.approx(0.7)
    lab.run("--max-cost", 0.92, expect=3)
    spent = lab.report()["spent"]
    assert (spent["input_tokens"] + spent["output_tokens"], spent["cost"]) == (900, pytest.approx(0.9))


@pytest.mark.parametrize("table", [{}, {"max_tokens": None}, {"id": CLAUDE, "max_tokens": None}])
def test_the_budget_holds_with_calls_in_flight_and_leaves_whole_trials(lab, server, table):
    def slow(seen):
        time.sleep(0.005)
        return deterministic(seen)

    server.respond = slow
    priced(lab, 60, table, critics=["verdict", "diagnostics"])
    assert "--max-cost" in lab.run("--max-cost", 4, "--concurrency", 64, expect=3).err
    report = lab.report()
    assert 3.5 < report["spent"]["cost"] <= 4
    [finished] = {arm["episodes"] for arm in report["arms"]}
    assert {arm["errors"] for arm in report["arms"]} == {60 - finished}
    assert len({seen.messages[0]["content"] for seen in server.seen}) <= finished + 1
    lab.run()
    assert len(server.seen) == lab.report()["spent"]["calls"]
    lab.run(out="undisturbed")
    assert lab.untimed_log() == lab.untimed_log("undisturbed")


def test_a_reply_cut_short_by_the_budget_is_billed_but_is_no_attempt(lab, server):
    def wordy(seen):
        cap = seen.body["max_completion_tokens"]
        return Say(GOOD, "length" if cap < 500 else None, {"prompt_tokens": 5, "completion_tokens": min(cap, 500)})

    server.respond = wordy
    priced(lab, 1, {"max_tokens": 1000}, k=1)
    lab.run("--max-cost", 0.3, expect=3)
    assert 0.2 < lab.report()["spent"]["cost"] <= 0.3
    assert lab.log() == []
    lab.run("--max-cost", 2)
    assert lab.report()["arms"][0]["incidents"] == {}


def test_each_arm_is_costed_as_if_it_had_run_alone(lab, server):
    lab.experiment(5, critics=["diagnostics", "llm-rubric"], histories=["full", "summarized"])
    lab.run()
    lab.experiment(5, critics=["llm-rubric"], histories=["summarized"], independent=False)
    lab.run(out="alone")
    in_matrix, spent = lab.report()["arms"][3]["cost"][-1], lab.report("alone")["spent"]
    assert {key: in_matrix[key] * 5 for key in spent} == pytest.approx(spent)
    assert set(in_matrix["roles"]) == {"actor", "critic", "history"}


@pytest.mark.parametrize("passing", [True, False])
def test_a_dry_run_spends_nothing_and_its_bounds_are_reached(lab, server, passing):
    def respond(seen):
        return f'{{"met": {str(passing).lower()}}}' if seen.model == "judge" else f"sample {passing or id(seen)}"

    server.respond = respond
    tasks = [
        {"id": f"t{n}", "prompt": "Go.", "requirements": [{"rubric": f"Is good {i}"} for i in range(n)]} for n in (1, 2)
    ]
    lab.experiment(
        tasks,
        critics=["verdict", "llm-rubric"],
        histories=["full", "summarized"],
        judge="openai/judge",
        repeats=2,
        confirmations=0,
    )
    preview = lab.run("--dry-run").out
    assert not server.seen and not (lab.folder / "out").exists()
    assert all(
        part in preview
        for part in ("llm-rubric/summarized@", "--- critic llm-rubric", "--- judge", "--- history summarized")
    )
    lab.run()
    bound = next(line for line in preview.splitlines() if line.startswith("least" if passing else "most"))
    assert int(bound.split()[1]) == len(server.seen)


def test_the_budgets_own_cap_changes_no_result(lab, server):
    def small_context(seen):
        if "max_completion_tokens" in seen.body and "1" in seen.text:
            return error(400, "This model's maximum context length is 8192 tokens.")
        return Say(GOOD, "length")

    server.respond = small_context
    priced(lab, 2, {"max_tokens": None}, k=1)
    lab.run("--max-cost", 100)
    assert [(line["passed"], line["incidents"]) for line in lab.log()] == [(True, ["truncated"])] * 4


def test_a_reply_that_broke_off_is_billed(lab, server):
    server.respond = lambda seen: Say(GOOD, "error" if len(server.seen) == 1 else None)
    priced(lab, 1, k=1)
    lab.run()
    assert lab.report()["spent"]["calls"] == 2 and lab.log()[0]["usage"]["actor"]["calls"] == 1


def test_a_stopped_rerun_shows_no_old_figure_and_loses_no_stored_trial(lab, server):
    server.respond = lambda seen: "no"
    tasks = word_tasks(3)
    priced(lab, tasks)
    lab.run()
    priced(lab, [{**tasks[0], "prompt": "Edited."}, *tasks[1:]])
    lab.run("--max-cost", 0, expect=3)
    assert {line["task"] for line in lab.log()} == {"t2", "t3"}
