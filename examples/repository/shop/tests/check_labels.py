from shop.labels import label


def test_a_price_with_cents():
    assert label("Jam", 3.25) == "Jam: 3.25"


def test_always_two_decimals():
    assert label("Tea", 2.5) == "Tea: 2.50"
