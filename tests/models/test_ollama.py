"""A prompt that Ollama would cut short in silence is out of context."""

import pytest

from helpers.server import Raw, error

CONTEXT = 100
LONG, SHORT = "word " * 300, "Say yes."


def ollama(*, has_own_api=True, overflow_status=400):
    """As its source has it: old messages go first, then half of the last, unless its own API is told `truncate`."""

    def respond(seen):
        if seen.path == "/api/chat" and not has_own_api:
            return Raw(404, "404 page not found")
        sizes = [len(each["content"].split()) + 4 for each in seen.messages]
        if sum(sizes) > CONTEXT and seen.path == "/api/chat" and seen.body.get("truncate") is False:
            return Raw(overflow_status, {"error": "request (300 tokens) exceeds the available context size"})
        while len(sizes) > 1 and sum(sizes) > CONTEXT:
            sizes.pop(0)
        tokens = sum(sizes) if sum(sizes) <= CONTEXT else CONTEXT // 2
        message = {"role": "assistant", "content": "no " * 30}
        if seen.path == "/api/chat":
            counts = {"prompt_eval_count": tokens, "eval_count": 30}
            return Raw(200, {"message": message, "done": True, "done_reason": "stop", **counts})
        usage = {"prompt_tokens": tokens, "completion_tokens": 30}
        choices = [{"message": message, "finish_reason": "stop"}]
        return Raw(200, {"choices": choices, "usage": usage, "system_fingerprint": "fp_ollama"})

    return respond


def run(lab, server, prompt, model="ollama/qwen3:8b", table=None, expect=0, **settings):
    table = {"id": model, "base_url": f"{server.url}/v1", **(table or {})}
    tasks = [{"id": "t", "prompt": prompt, "contains": "yes"}]
    lab.experiment(tasks, models=["m"], model={"m": table}, independent=False, **{"k": 5, **settings})
    return lab.run(expect=expect)


@pytest.mark.parametrize("model", ["ollama/qwen3:8b", "openai/qwen3:8b"])
@pytest.mark.parametrize(
    ("prompt", "layout", "attempts"),
    [
        (LONG, "chat", 0),
        ([{"role": "system", "content": LONG}, {"role": "user", "content": SHORT}], "chat", 0),
        (SHORT, "chat", 2),
        (SHORT, "single", 2),
    ],
    ids=["the task", "the system prompt", "the history", "the history as one message"],
)
def test_no_answer_to_a_part_of_the_prompt_is_graded(lab, server, model, prompt, layout, attempts):
    server.respond = ollama()
    run(lab, server, prompt, model, layout=layout)
    [arm] = lab.report()["arms"]
    assert arm["incidents"] == {"out of context": 1} and lab.report()["spent"]["calls"] == attempts


@pytest.mark.parametrize("kind", [{"has_own_api": False}, {"overflow_status": 500}], ids=str)
def test_also_behind_a_gateway_or_as_a_server_error(lab, server, kind):
    server.respond = ollama(**kind)
    run(lab, server, LONG)
    assert lab.report()["arms"][0]["incidents"] == {"out of context": 1}
    run(lab, server, SHORT, k=1)
    assert lab.report()["arms"][0]["incidents"] == {}


def test_settings_mean_what_they_do_in_openais_format(lab, server):
    server.respond = ollama()
    extra = {"seed": 7, "stop": "END", "options": {"num_ctx": 8192}}
    run(lab, server, SHORT, table={"max_tokens": 40, "temperature": 0, "effort": "none", "extra": extra}, k=1)
    [seen] = server.seen
    options = {"temperature": 0, "top_p": 1, "num_predict": 40, "seed": 7, "stop": ["END"], "num_ctx": 8192}
    assert seen.body["options"] == options
    assert [seen.body[name] for name in ("think", "stream", "truncate", "shift")] == [False] * 4


def test_an_unknown_model_and_the_responses_api_are_refused(lab, server):
    server.respond = lambda seen: error(404, "model 'qwen3:8b' not found")
    assert "Unknown model" in run(lab, server, SHORT, expect=2).err
    assert "in silence" in run(lab, server, SHORT, table={"api": "responses"}, expect=2).err
