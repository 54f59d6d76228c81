"""What each provider accepts, checked before the run so that no setting is dropped or refused later."""

import json
import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from feedback_lab.calls.model import HOSTED, Model
from feedback_lab.errors import suggestion

_HOSTED_ONLY = ("base_url", "api_key_env", "effort")
_NOT_FOR = {
    "anthropic": ("token_limit_field", "context", "weights"),
    "openai": ("context", "weights"),
    "local": (*_HOSTED_ONLY, "token_limit_field"),
    "agent": (*_HOSTED_ONLY, "temperature", "top_p", "max_tokens", "extra", "token_limit_field", "context"),
}
_RESERVED = {"model", "messages", "input", "system", "stream", "n", "store", "background"}
_TOKEN_LIMITS = {"max_tokens", "max_completion_tokens", "max_output_tokens"}
_ALWAYS_REASONS = re.compile(r"gpt-6.*astra|gpt-6\.1-sol|gpt-6\.2")


def problems(model: Model) -> Iterator[str]:
    if model.provider not in _NOT_FOR or not (model.function or model.name):
        prefixes, maker = ["anthropic", "openai", "local"], "anthropic" if "claude" in model.id else "openai"
        hint = suggestion(model.provider, prefixes) if model.name else f"Did you mean '{maker}/{model.id}'?"
        yield f"{model.id!r} does not start with anthropic/, openai/ or local/. {hint}"
        return
    for setting in _NOT_FOR[model.provider]:
        if getattr(model, setting) not in (None, {}):
            yield f"{setting} does not apply to {model.id}. Remove it."
    if model.api != "chat" and model.provider != "openai":
        yield f'api = "{model.api}" applies to openai/ models only. Remove it.'
    yield from _ranges(model)
    yield from _extra_fields(model)
    yield from _sampling(model)


def _ranges(model: Model) -> Iterator[str]:
    for setting in ("max_tokens", "concurrency", "context", "timeout"):
        if (value := getattr(model, setting)) is not None and not value > 0:
            yield f"{setting} is {value}. Make it more than 0."
    for setting, top in (("temperature", 2), ("top_p", 1), ("retries", 100)):
        if (value := getattr(model, setting)) is not None and not 0 <= value <= top:
            yield f"{setting} is {value}. Keep it between 0 and {top}."
    if model.api_key_env and not re.fullmatch(r"[A-Za-z_]\w*", model.api_key_env):
        yield "api_key_env takes the name of an environment variable, not the key itself."
    if model.provider in HOSTED:
        try:
            parts = urlsplit(model.url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            source = "base_url" if model.base_url else f"{model.provider.upper()}_BASE_URL"
            yield f'{source} is not a URL. Write it like "http://localhost:11434/v1".'


def _extra_fields(model: Model) -> Iterator[str]:
    for name in sorted(model.extra.keys() & _RESERVED):
        yield f"extra cannot set {name!r}, which feedback-lab controls. Remove it."
    for name in sorted(model.extra.keys() & _TOKEN_LIMITS):
        yield f"extra cannot set {name!r}. Use max_tokens, with token_limit_field if need be."
    try:
        json.dumps(dict(model.extra), allow_nan=False)
    except (TypeError, ValueError):
        yield "extra holds a value that JSON cannot carry, such as a date. Quote it."


def _sampling(model: Model) -> Iterator[str]:
    sampling = " and ".join(name for name in ("temperature", "top_p") if getattr(model, name) is not None)
    if model.provider == "anthropic":
        if sampling:
            yield f"Anthropic's current API takes no {sampling}. Remove the setting."
        if model.effort in ("none", "minimal"):
            yield f'Anthropic has no effort "{model.effort}". Its lowest is "low".'
    elif model.provider == "openai" and model.made_by_provider:
        always_reasons = _ALWAYS_REASONS.match(model.name)
        reasons = model.effort != "none" and (model.effort or re.match(r"gpt-6|o\d", model.name))
        if always_reasons and (sampling or model.effort == "none"):
            setting = sampling or 'effort "none"'
            yield f"{model.name} always reasons, so it takes no {setting}. Remove the setting."
        elif sampling and reasons:
            yield f'{model.name} takes {sampling} only with effort = "none". Add that, or remove the setting.'
