"""Reads an HTTP request to a model as one of our requests, so that it can be keyed, priced and shown."""

import base64
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from urllib.parse import urlsplit

from feedback_lab.errors import InputError
from feedback_lab.models.model import TOKEN_LIMITS, Model, Price
from feedback_lab.models.providers import BUILT_IN
from feedback_lab.models.providers.anthropic_format import MESSAGES
from feedback_lab.models.providers.compatible import Compatible
from feedback_lab.models.providers.openai_formats import CHAT, EMBEDDINGS, RESPONSES
from feedback_lab.models.providers.wire_format import WireFormat
from feedback_lab.support.files.attachments import attachment_of
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.secrets import keep_secret, secrets_in
from feedback_lab.types import HttpRequest, JsonObject, Message, Request

_FORMATS = (CHAT, RESPONSES, MESSAGES, EMBEDDINGS)
_SPEAK_LIKE_OPENAI = ["openai", *(name for name, each in BUILT_IN.items() if isinstance(each, Compatible))]
# They shape no reply, and frameworks fill them with ids that are new in each run.
_BOOKKEEPING = ("user", "metadata", "prompt_cache_key", "safety_identifier")
_SHAPES_NO_REPLY = re.compile(
    r"auth|key|token|secret|cookie|signature|organization|project|trace|baggage|span|sentry|datadog|b3|session|correlation"
    r"|request-?id|invocation|stainless|user-agent|x-amz|date|^(host|accept.*|connection|content-.*|anthropic-version)$"
)
_BASE64 = re.compile(r'(?:(?<=;base64,)|(?<="data": "))[A-Za-z0-9+/]{40,}=*')


def format_at(url: str) -> WireFormat | None:
    path = url.partition("?")[0]
    return next((each for each in _FORMATS if path.endswith(each.path)), None)


def body_of_a_model_call(url: str, content: bytes) -> JsonObject | None:
    try:
        body = json.loads(content) if format_at(url) else None
    except ValueError:
        return None
    return body if isinstance(body, dict) and isinstance(body.get("model"), str) else None


def as_request(http: HttpRequest) -> Request:
    """Every field of the body is in its messages or its settings, so that no other request has the same key."""
    settings = {name: value for name, value in http.body.items() if name not in _BOOKKEEPING}
    # A remote tool's credentials travel in the body, which is stored.
    remote = [each for each in settings.get("tools") or () if isinstance(each, dict) and each.get("type") == "mcp"]
    keep_secret(secrets_in([remote, settings.get("mcp_servers")]))
    messages: list[Message] = [
        {"role": "system", "content": _as_text(settings.pop(name))}
        for name in ("system", "instructions")
        if settings.get(name)
    ]
    items = settings.pop("messages", None) or settings.pop("input", None) or []
    messages += map(_as_message, items if isinstance(items, list) else [items])
    # A header can choose the model. It may also hold a secret, so only a digest is kept.
    headers = digest({name: value for name, value in http.headers.items() if not _SHAPES_NO_REPLY.search(name)})
    return Request(tuple(map(_with_files_apart, messages)), http=http, settings=_as_text([settings, headers]))


def _with_files_apart(message: Message) -> Message:
    """A file is known by its digest, and costs by its pages."""
    files = []

    def named(found: re.Match[str]) -> str:
        with suppress(ValueError, InputError):
            files.append(attachment_of(base64.b64decode(found[0]), "a file"))
            return f"[{files[-1].media_type} {files[-1].digest}]"
        return found[0]

    text = _BASE64.sub(named, message["content"])
    return {"role": message["role"], "content": text, "parts": tuple(files)} if files else message


def _as_message(item: object) -> Message:
    fields = item if isinstance(item, dict) else {"role": "user", "content": item}
    role = fields.get("role") or ("user" if str(fields.get("type")).endswith("_output") else "assistant")
    if role in ("system", "user", "assistant") and fields.keys() == {"role", "content"}:
        return {"role": role, "content": _as_text(fields["content"])}
    return {"role": "assistant" if role == "assistant" else "user", "content": _as_text(item)}


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def model_of(http: HttpRequest, prices: Mapping[str, Price], otherwise: Price | None) -> Model:
    """`prices` are the user's own, by a model's name. `otherwise` is the agent's, for any other model."""
    wire, parts, name = format_at(http.url), urlsplit(http.url), http.body["model"]
    assert wire
    root = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.removesuffix(wire.path)}"
    limit = next((value for field in TOKEN_LIMITS if isinstance(value := http.body.get(field), int)), None)
    providers = ["anthropic"] if wire is MESSAGES else _SPEAK_LIKE_OPENAI
    known = next((each for each in providers if BUILT_IN[each].url().rstrip("/") == root), None)
    return _model(known or providers[0], name, root, limit, prices.get(name, otherwise), is_known=bool(known))


@lru_cache(maxsize=256)
def _model(provider: str, name: str, root: str, limit: int | None, price: Price | None, *, is_known: bool) -> Model:
    return Model(
        f"{provider}/{name}",
        base_url=None if is_known else root,
        max_tokens=limit,
        price=price,
        built_in_provider=BUILT_IN[provider],
        # The code that made the request is waiting for its reply, and has set any cache marks itself.
        batch=False,
        cache=False,
    ).pinned()
