"""Finds API keys, and keeps them out of everything that is stored or shown."""

import os
from collections.abc import Iterable
from urllib.parse import parse_qsl, urlsplit

from feedback_lab.calls.model import HOSTED, Model
from feedback_lab.support.fingerprint import SECRET_NAME

_PLACEHOLDER = "no-key"
# A short stand-in key, such as "test", is also an ordinary word in answers.
_SHORTEST_SECRET = 12


def key_variable(model: Model) -> str | None:
    """A server named in the experiment file gets a key only on request, never the provider's by accident."""
    if model.provider not in HOSTED:
        return None
    official = model.base_url is None or model.host == urlsplit(HOSTED[model.provider]).netloc
    return model.api_key_env or (f"{model.provider.upper()}_API_KEY" if official else None)


def api_key(model: Model) -> str:
    variable = key_variable(model)
    return os.environ.get(variable, "").strip() if variable else _PLACEHOLDER


class Redactor:
    def __init__(self, models: Iterable[Model]) -> None:
        secrets = {os.environ.get(f"{provider.upper()}_API_KEY", "").strip() for provider in HOSTED}
        for model in models:
            url = urlsplit(model.url)
            secrets |= {api_key(model), url.password or ""}
            secrets |= {value for name, value in parse_qsl(url.query) if SECRET_NAME.search(name)}
        self._secrets = [secret for secret in secrets if len(secret) >= _SHORTEST_SECRET]

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[redacted]")
        # JSON can carry half of a surrogate pair, which no store or terminal can encode.
        return text if text.isascii() else text.encode(errors="replace").decode()
