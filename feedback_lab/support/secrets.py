"""The one place that removes secrets. The store, committed files, error messages and the terminal all go through it."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import TypeVar, cast
from urllib.parse import SplitResult, parse_qsl, quote, quote_plus, urlencode, urlsplit

from feedback_lab.support.secret_signs import could_be_ordinary, is_stand_in, marked_places, words_of
from feedback_lab.support.secret_signs import secrets_in as secrets_in

T = TypeVar("T")

REDACTED = "[redacted]"

# These three decide what is left out of a call's key, so a change to them would lose stored calls.
_SURELY_SECRET = (
    r"api_?key|secret(_key)?|passw(or)?d|authorization|credentials?|bearer|(access|api|auth|hf|session)_?token"
)
_SECRET_NAME = re.compile(rf"(^|_)({_SURELY_SECRET})$")
_MAYBE_SECRET_NAME = re.compile(r"(^|_)(key|token|sig|signature|auth|code|pwd|cookie)$")
_LOOKS_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+=:~-][\w.+/=:~-]{11,}")
# A URL's parameter is taken for a secret unless it is known to choose what answers.
_HARMLESS_PARAMETER = re.compile(r"version|^v$|region|location|deployment|model|project|tier", re.IGNORECASE)
# An answer may hold a short word or number by chance, and would be graded wrongly without it.
_SHORTEST_WORD, _SHORTEST_MIXED, _SHORTEST_IN_A_MESSAGE = 12, 8, 3

_known: tuple[str, ...] = ()
_known_in_messages: frozenset[str] = frozenset()
_in_environment: frozenset[str] = frozenset()
"""As of the last time that it was read."""
_removals = 0


def may_name_a_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(words_of(name)) or _MAYBE_SECRET_NAME.search(words_of(name)))


def is_secret(name: object, value: object) -> bool:
    """Whether a named value is left out of a call's key. Under a name such as `key`, it must also look random."""
    if not isinstance(name, str) or not isinstance(value, str):
        return False
    if _SECRET_NAME.search(words_of(name)) or (value.startswith("sk-") and " " not in value):
        return True
    return bool(_MAYBE_SECRET_NAME.search(words_of(name)) and _LOOKS_RANDOM.fullmatch(value))


def _forms(value: str) -> set[str]:
    """As it is, and as JSON, Python or a URL would write it."""
    raw = value.encode(errors="replace")
    in_code = {json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1], repr(value)[1:-1], repr(raw)[2:-1]}
    return {value, *in_code, quote(raw), quote(raw, safe=""), quote_plus(raw)}


def _worth_hiding(values: Iterable[str]) -> set[str]:
    return {each for each in map(str.strip, values) if len(each) >= _SHORTEST_IN_A_MESSAGE and not is_stand_in(each)}


def keep_secret(values: Iterable[str]) -> None:
    """From now on, `redact` removes these. Those that an answer could hold by chance leave only messages."""
    global _known, _known_in_messages
    for value in _worth_hiding(values):
        if len(value) >= (_SHORTEST_WORD if could_be_ordinary(value) else _SHORTEST_MIXED):
            _known = tuple(sorted({*_known, *_forms(value)}, key=len, reverse=True))
        else:
            _known_in_messages |= _forms(value)


def secrets_in_environment() -> frozenset[str]:
    global _in_environment
    _in_environment = _in_variables(tuple(os.environ.items()))
    return _in_environment


@lru_cache(maxsize=1)
def _in_variables(items: tuple[tuple[str, str], ...]) -> frozenset[str]:
    variables = dict(items)
    found = set(secrets_in(variables))
    for headers in (value for name, value in variables.items() if name.endswith("_CUSTOM_HEADERS")):
        lines = (line.partition(":") for line in headers.split("\n"))
        found.update(secrets_in({key.strip(): value for key, _, value in lines}))
    return frozenset(form for value in _worth_hiding(found) for form in _forms(value))


def redact(text: str) -> str:
    global _removals
    for secret in _known:
        if secret in text:
            text = text.replace(secret, REDACTED)
            _removals += 1
    return text


