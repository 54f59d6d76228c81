"""Anthropic's rules for settings, and its prices."""

from collections.abc import Iterator, Mapping

from feedback_lab.models.model import Model, Provider
from feedback_lab.models.pricing import price_by_address
from feedback_lab.models.providers import schemas
from feedback_lab.models.providers.anthropic_format import MESSAGES
from feedback_lab.models.providers.wire_format import sampling_settings
from feedback_lab.protocols import Client
from feedback_lab.types import Reply

REGIONAL_PREMIUM = 1.1


class Anthropic(Provider):
    default_url = "https://api.anthropic.com"
    url_variable, key_variable = "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"
    default_max_tokens = 16_000
    refused_settings = ("token_limit_field", "context", "weights", "api")
    price_list = sdk_package = "anthropic"
    has_batches = takes_tools = True
    # Its limits count the bytes in base64.
    largest_image, largest_pdf, largest_request = 3_750_000, 23_000_000, 23_000_000

    def key_variable_for(self, model: Model) -> str | None:
        return None if model.is_third_party else self.key_variable

    def connect(self, model: Model) -> Client:
        from feedback_lab.models.providers.anthropic_client import AnthropicClient

        return AnthropicClient(model, "anthropic", "AsyncAnthropic", MESSAGES, own_headers=not model.is_third_party)

    def problems(self, model: Model) -> Iterator[str]:
        if sampling := sampling_settings(model):
            yield f"Anthropic's current API takes no {sampling}. Remove the setting."
        if model.effort in ("none", "minimal"):
            yield f'Anthropic has no effort "{model.effort}". Its lowest is "low".'

    def enforces(self, schema: Mapping[str, object]) -> bool:
        return not schemas.is_open(schema)

    def caches_only_at_marks(self, model: Model) -> bool:
        return True

    def price(self, model: Model, reply: Reply) -> float | None:
        price = price_by_address(self.price_list, model, reply)
        return price and price * (REGIONAL_PREMIUM if model.extra.get("inference_geo", "global") != "global" else 1)
