"""Digests of values and of users' code, which tell whether two runs asked and graded alike."""

import hashlib
import json

_encode = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def digest(value: object) -> str:
    """Of a JSON value. Stored calls are filed under it, so its output must never change."""
    return hashlib.sha256(_encode(value).encode()).hexdigest()[:32]
