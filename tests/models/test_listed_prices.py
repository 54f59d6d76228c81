"""The quick sum of listed rates must agree with genai-prices, to the last digit, for every model it lists."""

import pytest
from genai_prices import Usage, calc_price
from genai_prices.data import providers

from feedback_lab.models.price_lists import _listed

TOKENS = [(0, 0, 0, 0), (731, 209, 0, 0), (9_001, 17, 4_096, 1_003), (200_000, 1, 0, 7), (900_001, 4_003, 800_000, 11)]


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_every_listed_model_costs_what_the_library_says(provider):
    [listed] = [each for each in providers if each.id == provider]
    for name in [*(model.id for model in listed.models), "no-such-model"]:
        for given, produced, read, written in TOKENS:
            usage = Usage(
                input_tokens=given, output_tokens=produced, cache_read_tokens=read, cache_write_tokens=written
            )
            try:
                expected = float(calc_price(usage, name, provider_id=provider).total_price)
            except LookupError:
                expected = None
            assert _listed(provider, name, given, produced, read, written) == expected, name
