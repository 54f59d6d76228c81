"""Servers that speak OpenAI's Chat Completions."""

import os
import re
from collections.abc import Iterator

from feedback_lab.models.model import Model, Provider, first_set
from feedback_lab.protocols import Client
from feedback_lab.types import Reply

_OLLAMA_PORT = 11434
_LARGEST_FILE = 15_000_000


class Compatible(Provider):
    """Its key is in NAME_API_KEY, and NAME_BASE_URL replaces its address."""

    refused_settings = ("context", "weights")
    takes_tools = True
    sdk_package = "openai"

    def __init__(
        self,
        name: str,
        default_url: str,
        price_list: str = "",
        *,
        names_its_cost: bool = False,
        images: bool = True,
        pdfs: bool = False,
    ) -> None:
        self.largest_image, self.largest_pdf = _LARGEST_FILE * images, _LARGEST_FILE * pdfs
        self.key_variable, self.url_variable = f"{name}_API_KEY", f"{name}_BASE_URL"
        self.default_url, self.price_list, self.names_its_cost = default_url, price_list, names_its_cost

    def connect(self, model: Model) -> Client:
        from feedback_lab.models.providers.openai_client import OpenAIClient

        return OpenAIClient(model)

    def caches_only_at_marks(self, model: Model) -> bool:
        return self.price_list == "openrouter" and model.name.startswith("anthropic/")


class Gemini(Compatible):
    def __init__(self) -> None:
        super().__init__("GEMINI", "https://generativelanguage.googleapis.com/v1beta/openai", "google")

    def url(self) -> str:
        # Google's own SDK takes the server's root in this variable.
        root = os.environ.get("GOOGLE_GEMINI_BASE_URL")
        return f"{root.rstrip('/')}/v1beta/openai" if root and not os.environ.get(self.url_variable) else super().url()

    def key_variable_for(self, model: Model) -> str:
        return first_set("GEMINI_API_KEY", "GOOGLE_API_KEY")


class Ollama(Compatible):
    def __init__(self) -> None:
        super().__init__("OLLAMA", f"http://localhost:{_OLLAMA_PORT}/v1")

    def url(self) -> str:
        host = os.environ.get(first_set("OLLAMA_BASE_URL", "OLLAMA_HOST"), "").strip().rstrip("/")
        if host and "://" not in host:
            host = f"http://{host}" if re.search(r":\d+$", host) else f"http://{host}:{_OLLAMA_PORT}"
        return f"{host.removesuffix('/v1')}/v1" if host else self.default_url

    def problems(self, model: Model) -> Iterator[str]:
        if model.api == "responses":
            yield 'With api = "responses", Ollama drops the start of a long prompt in silence. Remove the setting.'

    def key_variable_for(self, model: Model) -> str | None:
        return self.key_variable if os.environ.get("OLLAMA_API_KEY") else None

    def price(self, model: Model, reply: Reply) -> float | None:
        hosted = model.host.endswith("ollama.com") or model.name.endswith("cloud")
        return None if hosted else 0.0
