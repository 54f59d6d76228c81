"""A model's settings: the `[model.NAME]` table of an experiment file."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal
from urllib.parse import parse_qsl, urlencode, urlsplit

from feedback_lab.support.fingerprint import SECRET_NAME, digest, fingerprint

HOSTED = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}
DEFAULT_MAX_TOKENS = {"anthropic": 16_000, "local": 1024}


@dataclass(frozen=True)
class Price:
    """USD per million tokens. Cached tokens cost the same as other input unless set."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None

    def __post_init__(self) -> None:
        if not all(0 <= rate < float("inf") for rate in vars(self).values() if rate is not None):
            raise ValueError("a price must be a number of 0 or more")


@dataclass(frozen=True)
class Model:
    """A model and how to call it, such as ``Model("openai/qwen3:8b", base_url="http://localhost:11434/v1")``."""

    id: str
    base_url: str | None = None
    api_key_env: str | None = None
    temperature: float | None = None
    top_p: float | None = None
    max_tokens: int | None = None
    effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)
    api: Literal["chat", "responses"] = "chat"
    token_limit_field: Literal["max_tokens", "max_completion_tokens"] | None = None
    structured_output: bool = True
    cache: bool = True
    batch: bool = True
    price: Price | None = None
    timeout: float = 600
    retries: int = 5
    concurrency: int | None = None
    context: int | None = None
    version: str | None = None
    weights: Path | None = None
    function: Callable[..., Any] | None = None
    ambient: str | None = field(default=None, repr=False)
    """What this machine adds to the settings. See `pinned`."""

    def __post_init__(self) -> None:
        if isinstance(self.price, Mapping):
            object.__setattr__(self, "price", Price(**self.price))

    @cached_property
    def provider(self) -> str:
        return "agent" if self.function else self.id.partition("/")[0]

    @cached_property
    def name(self) -> str:
        return self.id.partition("/")[2]

    @cached_property
    def made_by_provider(self) -> bool:
        """Claude or GPT itself, and not another model behind a compatible server."""
        return bool(re.match(r"claude-|gpt-\d|o\d|chatgpt-|ft:", self.name))

    @cached_property
    def output_limit(self) -> int | None:
        return self.max_tokens or DEFAULT_MAX_TOKENS.get(self.provider)

    @cached_property
    def url(self) -> str:
        if self.provider not in HOSTED:
            return ""
        return self.base_url or os.environ.get(f"{self.provider.upper()}_BASE_URL") or HOSTED[self.provider]

    @cached_property
    def host(self) -> str:
        """Calls to one host share a concurrency limit."""
        return urlsplit(self.url).netloc.rpartition("@")[2] or self.id

    @cached_property
    def decoding(self) -> dict[str, Any]:
        """The settings that shape a reply. Unset ones are left out, so new settings change no old key."""
        settings = {
            "temperature": None if self.temperature is None else float(self.temperature),
            "top_p": None if self.top_p is None else float(self.top_p),
            "max_tokens": self.output_limit,
            "effort": self.effort,
            "extra": {key: value for key, value in self.extra.items() if not SECRET_NAME.search(key)} or None,
            "api": None if self.api == "chat" else self.api,
            "structured_output": None if self.structured_output else False,
            "context": self.context,
        }
        return {name: value for name, value in settings.items() if value is not None}

    @cached_property
    def identity(self) -> str:
        """The model's part of a call's key. It never depends on an API key."""
        code = fingerprint(self.function) if self.function else None
        endpoint = without_secrets(self.base_url) if self.base_url else self.ambient
        official = endpoint == HOSTED.get(self.provider)
        return digest([self.id, None if official else endpoint, self.decoding, self.version, code])

    def pinned(self) -> "Model":
        """With the endpoint that the environment names, or the state of local weights, in its identity.

        Run directories pin their models. Recordings do not, since they must replay on any machine.
        """
        if self.weights and self.weights.exists():
            files = [self.weights] if self.weights.is_file() else sorted(self.weights.glob("*.safetensors"))
            return replace(self, ambient=digest([[f.stat().st_size, f.stat().st_mtime_ns] for f in files]))
        return replace(self, ambient=without_secrets(self.url) or None)

    def describe(self) -> dict[str, Any]:
        endpoint = without_secrets(self.base_url) if self.base_url else self.url and self.ambient
        custom = endpoint and endpoint != HOSTED.get(self.provider)
        return {"id": self.id, **({"endpoint": endpoint} if custom else {}), "decoding": self.decoding}


def without_secrets(url: str) -> str:
    parts = urlsplit(url)
    query = urlencode([pair for pair in parse_qsl(parts.query) if not SECRET_NAME.search(pair[0])])
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query=query).geturl().rstrip("/")