def redact_message(text: str, public: Callable[[], str] = str, *, quotes_code: bool = False, ours: bool = False) -> str:
    """For what a check, a critic or an error says. Nothing grades such a text, so more can be hidden than in an answer.

    `public` gives the task and the answer. The model has seen what they hold, and feedback may quote it.
    The environment is read again, since users' code may have loaded a .env file, unless the text is `ours`: made by
    built-in code, from the task, the answer and the findings alone.
    """
    if not (text := redact(text)):
        return text
    in_environment = _in_environment if ours else secrets_in_environment()
    places = _places(text, not quotes_code, _known, _known_in_messages, in_environment)
    if not places:
        return text
    seen, parts, done = public(), [], 0
    for start, end in sorted(places, key=lambda place: (place[0], -place[1])):
        value = text[start:end]
        if end > done and not (is_stand_in(value) or text.startswith(REDACTED, start) or value in seen):
            parts += [text[done:start], REDACTED] if start >= done else []
            done = end
    return "".join([*parts, text[done:]])


@lru_cache(maxsize=256)
def _places(text: str, by_name: bool, *secrets: Iterable[str]) -> tuple[tuple[int, int], ...]:
    """Cached, since checks say the same about many answers, and arms share their feedback."""
    places = list(marked_places(text, by_name=by_name))
    for secret in set[str]().union(*secrets):
        places += _ends_beside_an_ellipsis(secret, text)
        if secret in text:
            alone = rf"(?:(?<![^\W_])|(?<=\\[nt])|(?<=-p)){re.escape(secret)}(?![^\W_])"
            pattern = alone if len(secret) < _SHORTEST_WORD else re.escape(secret)
            places += [found.span() for found in re.finditer(pattern, text)]
    return tuple(places)


def _ends_beside_an_ellipsis(secret: str, text: str) -> Iterator[tuple[int, int]]:
    """pytest, pydantic and others shorten a long value to its start and its end, which is often most of it."""
    if secret[:_SHORTEST_MIXED] not in text and secret[-_SHORTEST_MIXED:] not in text:
        return
    for start, end in (found.span() for found in re.finditer(r"\.{3,}|…", text)):
        for size in range(_SHORTEST_MIXED, len(secret)):
            if text.endswith(secret[:size], 0, start) and not could_be_ordinary(secret[:size]):
                yield start - size, start
            if text.startswith(secret[-size:], end) and not could_be_ordinary(secret[-size:]):
                yield end, end + size


def removals() -> int:
    """Grows whenever `redact` changes a text."""
    return _removals


def without_secrets(value: T, *, strict: bool = True) -> T:
    """Settings, with no credential and nothing of a URL that could be one.

    Without `strict`, a URL keeps each parameter that is not named like a secret, as a call's key must.
    """
    cleaned: object = value
    if isinstance(value, Mapping):
        kept = {k: item for k, item in value.items() if not (is_secret(k, item) or (strict and _is_named(k, item)))}
        cleaned = {k: without_secrets(item, strict=strict) for k, item in kept.items()}
    elif isinstance(value, list | tuple):
        cleaned = [without_secrets(item, strict=strict) for item in value]
    elif isinstance(value, str) and (url := _as_url(value)):
        pairs = [pair for pair in parse_qsl(url.query) if not may_name_a_secret(pair[0])]
        query = urlencode([pair for pair in pairs if not strict or _HARMLESS_PARAMETER.search(pair[0])])
        cleaned = url._replace(netloc=url.netloc.rpartition("@")[2], query=query).geturl().rstrip("/")
    return cast(T, redact(cleaned) if strict and isinstance(cleaned, str) else cleaned)


def _is_named(name: object, value: object) -> bool:
    return isinstance(value, str) and value in _worth_hiding(secrets_in(value, name))


def _as_url(text: str) -> SplitResult | None:
    with suppress(ValueError):
        return urlsplit(text) if re.fullmatch(r"[a-z][a-z+]*://\S+", text) else None
    return None
