"""The cost of a call in USD, or None when the price is unknown."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from feedback_lab.calls.model import Model
from feedback_lab.types import Reply

if TYPE_CHECKING:
    from genai_prices.types import ModelPrice

BATCH_DISCOUNT = 0.5


def price_of_tokens(model: Model, reply: Reply) -> float | None:
    if price := model.price:
        read, written = _cached_tokens(reply)
        return (
            (reply.input_tokens - read - written) * price.input
            + read * (price.input if price.cache_read is None else price.cache_read)
            + written * (price.input if price.cache_write is None else price.cache_write)
            + reply.output_tokens * price.output
        ) / 1e6
    return model.service.price(model, reply)


def list_price(model: Model, reply: Reply) -> float | None:
    # An open model on the user's own server must not be given some host's rate.
    if not model.made_by_provider:
        return reply.cost
    return _listed(model.provider, model.name, reply.input_tokens, reply.output_tokens, *_cached_tokens(reply))


def _cached_tokens(reply: Reply) -> tuple[int, int]:
    """Those read from the provider's cache, and those written to it."""
    read = min(reply.cache_read_tokens, reply.input_tokens)
    return read, min(reply.cache_write_tokens, reply.input_tokens - read)


def unpriced(models: Iterable[Model]) -> list[Model]:
    return [model for model in models if price_of_tokens(model, Reply("", "done", 1, 1)) is None]


@cache
def _listing(provider: str, name: str) -> "ModelPrice | None":
    from genai_prices import Usage, calc_price

    try:
        return calc_price(Usage(), name, provider_id=provider).model_price
    except LookupError:
        return None


def _listed(provider: str, name: str, given: int, produced: int, read: int, written: int) -> float | None:
    """What `calc_price` gives, without its checks of the whole price list, which take ten times as long."""
    from genai_prices.types import calc_unit_price

    if (listing := _listing(provider, name)) is None:
        return None
    rates = vars(listing)
    cached = {"cache_read_mtok": read, "cache_write_mtok": written}
    # Cached tokens with no rate of their own are plain input.
    plain = given - sum(count for unit, count in cached.items() if rates.get(unit) is not None)
    counts = {"input_mtok": plain, **cached, "output_mtok": produced}
    tokens = sum(calc_unit_price(rates.get(unit), count, given, 1_000_000) for unit, count in counts.items())
    return float(tokens + calc_unit_price(rates.get("requests_kcount"), 1, given, 1_000))
