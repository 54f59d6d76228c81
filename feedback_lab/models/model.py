"""A model's settings: the `[model.NAME]` table of an experiment file. And the provider that serves it."""

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, NotRequired, TypedDict
from urllib.parse import parse_qsl, urlencode, urlsplit

from feedback_lab.errors import InputError, InvalidSetting
from feedback_lab.models.price_lists import listed_price
from feedback_lab.protocols import Client
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.fingerprint.snapshots import code_digest
from feedback_lab.support.reasoning import Markers
from feedback_lab.support.secrets import secrets_in, without_secrets
from feedback_lab.support.settings import POSITIVE, Range, check_settings
from feedback_lab.support.values import shown
from feedback_lab.types import Reply

TOKEN_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
"""What the providers' APIs call the limit on a reply's length."""

_NO_KEY = "no-key"
# It decides what is left out of a call's key, so a change to it would lose stored calls.
_CREDENTIAL = re.compile(
    r"(^|_)(api_?key|secret(_key)?|password|authorization|(access|api|auth|hf)_token)$|^(key|token|sig)$", re.IGNORECASE
)
_VARIABLE = re.compile(r"\$\{(\w+)\}|\$([A-Z_][A-Z0-9_]*)")


def _as_markers(value: object) -> object:
    if not (
        isinstance(value, list | tuple)
        and len(value) == 2
        and all(isinstance(each, str) for each in value)
        and value[1]
    ):
        raise InputError('takes the texts that open and close the reasoning, as in ["<plan>", "</plan>"].')
    return value


@dataclass(frozen=True)
class Price:
    """USD per million tokens. Cached tokens cost the same as other input unless set."""

    input: Annotated[float, Range(0)]
    output: Annotated[float, Range(0)]
    cache_read: Annotated[float | None, Range(0)] = None
    cache_write: Annotated[float | None, Range(0)] = None

    def __post_init__(self) -> None:
        check_settings(self)


class ModelDescription(TypedDict):
    id: str
    endpoint: NotRequired[str]
    decoding: dict[str, object]


