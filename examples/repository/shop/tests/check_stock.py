from shop.stock import low_stock


def test_an_empty_shop():
    assert low_stock({}, 5) == []


def test_only_those_below_the_limit():
    assert low_stock({"jam": 9, "rice": 5, "tea": 2}, 5) == ["tea"]


def test_alphabetical_order():
    assert low_stock({"tea": 2, "jam": 1}, 5) == ["jam", "tea"]
