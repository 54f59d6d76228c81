import pytest
from shop.prices import discounted


def test_nothing_off():
    assert discounted(80, 0) == 80


def test_a_quarter_off():
    assert discounted(80, 25) == 60


def test_more_than_everything_is_refused():
    with pytest.raises(ValueError):
        discounted(80, 101)