@dataclass(frozen=True)
class Model:
    """A model and how to call it, such as ``Model("openai/qwen3:8b", base_url="http://localhost:11434/v1")``."""

    id: str
    """A provider's prefix and a model's name, or your own agent as "file.py:name". By default, the table's name."""
    base_url: str | None = field(default=None, repr=False)
    """Another server than the provider's own."""
    api_key_env: str | None = None
    """The environment variable that holds the API key."""
    temperature: Annotated[float | None, Range(0, 2)] = None
    """The sampling temperature. It is sent only if it is set."""
    top_p: Annotated[float | None, Range(0, 1)] = None
    """The share of probability to sample from. It is sent only if it is set."""
    max_tokens: Annotated[int | None, POSITIVE] = None
    """The most tokens in a reply, reasoning included."""
    effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = None
    """How hard the model reasons."""
    extra: Mapping[str, object] = field(default_factory=dict)
    """More fields of the request, which are sent unchecked."""
    api: Literal["chat", "responses"] = "chat"
    """Which of OpenAI's APIs is called."""
    token_limit_field: Literal["max_tokens", "max_completion_tokens"] | None = None
    """The field of the request that carries `max_tokens`. By default it depends on the model."""
    structured_output: bool = True
    """False sends a judge no JSON schema."""
    cache: bool = True
    """Uses the provider's prompt cache."""
    batch: bool = True
    """False calls this model directly, even under `--batch`."""
    price: Price | None = None
    """USD per million tokens, in place of the published price."""
    timeout: Annotated[float, POSITIVE] = 600
    """Seconds to wait for a reply."""
    retries: Annotated[int, Range(0, 100)] = 5
    """How often a call that fails is tried again."""
    concurrency: Annotated[int | None, POSITIVE] = None
    """The most calls in flight to this model, if fewer than the run's."""
    context: Annotated[int | None, POSITIVE] = None
    """For a local model, the size of each request's context, in tokens."""
    version: str | None = None
    """Change it when the model behind a name changes, so that no old reply is reused."""
    weights: Path | None = None
    function: Callable[..., object] | None = None
    ambient: str | None = field(default=None, repr=False)
    """What this machine adds to the settings. See `pinned`."""
    own_provider: "Provider | None" = field(default=None, repr=False)
    """The provider that the experiment brought for this id's prefix."""
    built_in_provider: "Provider | None" = field(default=None, repr=False, compare=False)
    """Or else ours. An experiment fills both in as it resolves the model."""
    reasoning_markers: Annotated[Markers | None, _as_markers] = None
    """The texts that open and close this model's reasoning."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """Sent with every request. `${NAME}` in a value stands for that environment variable."""
    reuse_answers: bool = False
    """For an agent: keeps its whole answers until `version` changes. Otherwise it runs each time."""
    this_run: str = field(default="", repr=False, compare=False)
    """For an agent that runs each time: a part of its calls' keys, so that arms share its answers and runs do not."""

    def __post_init__(self) -> None:
        if not isinstance(self.id, str):
            raise InvalidSetting(
                f'the first argument of Model is an id, such as "openai/gpt-6-luna", not {shown(self.id)}. '
                'For your own agent, write Model("my-agent", function=agent).'
            )
        if isinstance(self.price, Mapping):
            object.__setattr__(self, "price", Price(**self.price))

    @cached_property
    def provider(self) -> str:
        return "agent" if self.function else self.id.partition("/")[0]

    @cached_property
    def service(self) -> "Provider":
        """The object behind the name `provider`."""
        return self.own_provider or self.built_in_provider or Provider()

    @cached_property
    def name(self) -> str:
        return self.id.partition("/")[2]

    @cached_property
    def made_by_provider(self) -> bool:
        """Claude or GPT itself, and not another model behind a compatible server."""
        return bool(re.match(r"claude-|gpt-\d|o\d|chatgpt-|ft:|text-embedding-", self.name))

    @cached_property
    def output_limit(self) -> int | None:
        return self.max_tokens or self.service.default_max_tokens

    @cached_property
    def has_price(self) -> bool:
        """Its own or a published one."""
        return bool(self.price) or self.service.price(self, Reply("", "done", 1, 1)) is not None

    @cached_property
    def url(self) -> str:
        return self.base_url or self.service.url()

    @cached_property
    def host(self) -> str:
        """Calls to one host share a concurrency limit."""
        return urlsplit(self.url).netloc.rpartition("@")[2] or self.id

    @property
    def uses_batches(self) -> bool:
        """In a run with `--batch`."""
        return self.service.has_batches and self.batch

    @property
    def takes_cache_marks(self) -> bool:
        """Not if the user directs the cache through `extra`."""
        return self.cache and not self.extra.keys() & {"cache_control", "prompt_cache_options"}

    @property
    def is_third_party(self) -> bool:
        """A server named in the experiment file gets no key or header that the environment holds for the provider."""
        return self.base_url is not None and self.host != urlsplit(self.service.default_url).netloc

    @property
    def key_variable(self) -> str | None:
        return self.api_key_env or self.service.key_variable_for(self)

    @property
    def api_key(self) -> str:
        return os.environ.get(self.key_variable, "").strip() if self.key_variable else _NO_KEY

    @property
    def header_variables(self) -> list[str]:
        return [braced or bare for value in self.headers.values() for braced, bare in _VARIABLE.findall(value)]

    @property
    def filled_headers(self) -> dict[str, str]:
        def value_of(found: re.Match[str]) -> str:
            return os.environ.get(found[1] or found[2], "").strip()

        return {name: _VARIABLE.sub(value_of, value) for name, value in self.headers.items()}

    @property
    def secrets(self) -> list[str]:
        # A short value, such as a team's name, is a secret only if its header's name says so.
        long_values = (value for name in self.header_variables if len(value := os.environ.get(name, "")) >= 12)
        return [self.api_key, *long_values, *secrets_in(self.filled_headers)]

    @property
    def users_code(self) -> object:
        """The agent or provider of the user's that answers, if any."""
        return self.function or self.own_provider

    @cached_property
    def decoding(self) -> dict[str, object]:
        """The settings that shape a reply. Unset ones are left out, so new settings change no old key."""
        settings = {
            "temperature": None if self.temperature is None else float(self.temperature),
            "top_p": None if self.top_p is None else float(self.top_p),
            "max_tokens": self.output_limit,
            "effort": self.effort,
            "extra": {key: value for key, value in self.extra.items() if not _CREDENTIAL.search(key)} or None,
            "api": None if self.api == "chat" else self.api,
            "structured_output": None if self.structured_output else False,
            "context": self.context,
        }
        return {name: value for name, value in settings.items() if value is not None}

    @cached_property
    def digest_of_code(self) -> str | None:
        return code_digest(self.users_code) if self.users_code else None

    @cached_property
    def identity(self) -> str:
        """The model's part of a call's key. It never depends on a secret."""
        return digest(self.identity_parts)

    @cached_property
    def identity_parts(self) -> list[object]:
        if self.function:
            return ["agent", self.id, self.ambient, self.version]
        code = self.digest_of_code
        # A gateway may choose the model by a header. One that comes from the environment counts by its variable's name.
        headers = [dict(self.headers)] if self.headers else []
        settings = without_secrets([self.endpoint, self.decoding], strict=False)
        return [self.id, *settings, self.version, code, *headers]

    @cached_property
    def storable_parts(self) -> str:
        """`identity_parts` as JSON. Any header may hold a secret, so only their digest is there."""
        return json.dumps([*without_secrets(self.identity_parts[:5]), *map(digest, self.identity_parts[5:])])

    @cached_property
    def endpoint(self) -> str | None:
        endpoint = _without_credentials(self.base_url) if self.base_url else self.ambient
        return None if endpoint == self.service.default_url else endpoint

    def pinned(self) -> "Model":
        """With the endpoint that the environment names, or the state of local weights, in its identity.

        Run directories pin their models. Recordings do not, since they must replay on any machine.
        """
        if self.function:
            return self
        if self.weights and self.weights.exists():
            files = [self.weights] if self.weights.is_file() else sorted(self.weights.glob("*.safetensors"))
            return replace(self, ambient=digest([[f.stat().st_size, f.stat().st_mtime_ns] for f in files]))
        return replace(self, ambient=_without_credentials(self.url) or None)

    def unpinned(self) -> "Model":
        return self if self.function else replace(self, ambient=None)

    def describe(self) -> ModelDescription:
        described: ModelDescription = {"id": self.id, "decoding": self.decoding}
        if self.url and self.endpoint:
            described = {"id": self.id, "endpoint": self.endpoint, "decoding": self.decoding}
        return without_secrets(described)


