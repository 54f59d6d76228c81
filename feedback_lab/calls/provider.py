"""What a provider is. The built-in providers and users' own are written alike."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from feedback_lab.calls.price_lists import listed_price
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
    price_list: str = ""
    """The provider's id in the genai-prices package."""
    names_its_cost: bool = False
    """Its replies may carry their own cost, so `--max-cost` can do without a price."""
    default_max_tokens: int | None = None
    refused_settings: tuple[str, ...] = ()
    """The `[model]` keys that do not apply. Setting one is an error, so that none is silently dropped."""
    in_process: bool = False
    """The model runs in this process, so a cluster's workers each run their own."""
    has_batches: bool = False
    """Its clients are also `BatchClient`s."""

    def connect(self, model: "Model") -> Client:
        raise NotImplementedError("a provider needs connect(model)")

    def url(self) -> str:
        """For a model that has no `base_url`."""
        return os.environ.get(self.url_variable) or self.default_url

    def key_variable_for(self, model: "Model") -> str | None:
        """For a model that has no `api_key_env`."""
        return self.key_variable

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

    def caches_only_at_marks(self, model: "Model") -> bool:
        """Then a request's `cache_points` are narrowed to those that cannot lose money, and are all to be marked."""
        return False

    def price(self, model: "Model", reply: Reply) -> float | None:
        """USD for this reply's tokens, or None if unknown. A `price` in the model's table comes first."""
        return listed_price(self.price_list, model, reply) if self.price_list else reply.cost


def first_set(*variables: str) -> str:
    """The first of these environment variables that has a value, or else the first of them."""
    return next((name for name in variables if os.environ.get(name, "").strip()), variables[0])
