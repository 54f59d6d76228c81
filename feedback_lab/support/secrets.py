"""The one place that removes secrets. The store, committed files, error messages and the terminal all go through it."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import TypeVar, cast
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlencode, urlsplit

T = TypeVar("T")

REDACTED = "[redacted]"

_SURELY_SECRET = (
    r"api_?key|secret(_key)?|passw(or)?d|authorization|credentials?|bearer|(access|api|auth|hf|session)_?token"
)
_SECRET_NAME = re.compile(rf"(^|_)({_SURELY_SECRET})$")
_MAYBE_SECRET_NAME = re.compile(r"(^|_)(key|token|sig|signature|auth|code|pwd|cookie)$")
_LOOKS_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+=:~-][\w.+/=:~-]{11,}")
# A URL's parameter is taken for a secret unless it is known to choose what answers.
_HARMLESS_PARAMETER = re.compile(r"version|^v$|region|location|deployment|model|project|tier", re.IGNORECASE)
# A short stand-in key, such as "test", is also an ordinary word in answers.
_SHORTEST = 12

_known: tuple[str, ...] = ()
_removals = 0


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[-. ]", "_", name).lower()


def may_name_a_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(_words(name)) or _MAYBE_SECRET_NAME.search(_words(name)))


def is_secret(name: object, value: object) -> bool:
    """Whether a named value is a credential. A name such as `key` is not enough: the value must look like one too."""
    if not isinstance(name, str) or not isinstance(value, str):
        return False
    if _SECRET_NAME.search(_words(name)) or (value.startswith("sk-") and " " not in value):
        return True
    return bool(_MAYBE_SECRET_NAME.search(_words(name)) and _LOOKS_RANDOM.fullmatch(value))


def keep_secret(values: Iterable[str]) -> None:
    """From now on, `redact` removes these, as they are and as JSON or a URL would write them."""
    global _known
    plain = {value.strip() for value in values if len(value.strip()) >= _SHORTEST}
    forms = {form for value in plain for form in (value, json.dumps(value)[1:-1], quote(value, safe=""))}
    _known = tuple(sorted({*_known, *forms}, key=len, reverse=True))


def secrets_in(value: object, name: object = "") -> Iterator[str]:
    """The credentials among settings, however deeply they are nested, and in any URL there."""
    if isinstance(value, Mapping):
        yield from (secret for key, item in value.items() for secret in secrets_in(item, key))
    elif isinstance(value, list | tuple):
        yield from (secret for item in value for secret in secrets_in(item, name))
    elif isinstance(value, str) and (url := _as_url(value)):
        yield unquote(url.password or url.username or "")
        for key, item in parse_qsl(url.query):
            yield from (item, f"{key}={item}") if may_name_a_secret(key) else ()
    elif isinstance(value, str) and is_secret(name, value):
        yield from (value, value.removeprefix("Bearer "))


def secrets_in_environment() -> set[str]:
    found = set(secrets_in(dict(os.environ)))
    for name in (name for name in os.environ if name.endswith("_CUSTOM_HEADERS")):
        lines = (line.partition(":") for line in os.environ[name].split("\n"))
        found.update(secrets_in({key.strip(): value.strip() for key, _, value in lines}))
    return {value for value in found if not value.startswith("/")}


def redact(text: str) -> str:
    global _removals
    for secret in _known:
        if secret in text:
            text = text.replace(secret, REDACTED)
            _removals += 1
    return text


def removals() -> int:
    """Grows whenever `redact` changes a text."""
    return _removals


def without_secrets(value: T, *, strict: bool = True) -> T:
    """Settings, with no credential and nothing of a URL that could be one.

    Without `strict`, a URL keeps each parameter that is not named like a secret, as a call's key must.
    """
    cleaned: object = value
    if isinstance(value, Mapping):
        cleaned = {k: without_secrets(item, strict=strict) for k, item in value.items() if not is_secret(k, item)}
    elif isinstance(value, list | tuple):
        cleaned = [without_secrets(item, strict=strict) for item in value]
    elif isinstance(value, str) and (url := _as_url(value)):
        pairs = [pair for pair in parse_qsl(url.query) if not may_name_a_secret(pair[0])]
        query = urlencode([pair for pair in pairs if not strict or _HARMLESS_PARAMETER.search(pair[0])])
        cleaned = url._replace(netloc=url.netloc.rpartition("@")[2], query=query).geturl().rstrip("/")
    return cast(T, redact(cleaned) if strict and isinstance(cleaned, str) else cleaned)


def _as_url(text: str) -> SplitResult | None:
    with suppress(ValueError):
        return urlsplit(text) if re.fullmatch(r"[a-z][a-z+]*://\S+", text) else None
    return None
