"""Checks a model before the run, so that no setting is dropped or refused later."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import urlsplit

from feedback_lab.errors import InputError
from feedback_lab.models.model import TOKEN_LIMITS, Model
from feedback_lab.support.secrets import is_secret
from feedback_lab.support.settings import setting_problems
from feedback_lab.support.user_code import errors_of

_RESERVED = {"model", "messages", "input", "system", "stream", "n", "background"}


def check_available(models: Iterable[Model]) -> None:
    """Raise unless this machine has the key or the extra that each model needs."""
    problems = {}
    for model in models:
        with errors_of(f"the provider {model.provider}", InputError):
            if problem := model.service.missing(model):
                problems[model.key_variable or model.provider] = problem
        for name in model.header_variables:
            value = os.environ.get(name, "").strip()
            if not (value and value.isascii() and value.isprintable()):
                problems[name] = f"A header of {model.id} needs {name}, as one line of text. Run: export {name}=..."
    if problems:
        raise InputError(*problems.values())


def model_problems(model: Model) -> Iterator[str]:
    unset = Model(model.id)
    for setting in model.service.refused_settings:
        if getattr(model, setting) != getattr(unset, setting):
            yield f"{setting} does not apply to {model.id}. Remove it."
    if model.reuse_answers and not model.function:
        yield f"reuse_answers is for agents. The replies of {model.id} are always reused. Remove it."
    yield from setting_problems(model).values()
    if model.api_key_env and not re.fullmatch(r"[A-Za-z_]\w*", model.api_key_env):
        yield "api_key_env takes the name of an environment variable, not the key itself."
    for name, value in model.headers.items():
        if not (re.fullmatch(r"[\w-]+", name, re.ASCII) and value.isascii() and value.isprintable()):
            yield f"the header {name!r} holds characters that HTTP cannot carry. Remove them."
        elif "$" not in value and is_secret(name, value):
            yield f'the header {name} holds a secret. Put that in an environment variable, and write "${{NAME}}".'
    if model.url and not _is_url(model.url):
        source = "base_url" if model.base_url else model.service.url_variable or "the address"
        yield f'{source} is not a URL. Write it like "http://localhost:11434/v1".'
    yield from _extra_fields(model)
    yield from model.service.problems(model)


def _is_url(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _extra_fields(model: Model) -> Iterator[str]:
    for name in sorted(model.extra.keys() & _RESERVED):
        yield f"extra cannot set {name!r}, which feedback-lab controls. Remove it."
    for name in sorted(model.extra.keys() & TOKEN_LIMITS):
        yield f"extra cannot set {name!r}. Use max_tokens, with token_limit_field if need be."
    tools = model.extra.get("tools")
    # Those that the provider runs itself, such as a web search, still end in a text.
    is_the_users = (
        isinstance(each, Mapping) and each.get("type", "function") in ("function", "custom")
        for each in (tools if isinstance(tools, list | tuple) else ())
    )
    if "functions" in model.extra or any(is_the_users):
        yield 'extra cannot offer tools, since calls to them would be graded as empty. Use: tools = "tools.json"'
    try:
        json.dumps(dict(model.extra), allow_nan=False)
    except (TypeError, ValueError):
        yield "extra holds a value that JSON cannot carry, such as a date. Quote it."
