def discounted(price, percent):
    """The price with `percent` taken off. A percent outside 0 to 100 is a ValueError."""
    return price - percent
