"""GPT on Azure, and Claude on Bedrock, Vertex and Foundry, through the SDKs' own cloud clients."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from urllib.parse import parse_qsl, quote, urlsplit

from feedback_lab.errors import missing_extra
from feedback_lab.models.model import Model, first_set
from feedback_lab.models.price_lists import listed_price
from feedback_lab.models.providers.anthropic import REGIONAL_PREMIUM, Anthropic
from feedback_lab.models.providers.anthropic_format import STREAM_ABOVE_TOKENS
from feedback_lab.models.providers.openai import OpenAI
from feedback_lab.models.providers.openai_formats import wire_format_of
from feedback_lab.protocols import Client
from feedback_lab.types import Reply

_ONE_PRICE_EVERYWHERE = re.compile(r"claude-(3|(sonnet|opus)-4(-[01])?(@|-\d{8}|$))")


def _variable(*names: str) -> str:
    return os.environ.get(first_set(*names), "").strip()


def _needs(model: Model, what: str, variable: str, example: str) -> str:
    return f"{model.id} needs {what}. Run: export {variable}={example}"


class Azure(OpenAI):
    """The model's name is that of its deployment."""

    default_url, url_variable, price_list = "", "AZURE_OPENAI_ENDPOINT", "azure"
    has_batches = False

    def key_variable_for(self, model: Model) -> str:
        return first_set("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN")

    def missing(self, model: Model) -> str | None:
        if not model.url:
            return _needs(model, "an endpoint", self.url_variable, "https://RESOURCE.openai.azure.com")
        return super().missing(model)

    def connect(self, model: Model) -> Client:
        from feedback_lab.models.providers.sdk_client import SdkClient

        url, wire = urlsplit(model.url), wire_format_of(model)
        version = dict(parse_qsl(url.query)).get("api-version") or _variable(
            "OPENAI_API_VERSION", "AZURE_OPENAI_API_VERSION"
        )
        route = "" if model.api == "responses" else f"/deployments/{quote(model.name, safe='')}"
        path = f"{re.sub(r'/openai(/.*)?$', '', url.path.rstrip('/'))}/openai{route if version else '/v1'}"
        key = "azure_ad_token" if model.key_variable == "AZURE_OPENAI_AD_TOKEN" else "api_key"
        settings = {key: model.api_key, "api_version": version or "v1"}
        return SdkClient(model, "openai", "AsyncAzureOpenAI", wire, settings, url=url._replace(path=path).geturl())

    def price(self, model: Model, reply: Reply) -> float | None:
        return listed_price(self.price_list, model.name, model.extra, reply)


class _ClaudeCloud(Anthropic):
    default_url, key_variable = "", ""
    has_batches = False

    def price(self, model: Model, reply: Reply) -> float | None:
        return listed_price(self.price_list, model.name, model.extra, reply)

    def _client(self, model: Model, client_class: str, settings: Mapping[str, object], sign_in: str) -> Client:
        from feedback_lab.models.providers.anthropic_client import CloudClient

        return CloudClient(model, client_class, settings, sign_in)

    def _not_claude(self, model: Model, advice: str) -> Iterator[str]:
        if "claude" not in model.name and not model.name.startswith("arn:"):
            yield f"{model.provider}/ runs Claude models. {advice}"


