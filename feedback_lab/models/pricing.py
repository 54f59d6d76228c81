"""The cost of a call in USD, or None when the price is unknown."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from feedback_lab.errors import InputError
from feedback_lab.models.model import Model
from feedback_lab.models.price_lists import cached_tokens, listed_price, price_list_at
from feedback_lab.parts import Attachment, ProviderTurn, of_kind
from feedback_lab.support.text import estimate_tokens
from feedback_lab.types import Reply, Request

BATCH_DISCOUNT = 0.5
_TOKENS_OF_A_PAGE = 1500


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


def price_by_address(price_list: str, model: Model, reply: Reply) -> float | None:
    """For an API that many servers speak. An open model on an unknown server must not get some host's rate."""
    found = price_list_at(model.url) or (price_list if model.made_by_provider else None)
    return listed_price(found, model.name, model.extra, reply) if found else None


def at_own_price(model: Model, reply: Reply) -> Reply:
    """A reply from elsewhere, priced again if the model's table has a price and the tokens are known."""
    has_tokens = not reply.estimated and reply.input_tokens + reply.output_tokens
    return replace(reply, cost=price_of_tokens(model, reply)) if model.price and has_tokens else reply


def unpriced(models: Iterable[Model]) -> list[Model]:
    return [model for model in models if not model.has_price]


def require_prices(models: Iterable[Model]) -> None:
    """For a limit on spending. An agent or a router may name its cost as it answers."""
    if lacking := [model for model in unpriced(models) if not model.service.names_its_cost]:
        raise InputError(*dict.fromkeys(map(price_advice, lacking)))


def price_advice(model: Model) -> str:
    own = ", or have it return Reply(text, cost=...) when it makes no call that we see" if model.function else ""
    return (
        f"A limit on spending needs a price for {model.id}. Add to its [model] table, in USD per million tokens: "
        f"price = {{ input = 2, output = 10 }}{own}"
    )


def prompt_tokens(request: Request) -> int:
    texts = sum(estimate_tokens(text) for text in texts_of(request))
    return texts + _TOKENS_OF_A_PAGE * pages_in(request)


def texts_of(request: Request) -> Iterator[str]:
    """Besides any schema."""
    for message in request.messages:
        yield message["content"]
        yield from (turn.json for turn in of_kind(ProviderTurn, message["parts"])) if "parts" in message else ()
    yield from (f"{tool.name} {tool.description} {tool.parameters}" for tool in request.tools)
    if request.settings:
        yield request.settings


def pages_in(request: Request) -> int:
    """An image counts as one."""
    return sum(
        file.pages for each in request.messages if "parts" in each for file in of_kind(Attachment, each["parts"])
    )
