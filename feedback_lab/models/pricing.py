"""The cost of a call in USD, or None when the price is unknown."""

from functools import lru_cache

from feedback_lab.models.spec import Model
from feedback_lab.types import Reply

BATCH_DISCOUNT = 0.5


def price_of_tokens(model: Model, reply: Reply) -> float | None:
    read = min(reply.cache_read_tokens, reply.input_tokens)
    written = min(reply.cache_write_tokens, reply.input_tokens - read)
    if price := model.price:
        return (
            (reply.input_tokens - read - written) * price.input
            + read * (price.input if price.cache_read is None else price.cache_read)
            + written * (price.input if price.cache_write is None else price.cache_write)
            + reply.output_tokens * price.output
        ) / 1e6
    if model.provider == "local":
        return 0.0
    # An open model on the user's own server must not be given some host's rate.
    if not model.made_by_provider:
        return reply.cost
    return _listed(model.provider, model.name, reply.input_tokens, reply.output_tokens, read, written)


@lru_cache(maxsize=4096)
def _listed(provider: str, name: str, given: int, produced: int, read: int, written: int) -> float | None:
    from genai_prices import Usage, calc_price

    usage = Usage(input_tokens=given, output_tokens=produced, cache_read_tokens=read, cache_write_tokens=written)
    try:
        return float(calc_price(usage, name, provider_id=provider).total_price)
    except LookupError:
        return None
