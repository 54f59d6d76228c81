"""What a provider is. The built-in providers and users' own are written alike."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from feedback_lab.protocols import Client
from feedback_lab.types import Reply

if TYPE_CHECKING:
    from feedback_lab.calls.model import Model


class Provider:
    """Reaches the models whose ids start with one prefix. A new provider needs `connect`; the rest is optional."""

    default_url: str = ""
    url_variable: str = ""
    """The environment variable that replaces `default_url`."""
    key_variable: str | None = None
    """The environment variable that holds the API key. It is checked before the run, and never stored."""
    default_max_tokens: int | None = None
    refused_settings: tuple[str, ...] = ()
    """The `[model]` keys that do not apply. Setting one is an error, so that none is silently dropped."""
    in_process: bool = False
    """The model runs in this process, so a cluster's workers each run their own."""
    has_batches: bool = False
    """Its clients are also `BatchClient`s."""

    def connect(self, model: "Model") -> Client:
        raise NotImplementedError("a provider needs connect(model)")

    def located(self, model: "Model", folder: Path) -> "Model":
        """The model with any files that it names found, from the experiment's folder."""
        return model

    def problems(self, model: "Model") -> Iterable[str]:
        """Settings that the provider would refuse, each with its fix."""
        return ()

    def missing(self, model: "Model") -> str | None:
        """What this machine lacks to call the model, with the fix."""
        if model.key_variable and not model.api_key:
            return f"{model.id} needs an API key. Run: export {model.key_variable}=your-key"
        if not (model.api_key.isascii() and model.api_key.isprintable()):
            return f"{model.key_variable} holds characters that no key has. Copy the key again."
        return None

    def price(self, model: "Model", reply: Reply) -> float | None:
        """USD for this reply's tokens, or None if unknown. A `price` in the model's table comes first."""
        return reply.cost
