"""What the providers' prompt caches save, against a loopback server that bills as their docs say.

A write to the cache costs 1.25 times the input price, and a read 0.1 times. Only a prefix of 1,024 tokens or more is
cached, and only once its reply has been sent. Anthropic caches at marks alone. GPT also caches at the ends of the
system prompt and of the whole prompt, unless the request says not to. The models are scripted, so only the bills mean
anything.

Run from the repository's root: python -m benchmarks.prompt_caching
"""

import itertools
import json
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import feedback_lab
from benchmarks.measuring import conclude
from feedback_lab import Experiment, Model
from feedback_lab.types import JsonObject

WRITE, READ, SHORTEST_CACHED = 1.25, 0.1, 1024
LONG_ANSWER = "".join(f"Sentence {n} of a long report.\n" for n in range(600))
LONG_RULES = "".join(f"Rule {n} of the shop.\n" for n in range(900))
MODELS = {"anthropic/claude-haiku-4-5": "", "openai/gpt-6-luna": "/v1"}


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.cached: set[str] = set()
        self.bill: list[float] = []
        """Each call's input, in tokens at the full price."""

    def usage(self, body: JsonObject, *, implicit: bool) -> tuple[int, int, int]:
        """All input tokens, those read from the cache, and those written to it."""
        text, marks, ends = "", [], []
        for message in [{"role": "system", "content": body.get("system", "")}, *body["messages"]]:
            for block in [{"text": message["content"]}] if isinstance(message["content"], str) else message["content"]:
                text += block["text"]
                ends.append(text)
                marks += [text] if {"cache_control", "prompt_cache_breakpoint"} & block.keys() else []
            marks += [text] * (implicit and message["role"] == "system")
        marks = [each for each in marks + [text] * implicit if len(each) // 4 >= SHORTEST_CACHED]
        reach = max(map(len, marks), default=0)
        read = max((len(each) for each in ends if each in self.cached and len(each) <= reach), default=0) // 4
        time.sleep(0.02)
        self.cached.update(marks)
        total, written = len(text) // 4, reach // 4 - read
        self.bill.append(total - read - written + READ * read + WRITE * written)
        return total, read, written


class Handler(BaseHTTPRequestHandler):
    server: Server

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_POST(self) -> None:
        body, claude = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), "messages" in self.path
        implicit = not claude and body.get("prompt_cache_options", {}).get("mode") != "explicit"
        total, read, written = self.server.usage(body, implicit=implicit)
        turns = sum(message["role"] == "user" for message in body["messages"])
        text = f"Draft {turns}. {LONG_ANSWER * ('Report' in str(body))}"
        text = '{"met": true}' if "criterion" in str(body) else text
        reply: JsonObject
        if claude:
            usage = {"input_tokens": total - read - written, "cache_read_input_tokens": read, "output_tokens": 1}
            reply = {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}
            reply["usage"] = usage | {"cache_creation_input_tokens": written}
        else:
            details = {"cached_tokens": read, "cache_write_tokens": written}
            reply = {"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}
            reply["usage"] = {"prompt_tokens": total, "completion_tokens": 1, "prompt_tokens_details": details}
        self.send_response(200)
        self.send_header("Content-Length", str(len(content := json.dumps(reply).encode())))
        self.end_headers()
        self.wfile.write(content)


def tasks(count: int, prompt: str, *, passes_at: int, system: str = "") -> list[JsonObject]:
    opening = [{"role": "system", "content": system}] if system else []
    return [
        {
            "id": f"t{n}",
            "prompt": [*opening, {"role": "user", "content": f"{n}. {prompt}"}],
            "regex": f"Draft [{passes_at}]",
        }
        for n in range(count)
    ]


def judged(criteria: int) -> Callable[[Model], Experiment]:
    task = {"id": "t", "prompt": "Report.", "rubric": [f"Covers point {n}" for n in range(criteria)]}
    return lambda model: Experiment([task], {"writer": lambda messages: LONG_ANSWER}, judge=model, k=1)


def revised(rows: list[JsonObject], k: int, *critics: str) -> Callable[[Model], Experiment]:
    return lambda model: Experiment(rows, [model], critics=list(critics or ["verdict"]), k=k, independent=False)


WORKLOADS = {
    "40 short tasks that share a system prompt, 1 attempt": revised(
        tasks(40, "Hi.", passes_at=1, system=LONG_RULES), 1
    ),
    "The same, with 3 attempts": revised(tasks(40, "Hi.", passes_at=3, system=LONG_RULES), 3),
    "One such task, which passes at once": revised(tasks(1, "Hi.", passes_at=1, system=LONG_RULES), 3),
    "8 long tasks that pass at once": revised(tasks(8, LONG_RULES, passes_at=1), 3),
    "8 long tasks that pass at attempt 2": revised(tasks(8, LONG_RULES, passes_at=2), 3),
    "Judging 25 criteria on one answer": judged(25),
    "Judging 2 criteria on one answer": judged(2),
    "A full history of 6 long answers, in one arm": revised(tasks(1, "Report.", passes_at=6), 6),
    "The same, in two arms": revised(tasks(1, "Report.", passes_at=6), 6, "verdict", "diagnostics"),
}


def input_bill(model_id: str, workload: str, *, cache: bool) -> float:
    with Server() as server, tempfile.TemporaryDirectory() as folder:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        model = Model(model_id, base_url=f"http://127.0.0.1:{server.server_port}{MODELS[model_id]}", cache=cache)
        # GPT's bill depends on how many calls are sent before the first reply, which must not be left to chance.
        assert feedback_lab.run(
            WORKLOADS[workload](model), folder, concurrency=16 if "claude" in model_id else 1
        ).complete
        server.shutdown()
        return sum(server.bill)


def share_of_the_bill(model_id: str, workload: str) -> float:
    return round(input_bill(model_id, workload, cache=True) / input_bill(model_id, workload, cache=False), 6)


def main() -> int:
    shares = {pair: share_of_the_bill(*pair) for pair in itertools.product(MODELS, WORKLOADS)}
    return conclude(
        {f"{': '.join(pair)}: {share:.0%} of the cost with no marks": share <= 1 for pair, share in shares.items()}
    )


if __name__ == "__main__":
    sys.exit(main())
