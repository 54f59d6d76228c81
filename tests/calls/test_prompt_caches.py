"""Our cache marks never make a bill larger than no marks would."""

import asyncio
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedback_lab.calls import cache_account
from feedback_lab.calls.cache_account import CacheAccount
from feedback_lab.types import Reply, Request
from helpers.clock import run_on_a_fast_clock
from helpers.forked import run_python
from helpers.lab import CLAUDE, GPT, ROOT
from helpers.server import Say

RULES = "Be kind. " * 600


class Cache:
    """Bills by the character, as Claude does by the token."""

    def __init__(self, shortest=4000, lasts=300):
        self.shortest, self.lasts, self.used_at, self.bill, self.plain = shortest, lasts, {}, 0, 0

    async def send(self, request):
        now, text = asyncio.get_running_loop().time(), "".join(each["content"] for each in request.messages)
        marks = [text[:point] for point in request.cache_points if point >= self.shortest]
        assert len(request.cache_points) <= 4
        read = max((len(each) for each in marks if now - self.used_at.get(each, -1e9) < self.lasts), default=0)
        written = max(map(len, marks), default=0) - read
        self.plain += len(text)
        self.bill += len(text) + 0.25 * written - 0.9 * read
        await asyncio.sleep(2)
        self.used_at |= {each: now for each in marks if len(each) >= read}
        return Reply("", "done", len(text), 1, read, written)


def share_of_the_bill(cache, episodes, concurrency=4):
    async def episode(account, slots, start, system, task, size, attempts, pause):
        await asyncio.sleep(start)
        question = f"{task}" * size
        messages = [{"role": "system", "content": "s" * system}, {"role": "user", "content": question}]
        points = ()
        for attempt in range(attempts):
            points = (*points[-1:], sum(len(each["content"]) for each in messages))
            request = Request(tuple(messages), recurring=question, cache_points=points)
            async with account.queued(request, cache.send) as send, slots:
                await send(request)
            messages += [{"role": "assistant", "content": "a" * 3000}, {"role": "user", "content": f"{pause}{attempt}"}]
            await asyncio.sleep(pause)

    async def everything():
        one = partial(episode, CacheAccount(), asyncio.Semaphore(concurrency))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(cache_account, "_SECONDS_TO_GATHER", (0.02, 0.02))
            await asyncio.gather(*(one(*each) for each in episodes))

    run_on_a_fast_clock(everything())
    return cache.bill / cache.plain


EPISODES = st.tuples(
    st.sampled_from([0, 0, 1, 100, 700]),
    st.sampled_from([0, 5000, 20000]),
    st.integers(0, 3),
    st.sampled_from([10, 5000, 40000]),
    st.integers(1, 4),
    st.sampled_from([0, 1, 400]),
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(EPISODES, min_size=1, max_size=8), st.sampled_from([4000, 16000]), st.sampled_from([1, 4]))
def test_no_order_or_timing_of_calls_makes_the_marks_lose_money(episodes, shortest, concurrency):
    assert share_of_the_bill(Cache(shortest), episodes, concurrency) <= 1


def test_savings_pay_for_marking_a_history():
    assert share_of_the_bill(Cache(), [(0, 0, task // 2, 5000, 6, task % 2) for task in range(8)]) < 0.55


def test_marks_stop_when_a_server_charges_for_them_and_never_reads_them():
    assert share_of_the_bill(Cache(lasts=0), [(0, 20000, task, 10, 1, 0) for task in range(200)]) < 1.01


def with_rules(lab, model, **table):
    prompts = ([{"role": "system", "content": RULES}, {"role": "user", "content": f"Task {n}."}] for n in range(3))
    tasks = [{"id": f"t{n}", "prompt": prompt, "contains": "yes"} for n, prompt in enumerate(prompts)]
    lab.experiment(tasks, models=["m"], model={"m": {"id": model, **table}}, k=1)


def test_claude_gets_a_mark_on_a_system_prompt_that_calls_share(lab, server):
    server.respond = lambda seen: Say(
        "yes", usage={"input_tokens": 5, "output_tokens": 1, "cache_read_input_tokens": 999}
    )
    with_rules(lab, CLAUDE)
    lab.run()
    marked = [{"type": "text", "text": RULES, "cache_control": {"type": "ephemeral"}}]
    assert [seen.body["system"] for seen in server.seen] == [marked] * 3


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_gpt_keeps_its_own_cache(lab, server, api):
    with_rules(lab, GPT, api=api)
    lab.run()
    assert all("prompt_cache_breakpoint" in str(seen.body) for seen in server.seen)
    assert not any("prompt_cache_options" in seen.body for seen in server.seen)


@pytest.mark.parametrize("model", [GPT, CLAUDE])
@pytest.mark.parametrize(("table", "flags"), [({}, ["--batch"]), ({"cache": False}, [])])
def test_a_batch_has_no_marks_and_nor_has_a_model_without_a_cache(lab, server, model, table, flags):
    with_rules(lab, model, **table)
    lab.run(*flags)
    assert len(server.seen) == 3 and not any("cache" in str(seen.body) for seen in server.seen)


@pytest.mark.long
def test_no_row_of_the_benchmark_is_dearer_than_no_marks(monkeypatch):
    monkeypatch.chdir(ROOT)
    run_python("-m", "benchmarks.prompt_caching")
