"""Providers' published prices, from the genai-prices package."""

import re
import time
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from feedback_lab.types import Reply

if TYPE_CHECKING:
    from genai_prices.types import ModelPrice

_STANDARD_TIERS = ("", "auto", "default", "standard", "on_demand", "batch")
# Some prices depend on the time of day.
_SECONDS_A_LISTING_LASTS = 900


def cached_tokens(reply: Reply) -> tuple[int, int]:
    """Those read from the provider's cache, and those written to it."""
    read = min(reply.cache_read_tokens, reply.input_tokens)
    return read, min(reply.cache_write_tokens, reply.input_tokens - read)


def listed_price(price_list: str, name: str, extra: Mapping[str, object], reply: Reply) -> float | None:
    """`extra` is the model's, which may ask for a dearer service."""
    tier = reply.tier or str(extra.get("service_tier") or "")
    terms = [("service_tier", tier)] if tier not in _STANDARD_TIERS and price_list != "anthropic" else []
    terms += [("speed", "fast")] if extra.get("speed") == "fast" else []
    # Our own marks last five minutes, and there are none beside the user's.
    mark = extra.get("cache_control")
    for_an_hour = isinstance(mark, Mapping) and mark.get("ttl") == "1h"
    tokens = (reply.input_tokens, reply.output_tokens, *cached_tokens(reply))
    return _listed(price_list, name, *tokens, tuple(terms), for_an_hour=for_an_hour)


@cache
def price_list_at(url: str) -> str | None:
    from genai_prices.data import providers

    return next((each.id for each in providers if re.match(each.api_pattern, url)), None)


@lru_cache(maxsize=4096)
def _listing(provider: str, name: str, terms: tuple[tuple[str, str], ...], period: int) -> "ModelPrice | None":
    from genai_prices import Usage, calc_price

    try:
        listing = calc_price(Usage(), name, provider_id=provider, price_context=dict(terms) or None).model_price
    except LookupError:
        return None
    # For a tier that it does not list, the package gives the standard price, which would be wrong.
    return None if terms and listing == _listing(provider, name, (), period) else listing


def _listed(
    provider: str,
    name: str,
    given: int,
    produced: int,
    read: int,
    written: int,
    terms: tuple[tuple[str, str], ...] = (),
    *,
    for_an_hour: bool = False,
) -> float | None:
    """What `calc_price` gives, without its checks of the whole price list, which take ten times as long."""
    from genai_prices.types import calc_unit_price

    if (listing := _listing(provider, name, terms, int(time.time()) // _SECONDS_A_LISTING_LASTS)) is None:
        return None
    rates = vars(listing)
    write_unit = "cache_write_1h_mtok" if for_an_hour and rates.get("cache_write_1h_mtok") else "cache_write_mtok"
    cached = {"cache_read_mtok": read, write_unit: written}
    # Cached tokens with no rate of their own are plain input.
    plain = given - sum(count for unit, count in cached.items() if rates.get(unit) is not None)
    counts = {"input_mtok": plain, **cached, "output_mtok": produced}
    tokens = sum(calc_unit_price(rates.get(unit), count, given, 1_000_000) for unit, count in counts.items() if count)
    return float(tokens + calc_unit_price(rates.get("requests_kcount"), 1, given, 1_000))
