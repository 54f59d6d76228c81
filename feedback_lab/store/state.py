"""What an agent keeps between attempts: any JSON, which is stored with the call that returned it."""

import json

from feedback_lab.errors import EpisodeError
from feedback_lab.support.secrets import redact


def checked_state(state: object, source: str) -> object:
    """A copy as JSON would give it back, so that a fresh state and a stored one make the same key."""
    try:
        return json.loads(json.dumps(state, allow_nan=False))
    except (TypeError, ValueError, RecursionError) as error:
        fix = "Build it of dicts, lists, text, numbers, booleans and None."
        raise EpisodeError(f"{source} returned a state that is not JSON ({error}). {fix}") from None


def storable(state: object) -> object:
    if isinstance(state, dict):
        return {storable(key): storable(item) for key, item in state.items()}
    if isinstance(state, list):
        return [storable(item) for item in state]
    return storable_text(state) if isinstance(state, str) else state


def storable_text(text: str) -> str:
    """Without secrets, and without halves of surrogate pairs, which JSON can carry but no file can hold."""
    return redact(text).encode(errors="replace").decode()
