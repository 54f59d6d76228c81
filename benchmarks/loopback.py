"""A Chat Completions server on loopback, in its own process, cheap enough that its clients are what is measured.

A reply follows from its prompt alone, so two clients that send the same prompts see the same run.
"""

import argparse
import asyncio
import hashlib
import json
import os
import random
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from http.client import HTTPConnection
from typing import Any, cast

TOPICS = ("refund", "invoice", "warranty", "deadline")
CHANCE_OF_EACH_TOPIC = 0.75
SENTENCES_IN_A_REPLY = (6, 14)
CHARACTERS_IN_A_TOKEN = 4

_CONTENT_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)


def _sentences() -> list[str]:
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlcum", k=chance.randint(2, 8))) for _ in range(3_000)]
    return [" ".join(chance.choices(words, k=chance.randint(8, 16))).capitalize() + "." for _ in range(5_000)]


SENTENCES = _sentences()


@dataclass
class Traffic:
    calls: int = 0
    messages: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True)
class Server:
    port: int

    @property
    def environment(self) -> dict[str, str]:
        address = {"OPENAI_BASE_URL": f"http://127.0.0.1:{self.port}/v1", "NO_PROXY": "127.0.0.1"}
        return {**os.environ, **address, "OPENAI_API_KEY": "loopback"}

    def take_traffic(self) -> Traffic:
        """What was served since this was last asked."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=10)
        try:
            connection.request("GET", "/traffic")
            return Traffic(**json.load(connection.getresponse()))
        finally:
            connection.close()


@contextmanager
def serving(latency: float = 0.0) -> Iterator[Server]:
    command = [sys.executable, __file__, "--latency", str(latency)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout
        yield Server(int(process.stdout.readline()))


def _text(content: str | list[dict[str, str]]) -> str:
    """A message with a cache mark comes in parts."""
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


class _Model:
    def __init__(self) -> None:
        self.traffic = Traffic()

    def complete(self, request: dict[str, Any]) -> dict[str, Any]:
        prompt = "\n".join(_text(message["content"]) for message in request["messages"])
        seed = hashlib.sha256(prompt.encode())
        chance = random.Random(int.from_bytes(seed.digest()[:8]))
        sentences = chance.choices(SENTENCES, k=chance.randint(*SENTENCES_IN_A_REPLY))
        sentences += [f"See the {topic}." for topic in TOPICS if chance.random() < CHANCE_OF_EACH_TOPIC]
        text = " ".join(sentences)
        given, produced = len(prompt) // CHARACTERS_IN_A_TOKEN, len(text) // CHARACTERS_IN_A_TOKEN
        self.traffic.calls += 1
        self.traffic.messages += len(request["messages"])
        self.traffic.input_tokens += given
        self.traffic.output_tokens += produced
        return {
            "id": f"chatcmpl-{seed.hexdigest()[:24]}",
            "object": "chat.completion",
            "created": 0,
            "model": request["model"],
            "choices": [{"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": given, "completion_tokens": produced, "total_tokens": given + produced},
        }


class _Connection(asyncio.Protocol):
    def __init__(self, model: _Model, latency: float) -> None:
        self._model, self._latency = model, latency
        self._received = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._received += data
        head, blank_line, body = self._received.partition(b"\r\n\r\n")
        length = _CONTENT_LENGTH.search(head)
        if not blank_line or (length and len(body) < int(length[1])):
            return
        self._received = b""
        if head.startswith(b"GET"):
            self._send(asdict(self._model.traffic))
            self._model.traffic = Traffic()
        else:
            asyncio.get_running_loop().call_later(self._latency, self._send, self._model.complete(json.loads(body)))

    def _send(self, reply: dict[str, Any]) -> None:
        body = json.dumps(reply).encode()
        head = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n" % len(body)
        self._transport.write(head + body)


async def _serve(latency: float) -> None:
    model = _Model()
    loop = asyncio.get_running_loop()
    server = await loop.create_server(lambda: _Connection(model, latency), "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    # Standard input closes when the benchmark ends, however it ends.
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--latency", type=float, default=0.0, help="seconds before each reply")
    asyncio.run(_serve(parser.parse_args().latency))
