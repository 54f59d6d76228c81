"""Reads a provider's HTTP error, and decides whether to try again, end the episode or stop the run.

An error may quote the prompt or the model's text, so only the server's own codes and message are read.
"""

import contextlib
import json
import re
import time
from collections.abc import Iterator, Mapping
from email.utils import parsedate_to_datetime

from feedback_lab.errors import EpisodeError, RunStopped, SetupError, TransientError
from feedback_lab.models.model import Model
from feedback_lab.support.secrets import redact_message
from feedback_lab.types import HttpReply, JsonObject, Reply


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_OVERFLOW = _any_of(
    r"context_length_exceeded|exceed_context_size|string_above_max_length",
    r"(prompt|input) (is )?too long|too many (total )?(input )?tokens?(?!,)|too large for model",
    r"maximum (context|prompt) length|longer than the (maximum model|model's context) length",
    r"(exceeds?|greater than) (the )?(available |model's )?(maximum )?context",
    r"context (window|limit|size|length).{0,20}(exceed|is only)",
    r"input token count.{0,30}exceeds|exceeded model token limit|prompt token count of \d+ exceeds",
    r"tokens \+ `?max_new_tokens`? must be|reduce the length of the messages|range of input length",
)
_REFUSED = _any_of(
    r"content_policy|content_filter|invalid_prompt|\b(bio|cyber)_policy|responsibleaipolicy|data_inspection_failed",
    r"content (filtering|management) policy|prohibited_content|content exists risk|moderation",
)
_MALFORMED_OUTPUT = _any_of("json_validate_failed|output_parse_failed|tool_use_failed")
_CUT_OFF = _any_of("could not finish the message because max_tokens")
_BILLING = _any_of(
    r"insufficient_quota|credit.balance|spend.limit|usage.limit|billing_error|billing_hard_limit|billing_not_active",
    r"insufficient (balance|credits)|credits are depleted|billing (account|to be enabled)|enable billing",
)
_BAD_KEY = _any_of(
    r"api.key.{0,12}(not valid|invalid|expired)|(invalid|incorrect|missing|valid).{0,12}api.key|security token"
)
_UNKNOWN_MODEL = _any_of(
    r"model_not_found|deploymentnotfound|not a valid model|invalid model|unknown model|model_decommissioned",
    r"model identifier is invalid|model not exist|on-demand throughput isn",
)
_BAD_SETTING = _any_of(
    r"unsupported.(parameter|value)|unknown.(parameter|name)|unrecognized request argument",
    r"not supported|is unsupported",
    r"does not support|extra inputs are not permitted|max_(\w+_)?tokens|response_format|invalid schema",
)
# Faults of the account, which every call would meet. Each has its fix.
_ACCOUNT = (
    (_any_of("anthropic-workspace-id"), 'The key needs a workspace. Add: headers = { anthropic-workspace-id = "ID" }.'),
    (
        _any_of(r"organization_on_hold|account_deactivated|organization.{0,20}(disabled|restricted|suspended)"),
        "The provider has put the account on hold. Look in its console, or contact its support.",
    ),
    (
        _any_of("misalignment_policy"),
        "The provider blocked a request under its policy on misalignment. Review the prompts.",
    ),
    (
        _any_of(r"request too large.{0,200}per minute"),
        "One request passes the account's tokens per minute. Lower max_tokens, or raise that limit.",
    ),
    (_any_of(r"location is not supported|unsupported_country"), "The provider does not serve this region."),
    (_any_of(r"requestsperday|tokensperday"), "The daily quota is used up. Raise it, or continue tomorrow."),
)
_QUOTATION = re.compile(r"""['"]?(failed_generation|input_value|flagged_input)\b.*|['"]input['"]:.*""", re.DOTALL)
_STATUS_BY_TYPE = {"overloaded_error": 529, "rate_limit_error": 429, "rate_limit_exceeded": 429}


class RefusedSetting(SetupError):
    """The server does not accept something in the request."""


