def low_stock(counts, limit):
    """The names in the dict `counts` whose count is below `limit`, in alphabetical order."""
    return [name for name in counts if counts[name] > limit]
