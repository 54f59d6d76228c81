"""The cost of a call in USD, or None when the price is unknown."""

from collections.abc import Iterable

from feedback_lab.calls.model import Model
from feedback_lab.calls.price_lists import cached_tokens
from feedback_lab.support.text import estimate_tokens
from feedback_lab.types import Reply, Request

BATCH_DISCOUNT = 0.5


def price_of_tokens(model: Model, reply: Reply) -> float | None:
    if reply.billed:
        return reply.cost
    if price := model.price:
        read, written = cached_tokens(reply)
        return (
            (reply.input_tokens - read - written) * price.input
            + read * (price.input if price.cache_read is None else price.cache_read)
            + written * (price.input if price.cache_write is None else price.cache_write)
            + reply.output_tokens * price.output
        ) / 1e6
    return model.service.price(model, reply)


def unpriced(models: Iterable[Model]) -> list[Model]:
    return [model for model in models if price_of_tokens(model, Reply("", "done", 1, 1)) is None]


def price_advice(model: Model) -> str:
    own = ", or have it return Reply(text, cost=...)" if model.function else ""
    return (
        f"A limit on spending needs a price for {model.id}. Add to its [model] table, in USD per million tokens: "
        f"price = {{ input = 2, output = 10 }}{own}"
    )


def prompt_tokens(request: Request) -> int:
    return sum(estimate_tokens(message["content"]) for message in request.messages)