class Provider:
    """Reaches the models whose ids start with one prefix. A new provider needs `connect`; the rest is optional."""

    default_url: str = ""
    url_variable: str = ""
    """The environment variable that replaces `default_url`."""
    key_variable: str | None = None
    """The environment variable that holds the API key. It is checked before the run, and never stored."""
    price_list: str = ""
    """The provider's id in the genai-prices package."""
    names_its_cost: bool = False
    """Its replies may carry their own cost, so `--max-cost` can do without a price."""
    default_max_tokens: int | None = None
    refused_settings: tuple[str, ...] = ()
    """The `[model]` keys that do not apply. Setting one is an error, so that none is silently dropped."""
    in_process: bool = False
    """The model runs in this process, so a cluster's workers each run their own."""
    has_batches: bool = False
    """Its clients are also `BatchClient`s."""
    takes_tools: bool = False
    """Its clients send a request's `tools`, and return the calls in a reply's `parts`."""
    sdk_package: str = ""
    """Of a built-in provider. A `Loop` imports it at once, since that would hold up its first request."""
    largest_image: int = 0
    largest_pdf: int = 0
    """In bytes. 0 means that its clients cannot send such a file."""
    largest_request: int = 37_000_000
    """The bytes of all files together."""

    def connect(self, model: Model) -> Client:
        raise NotImplementedError("a provider needs connect(model)")

    def url(self) -> str:
        """For a model that has no `base_url`."""
        return os.environ.get(self.url_variable) or self.default_url

    def key_variable_for(self, model: Model) -> str | None:
        """For a model that has no `api_key_env`."""
        return self.key_variable

    def located(self, model: Model, folder: Path) -> Model:
        """The model with any files that it names found, from the experiment's folder."""
        return model

    def problems(self, model: Model) -> Iterable[str]:
        """Settings that the provider would refuse, each with its fix."""
        return ()

    def missing(self, model: Model) -> str | None:
        """What this machine lacks to call the model, with the fix."""
        if model.key_variable and not model.api_key:
            return f"{model.id} needs an API key. Run: export {model.key_variable}=your-key"
        if not (model.api_key.isascii() and model.api_key.isprintable()):
            return f"{model.key_variable} holds characters that no key has. Copy the key again."
        return None

    def enforces(self, schema: Mapping[str, object]) -> bool:
        """False if to have the provider enforce this schema would rule out answers that fit it."""
        return True

    def caches_only_at_marks(self, model: Model) -> bool:
        """Then a request's `cache_points` are narrowed to those that cannot lose money, and are all to be marked."""
        return False

    def price(self, model: Model, reply: Reply) -> float | None:
        """USD for this reply's tokens, or None if unknown. A `price` in the model's table comes first."""
        return listed_price(self.price_list, model.name, model.extra, reply) if self.price_list else reply.cost


def first_set(*variables: str) -> str:
    """The first of these environment variables that has a value, or else the first of them."""
    return next((name for name in variables if os.environ.get(name, "").strip()), variables[0])


def _without_credentials(url: str) -> str:
    """It may still hold a secret under another name."""
    parts = urlsplit(url)
    query = urlencode([pair for pair in parse_qsl(parts.query) if not _CREDENTIAL.search(pair[0])])
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query=query).geturl().rstrip("/")
