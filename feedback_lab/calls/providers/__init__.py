"""Models: their settings, and a client for each kind."""

from collections.abc import Iterable
from importlib.util import find_spec

from feedback_lab.calls.credentials import api_key, key_variable
from feedback_lab.calls.model import Model, Price
from feedback_lab.errors import InputError, missing_extra
from feedback_lab.protocols import Client

__all__ = ["Model", "Price", "check_available", "connect"]


def check_available(models: Iterable[Model]) -> None:
    """Raise unless this machine has the key or the extra that each model needs."""
    problems = {}
    for model in models:
        variable = key_variable(model)
        if variable and not api_key(model):
            problems[variable] = f"{model.id} needs an API key. Run: export {variable}=your-key"
        elif variable and not (api_key(model).isascii() and api_key(model).isprintable()):
            problems[variable] = f"{variable} holds characters that no key has. Copy the key again."
        if model.provider == "local" and not all(map(find_spec, ("xllamacpp", "gguf", "safetensors"))):
            problems["local"] = str(missing_extra(model.id, "local"))
    if problems:
        raise InputError(*problems.values())


def connect(model: Model) -> Client:
    # Imported here because each SDK takes a second or two to load.
    if model.function:
        from feedback_lab.calls.providers.agent import AgentClient

        return AgentClient(model.id, model.function)
    if model.provider == "local":
        from feedback_lab.calls.providers.local import LocalClient

        return LocalClient(model)
    from feedback_lab.calls.providers.sdk_client import HostedClient

    return HostedClient(model)
