"""OpenAI's rules for settings, and its prices."""

import re
from collections.abc import Iterator

from feedback_lab.models.model import Model, Provider
from feedback_lab.models.pricing import price_by_address
from feedback_lab.models.providers.wire_format import sampling_settings
from feedback_lab.protocols import Client
from feedback_lab.types import Reply

_ALWAYS_REASONS = re.compile(r"gpt-6.*astra|gpt-6\.1-sol|gpt-6\.2")


class OpenAI(Provider):
    default_url = "https://api.openai.com/v1"
    url_variable, key_variable = "OPENAI_BASE_URL", "OPENAI_API_KEY"
    refused_settings = ("context", "weights")
    price_list = sdk_package = "openai"
    has_batches = takes_tools = True
    largest_image, largest_pdf = 20_000_000, 37_000_000

    def key_variable_for(self, model: Model) -> str | None:
        return None if model.is_third_party else self.key_variable

    def connect(self, model: Model) -> Client:
        from feedback_lab.models.providers.openai_client import OpenAIClient

        return OpenAIClient(model, own_headers=not model.is_third_party)

    def problems(self, model: Model) -> Iterator[str]:
        sampling = sampling_settings(model)
        reasons = model.effort != "none" and (model.effort or re.match(r"gpt-6|o\d", model.name))
        if _ALWAYS_REASONS.match(model.name) and (sampling or model.effort == "none"):
            setting = sampling or 'effort "none"'
            yield f"{model.name} always reasons, so it takes no {setting}. Remove the setting."
        elif sampling and reasons and model.made_by_provider:
            yield f'{model.name} takes {sampling} only with effort = "none". Add that, or remove the setting.'

    def price(self, model: Model, reply: Reply) -> float | None:
        return price_by_address(self.price_list, model, reply)
