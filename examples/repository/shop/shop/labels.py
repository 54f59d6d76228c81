def label(name, price):
    """A shelf label, such as "Tea: 2.50"."""
    return name + ": " + price
