"""A loopback server that speaks enough of both providers' APIs for the real SDKs, batches included."""

import email.parser
import hashlib
import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from helpers.wire import as_stream, pairing_fault, text_of

WORDS = ("alpha", "bravo", "charlie")


@dataclass
class Seen:
    path: str
    body: dict
    headers: dict
    batched: bool = False
    tokens: tuple = (0, 0)
    """As they were billed."""

    @property
    def model(self):
        return self.body.get("model", "")

    @property
    def items(self):
        listed = self.body.get("messages") or self.body["input"]
        return [
            each if isinstance(each, dict) else {"role": "user", "content": each}
            for each in ([listed] if isinstance(listed, str) else listed)
        ]

    @property
    def messages(self):
        return [{"role": each.get("role"), "content": text_of(each)} for each in self.items]

    @property
    def text(self):
        return "\n".join(each["content"] for each in self.messages)


@dataclass
class Say:
    """A model's reply. `stop` is the provider's own word, and `usage` its own object, or False for none."""

    text: str | None
    stop: str | None = None
    usage: dict | bool | None = None
    calls: tuple = ()
    """The name and the arguments, as text, of each tool call."""


@dataclass
class Raw:
    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)
    cut: bool = False


HANG_UP = Raw(0)
"""The connection is closed with no reply."""


def error(status, message="it went wrong", headers=None, **fields):
    return Raw(status, {"type": "error", "error": {"message": message, **fields}}, headers or {})


def deterministic(seen):
    """Depends on the prompt alone. It says each word now and then, and mostly when feedback names it."""
    noise = hashlib.sha256(f"{seen.model}{seen.text}".encode()).digest()
    told = seen.messages[-1]["content"]
    said = [word for word, roll in zip(WORDS, noise, strict=False) if roll < (220 if word in told else 130)]
    return f"{' '.join(said)} {noise.hex()[:8]}"


class Server(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.socket = tls.wrap_socket(self.socket, server_side=True) if tls else self.socket
        self.serve_file = lambda text: Raw(200, text)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.respond = deterministic
        self.seen = []
        self.lock = threading.Lock()
        self.in_flight = self.peak = 0
        self.files, self.batches = {}, {}
        self.batches_done = True
        self.sign_in = lambda: None
        self.after_batch_created = lambda: None
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, client_address):
        """Killed clients reset their connections, as the tests intend."""

    def stall_after(self, calls):
        """Later calls get no answer until the event that this returns is set."""
        release = threading.Event()

        def respond(seen):
            if len(self.seen) > calls:
                release.wait(60)
            return deterministic(seen)

        self.respond = respond
        return release

    def stop(self):
        self.shutdown()
        self.server_close()

    def answer(self, seen):
        with self.lock:
            self.seen.append(seen)
            self.in_flight += 1
            self.peak = max(self.peak, self.in_flight)
        try:
            fault = pairing_fault(seen.items)
            reply = error(400, fault, type="invalid_request_error") if fault else self.respond(seen)
        finally:
            with self.lock:
                self.in_flight -= 1
        if reply is None or isinstance(reply, Raw):
            return reply
        body = _reply_body(seen, reply if isinstance(reply, Say) else Say(reply))
        if seen.body.get("stream"):
            return Raw(200, as_stream(seen.path, seen.body, body), {"Content-Type": "text/event-stream"})
        return Raw(200, body)

    def tokens(self):
        return tuple(sum(each.tokens[side] for each in self.seen) for side in (0, 1))


