"""What the providers' prompt caches save, against a loopback server that bills as their docs say.

A write to the cache costs 1.25 times the input price, and a read 0.1 times. Only a prefix of 1,024 tokens or more is
cached, and only once its reply has been sent. Anthropic caches at marks alone. GPT also caches at the end of every
prompt, unless the request says not to. The models are scripted, so only the bills mean anything.

Run from the repository's root: python -m benchmarks.prompt_caching
"""

import json
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import feedback_lab
from benchmarks.measuring import conclude
from feedback_lab import Experiment, Model
from feedback_lab.types import JsonObject

CRITERIA, MOST_SHARE = 25, 0.35
WRITE, READ, SHORTEST_CACHED = 1.25, 0.1, 1024
LONG_ANSWER = "".join(f"Sentence {n} of a long report.\n" for n in range(600))
MODELS = {"anthropic/claude-haiku-4-5": "", "openai/gpt-6-luna": "/v1"}


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.cached: set[str] = set()
        self.bill: list[float] = []
        """Each call's input, in tokens at the full price."""

    def usage(self, body: JsonObject, *, caches_the_end: bool) -> tuple[int, int, int]:
        """All input tokens, those read from the cache, and those written to it."""
        text, marks, ends = "", [], []
        for message in body["messages"]:
            for block in [{"text": message["content"]}] if isinstance(message["content"], str) else message["content"]:
                text += block["text"]
                ends.append(text)
                marks += [text] if {"cache_control", "prompt_cache_breakpoint"} & block.keys() else []
        marks = [each for each in marks + [text] * caches_the_end if len(each) // 4 >= SHORTEST_CACHED]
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
        total, read, written = self.server.usage(body, caches_the_end=implicit)
        text = '{"met": true}' if "criterion" in str(body) else f"{len(body['messages'])} {LONG_ANSWER}"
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


def input_bill(model_id: str, *, cache: bool, judging: bool) -> float:
    with Server() as server, tempfile.TemporaryDirectory() as folder:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        model = Model(model_id, base_url=f"http://127.0.0.1:{server.server_port}{MODELS[model_id]}", cache=cache)
        if judging:
            task = {"id": "t", "prompt": "Report.", "rubric": [f"Covers point {n}" for n in range(CRITERIA)]}
            experiment = Experiment([task], {"writer": lambda messages: LONG_ANSWER}, judge=model, k=1)
        else:
            experiment = Experiment([{"id": "t", "prompt": "Report.", "equals": "no"}], [model], k=6, independent=False)
        assert feedback_lab.run(experiment, folder).complete
        server.shutdown()
        return sum(server.bill)


def main() -> int:
    claims = {}
    for model in MODELS:
        judged, revised = (
            input_bill(model, cache=True, judging=j) / input_bill(model, cache=False, judging=j) for j in (True, False)
        )
        claims[f"{model}: {CRITERIA} criteria cost {judged:.0%} of their cost with no marks"] = judged <= MOST_SHARE
        claims[f"{model}: a full history of 6 attempts costs {revised:.0%} of it"] = revised <= 1
    return conclude(claims)


if __name__ == "__main__":
    sys.exit(main())
