"""Digests of plain values, and the names that must stay out of them."""

import hashlib
import json
import re

CREDENTIAL = r"(^|_)(api_?key|secret(_key)?|password|authorization|(access|api|auth|hf)_token)$"
SECRET_NAME = re.compile(rf"{CREDENTIAL}|^(key|token|sig)$", re.IGNORECASE)
"""Of a setting or a URL parameter. In code, a name such as `key` is too often no secret."""

_encode = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def digest(value: object) -> str:
    """Of a JSON value. Stored calls are filed under it, so its output must never change."""
    return hashlib.sha256(_encode(value).encode()).hexdigest()[:32]