def _reply_body(seen, say):
    given, produced = len(seen.text) // 4 + 1, len(say.text or "") // 4 + 1
    seen.tokens, usage = (given, produced), {"input_tokens": given, "output_tokens": produced}
    turn = hashlib.sha256(json.dumps(seen.items).encode()).hexdigest()[:8] if say.calls else ""
    calls = [(f"call_{turn}_{number}", *call) for number, call in enumerate(say.calls)]
    if seen.path.endswith("/embeddings"):
        seen.tokens, usage = (given, 0), {"prompt_tokens": given, "total_tokens": given}
        body = {"object": "list", "model": seen.model, "data": [{"index": 0, "embedding": [0.5, given]}]}
    elif seen.path.endswith(("/messages", "/invoke", ":rawPredict")):
        content = [{"type": "thinking", "thinking": "private", "signature": "s"}]
        content += [{"type": "text", "text": say.text}] if say.text else []
        content += [
            {"type": "tool_use", "id": id_, "name": name, "input": json.loads(text)} for id_, name, text in calls
        ]
        body = {"id": "m", "model": seen.model, "type": "message", "role": "assistant", "content": content}
        body["stop_reason"] = say.stop or ("tool_use" if calls else "end_turn")
    elif seen.path.endswith("/responses"):
        output = [
            {
                "id": phase,
                "type": "message",
                "role": "assistant",
                "status": "completed",
                "phase": phase,
                "content": [{"type": "output_text", "text": text, "annotations": []}],
            }
            for phase, text in (("commentary", "private"), ("final_answer", say.text or ""))
        ]
        if calls:
            output = [{"id": f"rs_{turn}", "type": "reasoning", "summary": [], "encrypted_content": "sealed"}]
            output += [
                {"type": "function_call", "call_id": id_, "name": name, "arguments": text} for id_, name, text in calls
            ]
        body = {"id": "r", "object": "response", "created_at": 1, "model": seen.model, "output": output}
        usage["total_tokens"] = given + produced
        body["status"] = "incomplete" if say.stop else "completed"
        body["incomplete_details"] = say.stop and {"reason": say.stop}
    else:
        message = {"role": "assistant", "content": say.text, "reasoning": "private"}
        if calls:
            message["tool_calls"] = [
                {"id": id_, "type": "function", "function": {"name": name, "arguments": text}}
                for id_, name, text in calls
            ]
        body = {"id": "c", "object": "chat.completion", "created": 1, "model": seen.model}
        body["choices"] = [
            {"index": 0, "message": message, "finish_reason": say.stop or ("tool_calls" if calls else "stop")}
        ]
        usage = {"prompt_tokens": given, "completion_tokens": produced, "total_tokens": given + produced}
    return body if say.usage is False else {**body, "usage": say.usage or usage}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def log_message(self, *_):
        pass

    def do_POST(self):
        content = self._content()
        if self.path == "/token":
            self._send(self.server.sign_in() or Raw(200, {"access_token": "signed-in", "expires_in": 3600}))
        elif self.path.endswith("/files"):
            self._send(self._upload(content))
        elif self.path.endswith("/batches"):
            created = self._create_batch(json.loads(content))
            self._send(self.server.after_batch_created() or created)
        else:
            headers = {name.lower(): value for name, value in self.headers.items()}
            self._send(self.server.answer(Seen(self.path, json.loads(content), headers)))

    def do_GET(self):
        *_, kind, name = self.path.partition("?")[0].split("/")
        if name in ("content", "results"):
            self._send(self.server.serve_file(self.server.files[kind]))
        elif name == "batches":
            listed = [self._batch(each) for each in reversed(self.server.batches)]
            self._send(Raw(200, {"data": listed, "has_more": False}))
        else:
            self._send(Raw(200, self._batch(name)) if name in self.server.batches else error(404))

    def _content(self):
        if "Content-Length" in self.headers:
            return self.rfile.read(int(self.headers["Content-Length"]))
        content = b""
        while size := int(self.rfile.readline(), 16):
            content += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return content

    def _send(self, raw):
        if raw is HANG_UP:
            self.close_connection = True
            return
        content = (raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()
        self.send_response(raw.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(content), **raw.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if raw.cut else content)
        self.close_connection = raw.cut

    def _upload(self, content):
        form = email.parser.BytesParser().parsebytes(
            f"Content-Type: {self.headers['Content-Type']}\n\n".encode() + content
        )
        name = f"file{len(self.server.files)}"
        self.server.files[name] = next(part for part in form.walk() if part.get_filename()).get_payload()
        return Raw(200, {"id": name})

    def _create_batch(self, body):
        name, lines = f"batch{len(self.server.batches)}", []
        anthropic = "requests" in body
        items = (
            body["requests"] if anthropic else [*map(json.loads, self.server.files[body["input_file_id"]].splitlines())]
        )
        for item in reversed(items):
            raw = self.server.answer(
                Seen(item.get("url", "/v1/messages"), item.get("body") or item["params"], {}, True)
            )
            if not anthropic:
                response = raw and {"status_code": raw.status, "body": raw.body}
                line = {"response": response, "error": None if raw else {"code": "batch_expired"}}
            elif raw is None:
                line = {"result": {"type": "expired"}}
            else:
                ok = raw.status == 200
                line = {
                    "result": {"type": "succeeded", "message": raw.body}
                    if ok
                    else {"type": "errored", "error": raw.body}
                }
            lines.append(json.dumps({"custom_id": item["custom_id"], **line}))
        self.server.files[name] = "\n".join(lines) + "\n"
        self.server.batches[name] = {"anthropic": anthropic, "size": len(items), "at": time.time(), **body}
        return Raw(200, self._batch(name))

    def _batch(self, name):
        batch, done = self.server.batches[name], self.server.batches_done
        if not batch["anthropic"]:
            state = {"status": "completed" if done else "in_progress", "output_file_id": name if done else None}
            return {
                "id": name,
                "created_at": int(batch["at"]),
                "metadata": batch["metadata"],
                **state,
                **batch.get("state", {}),
            }
        return {
            "id": name,
            "created_at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(batch["at"])),
            "processing_status": "ended" if done else "in_progress",
            "request_counts": {"processing": batch["size"], "succeeded": 0, "errored": 0, "canceled": 0, "expired": 0},
            "results_url": f"{self.server.url}/v1/messages/batches/{name}/results" if done else None,
        }