class Bedrock(_ClaudeCloud):
    url_variable, price_list = "ANTHROPIC_BEDROCK_BASE_URL", "aws"

    def _region(self) -> str:
        region = _variable("AWS_REGION", "AWS_DEFAULT_REGION")
        if not region and find_spec("boto3"):
            with suppress(Exception):
                return str(import_module("boto3").Session().region_name or "")
        return region

    def url(self) -> str:
        return super().url() or (
            f"https://bedrock-runtime.{region}.amazonaws.com" if (region := self._region()) else ""
        )

    def key_variable_for(self, model: Model) -> str | None:
        return "AWS_BEARER_TOKEN_BEDROCK" if _variable("AWS_BEARER_TOKEN_BEDROCK") else None

    def problems(self, model: Model) -> Iterator[str]:
        yield from super().problems(model)
        yield from self._not_claude(model, "For others, use openai/ with Bedrock's compatible endpoint as base_url.")

    def missing(self, model: Model) -> str | None:
        if not self._region():
            return _needs(model, "a region", "AWS_REGION", "us-east-1")
        if not model.key_variable and not find_spec("boto3"):
            return f"{missing_extra(model.id, 'bedrock')} Or set AWS_BEARER_TOKEN_BEDROCK."
        if (model.output_limit or 0) > STREAM_ABOVE_TOKENS and not find_spec("botocore"):
            streaming = f"With max_tokens above {STREAM_ABOVE_TOKENS:,}, replies are streamed, and {model.id}"
            return str(missing_extra(streaming, "bedrock"))
        return super().missing(model)

    def connect(self, model: Model) -> Client:
        settings = {"aws_region": self._region()} | ({"api_key": model.api_key} if model.key_variable else {})
        fix = "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, AWS_PROFILE, or AWS_BEARER_TOKEN_BEDROCK."
        return self._client(model, "AsyncAnthropicBedrock", settings, fix)


class Vertex(_ClaudeCloud):
    url_variable, price_list = "ANTHROPIC_VERTEX_BASE_URL", "google"
    _REGION = ("CLOUD_ML_REGION", "GOOGLE_CLOUD_LOCATION")
    _PROJECT = ("ANTHROPIC_VERTEX_PROJECT_ID", "GOOGLE_CLOUD_PROJECT")

    def url(self) -> str:
        region = _variable(*self._REGION)
        hosts = {"global": "aiplatform", "us": "aiplatform.us.rep", "eu": "aiplatform.eu.rep"}
        return super().url() or (
            f"https://{hosts.get(region, f'{region}-aiplatform')}.googleapis.com/v1" if region else ""
        )

    def key_variable_for(self, model: Model) -> None:
        return None

    def problems(self, model: Model) -> Iterator[str]:
        yield from super().problems(model)
        yield from self._not_claude(model, "For Gemini, use gemini/.")

    def price(self, model: Model, reply: Reply) -> float | None:
        # The price list has only the global endpoint's prices.
        is_dearer = _variable(*self._REGION) not in ("", "global") and not _ONE_PRICE_EVERYWHERE.match(model.name)
        price = super().price(model, reply)
        return price and price * (REGIONAL_PREMIUM if is_dearer else 1)

    def missing(self, model: Model) -> str | None:
        if not _variable(*self._REGION):
            return _needs(model, "a region", self._REGION[0], "global")
        if not _variable(*self._PROJECT):
            return _needs(model, "a project", self._PROJECT[0], "your-project")
        if not model.key_variable and not (find_spec("google") and find_spec("google.auth")):
            return str(missing_extra(model.id, "vertex"))
        return super().missing(model)

    def connect(self, model: Model) -> Client:
        settings = {"region": _variable(*self._REGION), "project_id": _variable(*self._PROJECT)}
        settings |= {"access_token": model.api_key} if model.key_variable else {}
        fix = "Set GOOGLE_APPLICATION_CREDENTIALS, or run: gcloud auth application-default login"
        return self._client(model, "AsyncAnthropicVertex", settings, fix)


class Foundry(_ClaudeCloud):
    url_variable, price_list = "ANTHROPIC_FOUNDRY_BASE_URL", "azure"

    def url(self) -> str:
        resource = _variable("ANTHROPIC_FOUNDRY_RESOURCE")
        return super().url() or (f"https://{resource}.services.ai.azure.com/anthropic" if resource else "")

    def key_variable_for(self, model: Model) -> str:
        return "ANTHROPIC_FOUNDRY_API_KEY"

    def missing(self, model: Model) -> str | None:
        if not model.url:
            return _needs(model, "a resource", "ANTHROPIC_FOUNDRY_RESOURCE", "its-name")
        return super().missing(model)

    def connect(self, model: Model) -> Client:
        fix = "Check ANTHROPIC_FOUNDRY_API_KEY."
        return self._client(model, "AsyncAnthropicFoundry", {"api_key": model.api_key}, fix)