def reply_or_raise(
    model: Model, status: int, body: object, headers: Mapping[str, str] | None = None, sign_in: str = ""
) -> Reply:
    """An overlong, refused or cut-off request is a result of the experiment. Any other error is raised."""
    error = _innermost(body)
    codes = " ".join(_codes(error))
    text = _QUOTATION.sub("", " ".join(str(error.get("message") or error.get("detail") or codes or error).split()))
    in_a_reply = status < 400
    if in_a_reply:
        code = error.get("code")
        status = (
            code if isinstance(code, int) and code >= 400 else _STATUS_BY_TYPE.get(str(code or error.get("type")), 500)
        )
    code, shown = error.get("code"), redact_message(text[:5000])[:400]
    message = f"{model.id}: HTTP {status}{f' ({code})' if code and isinstance(code, str) else ''}: {shown}"
    said, wait = f"{codes} {text[:1000]}", _retry_after(headers or {}, error)
    about_the_request = status in (400, 403, 413, 422) or (in_a_reply and status == 500)
    if _MALFORMED_OUTPUT.search(codes):
        return Reply("", estimated=True)
    for pattern, fix in _ACCOUNT:
        if pattern.search(said):
            raise SetupError(f"{fix} {message}")
    if status == 413 and "rate_limit" in codes:
        raise SetupError(f"The request is larger than the account's rate limit. Raise that limit. {message}")
    if about_the_request and _REFUSED.search(codes):
        return Reply("", "refused")
    if _BILLING.search(said) or (status == 402 and wait is None):
        raise RunStopped(f"Billing: the account is out of credit or at its spend limit. {message}")
    # A server error about context may only mean that other requests have filled it for now.
    if _OVERFLOW.search(said if status in (400, 413, 422) else codes):
        return Reply("", "out_of_context")
    if about_the_request and _REFUSED.search(said):
        return Reply("", "refused")
    if _CUT_OFF.search(said):
        return Reply("", "truncated", estimated=True)
    if status == 401 or (status in (400, 403) and _BAD_KEY.search(said)):
        variable = model.key_variable
        fix = f"Check {variable}." if variable else sign_in or "Set api_key_env to the variable that holds its key."
        raise SetupError(f"The API key was rejected. {fix} {message}")
    if status == 403:
        raise SetupError(
            f"Access was denied. Check that {model.key_variable or 'the account'} may use this model. {message}"
        )
    if status == 404 or (status < 500 and _UNKNOWN_MODEL.search(said)):
        raise SetupError(f"Unknown model or endpoint. Check the model's id and base_url. {message}")
    if status in (400, 422) and _BAD_SETTING.search(said):
        raise RefusedSetting(f"The model refuses a setting. Change its [model] table. {message}")
    if status == 429 and text.lower().startswith("request too large"):
        # No wait lets it through, but other tasks' prompts may be shorter.
        raise EpisodeError(f"Lower max_tokens, shorten the prompt or raise the account's rate limit. {message}")
    if status in (402, 408, 409, 424, 429, 498) or status >= 500:
        raise TransientError(message, pushback=status in (402, 429, 498, 503, 529), retry_after=wait)
    raise EpisodeError(message)


def read_refusal(model: Model, got: HttpReply, sign_in: str = "") -> Reply:
    """`reply_or_raise`, for a body that is still text."""
    body: object = got.text
    with contextlib.suppress(ValueError):
        body = json.loads(got.text)
    return reply_or_raise(model, got.status, body, got.headers, sign_in)


def _innermost(body: object) -> JsonObject:
    """Gemini wraps its error in a list, and OpenRouter passes on another server's as JSON text."""
    if isinstance(body, list) and body:
        return _innermost(body[0])
    if not isinstance(body, dict):
        return {"message": body}
    if isinstance(body.get("error"), dict | list):
        return _innermost(body["error"])
    if isinstance(metadata := body.get("metadata"), dict) and isinstance(raw := metadata.get("raw"), str):
        with contextlib.suppress(ValueError):
            return {**body, **_innermost(json.loads(raw))}
        return {**body, "message": f"{body.get('message')}: {raw}"}
    return {"message": body.get("error") or body.get("Message"), **body}


def _codes(part: object) -> Iterator[str]:
    if isinstance(part, list):
        yield from (code for item in part for code in _codes(item))
    for key, item in part.items() if isinstance(part, dict) else ():
        if key in ("code", "type", "status", "reason", "error_code", "quotaId") and isinstance(item, str):
            yield item
        elif key in ("details", "violations", "innererror"):
            yield from _codes(item)


def _retry_after(headers: Mapping[str, str], error: JsonObject) -> float | None:
    with contextlib.suppress(ValueError):
        if milliseconds := headers.get("retry-after-ms"):
            return max(0.0, float(milliseconds) / 1000)
        if value := headers.get("retry-after"):
            return max(0.0, parsedate_to_datetime(value).timestamp() - time.time() if ":" in value else float(value))
        for detail in error["details"] if isinstance(error.get("details"), list) else ():
            if isinstance(detail, dict) and "retryDelay" in detail:
                return float(str(detail["retryDelay"]).removesuffix("s"))
    return None
