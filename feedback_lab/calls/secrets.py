"""Keeps API keys out of everything that is stored or shown."""

import os
from collections.abc import Iterable
from urllib.parse import parse_qsl, urlsplit

from feedback_lab.calls import providers
from feedback_lab.calls.model import Model
from feedback_lab.support.fingerprint import SECRET_NAME

# A short stand-in key, such as "test", is also an ordinary word in answers.
_SHORTEST_SECRET = 12


class Redactor:
    def __init__(self, models: Iterable[Model]) -> None:
        secrets = {os.environ.get(each.key_variable or "", "").strip() for each in providers.BUILT_IN.values()}
        for model in models:
            url = urlsplit(model.url)
            secrets |= {model.api_key, url.password or ""}
            secrets |= {value for name, value in parse_qsl(url.query) if SECRET_NAME.search(name)}
        self._secrets = [secret for secret in secrets if len(secret) >= _SHORTEST_SECRET]

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[redacted]")
        # JSON can carry half of a surrogate pair, which no store or terminal can encode.
        return text if text.isascii() else text.encode(errors="replace").decode()
