"""Reads a provider's HTTP error, and decides whether to try again, end the episode or stop the run."""

import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

from feedback_lab.calls.model import Model
from feedback_lab.errors import EpisodeError, RunStopped, SetupError, TransientError
from feedback_lab.types import Reply

_BILLING = re.compile(
    r"insufficient_quota|credit.balance|spend.limit|usage.limit|billing_error|billing_hard_limit", re.I
)
_OVERFLOW = re.compile(
    r"context_length_exceeded|exceed_context_size|prompt is too long|maximum context length"
    r"|exceeds? (the )?(available |model's )?context|context (window|limit|size).{0,20}exceeded"
    r"|longer than the maximum model length",
    re.I,
)
_POLICY = re.compile(r"content_policy_violation|content_filter|invalid_prompt")
_UNKNOWN_MODEL = re.compile(r"model_not_found|not a valid model|invalid model|unknown model", re.I)
_BAD_SETTING = re.compile(
    r"unsupported.(parameter|value)|unknown.parameter|unrecognized request argument|not supported"
    r"|does not support|extra inputs are not permitted|max_(\w+_)?tokens",
    re.I,
)
_STATUS_BY_TYPE = {"overloaded_error": 529, "rate_limit_error": 429, "rate_limit_exceeded": 429}


def reply_or_raise(model: Model, status: int, body: object, headers: Mapping[str, str] | None = None) -> Reply:
    """An overlong or refused prompt is a result of the experiment. object other error is raised."""
    error = body.get("error", body) if isinstance(body, dict) else body
    if not isinstance(error, dict):
        error = {"message": error}
    if status < 400:
        code = error.get("code")
        by_type = _STATUS_BY_TYPE.get(str(code or error.get("type")), 500)
        status = code if isinstance(code, int) and code >= 400 else by_type
    whole = str(error)
    message = f"{model.id}: HTTP {status}: {' '.join(str(error.get('message') or whole).split())[:400]}"
    wait = _retry_after(headers or {})
    if _BILLING.search(whole) or (status == 402 and wait is None):
        raise RunStopped(f"Billing: the account is out of credit or at its spend limit. {message}")
    # A server error about context may only mean that other requests have filled it for now.
    if _OVERFLOW.search(whole) and (
        status in (400, 413, 422) or "exceed_context_size" in whole or "_length_exceeded" in whole
    ):
        return Reply("", "out_of_context")
    if status in (400, 403) and (_POLICY.search(whole) or "moderation" in whole):
        return Reply("", "refused")
    if status in (401, 403):
        variable = model.key_variable
        fix = f"Check {variable}." if variable else "Set api_key_env to the variable that holds its key."
        raise SetupError(f"The API key was rejected. {fix} {message}")
    if status == 404 or _UNKNOWN_MODEL.search(whole):
        raise SetupError(f"Unknown model or endpoint. Check the model's id and base_url. {message}")
    if status in (400, 422) and _BAD_SETTING.search(whole):
        raise SetupError(f"The model refuses a setting. Change its [model] table. {message}")
    if status in (402, 408, 409, 429) or status >= 500:
        raise TransientError(message, pushback=status in (402, 429, 503, 529), retry_after=wait)
    raise EpisodeError(message)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    try:
        if milliseconds := headers.get("retry-after-ms"):
            return max(0.0, float(milliseconds) / 1000)
        if value := headers.get("retry-after"):
            dated = ":" in value
            return max(0.0, parsedate_to_datetime(value).timestamp() - time.time() if dated else float(value))
    except ValueError:
        pass
    return None
